"""The programs that one host has running."""

import time
from collections.abc import Callable

from durak_sim.plugins.programs import LEAVING_SECONDS, Program, Running, kill_group

MOST_PROCESSES = 32


class Processes:
    """The programs that are running, one for each command and seat. `note` is told the leaders of their groups."""

    def __init__(self, note: Callable[[list[int]], None] = lambda leaders: None) -> None:
        self._running: dict[tuple[Program, int], Running] = {}
        self._note = note

    def find(self, program: Program, seat: int) -> Running | None:
        if running := self._running.pop((program, seat), None):
            self._running[program, seat] = running  # now the last to be closed
        return running

    def start(self, program: Program, seat: int) -> Running:
        if len(self._running) >= MOST_PROCESSES:
            self.drop(*next(iter(self._running)))
        running = self._running[program, seat] = Running(program)
        self._note([other.process.pid for other in self._running.values()])
        return running

    def drop(self, program: Program, seat: int) -> None:
        if running := self._running.pop((program, seat), None):
            running.close()
            self._note([other.process.pid for other in self._running.values()])

    def close(self, patiently: bool = True) -> None:
        everyone = list(self._running.values())
        for running in everyone:
            running.hang_up() if patiently else kill_group(running.process.pid)
        deadline = time.monotonic() + LEAVING_SECONDS
        for running in everyone if patiently else ():
            running.close(max(deadline - time.monotonic(), 0))
        self._running.clear()
        self._note([])
