"""A Turn: one decision, as a bot or a program is told of it. It is made from the View's words alone."""

from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from durak_sim.engine.game import DISCARDED, TOOK, Event, Phase
from durak_sim.engine.rule_words import TableRules
from durak_sim.engine.seats import among
from durak_sim.engine.sight import ROWS, WORDS, SightWords, column, short_noise
from durak_sim.engine.view import View, legal_moves, table_pairs
from durak_sim.errors import InputError
from durak_sim.native.intrinsics import events, numbers
from durak_sim.notation import NAMES, Cards, Move, names, show, tidy_move
from durak_sim.values import MAX_PLAYERS

KEYS = (
    *("type", "seat", "phase", "attacker", "defender", "allies", "hand", "trump", "stock", "counts", "room", "bout"),
    *("round", "points", "table", "discards", "known", "unseen", "noise", "events", "moves"),
)
_PHASES = [phase.name.lower() for phase in Phase]
_EVENTS = [event.name.lower() for event in Event]


def _event(cards: Cards, kind: int, seat: int) -> dict[str, Any]:
    if kind in (TOOK, DISCARDED):
        return {"seat": seat, "move": _EVENTS[kind], "cards": names(cards)}
    return {"seat": seat, "move": f"{_EVENTS[kind]} {NAMES[cards.bit_length() - 1]}"}


def _word(name: str) -> Any:
    return property(lambda turn: getattr(turn._words, name))


def _cards(name: str) -> Any:
    return cached_property(lambda turn: names(getattr(turn._words, name)))


class Turn:
    """What a player knows when it is asked for a move. Cards are text, such as "TS" for the ten of spades.

    `moves` lists the legal moves, and the answer is one of them. The attributes are the keys of a program's `turn`
    message, which docs/programs.md describes. `view` is the same position as a compiled strategy sees it.
    """

    type = "turn"
    seat: int = _word("seat")
    attacker: int = _word("attacker")
    defender: int = _word("defender")
    stock: int = _word("stock")
    room: int = _word("room")
    bout: int = _word("bout")
    hand: list[str] = _cards("hand")
    discards: list[str] = _cards("discards")
    unseen: list[str] = _cards("unseen")
    round: int
    _sight: list[int]
    _words: Any
    _history: Any
    _told: int
    _rules: TableRules

    def __init__(self, sight: list[int], history: Any, told: int, rules: TableRules, round: int) -> None:
        """`told` of the events in `history` came before this seat's last turn."""
        words = SightWords._make(sight[: len(WORDS)])
        vars(self).update(_sight=sight, _words=words, _history=history, _told=told, _rules=rules, round=round)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a Turn is read-only. Keep {name} on your bot instead")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name)

    def __repr__(self) -> str:
        return repr(self.view)

    def _row(self, name: str) -> list[int]:
        return self._sight[column(name) :][: self._words.players]

    @property
    def phase(self) -> str:
        return _PHASES[self._words.phase]

    @property
    def trump(self) -> str:
        return show(self._words.trump_card)

    @property
    def noise(self) -> int:
        return short_noise(self._words.noise)

    @cached_property
    def moves(self) -> list[str]:
        return list(legal_moves(self._words))

    @cached_property
    def allies(self) -> list[int]:
        return [seat for seat in range(self._words.players) if among(self._words.allies, seat)]

    @cached_property
    def counts(self) -> list[int]:
        return self._row("counts")

    @cached_property
    def points(self) -> list[int]:
        return self._row("points")

    @cached_property
    def known(self) -> list[list[str]]:
        return list(map(names, self._row("known")))

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        pairs = table_pairs(self._history, self._words.table)
        return [{"attack": show(attack), "defence": show(defence) or None} for attack, defence in pairs]

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        return [_event(*event) for event in self._history[self._told :].tolist()]

    @cached_property
    def view(self) -> View:
        rows = {name: numbers(np.array(self._row(name)), 0, MAX_PLAYERS) for name in ROWS}
        history = events(self._history.view(np.int64), 0, len(self._history))
        rules = self._rules._replace(penalties=numbers(self._rules.penalties, 0, MAX_PLAYERS))  # type: ignore[attr-defined]
        return View(**self._words._asdict() | {"phase": Phase(self._words.phase)}, **rows, rules=rules, history=history)


def message(turn: Turn) -> dict[str, Any]:
    return {key: getattr(turn, key) for key in KEYS}


def move_in(turn: Turn, answer: object) -> Move | None:
    """The legal move that an answer names, if any. A strategy's move, which is a number, counts too."""
    legal = legal_moves(turn._words)
    if isinstance(answer, str):
        with suppress(InputError):
            return legal[answer] if answer in legal else legal.get(tidy_move(answer[:100].strip('\ufeff "')))
    elif isinstance(answer, int | np.integer) and not isinstance(answer, bool) and answer in legal.values():
        return int(answer)
    return None
