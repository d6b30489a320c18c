"""Where the pausable driver plays. Bots and programs get host processes, so that all cores can run Python.

A *host process* is a subprocess that plays ranges of games. An entrant is *barred*, and no longer asked for moves,
once too many hosts in a row have died over its decisions.
"""

import queue
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from durak_sim.common.errors import DurakError, StrategyError
from durak_sim.common.process_tree import how_it_ended
from durak_sim.engine.engine_job import STOPPED
from durak_sim.engine.pausable import decision_key, warm_up_driver
from durak_sim.players.agent import Resources
from durak_sim.players.entrant import Entrant
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.driver import Slots
from durak_sim.scheduler.host import Host
from durak_sim.scheduler.host_process import HostProcess
from durak_sim.scheduler.played import GameRange, Played
from durak_sim.scheduler.watchdog import Watchdog, look_seconds

CLOSING_SECONDS = 2.0  # for a host to end by itself, before it is killed
MOST_DEATHS = 5  # of hosts, in a row, over the moves of one entrant, after which it is barred


class _Died(Exception):
    """A host has died over a decision, or was killed for hanging. The argument says what the player did."""


def _wait_for_answer(host: HostProcess, job: JobDescription, watchdog: Watchdog) -> Played:
    """Waits until the host has played its games, or raises _Died."""
    in_play = partial(host.slots.in_play, job)
    # The worker's own watchdog only reports a slow move. `timer` enforces the limit after which a host is killed.
    timer = Watchdog()
    with (
        watchdog.following(job, in_play, limit=lambda entrant: None),
        timer.following(job, in_play, limit=lambda entrant: entrant.player.kill_after(job.move_seconds)),
    ):
        while not watchdog.is_halted:
            try:
                answer = host.answers.get(timeout=look_seconds(job))
            except queue.Empty:
                stall = timer.look()
                if stall and stall.fault:
                    raise _Died(stall.fault) from None
                continue
            if isinstance(answer, DurakError):
                raise answer
            if answer is not None:
                return answer
            if not watchdog.is_halted:  # the answer None means that the process has ended
                exit_code = host.kill(patience=CLOSING_SECONDS)
                raise _Died(f"crashed: its process {how_it_ended(exit_code)}")
    host.kill()
    return replace(Played.nothing(job, games=0), status=STOPPED)


def _died_at_its_start(host: HostProcess, job: JobDescription) -> StrategyError:
    names = " or ".join(entrant.introduced() for entrant in job.users_entrants)
    return StrategyError(f"the process for {names} {how_it_ended(host.kill())} before its first move.")


class HostPool:
    """The hosts of one command. With `in_process`, a class from a notebook plays in this process, for debugging."""

    def __init__(self, in_process: bool = False) -> None:
        self._in_process = in_process
        self.resources = Resources()
        self._idle: dict[HostProcess, float] = {}  # each with the time at which it became idle
        self._busy: set[HostProcess] = set()
        self._barred: dict[Any, str] = {}  # the warning for each barred entrant, by the entrant's identity
        self._lock = threading.Lock()

    def is_needed_for(self, job: JobDescription) -> bool:
        """Whether the job must be played in another process."""
        if not job.hosted:
            return False
        if not self._in_process or job.replaces_faults:
            return True
        return any(entrant.player.needs_host for entrant in job.entrants)

    def _take(self) -> HostProcess:
        """An idle host, or a new one if there is none. It is busy until it is given back."""
        with self._lock:
            ended = [host for host in self._idle if not host.alive]
            for host in ended:
                del self._idle[host]
                host.kill()
            host = self._idle.popitem()[0] if self._idle else HostProcess()
            self._busy.add(host)
            return host

    def _give_back(self, host: HostProcess) -> None:
        with self._lock:
            self._busy.discard(host)
            self._idle[host] = time.monotonic()

    def _play_once(self, job: JobDescription, games: GameRange, watchdog: Watchdog, host: HostProcess) -> Played:
        barred_bits = 0
        warnings = []
        for place, entrant in enumerate(job.entrants):
            if entrant.identity in self._barred:
                barred_bits |= 1 << place
                warnings.append(self._barred[entrant.identity])
        try:
            host.request(job, games._replace(barred=barred_bits))
            played = _wait_for_answer(host, job, watchdog)
        except BaseException:
            host.kill()
            raise
        finally:
            self._give_back(host)
        played.warnings += warnings
        return played

    def play(self, job: JobDescription, games: GameRange, watchdog: Watchdog) -> Played:
        """Plays a range of games in a host process.

        A host's death over a decision is that player's fault. If the job replaces faults, another host plays the range
        again, and does not ask for that decision. If not, or if the decision was lost before, the fault is returned.
        """
        while True:
            host = self._take()
            try:
                return self._play_once(job, games, watchdog, host)
            except _Died as death:
                what = str(death)
            in_play = host.slots.in_play(job)
            if in_play is None:
                raise _died_at_its_start(host, job)
            entrant = in_play.entrant()
            decision = decision_key(in_play.game, in_play.engine_job)
            if not job.replaces_faults or decision in games.lost:
                played = Played.nothing(job, games=0)
                played.set_fault(entrant.blamed(what), in_play)
                return played
            games = games._replace(lost=(*games.lost, decision))
            deaths_in_a_row = host.slots.control.lost_in_row[in_play.entrant_number] + 1
            if deaths_in_a_row >= MOST_DEATHS:
                self._bar(entrant, what)

    def _bar(self, entrant: Entrant, what: str) -> None:
        """From now on this entrant is not asked for its moves."""
        self._barred.setdefault(
            entrant.identity,
            f"{entrant.blamed(what)} After {MOST_DEATHS} such faults in a row it is not started again, "
            "so each of its later moves is a fault.",
        )

    def close_idle(self, seconds: float = 0) -> None:
        """Ends the hosts that have been idle for `seconds`. They and their programs get a moment to end unforced."""
        with self._lock:
            leaving = [host for host, since in self._idle.items() if time.monotonic() - since >= seconds]
            for host in leaving:
                del self._idle[host]
        for host in leaving:
            host.close_input()
        for host in leaving:
            host.kill(patience=CLOSING_SECONDS)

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
    host: Host | None = None  # the latest Host in this process, kept so that its record can be read after a hang

    def play_pausably(self, job: JobDescription, games: GameRange) -> Played:
        """Plays games on the pausable driver, in a host's process if the job needs one."""
        warm_up_driver()  # a host process then finds the compiled driver in the cache
        if self.hosts.is_needed_for(job):
            return self.hosts.play(job, games, self.watchdog)
        slots = Slots(job.slot_count)
        self.host = Host(job, games, slots, self.hosts.resources, self.watchdog.halt)
        with self.watchdog.following(job, partial(slots.in_play, job), runs_python=job.hosted):
            return self.host.play()
