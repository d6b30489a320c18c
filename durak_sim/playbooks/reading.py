"""Reading playbooks and conditions as people type them."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from durak_sim.errors import InputError, quoted
from durak_sim.files import read_typed_text
from durak_sim.playbooks.forms import (
    LIKELY,
    RANK_NAMES,
    condition_in_words,
    description_in_words,
    looks_like_advice,
    parts_in,
)
from durak_sim.playbooks.lines import (
    COURT,
    DENIED_SIGNS,
    PHASE_NAMES,
    Comparison,
    Expression,
    Line,
    Name,
    Not,
    combined,
    names_in,
)
from durak_sim.playbooks.sense import check_meaning, never_applies
from durak_sim.playbooks.word import LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES, PASS_WORD
from durak_sim.values import OURS

SUFFIX = ".playbook"
USUAL_BASE = f"{OURS}lowest"
LONGEST_FILE, MOST_LINES, MOST_WORDS, LONGEST_LINE, DEEPEST, LARGEST = 100_000, 100, 1000, 1000, 10, 9999
EXAMPLES = {"line": "defend: avoid trump and rank >= Q if stock > 4", "condition": "stock == 0 and my_trumps > 1"}

GRAMMAR = r"""
any_of: all_of ("or" all_of)*
all_of: _part ("and" _part)*
_part: denial | comparison | brackets
brackets: "(" any_of ")"
denial: "not" _part
comparison: operand (SIGN operand)*
operand: NAME+

