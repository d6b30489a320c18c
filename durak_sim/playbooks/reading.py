"""Reading one line or condition as people type it. files.py reads a whole playbook."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar

from durak_sim.common.errors import InputError, quoted
from durak_sim.playbooks.forms import LIKELY, condition_in_words, description_in_words, parts_in
from durak_sim.playbooks.lines import COURT, PHASE_NAMES, Comparison, Expression, Line, Name, Not, combined, names_in
from durak_sim.playbooks.links import line_meant
from durak_sim.playbooks.sense import Misread
from durak_sim.playbooks.word import LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES, PASS_WORD

LONGEST_LINE = 1000  # characters
DEEPEST = 10  # levels of brackets or of `not`
LARGEST = 9999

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
}
APOSTROPHES = "[’‘´`ʼ′]"
SUPERLATIVES = {"cheapest", "dearest", "hardest", "quietest"}
EXACT_SUPERLATIVES = ({"cheapest", "plain"}, {"dearest", "trump"})  # the best of the kind is the best of all
SIGNS = {"=": "==", "==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
RANKS = {letter.lower(): rank for rank, letter in COURT.items()} | dict(zip("вдкт", COURT, strict=True))
RANKS |= {"t": 10, "ten": 10, "jack": 11, "queen": 12, "king": 13, "ace": 14, "а": 14}
EXTREMES = ("highest", "lowest")
LONGEST_CORRECTED = 200
KEYWORDS = ("prefer", "avoid", "if", "and", "or", "not", "while", "until", "unless", "trumps", *EXTREMES, *PHASE_NAMES)
# A word may be typed with spaces in place of its underscores. But "lead only trumps" is not about `only_trumps`.
_SPACED_NAMES = sorted(NAMES.keys() - {"only_trumps"}, key=lambda name: (-len(name), name))
_SPACED = re.compile(rf"\b({'|'.join(name.replace('_', '[ _]') for name in _SPACED_NAMES)})\b")
Read = TypeVar("Read")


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
    operands = [_words_in(list(map(str, part.children))) for part in tree.children[::2]]
    signs = tree.children[1::2]
    found: list[Expression] = []
    for place, words in enumerate(operands):
        found += map(_single, words[place > 0 : len(words) - (place < len(signs))])
        if place < len(signs):
            found.append(_comparison(words[-1], str(signs[place]), operands[place + 1][0]))
    if any(len(words) > 1 for words in operands):
        _check_row({name.name for part in found for name in names_in(part)})
    return found


def _check_row(names: set[str]) -> None:
    """Refuses words that, side by side, do not mean that each of them is true."""
    if not all(NAMES[name][0].about_a_card for name in names):
        raise InputError("it needs and, or, if or a sign such as > between its words.")
    picking = sorted(names & SUPERLATIVES) or (sorted(names & {"cheap", "dear"}) if "trump" in names else [])
    if picking and len(names) > 1 and names not in EXACT_SUPERLATIVES:
        raise InputError(f"{picking[0]} compares all your cards, and not just those that the next word names.")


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


def _parsed(text: str) -> Any:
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
        raise InputError(f"{cause}.") from None


def plain_text(typed: str) -> str:
    """The text in small letters, with one spelling for each sign, and without a number or a bullet in front."""
    if len(typed) > LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {LONGEST_LINE:,} characters.")
    text = unicodedata.normalize("NFKC", re.sub(APOSTROPHES, "'", typed)).lower().rstrip(".;!")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", "_", text)
    for spelling, sign in SPELLINGS.items():
        text = text.replace(spelling, sign)
    text = _SPACED.sub(lambda found: found[0].replace(" ", "_"), " ".join(text.split()))
    return re.sub(r"^(\(?\d+[.):]|[-*•–]) ?(?=[a-z])", "", text)


def _condition(text: str, phases: list[str]) -> Expression:
    condition = _expression(_parsed(condition_in_words(text, phases)))
    for name in names_in(condition):
        if name.word.about_a_card:
            raise InputError(f"{name.name} is a word about a card, but a condition is about the position.")
    return condition


def _description(text: str) -> tuple[Expression | None, str]:
    """The description without `highest` or `lowest`, and which of the two it has, if any."""
    words = description_in_words(text).strip()
    either = "|".join(EXTREMES)
    found = re.match(rf"({either})\b(?: +and\b)?", words) or re.search(rf"(?:\band +)?\b({either})\b", words)
    extreme, before = (found[1], words[: found.start()]) if found else ("", "")
    if re.search(r"\(|\bnot *$", before):
        raise InputError(f"{extreme} picks from all that the line describes, so write it first.")
    words = f"{before} {words[found.end() :]}".strip() if found else words
    tree = _parsed(words) if words or not extreme else None
    if extreme and tree and tree.children[1:]:
        raise InputError(f"{extreme} has two readings beside `or`. Put brackets round all that it picks from.")
    description = tree and _expression(tree)
    if extreme and any(name.word is PASS_WORD for name in names_in(description)):
        raise InputError(f"{extreme} picks a card, and the pass has none.")
    return description, extreme


def _line(text: str) -> Line:
    parts = parts_in(text)
    description, extreme = _description(parts.description)
    conditions = [_condition(condition.text, parts.phases) for condition in parts.conditions]
    phases = frozenset(phase for name in parts.phases for phase in PHASE_NAMES[name])
    return line_meant(parts, Line(phases, parts.prefers, description, None, extreme), conditions)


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


def _likely_meaning(text: str, read: Callable[[str], object]) -> object:
    """What the first of the corrections that can be read comes to, or None."""
    for other in _corrections(text) if len(text) <= LONGEST_CORRECTED else ():
        try:
            return read(other)
        except Misread as error:
            return error.meant
        except InputError:
            continue
    return None


def _read(typed: str, read: Callable[[str], Read]) -> Read:
    """What cannot be read is refused, with what was probably meant if that can."""
    text = plain_text(typed)
    try:
        return read(text)
    except Misread:
        raise
    except InputError as error:
        if not (meant := _likely_meaning(text, read)):
            raise
        cause = re.split(r" (?:See|Write|Put|Before)[:, ]", str(error))[0]
        cause = "it cannot be read as it is." if "cannot stand there" in cause else cause
        raise Misread(cause, meant) from None


def read_condition(text: str) -> Expression:
    return _read(text, lambda own: _condition(re.sub(r"^if\b", "", own), []))


def read_line(text: str) -> Line:
    return _read(text, _line)
