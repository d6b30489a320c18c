"""Reading playbooks and conditions as people type them."""

import re
import unicodedata
from difflib import get_close_matches
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from durak_sim.errors import InputError, quoted
from durak_sim.files import read_typed_text
from durak_sim.playbooks.lines import COURT, PHASE_NAMES, Comparison, Expression, Line, Name, Not, combined, names_in
from durak_sim.playbooks.word import LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES
from durak_sim.values import OURS

SUFFIX = ".playbook"
USUAL_BASE = f"{OURS}lowest"
LONGEST_FILE, MOST_LINES, MOST_WORDS, LONGEST_LINE, DEEPEST, LARGEST = 100_000, 100, 1000, 1000, 10, 9999
EXAMPLES = {"line": "defend: avoid trump and rank >= Q if stock > 4", "condition": "stock == 0 and my_trumps > 1"}

GRAMMAR = r"""
line: phases ":" (PREFER | AVOID) any_of ["if" any_of]
phases: NAME (("," | "and" | "or")? NAME)*
condition: "if"? any_of
any_of: all_of ("or" all_of)*
all_of: _part ("and" _part)*
_part: denial | comparison | "(" any_of ")"
denial: "not" _part
comparison: operand (SIGN operand)*
operand: NAME+

PREFER: "prefer"
AVOID: "avoid"
SIGN: /[<>=!]+/
NAME: /-\d+|\w+/
%ignore /\s+/
"""
SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "=>": ">=", "=<": "<=", "<>": "!=", "[": "(", "]": ")", "−": "-"}
SIGNS = {"=": "==", "==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
RANKS = {letter.lower(): rank for rank, letter in COURT.items()} | dict(zip("вдкт", COURT, strict=True))
RANKS |= {"t": 10, "ten": 10, "jack": 11, "queen": 12, "king": 13, "ace": 14, "а": 14}
KEYWORDS = ("prefer", "avoid", "if", "and", "or", "not")


class Playbook(NamedTuple):
    text: str  # with one kind of line end
    lines: tuple[Line, ...]
    base: str = USUAL_BASE  # a spec
    base_line: int = 0  # its number in the file


def _slip(thing: str, name: str, known: Any, way_out: str) -> InputError:
    nearest = get_close_matches(name[:100], list(known), n=1, cutoff=0.5)
    return InputError(f"unknown {thing} {quoted(name)}.{f' Did you mean {nearest[0]}?' if nearest else ''} {way_out}")


def _operand(pieces: list[str]) -> str:
    """A word may be typed with spaces in place of its underscores."""
    name = "_".join(pieces)
    if name in NAMES or name in RANKS or name.removeprefix("-").isdecimal():
        return name
    if len(pieces) > 1 and not get_close_matches(name[:100], NAMES, cutoff=0.85):
        stray = next((piece for piece in pieces if not (piece in NAMES or piece in RANKS or piece.isdecimal())), "")
        if not stray:
            raise InputError(f"{quoted(' '.join(pieces))} needs and, or, if or a sign such as > between its words.")
        name = stray
    if name in ("when", "while"):
        raise InputError(f"unknown word {quoted(name)}. Did you mean if?")
    raise _slip("word", name, [*NAMES, *KEYWORDS], "See: durak-sim words")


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


def _expression(tree: Any, depth: int = 0) -> Expression:
    parts = tree.children
    if tree.data in ("any_of", "all_of"):
        return combined("or" if tree.data == "any_of" else "and", [_expression(part, depth) for part in parts])
    if tree.data == "denial":
        if depth == DEEPEST:
            raise InputError(f"`not` is nested more deeply than the limit of {DEEPEST}.")
        return Not(_expression(parts[0], depth + 1))
    operands, signs = [_operand(list(map(str, part.children))) for part in parts[::2]], map(str, parts[1::2])
    if len(operands) > 1:
        return combined("and", list(map(_comparison, operands, signs, operands[1:])))
    if (name := operands[0]) not in NAMES:
        raise InputError(f"{quoted(name)} needs a word to be compared with, as in rank >= Q or stock > 2.")
    if _is_number(name):
        raise InputError(
            f"{name} is a number. Compare it, as in {name} > {'10' if NAMES[name][0].unit == RANK else '0'}."
        )
    return Name(name)


def _condition(tree: Any) -> Expression:
    condition = _expression(tree)
    for name in names_in(condition):
        if name.word.about_a_card:
            raise InputError(f"{name.name} is a word about a card, but a condition is about the position.")
    return condition


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", start=["line", "condition"])


def _parsed(typed: str, start: str) -> Any:
    from lark import UnexpectedInput

    if len(typed) > LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {LONGEST_LINE:,} characters.")
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", "_", unicodedata.normalize("NFKC", typed).lower().rstrip(".;"))
    for spelling, sign in SPELLINGS.items():
        text = text.replace(spelling, sign)
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > DEEPEST:
        raise InputError(f"its brackets are nested more deeply than the limit of {DEEPEST}.")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        token, expected = getattr(error, "token", None), getattr(error, "expected", ())
        if "PREFER" in expected and token and token.type == "NAME":
            raise _slip("verb", str(token), KEYWORDS[:2], "After the colon comes prefer or avoid.") from None
        cause = f"{quoted(str(token or getattr(error, 'char', '')))} cannot stand there"
        if token is not None and token.type == "$END":
            cause = "a bracket is not closed" if text.count("(") > text.count(")") else "it ends too early"
        if start == "line" and ":" not in text:
            cause = "it needs a phase and a colon"
        raise InputError(f"{cause}. Write, say: {EXAMPLES[start]}") from None


def read_condition(text: str) -> Expression:
    return _condition(_parsed(text.strip(), "condition").children[0])


def read_line(text: str) -> Line:
    named, verb, description, condition = _parsed(text, "line").children
    for name in named.children:
        if name not in PHASE_NAMES:
            raise _slip("phase", str(name), PHASE_NAMES, f"Choose from: {', '.join(PHASE_NAMES)}.")
    phases = frozenset(phase for name in named.children for phase in PHASE_NAMES[name])
    return Line(phases, verb == "prefer", _expression(description), condition and _condition(condition))


def _base_in(text: str) -> str | None:
    """A spec keeps its case, and may have a # in a file's name."""
    found = re.fullmatch(r"base\s*[:：=](.*?)(\s#.*)?", text, re.IGNORECASE)
    if found and not found[1].strip():
        raise InputError("base needs a strategy, as in base: thrifty")
    return found and found[1].strip().strip("\"'“”")


def playbook_in(text: str, name: object) -> Playbook:
    """Reads a playbook's text. `name` is that of its file, for messages."""
    if len(text) > LONGEST_FILE:
        raise InputError(f"{name} is longer than the limit of {LONGEST_FILE:,} characters.")
    typed, lines, base, words = text.splitlines(), list[Line](), dict[str, Any](), 0
    for number, whole in enumerate(typed, 1):
        whole = re.sub("[\ufeff\u200b\x1a]", "", whole).strip()
        try:
            if spec := _base_in(whole):
                if base:
                    raise InputError(f"the base was given in line {base['base_line']} already. Keep one of them.")
                base = {"base": spec, "base_line": number}
            elif bare := whole.partition("#")[0].strip():
                lines.append(line := read_line(bare))
                words += len([*names_in(line.description), *names_in(line.condition)])
                if len(lines) > MOST_LINES or words > MOST_WORDS:
                    raise InputError(f"a playbook is limited to {MOST_LINES} lines and {MOST_WORDS:,} words.")
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}\n    {whole[:200]}") from None
    return Playbook("".join(f"{line}\n" for line in typed), tuple(lines), **base)


def read_playbook(path: Path) -> Playbook:
    return playbook_in(read_typed_text(path, LONGEST_FILE + 1), path)