SIGN: /[<>=!]+/
NAME: /-\d+|\w+/
%ignore /\s+/
"""
SPELLINGS = {
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
    "[": "(",
    "]": ")",
    "−": "-",
    "’": "'",
}
SIGNS = {"=": "==", "==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
RANKS = {letter.lower(): rank for rank, letter in COURT.items()} | dict(zip("вдкт", COURT, strict=True))
RANKS |= {"t": 10, "ten": 10, "jack": 11, "queen": 12, "king": 13, "ace": 14, "а": 14}
EXTREMES, LONGEST_CORRECTED = ("highest", "lowest"), 200
KEYWORDS = ("prefer", "avoid", "if", "and", "or", "not", "while", "until", "unless", "trumps", *EXTREMES, *PHASE_NAMES)
# A word may be typed with spaces in place of its underscores.
_SPACED = re.compile(rf"\b({'|'.join(name.replace('_', '[ _]') for name in sorted(NAMES, key=len, reverse=True))})\b")
Read = TypeVar("Read")


class Playbook(NamedTuple):
    text: str  # with one kind of line end
    lines: tuple[Line, ...]
    base: str = USUAL_BASE  # a spec
    base_line: int = 0  # its number in the file


def _is_known(name: str) -> bool:
    return name in NAMES or name in RANKS or name.removeprefix("-").isdecimal()


def _words_in(pieces: list[str]) -> list[str]:
    """The words that stand side by side."""
    if strays := [piece for piece in pieces if not _is_known(piece)]:
        raise InputError(f"unknown word {quoted(strays[0])}. See: durak-sim words")
    return pieces


def _is_number(name: str) -> bool:
    return name in NAMES and bool(NAMES[name][0].unit)


def _value(name: str, given: str) -> int | str:
    """What the word `name` is compared with."""
    is_rank = NAMES[name][0].unit == RANK
    if given in NAMES:
        other = NAMES[given][0]
        if not other.unit or other.about_a_card or (other.unit == RANK) != is_rank:
            raise InputError(f"{name} cannot be compared with {given}. Compare it with {'Q' if is_rank else '3'}, say.")
        return given
    if given in RANKS and not is_rank:
        raise InputError(f"{name} is compared with a number, and {given.upper()} is a rank.")
    value = RANKS.get(given) or int(given)
    if is_rank and not LOWEST_RANK <= value <= max(COURT):
        raise InputError(f"{name} is compared with 2 to 10, J, Q, K or A, and not with {quoted(value)}.")
    if value < 0 and not NAMES[name][0].below_zero:
        raise InputError(f"{name} is never below 0, so it is not compared with {quoted(value)}.")
    if abs(value) > LARGEST:
        raise InputError(f"{quoted(value)} is above the limit of {LARGEST:,}.")
    return value


def _comparison(left: str, typed_sign: str, right: str) -> Comparison:
    if (sign := SIGNS.get(typed_sign)) is None:
        raise InputError(f"{quoted(typed_sign)} is not a sign. Use <, <=, ==, !=, >= or >.")
    if left not in NAMES or (_is_number(right) and NAMES[right][0].about_a_card):
        left, sign, right = right, MIRRORED.get(sign, sign), left
    if left not in NAMES:
        raise InputError(f"{right} {typed_sign} {left} compares two numbers. One must be a word, as in stock > 2.")
    if not _is_number(left):
        raise InputError(f"{left} is true or false, so it takes no sign. Write {left}, or not {left}.")
    return Comparison(left, sign, _value(left, right))


def _single(name: str) -> Name:
    if name not in NAMES:
        raise InputError(f"{quoted(name)} needs a word to be compared with, as in rank >= Q or stock > 2.")
    if _is_number(name):
        raise InputError(
            f"{name} is a number. Compare it, as in {name} > {'10' if NAMES[name][0].unit == RANK else '0'}."
        )
    return Name(name)


def _side_by_side(tree: Any) -> list[Expression]:
    """The parts of a row of words and signs, such as: trump rank >= Q."""
    operands, signs = [_words_in(list(map(str, part.children))) for part in tree.children[::2]], tree.children[1::2]
    found: list[Expression] = []
    for place, words in enumerate(operands):
        found += map(_single, words[place > 0 : len(words) - (place < len(signs))])
        if place < len(signs):
            found.append(_comparison(words[-1], str(signs[place]), operands[place + 1][0]))
    if any(len(words) > 1 for words in operands) and not all(
        name.word.about_a_card for part in found for name in names_in(part)
    ):
        raise InputError("it needs and, or, if or a sign such as > between its words.")
    return found


def _is_a_row(tree: Any) -> bool:
    """Whether words stand side by side in it, outside any brackets."""
    if tree.data == "comparison":
        return any(len(_words_in(list(map(str, part.children)))) > 1 for part in tree.children[::2])
    return tree.data != "brackets" and any(map(_is_a_row, tree.children))


def _expression(tree: Any, depth: int = 0) -> Expression:
    parts = tree.children
    if tree.data == "comparison":
        return combined("and", _side_by_side(tree))
    if (tree.data == "denial" or (tree.data == "any_of" and parts[1:])) and _is_a_row(tree):
        raise InputError(
            "words side by side have two readings beside `or` and `not`. Put brackets round those that belong together."
        )
    if tree.data == "denial":
        if depth == DEEPEST:
            raise InputError(f"`not` is nested more deeply than the limit of {DEEPEST}.")
        return Not(_expression(parts[0], depth + 1))
    return combined("or" if tree.data == "any_of" else "and", [_expression(part, depth) for part in parts])


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", start="any_of")


def _parsed(text: str, example: str) -> Any:
    from lark import UnexpectedInput

    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > DEEPEST:
        raise InputError(f"its brackets are nested more deeply than the limit of {DEEPEST}.")
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        cause = f"{quoted(str(token or getattr(error, 'char', '')))} cannot stand there"
        if token is not None and token.type == "$END":
            cause = "a bracket is not closed" if text.count("(") > text.count(")") else "it ends too early"
        raise InputError(f"{cause}. Write, say: {EXAMPLES[example]}") from None


def _plain(typed: str) -> str:
    """The text in small letters, with one spelling for each sign, and without a number or a bullet in front."""
    if len(typed) > LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {LONGEST_LINE:,} characters.")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", "_", unicodedata.normalize("NFKC", typed).lower().rstrip(".;!"))
    for spelling, sign in SPELLINGS.items():
        text = text.replace(spelling, sign)
    text = _SPACED.sub(lambda found: found[0].replace(" ", "_"), " ".join(text.split()))
    return re.sub(r"^(\(?\d+[.):]|[-*•–]) ?(?=[a-z])", "", text)


def _denied(condition: Expression) -> Expression:
    if isinstance(condition, Comparison):
        is_none = (condition.sign, condition.value) == ("==", 0) and not condition.word.below_zero
        return replace(condition, sign=">" if is_none else DENIED_SIGNS[condition.sign])
    return condition.part if isinstance(condition, Not) else Not(condition)


def _condition(text: str, phases: list[str], example: str) -> Expression:
    condition = _expression(_parsed(condition_in_words(text, phases), example))
    for name in names_in(condition):
        if name.word.about_a_card:
            raise InputError(f"{name.name} is a word about a card, but a condition is about the position.")
    return condition


def _line(text: str) -> Line:
    if not (parts := parts_in(text)) or not parts.phases:
        what = "a verb, such as prefer or avoid" if ":" in text and not parts else "a phase and a colon"
        raise InputError(f"it needs {what}. Write, say: {EXAMPLES['line']}")
    words = description_in_words(parts.description).strip()
    either = "|".join(EXTREMES)
    found = re.match(rf"({either})\b(?: +and\b)?", words) or re.search(rf"(?:\band +)?\b({either})\b", words)
    extreme, before = (found[1], words[: found.start()]) if found else ("", "")
    if re.search(r"\(|\bnot *$", before):
        raise InputError(f"{extreme} picks from all that the line describes, so write it first.")
    words = f"{before} {words[found.end() :]}".strip() if found else words
    tree = _parsed(words, "line") if words or not extreme else None
    if extreme and tree and tree.children[1:]:
        raise InputError(f"{extreme} has two readings beside `or`. Put brackets round all that it picks from.")
    conditions = [
        (_denied if denied else lambda own: own)(_condition(part, parts.phases, "line"))
        for denied, part in parts.conditions
    ]
    phases = frozenset(phase for name in parts.phases for phase in PHASE_NAMES[name])
    description = tree and _expression(tree)
    if extreme and any(name.word is PASS_WORD for name in names_in(description)):
        raise InputError(f"{extreme} picks a card, and the pass has none.")
    return Line(phases, parts.prefers, description, combined("and", conditions) if conditions else None, extreme)


def _corrections(text: str) -> Iterator[str]:
    """Texts that may have been meant, the likeliest first."""

    def nearest(found: re.Match[str]) -> str:
        is_known = _is_known(found[0]) or found[0] in KEYWORDS
        return found[0] if is_known else next(iter(get_close_matches(found[0], [*KEYWORDS, *NAMES], 1, 0.74)), found[0])

    for form, meant in LIKELY.items():
        text = re.sub(form, meant, text)
    for one in (text, re.sub(r"\w+", nearest, text)):
        yield from (one, re.sub(r"^(\w+) (?=prefer|avoid)", r"\1: ", one), one.replace(" and ", " or "))
        yield from [f"{'lead' if one.startswith('prefer') else 'attack'}: {one}"] if ":" not in one else []


def _read(typed: str, read: Callable[[str], Read]) -> Read:
    """What cannot be read is refused, with what was probably meant if that can."""
    text = _plain(typed)
    try:
        return read(text)
    except InputError as error:
        for other in _corrections(text) if len(text) <= LONGEST_CORRECTED else ():
            with suppress(InputError):
                meant = read(other)
                break
        else:
            raise
        cause = re.split(r" (?:See|Write)[:, ]", str(error))[0]
        cause = "it cannot be read as it is." if "cannot stand there" in cause else cause
        raise InputError(f"{cause} Did you mean: {meant}") from None


def read_condition(text: str) -> Expression:
    return _read(text, lambda own: _condition(re.sub(r"^if\b", "", own), [], "condition"))


def read_line(text: str) -> Line:
    return _read(text, _line)


def _is_title(text: str, following: str) -> bool:
    """A first line that gives no advice, and that is set apart, has no word of ours, or says what it is."""
    plain = _plain(text)
    if looks_like_advice(plain) or (":" in plain and any(map(looks_like_advice, _corrections(plain)))):
        return False
    has_no_word = not any(
        word.rstrip("s") in NAMES or word.rstrip("s") in RANK_NAMES for word in re.findall(r"\w+", plain)
    )
    return has_no_word or not following.strip(" =-") or bool(re.search(r"playbook|strategy|advice|tips|^title", plain))


def _base_in(text: str) -> str | None:
    """A spec keeps its case, and may have a # in a file's name."""
    found = re.fullmatch(r"base\s*[:：=](.*?)(\s#.*|#(?!.*\.(py|playbook)).*)?", text, re.IGNORECASE)
    if found and not found[1].strip():
        raise InputError("base needs a strategy, as in base: thrifty")
    return found and found[1].strip().rstrip(".;").strip("\"'“”")


