"""A program as a player. It is in any language, reads a line of JSON for each message, and answers each turn."""

import copy
import os
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Self, cast

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.files import user_path
from durak_sim.common.shell import split_command
from durak_sim.game.notation import Move
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.copies import copied
from durak_sim.players.identity.source import PROGRAM, Source, is_far, name_from
from durak_sim.players.messages import end_message, start_message, turn_line
from durak_sim.players.player import Player
from durak_sim.players.plugins.loading import holds
from durak_sim.players.program_files import (
    ARGUMENT,
    code_among,
    copy_of,
    files_after_flags,
    flag_and_path,
    named_files,
    other_files,
)
from durak_sim.players.program_process import LEAVING_SECONDS, ProgramFault, ProgramProcess
from durak_sim.views.turn import Told, move_in, not_legal

USUAL_MOVE_SECONDS = 60.0
GRACE_SECONDS = 10.0  # after its limit, before the host too is killed
MOST_PROCESSES = 32
MOST_FAILED_STARTS = 10  # in a row, each without one answer
Command = tuple[tuple[str, ...], str]  # the words, and the folder in which they run


class _Processes(dict[tuple[Command, int], ProgramProcess]):
    """The running programs, one for each command and seat, with the one that has been idle longest first."""

    def __init__(self) -> None:
        self.failed_starts: Counter[Command] = Counter()

    def close(self) -> None:
        for process in self.values():
            process.close_input()
        deadline = time.monotonic() + LEAVING_SECONDS
        while self:
            self.popitem()[1].close(max(deadline - time.monotonic(), 0))


