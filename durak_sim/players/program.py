"""A program as a player. It is in any language, reads a line of JSON for each message, and answers each turn."""

import copy
import os
import re
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Self, cast

from durak_sim.errors import InputError, quoted
from durak_sim.files import ENVIRONMENT, files_in, user_path
from durak_sim.identity.source import PROGRAM, Source, is_far, name_from
from durak_sim.notation import Move
from durak_sim.players.agent import Agent, Fault
from durak_sim.players.copies import copied
from durak_sim.players.messages import end_message, start_message, turn_line
from durak_sim.players.player import Player
from durak_sim.players.program_process import LEAVING_SECONDS, ProgramFault, ProgramProcess
from durak_sim.plugins.loading import MAX_SOURCE_BYTES, holds
from durak_sim.shell import split_command
from durak_sim.views.turn import Told, move_in, not_legal

USUAL_MOVE_SECONDS = 60.0
GRACE_SECONDS = 10.0  # after its limit, before the host too is killed
MOST_PROCESSES = 32
MOST_FAILED_STARTS = 10  # in a row, each without one answer
MOST_KEPT_FILES, MOST_KEPT_BYTES = 1_000, 64 << 20  # of a program's own folder
ARGUMENT = "argument-"  # starts the name of a copy of a file that the command names outside its folder
# The endings of the files that an interpreter runs.
SCRIPTS = (
    ".py",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".rb",
    ".pl",
    ".lua",
    ".php",
    ".jl",
    ".r",
    ".sh",
    ".ps1",
    ".bat",
    ".cmd",
)
CODE = (*SCRIPTS, ".java", ".go", ".jar", ".pyz", ".dll", ".wasm")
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
        self._rules, self._number = self.games.rules.model_dump(), 0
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


def _copy_of(word: str, place: int) -> str:
    """A file that a command names keeps its path if that lies within the folder."""
    path = PurePosixPath(word.replace("\\", "/"))
    is_outside = PureWindowsPath(word).anchor or word.startswith("~") or ".." in path.parts
    return f"{ARGUMENT}{place}/{path.name}" if is_outside else str(path)


def _named_files(words: list[str], folder: Path) -> Iterator[tuple[str, bytes]]:
    """The files among the words, but not a large one, nor an interpreter that is named by its whole path."""
    paths = [user_path(word, folder) for word in words]
    is_interpreter = os.path.isabs(words[0]) and any(map(os.path.isfile, paths[1:]))
    for place, (word, path) in enumerate(zip(words, paths, strict=True)):
        with suppress(OSError):
            may_be_file = place or (os.path.dirname(word) and not is_interpreter)
            if may_be_file and os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES:
                yield _copy_of(word, place), path.read_bytes()


def _flag_and_path(word: str) -> tuple[str, str]:
    """A word such as --env-file=.env in its two parts. Any other word is all path."""
    found = re.fullmatch(r"(-[\w-]+=)(.+)", word)
    return (found[1], found[2]) if found else ("", word)


def _files_after_flags(words: list[str], folder: Path) -> dict[str, bytes]:
    """The files that are named as in --env-file=.env."""
    paths = [path if flag else "" for flag, path in map(_flag_and_path, words)]
    return dict(_named_files(paths, folder))


def _code_among(named: Mapping[str, bytes], words: list[str], folder: Path) -> set[str]:
    """Those of the files that a command names which are the user's program, and not its data or its interpreter.

    Settings are often kept as code. So a hidden file is left out, and so is the value of the program's own option.
    """
    started, code = _copy_of(words[0], 0), set[str]()
    is_of_an_environment = (user_path(words[0], folder).parent.parent / ENVIRONMENT).exists()
    candidates = named.keys() - {started} if is_of_an_environment else set(named)
    for place, word in enumerate(words):
        name = _copy_of(word, place)
        is_a_setting = Path(name).name.startswith(".") or (bool(code) and words[place - 1].startswith("--"))
        looks_like_code = Path(name).suffix.lower() in CODE or named.get(name, b"").startswith(b"#!")
        if name in candidates and looks_like_code and not is_a_setting:
            code.add(name)
    return code or candidates & {started}


