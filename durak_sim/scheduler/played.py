"""A range of a job's games, and the results of playing it."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED
from durak_sim.engine.tally import row_width
from durak_sim.native.structs import Integers
from durak_sim.players.compiled import blame_compiled
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.ledger import MoveRows
from durak_sim.scheduler.watchdog import GameInPlay


class GameRange(NamedTuple):
    """Some games of a job, counted from the first game of `deal`."""

    deal: int
    first: int
    stop: int  # exclusive
    singly: bool = False  # one game after another, though a BatchBot wants many at once
    lost: tuple[int, ...] = ()  # the keys of decisions over which a process hung or died
    barred: int = 0  # a bit mask of the entrants that are no longer asked for moves


@dataclass
class Played:
    """The results of some games."""

    sums: Integers  # the tally, as the job's layout has it
    rows: Integers  # one for each game, if the job writes them
    status: int = DONE
    moves: list[MoveRows] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # of a record
    seconds: float = 0.0  # a host sets it, since its caller's clock would count the start of a process too
    warnings: list[str] = field(default_factory=list)
    files_read: dict[int, set[str]] = field(default_factory=dict)  # by entrant
    fault: str = ""
    fault_deal: int = 0

    @classmethod
    def nothing(cls, job: JobDescription, games: int) -> Self:
        """An empty tally, with room for the rows of this many games."""
        width = row_width(job.rules.players) if job.writes_rows else 0
        sums = np.zeros(job.layout.size, np.int64)
        rows = np.empty(games * width, np.int64)
        return cls(sums, rows)

    def set_status(self, status: int, in_play: GameInPlay) -> None:
        """Notes how compiled code ended. FAILED stands for the fault of a compiled strategy."""
        self.status = status
        if status == FAILED:
            what = blame_compiled(in_play.entrant(), in_play.game, in_play.engine_job.bad_move)
            self.set_fault(what, in_play)

    def set_fault(self, what: str, in_play: GameInPlay) -> None:
        self.status = FAILED
        self.fault_deal = in_play.deal
        self.fault = f"{what}\n{in_play.where()}"