def playbook_in(text: str, name: object) -> Playbook:
    """Reads a playbook's text. `name` is that of its file, for messages."""
    if len(text) > LONGEST_FILE:
        raise InputError(f"{name} is longer than the limit of {LONGEST_FILE:,} characters.")
    typed, lines, base, words = text.splitlines(), list[Line](), dict[str, Any](), 0
    may_be_title = True
    for number, whole in enumerate(typed, 1):
        whole = re.sub("[\ufeff\u200b\x1a]", "", whole).strip()
        try:
            if spec := _base_in(whole):
                if base:
                    raise InputError(f"the base was given in line {base['base_line']} already. Keep one of them.")
                base = {"base": spec, "base_line": number}
            elif bare := whole.partition("#")[0].strip().lstrip("=").strip("-"):
                is_first, may_be_title = may_be_title, False
                if is_first and _is_title(bare, "".join(typed[number : number + 1] or ["the end"])):
                    continue
                lines.append(line := read_line(bare))
                check_meaning(line)
                if never_applies(line):
                    warnings.warn(f"{name}, line {number} can never apply: {line}", stacklevel=1)
                words += len([*names_in(line.description), *names_in(line.condition)])
                if len(lines) > MOST_LINES or words > MOST_WORDS:
                    raise InputError(f"a playbook is limited to {MOST_LINES} lines and {MOST_WORDS:,} words.")
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}\n    {whole[:200]}") from None
    return Playbook("".join(f"{line}\n" for line in typed), tuple(lines), **base)


def read_playbook(path: Path) -> Playbook:
    return playbook_in(read_typed_text(path, LONGEST_FILE + 1), path)
