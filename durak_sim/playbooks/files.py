"""Reading a whole playbook. Each line of its file is advice, the base, a note or the title, or else it is refused."""

import re
import warnings
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import read_typed_text
from durak_sim.common.values import BUILT_IN_PREFIX
from durak_sim.playbooks.forms import RANK_NAMES, advice_words
from durak_sim.playbooks.lines import Line, names_in
from durak_sim.playbooks.reach import never_applies
from durak_sim.playbooks.reading import plain_text, read_line
from durak_sim.playbooks.sense import check_meaning
from durak_sim.playbooks.words import NAMES

SUFFIX = ".playbook"
USUAL_BASE = f"{BUILT_IN_PREFIX}lowest"
LONGEST_FILE = 100_000  # characters
MOST_LINES = 100
MOST_WORDS = 1000
INVISIBLE = "[\ufeff\u200b\x1a]"
SLIP_LIKENESS = 0.8  # a word that is this like one of advice may be that word, mistyped
HINT = "If a line is a title or a note, put # before it. The manual's page on playbooks lists all that a line can say."


class Playbook(NamedTuple):
    text: str  # with one kind of line end
    lines: tuple[Line, ...]
    base: str = USUAL_BASE  # a spec
    base_line: int = 0  # its number in the file
    title: str = ""


def _is_a_word_of_advice(word: str) -> bool:
    cards = ["pair", "card", *RANK_NAMES[-4:], *(f"{name}s" for name in RANK_NAMES), "sixes"]
    known = {"base", *advice_words(), *NAMES, *cards}
    if {word, word.removesuffix("s"), word.removesuffix("ing")} & known:
        return True
    alike = [other for other in known if other[0] == word[0] and len(other) > 3]
    has_the_same_letters = any(sorted(word) == sorted(other) for other in alike)
    return has_the_same_letters or bool(get_close_matches(word, alike, 1, SLIP_LIKENESS))


def _is_title(typed: str) -> bool:
    """Whether a first line has no word of advice, and not the look of a line either: a number, a sign or a colon."""
    text = re.sub(r"^title ?:", "", plain_text(typed))
    if re.match(r"\(?\d+[.):]|[*•–]", typed) or re.search(r"[<>=]|:.", text):
        return False
    words = re.findall(r"[\w']+", text)
    return not any(_is_a_word_of_advice(part) for word in words for part in {word, *word.split("_")} if part)


def _base_in(text: str) -> str | None:
    """A spec keeps its case, and may have a # in a file's name."""
    found = re.fullmatch(r"base\s*[:：=](.*?)(\s#.*|#(?!.*\.(py|playbook)).*)?", text, re.IGNORECASE)
    if found and not found[1].strip():
        raise InputError("base needs a strategy, as in base: thrifty")
    if not found and (slip := re.fullmatch(r"(\w+)[\s:=]+(\S+)", text)):
        first = slip[1].lower()
        if sorted(first) == sorted("base") or get_close_matches(first, ["base"], 1, SLIP_LIKENESS):
            raise InputError(f"a base is named after `base` and a colon. Did you mean: base: {slip[2]}")
    return found and found[1].strip().rstrip(".;").strip("\"'“”")


class _Reader:
    """Collects what the lines of a file say."""

    def __init__(self, name: object) -> None:
        self.name = name
        self.lines: list[Line] = []
        self.base = USUAL_BASE
        self.base_line = 0
        self.title = ""
        self._may_be_title = True

    def read(self, number: int, typed: str) -> None:
        if spec := _base_in(typed):
            if self.base_line:
                raise InputError(f"the base was given in line {self.base_line} already. Keep one of them.")
            self.base = spec
            self.base_line = number
            return
        text = typed.partition("#")[0].strip()
        if not text.strip("=-"):  # it is empty, or underlines a title
            return
        is_first = self._may_be_title
        self._may_be_title = False
        if is_first and not text.startswith("- ") and _is_title(text.strip("=- ")):
            self.title = text.strip("=- ")
            return
        line = read_line(text.lstrip("=").strip("-"))
        check_meaning(line)
        self.lines.append(line)
        if never_applies(line):
            warnings.warn(f"{self.name}, line {number} can never apply: {line}", stacklevel=1)

    @property
    def is_too_large(self) -> bool:
        words = sum(len([*names_in(line.description), *names_in(line.condition)]) for line in self.lines)
        return len(self.lines) > MOST_LINES or words > MOST_WORDS


def playbook_in(text: str, name: object) -> Playbook:
    """Reads a playbook's text, and names all its slips at once. `name` is that of its file, for messages."""
    if len(text) > LONGEST_FILE:
        raise InputError(f"{name} is longer than the limit of {LONGEST_FILE:,} characters.")
    reader = _Reader(name)
    slips = []
    for number, typed in enumerate(text.splitlines(), 1):
        visible = re.sub(INVISIBLE, "", typed).strip()
        if not visible or visible.startswith("#"):
            continue
        try:
            reader.read(number, visible)
        except InputError as error:
            slips.append(f"{name}, line {number}: {error}\n    {visible[:200]}")
        if reader.is_too_large:
            raise InputError(
                f"{name}, line {number}: a playbook is limited to {MOST_LINES} lines and {MOST_WORDS:,} words."
            )
        if len(slips) == MOST_LINES:
            break
    if slips:
        raise InputError("\n".join([*slips, HINT]))
    if not (reader.lines or reader.base_line):
        only = f", only the title {reader.title!r}" if reader.title else ""
        raise InputError(f"{name} has no line of advice{only}. Write one, such as: pile: avoid trump")
    with_line_ends = "".join(f"{line}\n" for line in text.splitlines())
    return Playbook(with_line_ends, tuple(reader.lines), reader.base, reader.base_line, reader.title)


def with_base(text: str, spec: str) -> str:
    """The text of a playbook that has been read, with another spec in its line for the base."""
    lines = text.splitlines()
    place = next(place for place, line in enumerate(lines) if _base_in(re.sub(INVISIBLE, "", line).strip()))
    lines[place] = f"base: {spec}"
    return "".join(f"{line}\n" for line in lines)


def read_playbook(path: Path) -> Playbook:
    return playbook_in(read_typed_text(path, LONGEST_FILE + 1), path)
