"""The jobs that the judge asks for."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from durak_sim.engine.rest_of_match import GRAIN, order_of
from durak_sim.engine.tally import GAME_COLUMNS, SEAT_COLUMNS, row_width
from durak_sim.engine.tally_layout import TallyLayout, moves_layout
from durak_sim.game.notation import Move
from durak_sim.native.structs import Words
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.ledger import Tally
from durak_sim.scheduler.seatings import Seats


@dataclass(frozen=True, eq=False, kw_only=True)
class FinishingOrders(Job):
    """First rounds of matches. Its deals are played in one piece, and its tally counts each order of going out."""

    deals: int

    def cut_at(self, deal: int) -> int:
        return deal and self.deals

    def orders_in(self, rows: Words) -> Tally:
        first, fools = map(GAME_COLUMNS.index, ("first_attacker", "fools"))
        places = slice(row_width(0) + SEAT_COLUMNS.index("outcome"), None, len(SEAT_COLUMNS))
        games = rows.reshape(self.deals, -1).tolist()
        return Counter(str(order_of(game[places], game[fools], game[first])) for game in games)


@dataclass(frozen=True, eq=False, kw_only=True)
class Playouts(Job):
    """The moves of one position, played out by one strategy. A guess at the hidden cards stands for a deal."""

    position: Words
    moves: tuple[Move, ...]
    first_sample: int = 0
    orders: Words = field(default_factory=lambda: np.zeros(0, np.int64))  # if the moves are valued by the match

    @property
    def score_unit(self) -> int:
        return super().score_unit * (GRAIN if len(self.orders) else 1)

    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        return [tuple(range(len(line_up)))] * len(self.moves)

    @cached_property
    def layout(self) -> TallyLayout:
        return moves_layout(len(self.moves))

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, sample {self.first_sample + deal + 1:,} of the analysis."
