"""Reading records: one game on each line of JSON.

A slip, in this file, is an unknown key that looks like a misspelling or a synonym of one of our optional keys.
"""

import json
import warnings
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, NamedTuple, NotRequired, TypeVar

from pydantic import AfterValidator, BaseModel, Field, GetPydanticSchema, StrictInt, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import Reader, between, keyed, whole
from durak_sim.game.notation import Card, Cards, card_list, parse_card, tidy_move
from durak_sim.game.round import STALEMATE_TAKES
from durak_sim.rules import Rules, make_rules

# These limits bound the work that one line can cause. A real record is far below them.
LONGEST_LINE = 4 << 20  # characters
LONGEST_PILE = 400  # cards in a list, or characters in a string of cards
MOST_NUMBERS = 1000  # items that are read from a list of numbers
MOST_KEYS = 100  # keys of a record that are searched for slips
LONGEST_KEY = 100  # characters of an unknown key that are compared with our keys

LEAST_LIKENESS = 0.75  # the threshold of difflib's similarity ratio for a slip
RESULT_KEYS = ("ending", "places", "fools", "bouts")
OPTIONAL_KEYS = ("rules", "stock", "steps", *RESULT_KEYS)
# Other names for our keys, which no likeness of spelling would find.
SYNONYMS = {
    "moves": "steps",
    "actions": "steps",
    "plays": "steps",
    "turns": "steps",
    "history": "steps",
    "talon": "stock",
}
WANTED_TYPES = {"int_type": "a whole number", "list_type": "a list", "dict_type": "an object"}  # by error type

Item = TypeVar("Item")


class PlacedRecord(NamedTuple):
    place: str  # in its file, such as "line 3"
    line: str  # the record, as JSON


def _whole(value: object) -> object:
    """Converts to an int the 1.0 or "1" that pandas and spreadsheets write. Anything else is left as it is."""
    if type(value) in (float, str):
        with suppress(InputError):
            return whole(value)
    return value


def _cards(value: object, name: str) -> list[Card]:
    if not isinstance(value, list | str) or len(value) > LONGEST_PILE:
        raise InputError(f"{name} must be a list of cards, not {quoted(value)}.")
    return card_list(value)


def _hand(value: object) -> list[Card]:
    return _cards(value, "a hand")


def _stock(value: object) -> list[Card]:
    return _cards(value, "the stock")


def _hidden(value: object) -> list[Card]:
    return _cards(value, "hidden")


def _numbers(value: object) -> list[int]:
    """The value as a list of whole numbers, or [] if it is not one: other programs may use the key differently."""
    if type(value) is not list:
        return []
    numbers = []
    for item in value[:MOST_NUMBERS]:
        number = _whole(item)
        if type(number) is not int:
            return []
        numbers.append(number)
    return numbers


def _round(value: object) -> int:
    """The number of a round, or 0 if the value is something else."""
    number = _whole(value)
    return number if type(number) is int else 0


def _names(value: object) -> list[str]:
    if type(value) is not list:
        return []
    return [str(name) for name in value]


def _is_true(value: object) -> bool:
    return value is True


def _rules(options: dict[str, Any]) -> Rules:
    return make_rules({"preset": "classic"} | keyed(options))


_move = lru_cache(maxsize=1024)(tidy_move)


def _moves(moves: list[Any]) -> list[str]:
    return [_move(str(move)) for move in moves]


def _written_as(json_type: type) -> GetPydanticSchema:
    """An annotation that has pydantic validate the input as `json_type`, and not as the field's declared type."""
    return GetPydanticSchema(lambda _, schema_of: schema_of(json_type))