class ProgramAgent(Agent):
    """A program that has failed is started afresh at its next turn, and is then told the whole round so far."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._command = cast(ProgramPlayer, self.entrant.player).command()
        self._processes, self._seconds = self.resources.get(_Processes), self.move_seconds or USUAL_MOVE_SECONDS
        self._rules = self.games.rules.model_dump()
        self._number = 0
        self._told: Told = {}

    def start(self, slot: int, seat: int, number: int) -> None:
        self._number = number
        self._told.pop((slot, seat), None)
        if process := self._processes.pop((self._command, seat), None):
            self._processes[self._command, seat] = process
            process.tell(start_message(number, seat, self._rules, self._seconds))

    def _new_process(self, seat: int) -> ProgramProcess:
        processes = self._processes
        processes.failed_starts[self._command] += 1
        if processes.failed_starts[self._command] > MOST_FAILED_STARTS:
            what = f"failed to give a first answer {MOST_FAILED_STARTS} times in a row, and is not started again"
            if processes.failed_starts[self._command] == MOST_FAILED_STARTS + 1:
                self.resources.warnings.append(self.entrant.blamed(what))
            raise ProgramFault(what)
        if len(processes) >= MOST_PROCESSES:
            processes.pop(next(iter(processes))).close()
        process = processes[self._command, seat] = ProgramProcess(_arguments(*self._command), self._command[1])
        process.tell(start_message(self._number, seat, self._rules, self._seconds))
        return process

    def choose(self, slots: list[int]) -> list[Move]:
        turn = self.games.turn(slots[0], self._told)
        try:
            process = self._processes.get((self._command, turn.seat)) or self._new_process(turn.seat)
            answer = process.ask(turn_line(turn), self._seconds)
            self._processes.failed_starts[self._command] = 0
            if (move := move_in(turn, answer)) is None:
                raise process.fault(not_legal(answer))
        except ProgramFault as fault:
            self._processes.pop((self._command, turn.seat), None)
            del self._told[slots[0], turn.seat]
            what, *tail = fault.args
            raise Fault("\n".join(filter(None, [self.entrant.blamed(what), *tail]))) from None
        return [move]

    def end(self, slot: int, seat: int, score: float) -> None:
        if process := self._processes.get((self._command, seat)):
            process.send(end_message(self.games.state(slot), self.games.matches, score), self._seconds)


def _arguments(words: tuple[str, ...], folder: str) -> list[str]:
    """Windows would look for the program in our folder and not in its own, and would miss a .cmd file."""
    first, *others = map(os.path.expanduser, words)
    if os.path.dirname(first):
        return [shutil.which(beside := os.path.join(folder, first)) or beside, *others]
    found = shutil.which(first, path=folder) or shutil.which(first) if os.name == "nt" else None
    return [os.path.abspath(found) if found else first, *others]


class ProgramPlayer(Player):
    """A program as a player. `files` from a run folder take the place of those that the command names."""

    agent = ProgramAgent
    kind = "a program"
    one_game_at_a_time = needs_host = True

    def __init__(self, command: str, folder: Path, files: dict[str, bytes] | None = None) -> None:
        try:
            words = split_command(command)
        except ValueError as error:
            cause = str(error).lower()
            raise InputError(f"cannot split the command {quoted(command)} into words: {cause}.") from None
        if not words:
            raise InputError('cmd: needs a command after it, such as "cmd:node bot.js".')
        self.name = f"cmd:{shlex.join(words)}"
        self.parameters = {}
        self.start_in = ""
        if words[0] == "cd":
            if len(words) < 4 or words[2] != "&&":
                raise InputError('a program with a folder of its own is written "cmd:cd FOLDER && COMMAND".')
            self.start_in = words[1]
            folder = user_path(words[1], folder)
            words = words[3:]
            if files is None and not os.path.isdir(folder):
                raise InputError(f"there is no folder {folder} for the program to start in.")
        self.words = tuple(words)
        self.folder = str(folder.resolve())
        named = dict(named_files(words, folder)) if files is None else files
        self.source = Source.of(PROGRAM, named, command=self.name)
        self.code = code_among(named, words, folder)
        # Nobody can see which files of its own folder it opens.
        self.files = named
        if files is None:
            self.files = (other_files(folder) if self.start_in else {}) | files_after_flags(words, folder) | named

    def taking_along(self, files: Mapping[Path, bytes]) -> Self:
        """A file goes beside the program's own folder, and beside each file that the command names outside that."""
        within = (path for path in files if path.is_relative_to(self.folder))
        more = {name_from(Path(self.folder), path): files[path] for path in within}
        for top, original in self._outside_folders.items():
            beside = (path for path in files if path.is_relative_to(original))
            more |= {f"{top}/{path.relative_to(original).as_posix()}": files[path] for path in beside}
        twin = copy.copy(self)
        twin.files = more | self.files
        return twin

    @property
    def _named(self) -> dict[str, Path]:
        """The file that each word would name, by the name of its copy."""
        paths = (path for _, path in map(flag_and_path, self.words))
        return {copy_of(path, place): user_path(path, Path(self.folder)) for place, path in enumerate(paths)}

    @property
    def _outside_folders(self) -> dict[str, Path]:
        """The folder of each file that the command names outside its own, by the folder of its copy."""
        outside = {name: path for name, path in self._named.items() if name.startswith(ARGUMENT) and name in self.files}
        return {name.partition("/")[0]: Path(os.path.abspath(path)).parent for name, path in outside.items()}

    def original_of(self, name: str) -> Path:
        top, _, rest = name.partition("/")
        outside = self._outside_folders if name.startswith(ARGUMENT) else {}
        return outside[top] / rest if top in outside else super().original_of(name)

    @property
    def names_outside_files(self) -> bool:
        return bool(self._outside_folders)

    @property
    def is_named_from_outside(self) -> bool:
        """Whether its spec would miss its files if the folder of the spec were moved with all that it names."""
        return self.names_outside_files or is_far(self.start_in)

    def _words_among(self, copies: str, withheld: Collection[str] = ()) -> tuple[str, ...]:
        there = self.files.keys() - withheld
        words = []
        for place, word in enumerate(self.words):
            flag, path = flag_and_path(word)
            name = copy_of(path, place)
            # A first word without a folder is a command, even if a file has its name.
            is_a_file = name in there and (place > 0 or name in self.source.files)
            words.append(f"{flag}{copies}/{name}" if is_a_file else word)
        return tuple(words)

    def address_in(self, folder: str, withheld: Collection[str] = ()) -> str:
        return f"cmd:cd {shlex.quote(folder)} && {shlex.join(self._words_among('.', withheld))}"

    def _lies_unchanged(self, name: str) -> bool:
        """A file that is no part of its source may change as it plays, as a log does."""
        if name in self.source.files and name in self._named:
            return holds(self._named[name], self.files[name])
        return self.original_of(name).exists()

    def command(self) -> Command:
        """The words and the folder to run it in: its own if its files lie there unchanged, and else one of copies."""
        if os.path.isdir(self.folder) and all(map(self._lies_unchanged, self.files)):
            return self.words, self.folder
        copies = str(copied(tuple(self.files.items())))
        return self._words_among(copies), copies

    def kill_after(self, move_seconds: float | None) -> float:
        return (move_seconds or USUAL_MOVE_SECONDS) + GRACE_SECONDS
