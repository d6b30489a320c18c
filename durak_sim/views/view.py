"""The View: all that a player at a real table could know, and nothing else."""

from itertools import zip_longest
from typing import Any, NamedTuple

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.cardsets import whole_deck
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Card, Cards, show
from durak_sim.game.rule_fields import TableRules, seen_rules
from durak_sim.game.seats import all_seats, only, team_of
from durak_sim.game.state import BEAT, DISCARDED, SHOWED, TOOK, GameState, Phase, stock_size
from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import count, events, mix, numbers, scratch
from durak_sim.native.jit import dual, inline, typed_as
from durak_sim.native.structs import Integers

TASKS = ("lead", "add to the lead", "defend", "throw in", "pile on")  # by phase


class View(NamedTuple):
    """What a strategy sees: all that a player at the table could know. docs/strategies.md explains each field.

    A set of cards is an integer with a bit for each card. Read the fields by name, as later versions may add more.

    >>> view = make_view(hand="6H 7S 9S", trump="AH", table="8S")
    >>> show(view.to_beat), show(view.legal), show(view.legal & ~view.trumps)
    ('8S', '6H 9S', '9S')
    """

    phase: int
    seat: int
    players: int
    attacker: int
    defender: int
    allies: int
    hand: Cards
    legal: Cards
    transfers: Cards
    trumps: Cards
    trump_card: Card
    table: Cards
    attacks: Cards
    unbeaten: Cards
    to_beat: Card
    discards: Cards
    unseen: Cards
    counts: Integers
    known: Integers
    stock: int
    room: int
    rules: TableRules
    bout: int
    points: Integers
    history: Any
    noise: int
    leader: int
    turn: int
    playing: int
    places: Integers
    takes_in_row: int
    shows: Cards = 0
    shown: Cards = 0
    in_match: bool = False

    def __repr__(self) -> str:
        counts = ", ".join(map(str, self.counts))
        others = [(seat, int(cards)) for seat, cards in enumerate(self.known) if cards and seat != self.seat]
        known = ", ".join(f"seat {seat} holds {show(cards)}" for seat, cards in others) or "no card of the others"
        return (
            f"Position: bout {self.bout + 1}, seat {self.seat} to {TASKS[self.phase]}; "
            f"hand {show(self.hand)}; table {_table_text(self)}; trump {show(self.trump_card)}; "
            f"stock {self.stock}; hands of {counts}. Seat {self.attacker} attacks, and seat {self.defender} defends. "
            f"Known: {known}. Legal: {', '.join(legal_moves(self))}."
        )


# In the engine the phase is a plain number. With the same type from Python, what takes a View is compiled only once.
typed_as(View, lambda view: view._replace(phase=int(view.phase)))


def table_pairs(history: Any, table: Cards) -> list[tuple[Card, Card]]:
    """Each attack card in the order laid, with the card that beat it or 0."""
    attacks: list[Card] = []
    defences: list[Card] = []
    for cards, kind, _ in reversed(history[-1 - count(table) :].tolist() if table else []):
        if kind in (TOOK, DISCARDED):
            break
        if kind != SHOWED:
            (defences if kind == BEAT else attacks).insert(0, cards)
    return list(zip_longest(attacks, defences, fillvalue=0))


def _table_text(view: View) -> str:
    pairs = table_pairs(view.history, view.table)
    if sum(map(sum, pairs)) != view.table:  # a View that was changed by hand
        return show(view.table) or "empty"
    return " ".join(f"{show(attack)}/{show(defence)}".rstrip("/") for attack, defence in pairs) or "empty"


@dual
def noise_of(game: GameState) -> int:
    """The noise of the decision at hand. It tells nothing of the cards, or of how often the others were asked."""
    return mix(game.noise, game.decisions[game.seat] * MAX_PLAYERS + game.seat)


@cached
@inline
def view_of(game: GameState, spare: Any, legal: Cards) -> View:
    """The View of the player who is asked. It is inlined into each strategy, so unread fields cost nothing.

    `legal` is `game.legal`: a strategy needs it first, so it travels in a register.
    """
    seat = game.seat
    players = game.rules.players
    for other in range(MAX_PLAYERS):
        if other < 4 or players > 4:  # unrolled, this is one branch that never changes
            spare[other] = count(game.hands[other])
            spare[MAX_PLAYERS + other] = game.hands[other] & game.seen
    hand = int(game.hands[seat])
    allies = team_of(seat) & all_seats(players) & ~only(seat) if game.rules.teams else 0
    return View(
        phase=game.phase,
        seat=seat,
        players=players,
        attacker=game.attacker,
        defender=game.defender,
        allies=allies,
        hand=hand,
        legal=legal,
        transfers=game.transfers,
        trumps=game.trumps,
        trump_card=game.trump_card,
        table=game.table,
        attacks=game.table ^ game.defences,
        unbeaten=game.table ^ game.settled,
        to_beat=game.to_beat,
        discards=game.discards,
        unseen=whole_deck(game.rules.deck) & ~(hand | game.table | game.seen),
        counts=numbers(spare, 0, players),
        known=numbers(spare, MAX_PLAYERS, players),
        stock=stock_size(game),
        room=game.room,
        rules=seen_rules(game.rules),
        bout=game.bout,
        points=numbers(game.points, 0, players),
        history=events(game.history, 0, game.events),
        noise=noise_of(game),
        leader=game.leader,
        turn=game.turn,
        playing=game.playing,
        places=numbers(game.places, 0, players),
        takes_in_row=game.takes_in_row,
        shows=game.shows,
        shown=game.shown,
        in_match=game.in_match != 0,
    )


def snapshot(game: GameState) -> View:
    """The same View, built in Python."""
    view: View = view_of.py_func(game, scratch(), game.legal)
    return view._replace(phase=Phase(view.phase))
