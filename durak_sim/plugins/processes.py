"""The programs that one host has running."""

import time

from durak_sim.players.program_process import LEAVING_SECONDS, Program, Running

MOST_PROCESSES = 32


class Processes:
    """The programs that are running, one for each command and seat."""

    def __init__(self) -> None:
        self._running: dict[tuple[Program, int], Running] = {}

    def find(self, program: Program, seat: int) -> Running | None:
        if running := self._running.pop((program, seat), None):
            self._running[program, seat] = running  # now the last to be closed
        return running

    def start(self, program: Program, seat: int) -> Running:
        if len(self._running) >= MOST_PROCESSES:
            self.drop(*next(iter(self._running)))
        running = self._running[program, seat] = Running(program)
        return running

    def drop(self, program: Program, seat: int) -> None:
        if running := self._running.pop((program, seat), None):
            running.close()

    def close(self) -> None:
        everyone = list(self._running.values())
        for running in everyone:
            running.hang_up()
        deadline = time.monotonic() + LEAVING_SECONDS
        for running in everyone:
            running.close(max(deadline - time.monotonic(), 0))
        self._running.clear()
