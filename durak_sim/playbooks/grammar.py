"""The grammar of descriptions and conditions. It turns a text in the words of playbooks into an expression."""

from functools import cache
from typing import Any

from durak_sim.common.errors import InputError, quoted
from durak_sim.playbooks.lines import Comparison, Expression, Name, Not, combined
from durak_sim.playbooks.slips import Misplaced, Unreadable
from durak_sim.playbooks.word import HIGHEST_RANK, LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES

Tree = Any  # lark's, which is imported only when a line is read

DEEPEST = 10  # levels of brackets or of `not`
LARGEST = 9999  # the largest number that a line may contain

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
EXTREMES = ("highest", "lowest")
SUPERLATIVES = {"cheapest", "dearest", "hardest", "quietest"}
EXACT_SUPERLATIVES = ({"cheapest", "plain"}, {"dearest", "trump"})  # allowed pairs, as in "cheapest plain"
ONLY_IN_PHRASES = ("you", "your")  # these are known in some phrases, so they are not called unknown
SIGNS = {"=": "==", "==": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
RANK_LETTERS = {"t": 10, "j": 11, "q": 12, "k": 13, "a": 14}
CYRILLIC_RANK_LETTERS = {"в": 11, "д": 12, "к": 13, "т": 14, "а": 14}
RANKS = RANK_LETTERS | CYRILLIC_RANK_LETTERS | {"ten": 10, "jack": 11, "queen": 12, "king": 13, "ace": 14}


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", start="any_of")


def _check_brackets(text: str) -> None:
    depth = 0
    for letter in text:
        if letter == "(":
            depth += 1
        elif letter == ")":
            depth -= 1
        if depth > DEEPEST:
            raise InputError(f"its brackets are nested more deeply than the limit of {DEEPEST}.")


def tree_of(text: str) -> Tree:
    from lark import UnexpectedCharacters, UnexpectedToken

    _check_brackets(text)
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        raise Misplaced(f"{quoted(error.char)} cannot stand there.") from None
    except UnexpectedToken as error:
        if error.token.type != "$END":
            raise Misplaced(f"{quoted(str(error.token))} cannot stand there.") from None
        if text.count("(") > text.count(")"):
            raise InputError("a bracket is not closed.") from None
        raise InputError("it ends too early.") from None


def has_an_or(tree: Tree) -> bool:
    """Whether `or` joins the tree's outermost parts."""
    return tree.data == "any_of" and len(tree.children) > 1


def is_known(name: str) -> bool:
    return name in NAMES or name in RANKS or name.removeprefix("-").isdecimal()


def _is_number(name: str) -> bool:
    return name in NAMES and bool(NAMES[name].word.unit)


def _check_comparable(name: str, other_name: str) -> None:
    """Refuses to compare two words unless the second is a number about the position, and both or neither are ranks."""
    is_rank = NAMES[name].word.unit == RANK
    other = NAMES[other_name].word
    other_is_rank = other.unit == RANK
    if not other.unit or other.about_a_card or other_is_rank != is_rank:
        example = "Q" if is_rank else "3"
        raise InputError(f"{name} cannot be compared with {other_name}. Compare it with {example}, say.")


def _constant(name: str, typed: str) -> int:
    """The value of the rank or the number that the word `name` is compared with."""
    word = NAMES[name].word
    is_rank = word.unit == RANK
    if typed in RANKS and not is_rank:
        raise InputError(f"{name} is compared with a number, and {typed.upper()} is a rank.")
    value = RANKS[typed] if typed in RANKS else int(typed)
    if is_rank and not LOWEST_RANK <= value <= HIGHEST_RANK:
        raise InputError(f"{name} is compared with 2 to 10, J, Q, K or A, and not with {quoted(value)}.")
    if value < 0 and not word.below_zero:
        raise InputError(f"{name} is never below 0, so it is not compared with {quoted(value)}.")
    if abs(value) > LARGEST:
        raise InputError(f"{quoted(value)} is above the limit of {LARGEST:,}.")
    return value


def _comparison(left: str, typed_sign: str, right: str) -> Comparison:
    """The comparison with its word on the left. If it compares two words, a word about a card goes left."""
    if typed_sign not in SIGNS:
        raise InputError(f"{quoted(typed_sign)} is not a sign. Use <, <=, ==, !=, >= or >.")
    if left not in NAMES and right not in NAMES:
        raise InputError(f"{left} {typed_sign} {right} compares two numbers. One must be a word, as in stock > 2.")
    sign = SIGNS[typed_sign]
    has_a_card_on_the_right = _is_number(right) and NAMES[right].word.about_a_card
    if left not in NAMES or has_a_card_on_the_right:
        left, right = right, left
        sign = MIRRORED.get(sign, sign)
    if not _is_number(left):
        raise Unreadable(f"{left} is true or false, so it takes no sign.", f"Write {left}, or not {left}.")
    if right in NAMES:
        _check_comparable(left, right)
        return Comparison(left, sign, right)
    return Comparison(left, sign, _constant(left, right))


def _fact(name: str) -> Name:
    """A name that stands by itself, and so must be true or false."""
    if name not in NAMES:
        raise InputError(f"{quoted(name)} needs a word to be compared with, as in rank >= Q or stock > 2.")
    if _is_number(name):
        example = "10" if NAMES[name].word.unit == RANK else "0"
        raise InputError(f"{name} is a number. Compare it, as in {name} > {example}.")
    return Name(name)


def _names_of(operand: Tree) -> list[str]:
    """The names that stand side by side between two signs. An unknown name is refused."""
    names = [str(token) for token in operand.children]
    for name in names:
        if name in ONLY_IN_PHRASES:
            phrase = quoted(" ".join(names))
            raise Unreadable(f"{phrase} is not a phrase that playbooks know.", "Use the words of: durak-sim words")
        if not is_known(name):
            raise Unreadable(f"unknown word {quoted(name)}.", "See: durak-sim words")
    return names


def _operands_of(comparison: Tree) -> list[Tree]:
    return comparison.children[::2]  # the signs lie between them


def _signs_of(comparison: Tree) -> list[str]:
    return [str(token) for token in comparison.children[1::2]]


def _check_row(names: set[str]) -> None:
    """Refuses a row of words, such as "cheapest trump", that does not mean the same as its words joined by `and`."""
    if not all(NAMES[name].word.about_a_card for name in names):
        raise InputError("it needs and, or, if or a sign such as > between its words.")
    comparing = names & SUPERLATIVES
    if not comparing and "trump" in names:
        comparing = names & {"cheap", "dear"}
    if comparing and len(names) > 1 and names not in EXACT_SUPERLATIVES:
        raise InputError(f"{min(comparing)} compares all your cards, and not just those that the next word names.")


def _side_by_side(comparison: Tree) -> Expression:
    """The expression for a row of words and signs, such as: trump rank >= Q. A sign takes the names next to it."""
    operands = [_names_of(operand) for operand in _operands_of(comparison)]
    signs = _signs_of(comparison)
    parts: list[Name] = []
    for place, names in enumerate(operands):
        follows_a_sign = place > 0
        precedes_a_sign = place < len(signs)
        start = 1 if follows_a_sign else 0
        stop = len(names) - 1 if precedes_a_sign else len(names)
        parts += [_fact(name) for name in names[start:stop]]
        if precedes_a_sign:
            next_names = operands[place + 1]
            parts.append(_comparison(names[-1], signs[place], next_names[0]))
    if any(len(names) > 1 for names in operands):
        _check_row({part.name for part in parts})
    return combined("and", list(parts))


def _has_a_row(tree: Tree) -> bool:
    """Whether words stand side by side in the tree, outside any brackets."""
    if tree.data == "comparison":
        return any(len(_names_of(operand)) > 1 for operand in _operands_of(tree))
    if tree.data == "brackets":
        return False
    return any(_has_a_row(child) for child in tree.children)


def expression_of(tree: Tree, denials: int = 0) -> Expression:
    """The expression for a parse tree. `denials` counts the `not`s that the tree lies within."""
    if tree.data == "comparison":
        return _side_by_side(tree)
    is_a_denial = tree.data == "denial"
    if (is_a_denial or has_an_or(tree)) and _has_a_row(tree):
        raise Unreadable(
            "words side by side have two readings beside `or` and `not`.",
            "Put brackets round those that belong together.",
        )
    if is_a_denial:
        if denials == DEEPEST:
            raise InputError(f"`not` is nested more deeply than the limit of {DEEPEST}.")
        (denied,) = tree.children
        return Not(expression_of(denied, denials + 1))
    link = "or" if tree.data == "any_of" else "and"
    return combined(link, [expression_of(child, denials) for child in tree.children])
