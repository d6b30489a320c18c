"""The jobs that the judge asks for."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from durak_sim.engine.engine_job import DONE
from durak_sim.engine.tally import GAME_COLUMNS, SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import TallyLayout
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.guesses.guessing import SHUFFLED, guesses_at
from durak_sim.judge.answers import course_at, table_for
from durak_sim.judge.endings import orders_after
from durak_sim.judge.follow_ups import FollowUp, as_rows
from durak_sim.judge.orders import order_of
from durak_sim.judge.playouts import Deals, moves_layout, play_moves, warm_up_playouts
from durak_sim.judge.rest_of_match import GRAIN, memo_for
from durak_sim.native.intrinsics import mix
from durak_sim.native.structs import Integers
from durak_sim.scheduler.builds import NONE_REMAINING, Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.engine_call import EngineCall, play_on_engine
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Tally
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.seatings import Seats
from durak_sim.scheduler.setup import setup_for

TOO_LONG = "too long"
PROBES = 4  # playouts of each move that are made again with other noise, where the possible deals are weighed
TRIES = 500  # ways to finish a match at a large table, which the possible deals share between them


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishingOrders(Job):
    """A job that plays first rounds of matches. Its tally counts each order of going out."""

    uses_a_driver = False

    def starting_state(self) -> GameState:
        game = super().starting_state()
        game.in_match = True
        return game

    @property
    def writes_rows(self) -> bool:
        return True

    def play_chunk(
        self, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
    ) -> Chunk:
        began = time.perf_counter()
        played = play_on_engine(setup_for(self).builds.calling, self, start, stop, worker.watchdog)
        if played.status != DONE:
            return Chunk(start, start, fault=played.fault, fault_deal=played.fault_deal)
        piece = Block(start, stop, self._orders_in(played.rows))
        return Chunk(start, stop, pieces=[piece], seconds=time.perf_counter() - began)

    def _orders_in(self, rows: Integers) -> Tally:
        first_attacker_column = GAME_COLUMNS.index("first_attacker")
        fools_column = GAME_COLUMNS.index("fools")
        first_outcome_column = row_width(0) + SEAT_COLUMNS.index("outcome")
        orders: Tally = Counter()
        for row in rows.reshape(-1, row_width(self.rules.players)).tolist():
            places = row[first_outcome_column :: len(SEAT_COLUMNS)]
            order = order_of(places, row[fools_column], row[first_attacker_column])
            orders[str(order)] += 1
        return orders


@dataclass(frozen=True, eq=False, kw_only=True)
class Solving(Job):
    """An ending for the solver, as a job of one deal. Its tally has each move's finishing order, or else TOO_LONG."""

    uses_a_driver = False
    position: Integers
    moves: tuple[Move, ...]
    orders: Integers  # finishing orders; empty outside a match

    def play_chunk(
        self, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
    ) -> Chunk:
        began = time.perf_counter()
        found = orders_after(GameState(self.position), self.moves, self.orders)
        tally = Counter({f"move{place}.order": order for place, order in enumerate(found)})
        piece = Block(start=0, stop=1, tally=+tally if found else Counter([TOO_LONG]))
        return Chunk(start=0, stop=1, pieces=[piece], seconds=time.perf_counter() - began)

    def orders_in(self, tally: Tally) -> dict[Move, int]:
        """The finishing order that each move leads to. There are none if the solver could not finish."""
        if TOO_LONG in tally:
            return {}
        return {move: tally[f"move{place}.order"] for place, move in enumerate(self.moves)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Playouts(Job):
    """The moves of one position, played out by one strategy. A guess at the hidden cards stands for a deal.

    The guesses are samples. If the job `weighs` them, they are the possible deals instead, each once.
    """

    uses_a_driver = False
    position: Integers
    moves: tuple[Move, ...]
    follow_ups: tuple[FollowUp, ...] = ()
    first_sample: int = 0
    weighs: bool = False
    tallies_parts: bool = False  # whether the chances by each part of the finishing orders are tallied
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

    def _deals(self, start: int, stop: int) -> Deals:
        guesses = guesses_at(self.starting_state())
        card_stream = setup_for(self).engine_job.card_stream
        keys = [mix(card_stream, self.first_sample + sample) for sample in range(start, stop)]
        probes = np.zeros(len(keys), np.int64)
        if not self.weighs:
            no_weights = np.zeros((len(keys), 0), np.int64)
            return Deals(guesses.draw(keys), np.array(keys), np.full(len(keys), SHUFFLED), no_weights, probes, 1)
        weighed = guesses.weighed
        probed_deals = min(PROBES, len(weighed.guesses))
        probes[: max(probed_deals - start, 0)] = PROBES // probed_deals
        these = slice(start, stop)
        tries = max(1, TRIES // len(weighed.guesses))
        return Deals(
            weighed.guesses[these], np.array(keys), weighed.stock_orders[these], weighed.weights[these], probes, tries
        )

    def play(self, start: int, stop: int, worker: Worker) -> Played:
        call = EngineCall(self, start, stop)
        game = call.game
        memo = memo_for(game, game.seat, self.orders)
        unseen = guesses_at(game).reading.unseen
        arguments: list[Any] = [*call.arguments, np.array(self.moves), unseen, self._deals(start, stop)]
        arguments += [course_at(self.position), table_for(self.entrants[0]), as_rows(self.follow_ups)]
        arguments += [self.orders, memo, self.tallies_parts, call.played.sums, worker.watchdog.halt]
        warm_up_playouts()  # compiling is no part of a strategy's time for a move
        return call.run(lambda: play_moves(*arguments), worker.watchdog)

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, sample {self.first_sample + deal + 1:,} of the analysis."
