"""Reading records: one game on each line of JSON."""

import json
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any

from durak_sim.errors import InputError, quoted
from durak_sim.files import StrPath, read_lines
from durak_sim.notation import Card, card_list, parse_card, tidy_move
from durak_sim.rules import Rules, make_rules
from durak_sim.values import keyed, whole

LONGEST_LINE = 4 << 20
RESULT_KEYS = ("ending", "places", "fools", "bouts")
OPTIONAL_KEYS = ("rules", "stock", "steps", *RESULT_KEYS)
OTHER_WORDS = dict.fromkeys(["moves", "actions", "plays", "turns", "history"], "steps") | {"talon": "stock"}


@dataclass(frozen=True)
class Step:
    seat: int
    move: str
    legal: list[str] | None


@dataclass(frozen=True)
class Record:
    rules: Rules
    trump: Card
    hands: list[list[Card]]
    stock: list[Card]
    attacker: int
    steps: list[Step]
    result: dict[str, Any]  # those of RESULT_KEYS that are given
    strategies: list[str]
    slips: list[str]  # of keys that were ignored, though they may have been meant as one of ours

    def warn_of_slips(self, where: str) -> None:
        for slip in self.slips:
            warnings.warn(f"{where}: {slip}", stacklevel=1)


def _field(source: dict[str, Any], name: str, kind: type, default: Any = None) -> Any:
    value = source.get(name, default)
    if value is None:
        raise InputError(f"{name!r} is missing.")
    if kind is int and type(value) in (float, str):  # as pandas and spreadsheets write them
        with suppress(InputError):
            value = whole(value)
    if type(value) is not kind:
        wanted = {int: "a whole number", list: "a list", dict: "an object", str: "text"}[kind]
        raise InputError(f"{name!r} must be {wanted}, not {quoted(value)}.")
    return value


def _cards(value: object, name: str) -> list[Card]:
    if not isinstance(value, list | str) or len(value) > 400:
        raise InputError(f"{name} must be a list of cards, not {quoted(value)}.")
    return card_list(value)


_move = lru_cache(maxsize=1024)(tidy_move)


def _step(number: int, source: object) -> Step:
    try:
        if not isinstance(source, dict):
            raise InputError(f"it must be an object with a seat and a move, not {quoted(source)}.")
        legal = None if source.get("legal") is None else [_move(str(move)) for move in _field(source, "legal", list)]
        return Step(_field(source, "seat", int), _move(_field(source, "move", str)), legal)
    except InputError as error:
        raise InputError(f"step {number}: {error}") from None


@lru_cache(maxsize=256)
def _meant(key: str, absent: tuple[str, ...]) -> list[str]:
    meant = OTHER_WORDS.get(key.lower(), key.lower())
    return get_close_matches(meant[:100], absent, n=1, cutoff=0.75)


def _slips(source: dict[str, Any]) -> list[str]:
    absent = tuple(key for key in OPTIONAL_KEYS if key not in source)
    strays = (key for key in islice(source, 100) if key not in OPTIONAL_KEYS)
    return [f"the key {quoted(key)} is ignored. Did you mean {own!r}?" for key in strays for own in _meant(key, absent)]


def parse_record(line: str) -> Record:
    try:
        source = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = (
            f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too long or deep"
        )
        raise InputError(f"not JSON ({cause}). A record is one object on one line.") from None
    if not isinstance(source, dict):
        raise InputError("a record must be a JSON object, with one game on each line.")
    result = {name: source[name] for name in RESULT_KEYS if source.get(name) is not None}
    for name in result:
        given = _field(source, name, {"ending": str, "bouts": int}.get(name, list))
        result[name] = [_field({name: item}, name, int) for item in given] if isinstance(given, list) else given
    names = source.get("strategies")
    return Record(
        rules=make_rules({"preset": "classic"} | keyed(_field(source, "rules", dict, {}))),
        trump=parse_card(_field(source, "trump", str)),
        hands=[_cards(hand, "a hand") for hand in _field(source, "hands", list)],
        stock=_cards(source.get("stock", []), "the stock"),
        attacker=_field(source, "attacker", int),
        steps=[_step(number, step) for number, step in enumerate(_field(source, "steps", list, []), 1)],
        result=result,
        strategies=[str(name) for name in names] if isinstance(names, list) else [],
        slips=_slips(source),
    )


def record_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Each game's line, with its number. One game spread over several lines is taken whole."""
    lines = read_lines(path, LONGEST_LINE)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{path} holds no game. Write some with: durak-sim run lowest --games 10 --record FILE")
    if first[1] == "[" or first[1].startswith("[{"):
        raise InputError(f"{path} is one JSON array. A record has one game on each line: try jq -c '.[]' on it.")
    if first[1].startswith("{") and first[1].endswith(("{", "[", ",")):
        parts, size = [first], 0
        for part in lines:
            parts.append(part)
            size += len(part[1])
            if size > LONGEST_LINE:
                break
        else:
            if _is_json(joined := " ".join(text for _, text in parts)):
                parts = [(first[0], joined)]
        yield from parts
    else:
        yield first
    yield from lines


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def nth_game(path: StrPath, wanted: int) -> tuple[int, str]:
    found = 0
    for found, numbered in enumerate(record_lines(path), 1):
        if found == wanted:
            return numbered
    raise InputError(f"{path} has no game {wanted:,}: it holds {found:,}. Games count from 1.")
