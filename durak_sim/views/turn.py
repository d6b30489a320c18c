"""A Turn: one decision, as a bot or a program is told of it. It is made from the View's integers alone."""

import struct
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from durak_sim.common.errors import InputError, quoted
from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import NAMES, Card, Cards, Move, names, show, tidy_move
from durak_sim.game.rule_fields import TableRules
from durak_sim.game.seats import among
from durak_sim.game.state import DISCARDED, TOOK, Event, Phase
from durak_sim.native.intrinsics import EVENT, events, numbers
from durak_sim.views.flat import ROWS, SCALARS, FlatFields, column, short_noise
from durak_sim.views.view import View, table_pairs

Told = dict[tuple[int, int], tuple[int, int]]  # by slot and seat: the round, and how many of its events it has had
Kept = TypeVar("Kept")
_read_scalars = struct.Struct(f"{len(SCALARS)}q").unpack_from
_PHASES = [phase.name.lower() for phase in Phase]
_EVENTS = [event.name.lower() for event in Event]


def event_of(cards: Cards, kind: int, seat: int) -> dict[str, Any]:
    if kind in (TOOK, DISCARDED):
        return {"seat": seat, "move": _EVENTS[kind], "cards": names(cards)}
    return {"seat": seat, "move": f"{_EVENTS[kind]} {NAMES[cards.bit_length() - 1]}"}


def pair_of(attack: Card, defence: Card) -> dict[str, Any]:
    return {"attack": show(attack), "defence": show(defence) or None}


class _Once(Generic[Kept]):
    """`functools.cached_property` without its lock, which would cost a simple bot a tenth of its speed."""

    def __init__(self, make: Callable[[Any], Kept]) -> None:
        self.make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, turn: Any, owner: Any = None) -> Kept:
        if turn is None:
            return self  # type: ignore[return-value]
        value = self.make(turn)
        turn.__dict__[self.name] = value
        return value


def _scalar(name: str) -> Any:
    return property(attrgetter(f"_scalars.{name}"))


def _cards(name: str) -> Any:
    return _Once(lambda turn: names(getattr(turn._scalars, name)))


class Turn:
    """What a player knows when it is asked for a move. Cards are text, such as "TS" for the ten of spades.

    `moves` lists the legal moves, and the answer is one of them. The attributes are the keys of a program's `turn`
    message, which docs/programs.md describes. `view` is the same position as a compiled strategy sees it.
    You are given a Turn by a study or a Game, and never make one.

    >>> turn = Game(rules="duel").turn
    >>> turn.phase, len(turn.hand), turn.moves[0] == f"attack {turn.hand[0]}"
    ('lead', 6, True)
    """

    type = "turn"
    seat: int = _scalar("seat")
    attacker: int = _scalar("attacker")
    defender: int = _scalar("defender")
    stock: int = _scalar("stock")
    room: int = _scalar("room")
    bout: int = _scalar("bout")
    hand: list[str] = _cards("hand")
    discards: list[str] = _cards("discards")
    unseen: list[str] = _cards("unseen")
    moves: list[str]
    round: int
    _flat: bytes
    _scalars: Any
    _legal: Mapping[str, Move]
    _events: bytes
    _told: int
    _rules: TableRules

    def __init__(self, flat: bytes, events: bytes, told: int, rules: TableRules, round: int) -> None:
        """The first `told` events came before this seat's last turn. Only what a player reads is worked out."""
        scalars = tuple.__new__(FlatFields, _read_scalars(flat))
        own = self.__dict__
        own["_flat"] = flat
        own["_scalars"] = scalars
        own["_events"] = events
        own["_told"] = told
        own["_rules"] = rules
        legal = legal_moves(scalars)
        own["_legal"] = legal
        own["moves"] = list(legal)
        own["round"] = round

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a Turn is read-only. Keep {name} on your bot instead")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name)

    def __repr__(self) -> str:
        return repr(self.view)

    def _row(self, name: str) -> list[int]:
        start = column(name)
        return memoryview(self._flat).cast("q")[start : start + self._scalars.players].tolist()

    @_Once
    def _history(self) -> Any:
        return np.frombuffer(self._events, EVENT)

    @property
    def phase(self) -> str:
        return _PHASES[self._scalars.phase]

    @property
    def trump(self) -> str:
        return show(self._scalars.trump_card)

    @property
    def noise(self) -> int:
        return short_noise(self._scalars.noise)

    @_Once
    def allies(self) -> list[int]:
        return [seat for seat in range(self._scalars.players) if among(self._scalars.allies, seat)]

    @_Once
    def counts(self) -> list[int]:
        return self._row("counts")

    @_Once
    def points(self) -> list[int]:
        return self._row("points")

    @_Once
    def known(self) -> list[list[str]]:
        return list(map(names, self._row("known")))

    @_Once
    def table(self) -> list[dict[str, Any]]:
        pairs = table_pairs(self._history, self._scalars.table)
        return [pair_of(*pair) for pair in pairs]

    @_Once
    def events(self) -> list[dict[str, Any]]:
        return [event_of(*event) for event in self._history[self._told :].tolist()]

    @_Once
    def view(self) -> View:
        rows = {name: numbers(np.array(self._row(name)), 0, MAX_PLAYERS) for name in ROWS}
        history = events(self._history.view(np.int64), 0, len(self._history))
        rules = self._rules._replace(penalties=numbers(self._rules.penalties, 0, MAX_PLAYERS))  # type: ignore[attr-defined]
        typed = {"phase": Phase(self._scalars.phase), "in_match": bool(self._scalars.in_match)}
        return View(**self._scalars._asdict() | typed, **rows, rules=rules, history=history)


def move_in(turn: Turn, answer: object) -> Move | None:
    """The legal move that an answer names, if any. A strategy's move, which is a number, counts too."""
    legal = turn._legal
    if isinstance(answer, str):
        if answer in legal:
            return legal[answer]
        with suppress(InputError):
            return legal.get(tidy_move(answer[:100].strip('\ufeff "')))
    elif isinstance(answer, int | np.integer) and not isinstance(answer, bool) and answer in legal.values():
        return int(answer)
    return None


def not_legal(answer: object) -> str:
    """The end of a sentence about a player whose answer names no legal move."""
    return f"answered {quoted(answer)}, which is not one of its legal moves"
