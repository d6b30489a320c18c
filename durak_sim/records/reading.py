"""Reading records: one game on each line of JSON."""

import json
import warnings
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import islice
from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import AfterValidator, BaseModel, Field, GetPydanticSchema, StrictInt, ValidationError
from typing_extensions import TypedDict

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import Reader, between, keyed, whole
from durak_sim.game.notation import Card, Cards, card_list, parse_card, tidy_move
from durak_sim.game.round import STALEMATE_TAKES
from durak_sim.rules import Rules, make_rules

LONGEST_LINE = 4 << 20
RESULT_KEYS = ("ending", "places", "fools", "bouts")
OPTIONAL_KEYS = ("rules", "stock", "steps", *RESULT_KEYS)
OTHER_WORDS = dict.fromkeys(["moves", "actions", "plays", "turns", "history"], "steps") | {"talon": "stock"}
WANTED = {"int_type": "a whole number", "list_type": "a list", "dict_type": "an object"}
Item = TypeVar("Item")


def _whole(value: object) -> object:
    """pandas and spreadsheets write 1.0 or "1"."""
    if type(value) in (float, str):
        with suppress(InputError):
            return whole(value)
    return value


def _cards(value: object, name: str) -> list[Card]:
    if not isinstance(value, list | str) or len(value) > 400:
        raise InputError(f"{name} must be a list of cards, not {quoted(value)}.")
    return card_list(value)


def _numbers(value: object) -> list[int]:
    """A list of numbers. Another program may use such a key for something else, which is ignored."""
    numbers = list(map(_whole, value[:1000])) if type(value) is list else []
    return [number for number in numbers if type(number) is int] if {*map(type, numbers)} == {int} else []


def _round(value: object) -> int:
    return next(iter(_numbers([value])), 0)


def _rules(options: dict[str, Any]) -> Rules:
    return make_rules({"preset": "classic"} | keyed(options))


_move = lru_cache(maxsize=1024)(tidy_move)
Whole = Annotated[StrictInt, Reader(_whole)]
Items = Annotated[list[Item], Field(fail_fast=True)]


def _moves(moves: list[Any]) -> list[str]:
    return list(map(_move, map(str, moves)))


class Step(TypedDict):
    seat: Whole
    move: Annotated[str, AfterValidator(_move)]
    legal: NotRequired[Annotated[list[Any], AfterValidator(_moves)] | None]


class Record(BaseModel):
    """A recorded round. The keys of its result are optional, and are checked against the game if they are given."""

    ending: str | None = None
    places: Items[Whole] | None = None
    fools: Items[Whole] | None = None
    bouts: Whole | None = None
    rules: Annotated[Rules, GetPydanticSchema(lambda _, schema: schema(dict)), AfterValidator(_rules)] = _rules({})
    trump: Annotated[Card, GetPydanticSchema(lambda _, schema: schema(str)), AfterValidator(parse_card)]
    hands: Items[Annotated[list[Card], Reader(partial(_cards, name="a hand"))]]
    stock: Annotated[list[Card], Reader(partial(_cards, name="the stock"))] = []
    attacker: Whole
    out: Annotated[list[int], Reader(_numbers)] = []  # the seats without cards, in the order in which they went out
    takes_in_row: Annotated[int, between(0, STALEMATE_TAKES - 1)] = 0  # before it starts
    steps: Items[Step] = []
    strategies: Annotated[list[str], Reader(lambda names: list(map(str, names)) if type(names) is list else [])] = []
    hidden: Annotated[list[Card], Reader(partial(_cards, name="hidden"))] = []  # filled in by guess, and never shown
    viewer: Whole | None = None  # the only seat whose hand is truly known
    undone: Annotated[bool, Reader(lambda value: value is True)] = False  # whether a move was taken back in it
    round: Annotated[int, Reader(_round)] = 0  # its number in a match
    points: Annotated[list[int], Reader(_numbers)] = []  # in a match, before this round
    unfaced: Annotated[list[int], Reader(_numbers)] = []  # steps whose position never arose at the real table
    slips: list[str]  # of keys that were ignored, though they may have been meant as one of ours

    @property
    def in_match(self) -> bool:
        return bool(self.round and self.points)

    @property
    def hidden_cards(self) -> Cards:
        return sum(set(self.hidden))

    def warn_of_slips(self, where: str) -> None:
        for slip in self.slips:
            warnings.warn(f"{where}: {slip}", stacklevel=1)


def _in_words(error: ValidationError) -> str:
    first = error.errors()[0]
    path = first["loc"]
    given = first["input"]
    kind = first["type"]
    step = f"step {int(path[1]) + 1}: " if path[0] == "steps" and len(path) > 1 else ""
    name = next(part for part in reversed(path) if isinstance(part, str))
    if kind == "value_error":
        return f"{step}{first['ctx']['error']}"
    if kind == "dict_type" and step:
        return f"{step}it must be an object with a seat and a move, not {quoted(given)}."
    if kind == "missing" or given is None:
        return f"{step}{name!r} is missing."
    return f"{step}{name!r} must be {WANTED.get(kind, 'text')}, not {quoted(given)}."


@lru_cache(maxsize=256)
def _meant(key: str, absent: tuple[str, ...]) -> list[str]:
    meant = OTHER_WORDS.get(key.lower(), key.lower())
    return get_close_matches(meant[:100], absent, n=1, cutoff=0.75)


def _slips(source: dict[str, Any]) -> list[str]:
    absent = tuple(key for key in OPTIONAL_KEYS if key not in source)
    strays = (key for key in islice(source, 100) if key not in OPTIONAL_KEYS)
    return [
        f"the key {quoted(key)} is ignored. Did you mean {meant!r}?" for key in strays for meant in _meant(key, absent)
    ]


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
    try:
        return Record.model_validate(source | {"slips": _slips(source)})
    except ValidationError as error:
        raise InputError(_in_words(error)) from None
