"""The View: all that a player at a real table could know, and nothing else."""

from typing import Any, NamedTuple

from durak_sim.engine.cardsets import ALL
from durak_sim.engine.game import Game, Phase
from durak_sim.engine.seats import EVEN_SEATS
from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import chooser, count, events, mix, numbers, scratch
from durak_sim.native.jit import inline
from durak_sim.native.structs import Words
from durak_sim.notation import PASS, TRANSFER, Card, Cards, Move, singles
from durak_sim.rules import FIRSTS, LEADS, MAX_PLAYERS, NEXT_LEADS, THROWERS


class TableRules(NamedTuple):
    """Every rule option, by name."""

    players: int
    teams: bool
    deck: int
    hand: int
    attack_limit: int
    opening_limit: int
    throwers: str
    pile_on: bool
    lead: str
    transfer: bool
    stand_in: bool
    draws: bool
    first: str
    penalties: Words
    target: int
    next_lead: str


class View(NamedTuple):
    """What a strategy sees. Read the fields by name: later versions may add more."""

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
    counts: Words
    known: Words
    stock: int
    room: int
    rules: TableRules
    bout: int
    points: Words
    history: Any
    noise: int
    leader: int
    turn: int
    playing: int
    places: Words
    takes_in_row: int


_throwers, _lead, _first, _next_lead = map(chooser, (THROWERS, LEADS, FIRSTS, NEXT_LEADS))


@cached
@inline
def view_of(game: Game, spare: Any, legal: Cards) -> View:
    """The View of the player who is asked. It is inlined into each strategy, so unread fields cost nothing.

    `legal` is `game.legal`: a strategy needs it first, so it travels in a register.
    """
    seat, players = game.seat, game.players
    for other in range(MAX_PLAYERS):
        if other < 4 or players > 4:  # unrolled, this is one branch that never changes
            spare[other] = count(game.hands[other])
            spare[MAX_PLAYERS + other] = game.hands[other] & game.seen
    hand = int(game.hands[seat])
    allies = (EVEN_SEATS << (seat & 1) & (1 << players) - 1) ^ 1 << seat if game.teams else 0
    rules = TableRules(
        players=players,
        teams=game.teams != 0,
        deck=game.deck,
        hand=game.hand,
        attack_limit=game.attack_limit,
        opening_limit=game.opening_limit,
        throwers=_throwers(game.throwers),
        pile_on=game.pile_on != 0,
        lead=_lead(game.lead),
        transfer=game.transfer != 0,
        stand_in=game.stand_in != 0,
        draws=game.draws != 0,
        first=_first(game.first),
        penalties=numbers(game.penalties, 0, players),
        target=game.target,
        next_lead=_next_lead(game.next_lead),
    )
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
        unseen=ALL & -(1 << 52 - game.deck) & ~(hand | game.table | game.seen),
        counts=numbers(spare, 0, players),
        known=numbers(spare, MAX_PLAYERS, players),
        stock=game.deck - game.drawn,
        room=game.room,
        rules=rules,
        bout=game.bout,
        points=numbers(game.points, 0, players),
        history=events(game.history, 0, game.events),
        noise=mix(game.noise, game.decisions[seat] * MAX_PLAYERS + seat),
        leader=game.leader,
        turn=game.turn,
        playing=game.playing,
        places=numbers(game.places, 0, players),
        takes_in_row=game.takes_in_row,
    )


def snapshot(game: Game) -> View:
    """The same View, built in Python."""
    view: View = view_of.py_func(game, scratch(), game.legal)
    return view._replace(phase=Phase(view.phase))


def moves_of(phase: int, legal: Cards, transfers: Cards) -> list[Move]:
    """Every legal move: the cards, then the transfers, then the pass."""
    return singles(legal) + [card | TRANSFER for card in singles(transfers)] + [PASS] * (phase != Phase.LEAD)
