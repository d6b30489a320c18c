"""Reading a whole playbook. Each line of its file is advice, the base, a note or the title, or else it is refused.

The base is the strategy that chooses among the moves that the advice leaves. A spec is the string that names it.
"""

import re
import warnings
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import read_typed_text
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.playbooks.lines import Line, names_in
from durak_sim.playbooks.reach import never_applies
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.sense import check_meaning
from durak_sim.playbooks.titles import is_title, may_be_mistyped

SUFFIX = ".playbook"
USUAL_BASE = f"{BUILT_IN_PREFIX}lowest"
LONGEST_FILE = 100_000  # characters
MOST_LINES = 100
MOST_WORDS = 1000
LONGEST_QUOTED = 200  # characters of a line that a message repeats
INVISIBLE = "[\ufeff\u200b\x1a]"  # the byte order mark, the zero-width space, and DOS's end-of-file mark
HINT = "If a line is a title or a note, put # before it. The manual's page on playbooks lists all that a line can say."
# A spec keeps its case, and may have a # in a file's name.
BASE_LINE = re.compile(r"base\s*[:：=](?P<spec>.*?)(\s#.*|#(?!.*\.(py|playbook)).*)?", re.IGNORECASE)
TWO_WORDS = re.compile(r"(?P<first>\w+)[\s:=]+(?P<second>\S+)")


class Playbook(NamedTuple):
    text: str  # with one kind of line end
    lines: tuple[Line, ...]
    base: str = USUAL_BASE  # a spec
    base_line: int = 0  # the number of the line that names the base, or 0 if there is none
    title: str = ""


def _visible(typed: str) -> str:
    return re.sub(INVISIBLE, "", typed).strip()


def _with_line_ends(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _check_for_a_mistyped_base(text: str) -> None:
    words = TWO_WORDS.fullmatch(text)
    if words and may_be_mistyped(words["first"].lower(), ["base"]):
        raise InputError(f"a base is named after `base` and a colon. Did you mean: base: {words['second']}")


def _base_in(text: str) -> str:
    """The spec that this line names as the base, or nothing if it is another kind of line."""
    match = BASE_LINE.fullmatch(text)
    if not match:
        _check_for_a_mistyped_base(text)
        return ""
    spec = match["spec"].strip()
    if not spec:
        raise InputError("base needs a strategy, as in base: thrifty")
    return spec.rstrip(".;").strip("\"'“”")


class _Reader:
    """Collects what the lines of a file say."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.lines: list[Line] = []
        self.base = USUAL_BASE
        self.base_line = 0
        self.title = ""
        self._may_be_title = True
        self._word_count = 0

    def read(self, number: int, typed: str) -> None:
        """Reads a line as the base, else as the title if no other text came before it, else as advice."""
        if spec := _base_in(typed):
            self._set_base(number, spec)
            return
        before_the_note, _, _ = typed.partition("#")
        text = before_the_note.strip()
        if not text.strip("=-"):  # it is empty, or underlines a title
            return
        may_be_title = self._may_be_title and not text.startswith("- ")
        self._may_be_title = False
        title = text.strip("=- ")
        if may_be_title and is_title(title):
            self.title = title
        else:
            self._add_advice(number, text.lstrip("=").strip("-"))

    def _set_base(self, number: int, spec: str) -> None:
        if self.base_line:
            raise InputError(f"the base was given in line {self.base_line} already. Keep one of them.")
        self.base = spec
        self.base_line = number

    def _add_advice(self, number: int, text: str) -> None:
        line = read_line(text)
        check_meaning(line)
        self.lines.append(line)
        names = [*names_in(line.description), *names_in(line.condition)]
        self._word_count += len(names)
        if never_applies(line):
            warnings.warn(f"{self.name}, line {number} can never apply: {line}", stacklevel=1)

    @property
    def is_too_large(self) -> bool:
        return len(self.lines) > MOST_LINES or self._word_count > MOST_WORDS

    def read_all(self, typed_lines: list[str]) -> None:
        """Reads every line, and then raises one error that lists all the mistakes."""
        slips = []
        for number, typed in enumerate(typed_lines, 1):
            visible = _visible(typed)
            if not visible or visible.startswith("#"):
                continue
            place = f"{self.name}, line {number}"
            try:
                self.read(number, visible)
            except InputError as error:
                slips.append(f"{place}: {error}\n    {visible[:LONGEST_QUOTED]}")
            if self.is_too_large:
                raise InputError(f"{place}: a playbook is limited to {MOST_LINES} lines and {MOST_WORDS:,} words.")
            if len(slips) == MOST_LINES:
                break
        if slips:
            raise InputError("\n".join([*slips, HINT]))


def playbook_in(text: str, name: object) -> Playbook:
    """Reads a playbook's text, and reports all its mistakes at once. `name` is the file's name, for messages."""
    if len(text) > LONGEST_FILE:
        raise InputError(f"{name} is longer than the limit of {LONGEST_FILE:,} characters.")
    typed_lines = text.splitlines()
    reader = _Reader(name)
    reader.read_all(typed_lines)
    if not (reader.lines or reader.base_line):
        only = f", only the title {reader.title!r}" if reader.title else ""
        raise InputError(f"{name} has no line of advice{only}. Write one, such as: pile: avoid trump")
    return Playbook(_with_line_ends(typed_lines), tuple(reader.lines), reader.base, reader.base_line, reader.title)


def with_base(text: str, spec: str) -> str:
    """The text of a playbook that has been read, with another spec in its line for the base."""
    lines = text.splitlines()
    for place, line in enumerate(lines):
        if _base_in(_visible(line)):
            lines[place] = f"base: {spec}"
            return _with_line_ends(lines)
    raise ValueError("the playbook has no line for its base")


def read_playbook(path: Path) -> Playbook:
    return playbook_in(read_typed_text(path, LONGEST_FILE + 1), path)
