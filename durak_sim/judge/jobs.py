"""The jobs that the judge asks for."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from durak_sim.engine.engine_job import DONE
from durak_sim.engine.tally import GAME_COLUMNS, SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import TallyLayout, moves_layout
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.judge.orders import order_of
from durak_sim.judge.playouts import play_moves, warm_up_playouts
from durak_sim.judge.rest_of_match import GRAIN, MEMO_SIZE
from durak_sim.native.structs import Integers
from durak_sim.rules import Rules
from durak_sim.scheduler.builds import NONE_REMAINING, Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.engine_call import EngineCall, play_on_engine
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Tally
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.seatings import Seats
from durak_sim.scheduler.setup import setup_for

MOST_MEMOS = 64  # that are kept, one for each standing of a match; see rest_of_match.py


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishingOrders(Job):
    """A job that plays first rounds of matches, all in one chunk. Its tally counts each order of going out."""

    uses_a_driver = False
    deals: int

    def starting_state(self) -> GameState:
        game = super().starting_state()
        game.in_match = True
        return game

    @property
    def writes_rows(self) -> bool:
        return True

    def cut_at(self, deal: int) -> int:
        return self.deals if deal else 0

    def play_chunk(
        self, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
    ) -> Chunk:
        began = time.perf_counter()
        played = play_on_engine(setup_for(self).builds.calling, self, 0, self.deals, worker.watchdog)
        if played.status != DONE:
            return Chunk(start=0, stop=0, fault=played.fault)
        piece = Block(start=0, stop=self.deals, tally=self._orders_in(played.rows))
        return Chunk(start=0, stop=self.deals, pieces=[piece], seconds=time.perf_counter() - began)

    def _orders_in(self, rows: Integers) -> Tally:
        first_attacker_column = GAME_COLUMNS.index("first_attacker")
        fools_column = GAME_COLUMNS.index("fools")
        first_outcome_column = row_width(0) + SEAT_COLUMNS.index("outcome")
        orders: Tally = Counter()
        for row in rows.reshape(self.deals, -1).tolist():
            places = row[first_outcome_column :: len(SEAT_COLUMNS)]
            order = order_of(places, row[fools_column], row[first_attacker_column])
            orders[str(order)] += 1
        return orders


@lru_cache(maxsize=MOST_MEMOS)
def _memo_for(rules: Rules, orders: bytes, points: bytes, rounds_over: int) -> Integers:
    """The memo of chances that all playouts at one standing of a match share. The arguments are only its cache key."""
    return np.zeros(MEMO_SIZE, np.int64)


@dataclass(frozen=True, eq=False, kw_only=True)
class Playouts(Job):
    """The moves of one position, played out by one strategy. A guess at the hidden cards stands for a deal."""

    uses_a_driver = False
    position: Integers
    moves: tuple[Move, ...]
    first_sample: int = 0
    orders: Integers = field(default_factory=lambda: np.zeros(0, np.int64))  # finishing orders; empty outside a match

    def starting_state(self) -> GameState:
        game = GameState(self.position)
        game.in_match |= self.matches
        return game

    @property
    def score_unit(self) -> int:
        if len(self.orders):
            return super().score_unit * GRAIN
        return super().score_unit

    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        """Each move counts as one game of a deal, with everyone in the same seat."""
        return [tuple(range(len(line_up)))] * len(self.moves)

    @cached_property
    def layout(self) -> TallyLayout:
        return moves_layout(len(self.moves))

    def play(self, start: int, stop: int, worker: Worker) -> Played:
        call = EngineCall(self, start, stop)
        memo = _memo_for(self.rules, self.orders.tobytes(), call.game.points.tobytes(), call.game.rounds_over)
        moves = np.array(self.moves)
        start_sample = self.first_sample + start
        stop_sample = self.first_sample + stop
        sums = call.played.sums
        halt = worker.watchdog.halt
        warm_up_playouts()  # compiling is no part of a strategy's time for a move
        return call.run(
            lambda: play_moves(*call.arguments, moves, self.orders, memo, start_sample, stop_sample, sums, halt),
            worker.watchdog,
        )

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, sample {self.first_sample + deal + 1:,} of the analysis."
