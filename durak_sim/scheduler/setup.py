"""A job laid out for the engine."""

import re
import threading
from collections import Counter
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from durak_sim.engine import orders
from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.tally_layout import SideBins
from durak_sim.game.deal import streams
from durak_sim.game.state import GameState
from durak_sim.native.structs import Words
from durak_sim.scheduler.builds import Engines
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.judging import FinishingOrders, Playouts
from durak_sim.scheduler.ledger import Tally

_setups: "WeakKeyDictionary[Job, Setup]" = WeakKeyDictionary()
_setting_up = threading.Lock()


class Setup:
    def __init__(self, job: Job, before: "Setup | None" = None) -> None:
        self._before = before  # games may still be using its arrays
        self.game = GameState(job.position) if isinstance(job, Playouts) else GameState.under(job.rules)
        self.game.in_match |= job.matches or isinstance(job, FinishingOrders)
        self.layout, self._kept = job.layout, re.compile(job.tallies)
        self._names: dict[int, str] = {}
        self._seat(job)
        engine_job = self.engine_job = EngineJob()
        engine_job.card_stream, engine_job.noise_stream = streams(job.seed)
        engine_job.matches, engine_job.why, engine_job.entrants = job.matches, job.why, len(job.entrants)
        engine_job.length_step, engine_job.outcome_bins = job.length_step, job.outcome_bins
        engine_job.per_game, engine_job.games_per_deal = (
            job.per_game or job.per_move or isinstance(job, FinishingOrders),
            job.games_per_deal,
        )
        is_small = job.rules.players <= orders.MOST_PLAYERS and job.games_per_deal <= orders.MOST_GAMES
        engine_job.by_orders = is_small and not (job.matches or job.why or engine_job.per_game)
        engine_job.side_bins, engine_job.pairs_totals = job.side_bins, SideBins(job.side_bins).are_paired
        engine_job.score_bins, engine_job.rivals = job.score_bins, job.rivals
        engine_job.splits_entrants, engine_job.start_points[: len(job.points)] = bool(job.members), job.points
        for part, start in job.layout.starts.items():
            setattr(engine_job, part, start)
        if job.has_reference:
            engine_job.reference = self._compiled[-1].address
            engine_job.reference_parameters = self.values[-1].ctypes.data
            engine_job.expected, engine_job.comparing = -1, not job.plays_reference_out

    def _seat(self, job: Job) -> None:
        """A player that is not compiled has the address 0."""
        players = [one.loaded if one.loaded and one.loaded.is_compiled else None for one in job.entrants]
        self._players = [player for player in players if player]
        self._compiled = tuple(player.compiled for player in self._players)
        self.values = [
            player.pack(entrant.values) if player else np.zeros(0, np.int64)
            for player, entrant in zip(players, job.entrants, strict=True)
        ]
        addresses = np.array([player.compiled.address if player else 0 for player in players])
        values = np.array([packed.ctypes.data for packed in self.values])
        seats = np.array([seats for _, seats in job.seatings])
        self.seatings = np.zeros((len(seats), Seating.size), np.int64)
        rotations = np.array([[rotation] for rotation, _ in job.seatings])
        columns = {"strategy": addresses[seats], "parameters": values[seats], "entrant": seats, "rotation": rotations}
        first = len(job.entrants) + job.rules.players
        groups = [job.group_at(position) for position in range(job.rules.players)]
        members = np.array([first + job.members.index(group) if group in job.members else 0 for group in groups])
        columns |= {"seat_at": np.array(job.placings), "member": members[np.argsort(job.placings)]}
        for name, words in columns.items():
            start = Seating.fields[name].offset
            self.seatings[:, start : start + words.shape[1]] = words

    @property
    def is_outdated(self) -> bool:
        """Whether a player has found faster code."""
        return any(player.compiled is not code for player, code in zip(self._players, self._compiled, strict=True))

    @cached_property
    def engines(self) -> Engines:
        return Engines(self.game, self.engine_job, self._compiled)

    def _kept_name(self, word: int) -> str:
        """The name of a word of the tally, or nothing if the job does not keep it."""
        if word not in self._names:
            name = self.layout.name(word)
            self._names[word] = name if self._kept.match(name) else ""
        return self._names[word]

    def named(self, sums: Words) -> Tally:
        words = np.flatnonzero(sums)
        tally = Counter(dict(zip(map(self._kept_name, words.tolist()), sums[words].tolist(), strict=True)))
        del tally[""]
        return tally


def setup_for(job: Job) -> Setup:
    with _setting_up:
        if (known := _setups.get(job)) is None or known.is_outdated:
            _setups[job] = Setup(job, known)
        return _setups[job]
