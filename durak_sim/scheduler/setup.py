"""A job laid out in the arrays that the engine reads."""

import re
import threading
from collections import Counter
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from durak_sim.engine import orders
from durak_sim.engine.engine_job import EngineJob, Seating
from durak_sim.engine.leaks import NOT_YET_KNOWN
from durak_sim.engine.tally_layout import SideBins
from durak_sim.game.deal import streams
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.players.player import Player
from durak_sim.scheduler.builds import Builds
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.ledger import Tally

NOT_COMPILED = 0  # the address of a player that Python asks
NO_MEMBER = 0  # the member group of a seat that is counted with its entrant alone

_setups: "WeakKeyDictionary[JobDescription, Setup]" = WeakKeyDictionary()
_setting_up = threading.Lock()


def _compiled_player(entrant: Entrant) -> Player | None:
    return entrant.loaded if entrant.loaded and entrant.loaded.is_compiled else None


def _can_count_by_orders(job: JobDescription) -> bool:
    """Whether the engine may count its rounds by their finishing orders, which is faster. See engine/orders.py."""
    is_small = job.rules.players <= orders.MOST_PLAYERS and job.games_per_deal <= orders.MOST_GAMES
    return is_small and not (job.matches or job.why or job.writes_rows)


def _engine_job(job: JobDescription) -> EngineJob:
    engine_job = EngineJob()
    engine_job.card_stream, engine_job.noise_stream = streams(job.seed)
    engine_job.matches = job.matches
    engine_job.why = job.why
    engine_job.per_game = job.writes_rows
    engine_job.by_orders = _can_count_by_orders(job)
    engine_job.games_per_deal = job.games_per_deal
    engine_job.entrants = len(job.entrants)
    engine_job.length_step = job.length_step
    engine_job.outcome_bins = job.outcome_bins
    engine_job.side_bins = job.side_bins
    engine_job.pairs_totals = SideBins(job.side_bins).are_paired
    engine_job.splits_entrants = bool(job.member_groups)
    engine_job.rivals = job.rivals
    engine_job.score_bins = job.score_bins
    engine_job.start_points[: len(job.points)] = job.points
    for part, start in job.layout.starts.items():
        setattr(engine_job, part, start)
    return engine_job


def _member_group_numbers(job: JobDescription) -> Integers:
    """For each position, the tally's number for its group among `job.member_groups`, or NO_MEMBER.

    Such a group has some of one entrant's positions, as "side0.strategy1" has those in the first team.
    The tally numbers the entrants' groups first, then the seats', and then these.
    """
    offset = len(job.entrants) + job.rules.players
    groups = [job.group_at(position) for position in range(job.rules.players)]
    return np.array(
        [offset + job.member_groups.index(group) if group in job.member_groups else NO_MEMBER for group in groups]
    )


def _seating_rows(job: JobDescription, code_addresses: Integers, value_addresses: Integers) -> Integers:
    """A Seating for each game of a deal. The addresses are given by entrant."""
    seated = np.array([game.seated for game in job.dealt_games])
    position_in_seat = np.argsort(job.placings)
    fields = {
        "strategy": code_addresses[seated],
        "parameters": value_addresses[seated],
        "entrant": seated,
        "member": _member_group_numbers(job)[position_in_seat],
        "seat_at": np.array(job.placings),
        "rotation": np.array([[game.rotation] for game in job.dealt_games]),
    }
    rows = np.zeros((job.games_per_deal, Seating.size), np.int64)
    for name, columns in fields.items():
        start = Seating.fields[name].offset
        rows[:, start : start + columns.shape[1]] = columns
    return rows


class Setup:
    """The arrays of one job. The engine has their addresses, so they must live as long as any of its games."""

    def __init__(self, job: JobDescription, before: "Setup | None" = None) -> None:
        self._before = before  # the job's previous Setup, kept alive since games may still be using its arrays
        self.layout = job.layout
        self._kept = re.compile(job.tallies)
        self._names: dict[int, str] = {}
        self.game = job.starting_state()
        self.engine_job = _engine_job(job)

        self._codes = []  # each compiled entrant's player, with the code that it has now
        self.values = []  # each entrant's parameters, packed
        code_addresses = []
        for entrant in job.entrants:
            player = _compiled_player(entrant)
            if player:
                code = player.compiled
                self._codes.append((player, code))
                self.values.append(player.pack(entrant.values))
                code_addresses.append(code.address)
            else:
                self.values.append(np.zeros(0, np.int64))
                code_addresses.append(NOT_COMPILED)
        value_addresses = [packed.ctypes.data for packed in self.values]
        self.seatings = _seating_rows(job, np.array(code_addresses), np.array(value_addresses))

        if job.has_reference:
            self.engine_job.reference = code_addresses[-1]
            self.engine_job.reference_parameters = value_addresses[-1]
            self.engine_job.expected = NOT_YET_KNOWN  # the score that the reference would get from here
            # A review plays the reference's moves out to find what they gain. Otherwise they are only compared.
            self.engine_job.comparing = not job.plays_reference_out

    @property
    def is_outdated(self) -> bool:
        """Whether a player has got faster code since this Setup was made."""
        return any(player.compiled is not code for player, code in self._codes)

    @cached_property
    def builds(self) -> Builds:
        """The compiled versions of the fast driver that can play this job."""
        codes = tuple(code for _, code in self._codes)
        return Builds(self.game, self.engine_job, codes)

    def _kept_name(self, place: int) -> str:
        """The name of an integer of the tally, or an empty string if the job does not keep it."""
        if place not in self._names:
            name = self.layout.name(place)
            self._names[place] = name if self._kept.match(name) else ""
        return self._names[place]

    def named(self, sums: Integers) -> Tally:
        """The sums that are not zero and that the job keeps, by their names."""
        places = np.flatnonzero(sums)
        names = map(self._kept_name, places.tolist())
        tally = Counter(dict(zip(names, sums[places].tolist(), strict=True)))
        del tally[""]
        return tally


def setup_for(job: JobDescription) -> Setup:
    """The job's Setup. It is made on the first call, and again once a player has faster code."""
    with _setting_up:
        known = _setups.get(job)
        if known is None or known.is_outdated:
            _setups[job] = Setup(job, known)
        return _setups[job]
