"""A program as a player. It is in any language, reads a line of JSON for each message, and answers each turn."""

import copy
import os
import shlex
import time
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self, cast

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.game.notation import Move
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.copies import write_copies
from durak_sim.players.identity.source import PROGRAM, Source, is_far, name_from
from durak_sim.players.messages import end_message, start_message, turn_line
from durak_sim.players.player import Player
from durak_sim.players.plugins.loading import holds
from durak_sim.players.program_command import Command, arguments_to_start, read_command
from durak_sim.players.program_files import (
    OUTSIDE_PREFIX,
    code_among,
    files_after_flags,
    files_of_folder,
    flag_and_path,
    name_of_copy,
    named_files,
)
from durak_sim.players.program_process import LEAVING_SECONDS, ProgramFault, ProgramProcess
from durak_sim.views.turn import Told, Turn, move_in, not_legal

USUAL_MOVE_SECONDS = 60.0  # the limit for a move where the user has set none
GRACE_SECONDS = 10.0  # after its limit, before the host too is killed
MOST_PROCESSES = 32  # that run at once for one host
MOST_FAILED_STARTS = 10  # in a row, each without one answer


def _limit_of(move_seconds: float | None) -> float:
    return move_seconds if move_seconds else USUAL_MOVE_SECONDS


class _Processes(dict[tuple[Command, int], ProgramProcess]):
    """The running programs, one for each command and seat, with the one that has been idle longest first."""

    def __init__(self) -> None:
        self.starts_without_answer: Counter[Command] = Counter()

    def make_room(self) -> None:
        """Ends the one that has been idle longest, if no more may run."""
        if len(self) >= MOST_PROCESSES:
            idlest, *_ = self.keys()
            self.pop(idlest).close()

    def close(self) -> None:
        """Ends them all. Their inputs are closed first, so that they share one wait to end by themselves."""
        for process in self.values():
            process.close_input()
        deadline = time.monotonic() + LEAVING_SECONDS
        while self:
            _, process = self.popitem()
            seconds_left = max(deadline - time.monotonic(), 0)
            process.close(seconds_left)


class ProgramAgent(Agent):
    """Asks a program. One that has failed is started afresh at its next turn, and is told the whole round so far."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._command = cast(ProgramPlayer, self.entrant.player).command()
        self._processes = self.resources.get(_Processes)
        self._seconds = _limit_of(self.move_seconds)
        self._rules = self.games.rules.model_dump()
        self._game_number = 0
        self._told: Told = {}

    def start(self, slot: int, seat: int, number: int) -> None:
        self._game_number = number
        self._told.pop((slot, seat), None)
        # A running process is taken out and put back, which makes it the last in the order of idleness.
        if process := self._processes.pop((self._command, seat), None):
            self._processes[self._command, seat] = process
            self._tell_of_start(process, seat)

    def _tell_of_start(self, process: ProgramProcess, seat: int) -> None:
        process.tell(start_message(self._game_number, seat, self._rules, self._seconds))

    def _count_start(self) -> None:
        """Counts a start, and refuses it if too many have given no answer. The first refusal leaves a warning."""
        self._processes.starts_without_answer[self._command] += 1
        starts = self._processes.starts_without_answer[self._command]
        if starts <= MOST_FAILED_STARTS:
            return
        complaint = f"failed to give a first answer {MOST_FAILED_STARTS} times in a row, and is not started again"
        if starts == MOST_FAILED_STARTS + 1:
            self.resources.warnings.append(self.entrant.blamed(complaint))
        raise ProgramFault(complaint)

    def _start_process(self, seat: int) -> ProgramProcess:
        self._count_start()
        self._processes.make_room()
        process = ProgramProcess(arguments_to_start(self._command), self._command.folder)
        self._processes[self._command, seat] = process
        self._tell_of_start(process, seat)
        return process

    def _ask(self, turn: Turn) -> Move:
        """The program's legal move. Anything else ends its process and raises ProgramFault."""
        process = self._processes.get((self._command, turn.seat))
        if process is None:
            process = self._start_process(turn.seat)
        answer = process.ask(turn_line(turn), self._seconds)
        self._processes.starts_without_answer[self._command] = 0
        move = move_in(turn, answer)
        if move is None:
            raise process.end_with_fault(not_legal(answer))
        return move

    def choose(self, slots: list[int]) -> list[Move]:
        slot = slots[0]
        turn = self.games.turn(slot, self._told)
        try:
            return [self._ask(turn)]
        except ProgramFault as fault:
            self._processes.pop((self._command, turn.seat), None)
            del self._told[slot, turn.seat]
            message = self.entrant.blamed(fault.complaint)
            if fault.last_errors:
                message += f"\n{fault.last_errors}"
            raise Fault(message) from None

    def end(self, slot: int, seat: int, score: float) -> None:
        if process := self._processes.get((self._command, seat)):
            message = end_message(self.games.state(slot), self.games.matches, score)
            process.send(message, self._seconds)


