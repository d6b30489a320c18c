"""Where the pausable driver plays. Bots and programs get host processes, so that all cores can run Python."""

import queue
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from durak_sim.common.errors import DurakError, StrategyError
from durak_sim.common.process_tree import how_it_ended
from durak_sim.engine.engine_job import STOPPED
from durak_sim.engine.pausable import decision_key, warm_up_driver
from durak_sim.players.agent import Resources
from durak_sim.players.entrant import Entrant
from durak_sim.players.identity.source import BUILT_IN
from durak_sim.scheduler.description import Job
from durak_sim.scheduler.driver import GameRange, Played, Slots
from durak_sim.scheduler.host import Host
from durak_sim.scheduler.host_process import HostProcess
from durak_sim.scheduler.watchdog import Watchdog, look_seconds

CLOSING_SECONDS = 2.0
MOST_DEATHS = 5  # of hosts, in a row, over the moves of one entrant


class _Died(Exception):
    """A host has died over a decision, or was killed for hanging. The argument says what the player did."""


def _answer_of(host: HostProcess, job: Job, watchdog: Watchdog) -> Played:
    """The worker's own watchdog tells of a slow move, and a second one keeps the limit after which a host is killed."""
    timer, in_play = Watchdog(), partial(host.slots.in_play, job)
    with (
        watchdog.following(job, in_play, lambda entrant: None),
        timer.following(job, in_play, lambda entrant: entrant.player.kill_after(job.move_seconds)),
    ):
        while not watchdog.halt[0]:
            with suppress(queue.Empty):
                answer = host.answers.get(timeout=look_seconds(job))
                if isinstance(answer, DurakError):
                    raise answer
                if answer:
                    return answer
                if not watchdog.halt[0]:
                    raise _Died(f"crashed: its process {how_it_ended(host.kill(CLOSING_SECONDS))}")
            if (stall := timer.look()) and stall.fault:
                raise _Died(stall.fault)
    host.kill()
    return replace(Played.nothing(job, 0), status=STOPPED)


class HostPool:
    """The hosts of one command. With `in_process`, a class from a notebook needs none, so that it can be debugged."""

    def __init__(self, in_process: bool = False) -> None:
        self._in_process, self.resources = in_process, Resources()
        self._idle: dict[HostProcess, float] = {}  # with the time since which each has been
        self._busy: set[HostProcess] = set()
        self._barred: dict[Any, str] = {}  # the warning for each entrant that has killed too many, by its identity
        self._lock = threading.Lock()

    def is_needed_for(self, job: Job) -> bool:
        stays = self._in_process and not job.replaces_faults and not any(one.player.needs_host for one in job.entrants)
        return job.hosted and not stays

    def _play_once(self, job: Job, games: GameRange, watchdog: Watchdog, host: HostProcess) -> Played:
        barred = {place: self._barred.get(entrant.identity) for place, entrant in enumerate(job.entrants)}
        try:
            host.request(job, games._replace(barred=sum(1 << place for place in barred if barred[place])))
            played = _answer_of(host, job, watchdog)
        except BaseException:
            host.kill()
            raise
        finally:
            with self._lock:
                self._busy.discard(host)
                self._idle[host] = time.monotonic()
        played.warnings += filter(None, barred.values())
        return played

    def _take(self) -> HostProcess:
        with self._lock:
            for ended in [host for host in self._idle if not host.alive]:
                del self._idle[ended]
                ended.kill()
            self._busy.add(host := self._idle.popitem()[0] if self._idle else HostProcess())
            return host

    def play(self, job: Job, games: GameRange, watchdog: Watchdog) -> Played:
        """Plays a range. If a host is lost and faults are replaced, a new one plays it again without that decision."""
        while True:
            try:
                return self._play_once(job, games, watchdog, host := self._take())
            except _Died as death:
                what = str(death)
            if (in_play := host.slots.in_play(job)) is None:
                names = " or ".join(one.introduced() for one in job.entrants if one.source.origin != BUILT_IN)
                raise StrategyError(f"the process for {names} {how_it_ended(host.kill())} before its first move.")
            entrant, key = in_play.entrant(), decision_key(in_play.game, in_play.engine_job)
            if not job.replaces_faults or key in games.lost:
                return Played.nothing(job, 0).failed(entrant.blamed(what), in_play)
            games = games._replace(lost=(*games.lost, key))
            place = next(place for place, other in enumerate(job.entrants) if other is entrant)
            if host.slots.control.lost_in_row[place] + 1 >= MOST_DEATHS:
                self._bar(entrant, what)

    def _bar(self, entrant: Entrant, what: str) -> None:
        self._barred.setdefault(
            entrant.identity,
            f"{entrant.blamed(what)} After {MOST_DEATHS} such faults in a row it is not started again, "
            "so each of its later moves is a fault.",
        )

    def close_idle(self, seconds: float = 0) -> None:
        """Ends the hosts that have been idle for so long. They and their programs get a moment to end by themselves."""
        with self._lock:
            leaving = [host for host, since in self._idle.items() if time.monotonic() - since >= seconds]
            self._idle = {host: since for host, since in self._idle.items() if host not in leaving}
        for host in leaving:
            host.close_input()
        for host in leaving:
            host.kill(CLOSING_SECONDS)

    def close(self) -> None:
        with closing(self.resources):
            for host in list(self._busy):
                host.kill()
            self.close_idle()


@dataclass
class Worker:
    """What a thread plays with."""

    hosts: HostPool = field(default_factory=partial(HostPool, in_process=True))
    watchdog: Watchdog = field(default_factory=Watchdog)
    host: Host | None = None  # the latest in this process, whose record can be had up to a move that hangs

    def play_pausably(self, job: Job, games: GameRange) -> Played:
        warm_up_driver()  # a host process then finds it in the cache
        if self.hosts.is_needed_for(job):
            return self.hosts.play(job, games, self.watchdog)
        slots = Slots(job.slots)
        self.host = Host(job, games, slots, self.hosts.resources, self.watchdog.halt)
        with self.watchdog.following(job, partial(slots.in_play, job), runs_python=job.hosted):
            return self.host.play()
