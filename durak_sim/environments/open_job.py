"""A job whose seats are played by the caller, but for those that are given to compiled strategies."""

from collections.abc import Mapping

import numpy as np

from durak_sim.common.errors import InputError, StrategyError, quoted
from durak_sim.common.values import MAX_SEED, named_whole
from durak_sim.engine.engine_job import FAILED
from durak_sim.native.jit import need_jit
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import PYTHON, Source
from durak_sim.players.specs import Spec, resolve
from durak_sim.rules import RulesLike, make_rules
from durak_sim.scheduler.driver import Driver, Slots
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.played import Played
from durak_sim.scheduler.seatings import Seats

CALLER = Entrant("the caller", "", {}, {}, Source(PYTHON), None, "", "")


def open_job(rules: RulesLike, seed: object, players: Mapping[int, Spec], matches: bool = False) -> Job:
    table = make_rules(rules)
    if not isinstance(players, Mapping):
        raise InputError(f'players must give a strategy by its seat, as in {{1: "champion"}}, not {quoted(players)}.')
    seated = {
        named_whole("a seat in players", seat, 0, table.players - 1): resolve(spec) for seat, spec in players.items()
    }
    if len(seated) == table.players:
        raise InputError("players fills every seat, so none is left for you. Leave one out, or use durak_sim.run.")
    for entrant in seated.values():
        entrant.must_compile("be given a seat here")
    entrants = tuple(seated.get(seat, CALLER) for seat in range(table.players))
    return _OpenJob(
        table, named_whole("seed", seed, 0, MAX_SEED), entrants, (tuple(range(table.players)),), matches=matches
    )


class _OpenJob(Job):
    def _placings(self, line_up: Seats, seating: str) -> list[Seats]:
        return [line_up]

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, deal {deal + 1:,}."


def open_driver(job: Job, size: int, log_rows: int = 0) -> Driver:
    need_jit()
    return Driver(job, Slots(size), size, Played.nothing(job, 0), log_rows, np.zeros(1, np.int64))


def play_until_asked(driver: Driver) -> None:
    if driver.play_on() == FAILED:
        played = Played.nothing(driver.job, 0)
        played.set_status(FAILED, driver.in_play(driver.control.slot))
        raise StrategyError(played.fault)