class ProgramPlayer(Player):
    """A program as a player. `files` from a run folder take the place of those that the command names."""

    agent = ProgramAgent
    kind = "a program"
    one_game_at_a_time = True
    needs_host = True

    def __init__(self, command: str, folder: Path, files: dict[str, bytes] | None = None) -> None:
        typed = read_command(command)
        self.name = typed.spec
        self.arguments = typed.arguments
        self.parameters = {}
        self.start_in = ""  # its folder as typed, if the command names one
        if typed.start_in is not None:
            self.start_in = typed.start_in
            folder = user_path(typed.start_in, folder)
            if files is None and not os.path.isdir(folder):
                raise InputError(f"there is no folder {folder} for the program to start in.")
        self.folder = str(folder.resolve())

        named = named_files(self.arguments, folder) if files is None else files
        self.source = Source.of(PROGRAM, named, command=self.name)
        self.code = code_among(named, self.arguments, folder)
        self.files = named
        if files is None:
            self.files = self._further_files(folder) | named

    def _further_files(self, folder: Path) -> dict[str, bytes]:
        """The files that it may need, but that are no part of its source."""
        files = {}
        if self.start_in:  # nobody can see which files of its own folder it opens
            files = files_of_folder(folder)
        return files | files_after_flags(self.arguments, folder)

    def taking_along(self, files: Mapping[Path, bytes]) -> Self:
        """Takes the files that lie in the program's own folder, or in that of a file that it names outside this."""
        own_folder = Path(self.folder)
        taken = {}
        for path, content in files.items():
            if path.is_relative_to(own_folder):
                taken[name_from(own_folder, path)] = content
        for folder_of_copy, original_folder in self._outside_folders.items():
            for path, content in files.items():
                if path.is_relative_to(original_folder):
                    name = path.relative_to(original_folder).as_posix()
                    taken[f"{folder_of_copy}/{name}"] = content
        twin = copy.copy(self)
        twin.files = taken | self.files
        return twin

    @property
    def _named_paths(self) -> dict[str, Path]:
        """The file that each argument would name, by the name of its copy."""
        paths = {}
        for position, argument in enumerate(self.arguments):
            typed_path = flag_and_path(argument).path
            name = name_of_copy(typed_path, position)
            paths[name] = user_path(typed_path, Path(self.folder))
        return paths

    @property
    def _outside_folders(self) -> dict[str, Path]:
        """The folder of each file that the command names outside its own, by the folder of its copy."""
        folders = {}
        for name, path in self._named_paths.items():
            if name.startswith(OUTSIDE_PREFIX) and name in self.files:
                folder_of_copy, _, _ = name.partition("/")
                folders[folder_of_copy] = Path(os.path.abspath(path)).parent
        return folders

    def original_of(self, name: str) -> Path:
        if name.startswith(OUTSIDE_PREFIX):
            folder_of_copy, _, name_within = name.partition("/")
            if original_folder := self._outside_folders.get(folder_of_copy):
                return original_folder / name_within
        return super().original_of(name)

    @property
    def names_outside_files(self) -> bool:
        return bool(self._outside_folders)

    @property
    def is_named_from_outside(self) -> bool:
        """Whether its spec would miss its files if the folder of the spec were moved with all that it names."""
        return self.names_outside_files or is_far(self.start_in)

    def _arguments_among(self, copies: str, withheld: Collection[str] = ()) -> tuple[str, ...]:
        """Its arguments, with each file replaced by its copy in the folder `copies`, unless that was `withheld`."""
        copied_names = self.files.keys() - withheld
        arguments = []
        for position, argument in enumerate(self.arguments):
            flag, typed_path = flag_and_path(argument)
            name = name_of_copy(typed_path, position)
            # A first argument without a folder is a command, even if a file has its name.
            is_a_command = position == 0 and name not in self.source.files
            if name in copied_names and not is_a_command:
                arguments.append(f"{flag}{copies}/{name}")
            else:
                arguments.append(argument)
        return tuple(arguments)

    def address_in(self, folder: str, withheld: Collection[str] = ()) -> str:
        command = shlex.join(self._arguments_among(".", withheld))
        return f"cmd:cd {shlex.quote(folder)} && {command}"

    def _lies_unchanged(self, name: str) -> bool:
        """A file that is no part of its source need only exist, since it may change in play, as a log does."""
        if name in self.source.files and name in self._named_paths:
            return holds(self._named_paths[name], self.files[name])
        return self.original_of(name).exists()

    def command(self) -> Command:
        """What to run. That is in its own folder if its files lie there unchanged, and else in one of copies."""
        if os.path.isdir(self.folder) and all(self._lies_unchanged(name) for name in self.files):
            return Command(self.arguments, self.folder)
        copies = str(write_copies(tuple(self.files.items())))
        return Command(self._arguments_among(copies), copies)

    def kill_after(self, move_seconds: float | None) -> float:
        return _limit_of(move_seconds) + GRACE_SECONDS
