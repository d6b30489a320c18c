"""A job in which the caller plays every seat that has not been given to a compiled strategy."""

from collections.abc import Mapping

import numpy as np

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_SEED, named_whole
from durak_sim.engine.engine_job import FAILED
from durak_sim.native.jit import need_jit
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.specs import Spec, resolve
from durak_sim.rules import Rules, RulesLike, make_rules
from durak_sim.scheduler.driver import Driver, Slots
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.seatings import Seats

CALLER = Entrant("the caller", "", {}, {}, Source(PYTHON), None, "", "")  # it has no code, so the engine pauses for it


def open_job(rules: RulesLike, seed: object, players: Mapping[int, Spec], matches: bool = False) -> Job:
    """The job with these `players` in their seats, and the caller in the others."""
    table = make_rules(rules)
    entrants = _entrants_by_seat(table, players)
    checked_seed = named_whole("seed", seed, 0, MAX_SEED)
    line_up = tuple(range(table.players))
    return _OpenJob(table, checked_seed, entrants, (line_up,), matches=matches)


def _entrants_by_seat(rules: Rules, players: Mapping[int, Spec]) -> tuple[Entrant, ...]:
    if not isinstance(players, Mapping):
        raise InputError(f'players must give a strategy by its seat, as in {{1: "champion"}}, not {quoted(players)}.')
    seated = {}
    for given_seat, spec in players.items():
        seat = named_whole("a seat in players", given_seat, 0, rules.players - 1)
        seated[seat] = resolve(spec)
    if len(seated) == rules.players:
        raise InputError("players fills every seat, so none is left for you. Leave one out, or use durak_sim.run.")
    for entrant in seated.values():
        entrant.must_compile("be given a seat here")
    return tuple(seated.get(seat, CALLER) for seat in range(rules.players))


class _OpenJob(Job):
    """Everyone keeps their seat, so each deal is played once."""

    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        return [line_up]

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, deal {deal + 1:,}."


def open_driver(job: Job, size: int, log_rows: int = 0) -> Driver:
    """A driver for `size` games at once, which nothing watches or halts."""
    need_jit()
    never_halted = np.zeros(1, np.int64)
    return Driver(job, Slots(size), size, Played.nothing(job, 0), log_rows, never_halted)


def play_until_asked(driver: Driver) -> None:
    """Plays the compiled seats until every game waits for the caller or has ended."""
    status = driver.play_on()
    if status == FAILED:
        played = Played.nothing(driver.job, 0)
        played.set_status(FAILED, driver.in_play(driver.control.slot))
        raise StrategyError(played.fault)