Whole = Annotated[StrictInt, Reader(_whole)]
Numbers = Annotated[list[int], Reader(_numbers)]
Items = Annotated[list[Item], Field(fail_fast=True)]  # a list whose validation stops at the first bad item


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
    rules: Annotated[Rules, _written_as(dict), AfterValidator(_rules)] = _rules({})
    trump: Annotated[Card, _written_as(str), AfterValidator(parse_card)]
    hands: Items[Annotated[list[Card], Reader(_hand)]]
    stock: Annotated[list[Card], Reader(_stock)] = []
    attacker: Whole
    out: Numbers = []  # the seats without cards, in the order in which they went out
    takes_in_row: Annotated[int, between(0, STALEMATE_TAKES - 1)] = 0  # before the first step
    steps: Items[Step] = []
    strategies: Annotated[list[str], Reader(_names)] = []
    hidden: Annotated[list[Card], Reader(_hidden)] = []  # cards whose places were guessed, and which are never shown
    viewer: Whole | None = None  # the only seat whose hand is truly known
    undone: Annotated[bool, Reader(_is_true)] = False  # whether a move was taken back
    round: Annotated[int, Reader(_round)] = 0  # the round's number in a match, or 0
    points: Numbers = []  # in a match, before this round
    # The numbers of the steps whose position never arose at the real table, where cards were laid together.
    unfaced: Numbers = []
    slips: list[str]  # a warning for each slip; `parse_record` fills this in

    @property
    def in_match(self) -> bool:
        return bool(self.round and self.points)

    @property
    def hidden_cards(self) -> Cards:
        return sum(set(self.hidden))

    def warn_of_slips(self, where: str) -> None:
        for slip in self.slips:
            warnings.warn(f"{where}: {slip}", stacklevel=1)


def parse_record(line: str) -> Record:
    source = _json_object(line)
    source["slips"] = _slips(source)
    try:
        return Record.model_validate(source)
    except ValidationError as error:
        raise InputError(_first_fault(error)) from None


def _json_object(line: str) -> dict[str, Any]:
    try:
        source = json.loads(line)
    except json.JSONDecodeError as error:
        raise _not_json(f"{error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise _not_json("too long or deep") from None
    if not isinstance(source, dict):
        raise InputError("a record must be a JSON object, with one game on each line.")
    return source


def _not_json(cause: str) -> InputError:
    return InputError(f"not JSON ({cause}). A record is one object on one line.")


def _slips(source: dict[str, Any]) -> list[str]:
    """A warning for each key that resembles an optional key which the record lacks."""
    absent = tuple(key for key in OPTIONAL_KEYS if key not in source)
    slips = []
    for key in islice(source, MOST_KEYS):
        if key in OPTIONAL_KEYS:
            continue
        if meant := _key_meant(key, absent):
            slips.append(f"the key {quoted(key)} is ignored. Did you mean {meant!r}?")
    return slips


@lru_cache(maxsize=256)
def _key_meant(key: str, candidates: tuple[str, ...]) -> str | None:
    name = key.lower()
    name = SYNONYMS.get(name, name)
    nearest = get_close_matches(name[:LONGEST_KEY], candidates, n=1, cutoff=LEAST_LIKENESS)
    return nearest[0] if nearest else None


def _first_fault(error: ValidationError) -> str:
    """The first of pydantic's errors as a sentence. An error inside a step is given the step's number."""
    fault = error.errors()[0]
    key, *inner_path = fault["loc"]
    is_in_step = key == "steps" and bool(inner_path)
    if not is_in_step:
        return _fault_in_words(fault)
    number = int(inner_path[0]) + 1
    if fault["type"] == "dict_type":
        return f"step {number}: it must be an object with a seat and a move, not {quoted(fault['input'])}."
    return f"step {number}: {_fault_in_words(fault)}"


def _fault_in_words(fault: ErrorDetails) -> str:
    if fault["type"] == "value_error":  # one of our readers has raised it
        return str(fault["ctx"]["error"])
    keys = [part for part in fault["loc"] if isinstance(part, str)]
    key = keys[-1]
    given = fault["input"]
    if fault["type"] == "missing" or given is None:
        return f"{key!r} is missing."
    wanted = WANTED_TYPES.get(fault["type"], "text")
    return f"{key!r} must be {wanted}, not {quoted(given)}."