def _other_files(folder: Path) -> dict[str, bytes]:
    """What a program's own folder holds, from the top and up to the limits."""
    found, room = dict[str, bytes](), MOST_KEPT_BYTES
    for path in islice(files_in(folder), MOST_KEPT_FILES):
        if path.stat().st_size <= room:
            content = found[path.relative_to(folder).as_posix()] = path.read_bytes()
            room -= len(content)
    return found


class ProgramPlayer(Player):
    """A program as a player. `files` from a run folder take the place of those that the command names."""

    agent, kind = ProgramAgent, "a program"
    one_game_at_a_time = needs_host = True

    def __init__(self, command: str, folder: Path, files: dict[str, bytes] | None = None) -> None:
        try:
            words = split_command(command)
        except ValueError as error:
            cause = str(error).lower()
            raise InputError(f"cannot split the command {quoted(command)} into words: {cause}.") from None
        if not words:
            raise InputError('cmd: needs a command after it, such as "cmd:node bot.js".')
        self.name, self.parameters, self.start_in = f"cmd:{shlex.join(words)}", {}, ""
        if words[0] == "cd":
            if len(words) < 4 or words[2] != "&&":
                raise InputError('a program with a folder of its own is written "cmd:cd FOLDER && COMMAND".')
            self.start_in, folder, words = words[1], user_path(words[1], folder), words[3:]
            if files is None and not os.path.isdir(folder):
                raise InputError(f"there is no folder {folder} for the program to start in.")
        self.words, self.folder = tuple(words), str(folder.resolve())
        named = dict(_named_files(words, folder)) if files is None else files
        self.source = Source.of(PROGRAM, named, command=self.name)
        self.code = _code_among(named, words, folder)
        # Nobody can see which files of its own folder it opens.
        self.files = named
        if files is None:
            self.files = (_other_files(folder) if self.start_in else {}) | _files_after_flags(words, folder) | named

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
        paths = (path for _, path in map(_flag_and_path, self.words))
        return {_copy_of(path, place): user_path(path, Path(self.folder)) for place, path in enumerate(paths)}

    @property
    def _outside_folders(self) -> dict[str, Path]:
        """The folder of each file that the command names outside its own, by the folder of its copy."""
        outside = {name: path for name, path in self._named.items() if name.startswith(ARGUMENT) and name in self.files}
        return {name.partition("/")[0]: Path(os.path.abspath(path)).parent for name, path in outside.items()}

    def original_of(self, name: str) -> Path:
        top, _, rest = name.partition("/")
        return self._outside_folders[top] / rest if top in self._outside_folders else super().original_of(name)

    @property
    def names_outside_files(self) -> bool:
        return bool(self._outside_folders)

    @property
    def is_named_from_outside(self) -> bool:
        """Whether its spec would miss its files if the folder of the spec were moved with all that it names."""
        return self.names_outside_files or is_far(self.start_in)

    def _words_among(self, copies: str, withheld: Collection[str] = ()) -> tuple[str, ...]:
        there, words = self.files.keys() - withheld, []
        for place, word in enumerate(self.words):
            flag, path = _flag_and_path(word)
            name = _copy_of(path, place)
            # A first word without a folder is a command, even if a file has its name.
            is_a_file = name in there and (place > 0 or name in self.source.files)
            words.append(f"{flag}{copies}/{name}" if is_a_file else word)
        return tuple(words)

    def address_in(self, folder: str, withheld: Collection[str] = ()) -> str:
        return f"cmd:cd {shlex.quote(folder)} && {shlex.join(self._words_among('.', withheld))}"

    def command(self) -> Command:
        """The words and the folder to run it in: its own if its files lie there unchanged, and else one of copies."""
        named = self._named
        there = (
            holds(named[name], content) if name in named else self.original_of(name).exists()
            for name, content in self.files.items()
        )
        if os.path.isdir(self.folder) and all(there):
            return self.words, self.folder
        copies = str(copied(tuple(self.files.items())))
        return self._words_among(copies), copies

    def kill_after(self, move_seconds: float | None) -> float:
        return (move_seconds or USUAL_MOVE_SECONDS) + GRACE_SECONDS
