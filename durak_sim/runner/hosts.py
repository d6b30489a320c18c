"""Where the pausable driver plays. Bots and programs get host processes, so that all cores can run Python.

A host's games lie in shared memory, so the position is known even if it hangs or dies.
"""

import atexit
import json
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from durak_sim.engine.engine_job import STOPPED
from durak_sim.engine.pausable import decision_key
from durak_sim.errors import DurakError, StrategyError
from durak_sim.jobs.job import Job
from durak_sim.players.entrant import BUILT_IN, PROGRAM, PYTHON, Entrant
from durak_sim.players.faults import introduce
from durak_sim.players.program_process import USUAL_MOVE_SECONDS
from durak_sim.plugins.processes import Processes
from durak_sim.process_tree import ProcessTree, how_it_ended
from durak_sim.runner.driver import GameRange, Played, Slots, warm_up_driver
from durak_sim.runner.host import Hosting
from durak_sim.runner.host_process import SHARED_BYTES, shared_slots
from durak_sim.runner.watchdog import GameInPlay, Watchdog, look_seconds
from durak_sim.views.view import snapshot

# A host first tries to end a slow move by itself, and is killed only this many seconds later.
GRACE_SECONDS = {"alarm": 1.0, "program": 10.0}
CLOSING_SECONDS = 2.0
_START = """import gc, json, sys
gc.set_threshold(100_000)
sys.path[:] = json.loads(sys.argv[1])
from durak_sim.runner.host_process import main
main(sys.argv[2])"""

_payloads: "WeakKeyDictionary[Job, bytes]" = WeakKeyDictionary()
_all: "set[_Host]" = set()
_idle: "list[_Host]" = []
_lock = threading.Lock()


def _hard_limit(job: Job, entrant: Entrant) -> float | None:
    if entrant.playable.origin == PROGRAM:
        return (job.move_seconds or USUAL_MOVE_SECONDS) + GRACE_SECONDS["program"]
    has_alarm = job.replaces_faults and not entrant.playable.compiles
    return job.move_seconds and job.move_seconds + (GRACE_SECONDS["alarm"] if has_alarm else 0)


class _Lost(Exception):
    """A host has hung or died over a decision. Its arguments are the message, and the scene."""


class _Host:
    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(SHARED_BYTES)
            memory = f"durak-sim-{uuid.uuid4().hex}" if sys.platform == "win32" else str(file.fileno())
            self.slots = shared_slots(memory)
            self.slots.control.slot = -1
            self._tree = ProcessTree(
                [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), memory],
                # A fixed order of sets lets bots that use them repeat, and each host has one core.
                {"OMP_NUM_THREADS": "1"} | os.environ | {"PYTHONHASHSEED": "0"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[] if sys.platform == "win32" else [file.fileno()],
            )
        self._process = self._tree.process
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.idle_since = 0.0
        _all.add(self)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as output:
            while True:
                self._answers.put(pickle.load(output))
        self._answers.put(None)

    def _scene(self, job: Job) -> GameInPlay:
        """Of a host that is lost."""
        code, scene = self.kill(), self.slots.scene(job)
        if scene is None:
            names = " or ".join(introduce(one) for one in job.entrants if one.playable.origin != BUILT_IN)
            raise StrategyError(f"the process for {names} ended with exit code {code} before its first move.")
        return scene

    def play(self, job: Job, stretch: GameRange, watchdog: Watchdog) -> Played:
        if job not in _payloads:
            _payloads[job] = pickle.dumps(replace(job))
        with suppress(OSError, ValueError):
            pickle.dump((_payloads[job], stretch), self._process.stdin)
            self._process.stdin.flush()
        clock, scene = Watchdog(), partial(self.slots.scene, job)
        with (
            watchdog.following(job, scene, lambda entrant: None),
            clock.following(job, scene, partial(_hard_limit, job)),
        ):
            while not watchdog.halt[0]:
                with suppress(queue.Empty):
                    answer = self._answers.get(timeout=look_seconds(job))
                    if isinstance(answer, DurakError):
                        raise answer
                    if answer is None and not watchdog.halt[0]:
                        how, lost = how_it_ended(self.kill(CLOSING_SECONDS)), self._scene(job)
                        raise _Lost(f"{introduce(lost.entrant())} crashed: its process {how}.", lost)
                    if answer:
                        return answer
                if (stall := clock.look()) and stall.fault:
                    raise _Lost(f"{stall.strategy} {stall.fault}.", self._scene(job))
        self.kill()
        return replace(Played.nothing(job, 0), status=STOPPED)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def hang_up(self) -> None:
        with suppress(OSError, ValueError):
            self._process.stdin.close()

    def kill(self, patience: float = 0) -> int:
        """Ends it and its programs, and returns its exit code."""
        code = self._tree.kill(patience)
        _all.discard(self)
        self.hang_up()
        return code


def _borrow() -> _Host:
    with _lock:
        while _idle:
            if (host := _idle.pop()).alive:
                return host
        return _Host()


def dismiss_hosts(idle_seconds: float = 0) -> None:
    """Those that have been idle for so long. Their programs get a moment to end by themselves."""
    with _lock:
        leaving = [host for host in _idle if time.monotonic() - host.idle_since >= idle_seconds]
        _idle[:] = [host for host in _idle if host not in leaving]
    for host in leaving:
        host.hang_up()
    for host in leaving:
        host.kill(CLOSING_SECONDS)


@atexit.register
def kill_hosts() -> None:
    for host in list(_all):
        host.kill()


def _play_apart(job: Job, stretch: GameRange, watchdog: Watchdog) -> Played:
    """Where faults are replaced, a new host plays the stretch again, without the decision that cost the last."""
    while True:
        host = _borrow()
        watchdog.on_dismissal = host.kill
        try:
            played = host.play(job, stretch, watchdog)
        except _Lost as lost:
            what, scene = lost.args
            key = decision_key(scene.game, scene.engine_job)
            if not job.replaces_faults or key in stretch.lost:
                return Played.nothing(job, 0).failed(f"{what}\n{snapshot(scene.game)}", scene)
            stretch = stretch._replace(lost=(*stretch.lost, key))
            continue
        except BaseException:
            host.kill()
            raise
        finally:
            watchdog.on_dismissal = None
        with _lock:
            host.idle_since = time.monotonic()
            _idle.append(host)
        return played


def _stays_here(job: Job, watchdog: Watchdog) -> bool:
    """A class from a notebook plays in its own process if it is to have one thread, so that it can be debugged."""
    codes = [entrant.playable for entrant in job.entrants]
    from_python = all(code.compiles or code.origin == PYTHON for code in codes)
    return not job.hosted or (watchdog.alone and from_python and not job.replaces_faults)


def play_pausably(job: Job, stretch: GameRange, watchdog: Watchdog) -> Played:
    warm_up_driver()  # a host then finds it in the cache
    if not _stays_here(job, watchdog):
        return _play_apart(job, stretch, watchdog)
    slots = Slots(job.slots)
    hosting = watchdog.hosting = Hosting(job, stretch, slots, Processes(), watchdog.halt)
    with watchdog.following(job, partial(slots.scene, job)):
        return hosting.play()
