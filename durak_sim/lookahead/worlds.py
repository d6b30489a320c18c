"""Worlds: whole games that agree with a View, for a strategy to look ahead in."""

from typing import Any

import numpy as np

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.bout import is_legal, queue
from durak_sim.game.cardsets import lowest_card, nth_card, same_rank
from durak_sim.game.deal import REDEALS_FROM, just_dealt, voids_the_deal
from durak_sim.game.history import LONGEST_HISTORY, cards_in, kind_of, note, recall_last_cards, seat_in, start_of_bout
from durak_sim.game.moves import count_moves, nth_move
from durak_sim.game.notation import Cards, Move
from durak_sim.game.round import apply
from durak_sim.game.rule_fields import store_rules
from durak_sim.game.scoring import score_of, score_unit
from durak_sim.game.state import (
    DEFEND,
    EVENT_SIZE,
    GAME_MARK,
    GAME_SIZE,
    HISTORY_ROOM,
    HISTORY_START,
    LEAD,
    OVER,
    PILE,
    SET,
    SHOWED,
    GameState,
    game_in,
    stock_cards,
)
from durak_sim.native.intrinsics import count, in_a_row, keep_alive, mix, pointer, scratch
from durak_sim.native.jit import entry, inline, inline_entry, with_policy
from durak_sim.native.structs import Integers
from durak_sim.views.view import View, view_of

World = Integers
MOST_REDEALS = 1000  # a typed position may allow no deal that would have stood
PHASE_AT, SEAT_AT = (GameState.fields[name].offset for name in ("phase", "seat"))


@inline
def deal_hidden_cards(game: GameState, key: int, loose: Cards) -> None:
    """Deals afresh every card that the player who is asked cannot place, with the `loose` ones among them."""
    for _ in range(MOST_REDEALS):
        deal_hidden_once(game, key, loose)
        if not (game.rules.redeal and just_dealt(game) and would_have_been_redealt(game)):
            return
        key = mix(key, REDEALS_FROM)


@inline
def would_have_been_redealt(game: GameState) -> bool:
    """Whether a hand voids the deal. In the first bout, a player was dealt their hand and what they have laid."""
    for seat in range(game.rules.players):
        dealt = game.hands[seat]
        for event in range(game.events):
            dealt |= cards_in(game, event) if seat_in(game, event) == seat else 0
        if seat != game.seat and voids_the_deal(game, dealt):
            return True
    return False


@inline
def deal_hidden_once(game: GameState, key: int, loose: Cards) -> None:
    hidden = loose | stock_cards(game)
    deck = game.rules.deck
    for seat in range(game.rules.players):
        if seat != game.seat:
            hidden |= game.hands[seat]
    hidden &= ~game.seen
    for seat in range(game.rules.players):
        if seat != game.seat:
            missing = count(game.hands[seat] & ~game.seen)
            game.hands[seat] &= game.seen
            for _ in range(missing):
                card = any_card(hidden, key)
                game.hands[seat] |= card
                hidden ^= card
    game.top[game.drawn] = 0
    for place in range(game.drawn, deck):
        card = any_card(hidden, key) if place + 1 < deck else game.trump_card
        game.top[place + 1] = game.top[place] | card
        hidden &= ~card
    game.noise = mix(key, 0)


@inline
def any_card(cards: int, key: int) -> int:
    left = count(cards)
    fraction = mix(key, left) >> 7  # of 56 bits
    return nth_card(cards, fraction * left >> 56)


@inline
def copy_bout(game: GameState, view: View) -> None:
    game.phase = view.phase
    game.seat = view.seat
    game.legal = view.legal
    game.transfers = view.transfers
    game.attacker = view.attacker
    game.defender = view.defender
    game.leader = view.leader
    game.turn = view.turn
    game.table = view.table
    game.defences = view.table ^ view.attacks
    game.settled = view.table ^ view.unbeaten
    game.ranks = same_rank(view.table)
    game.to_beat = view.to_beat
    game.room = view.room
    game.shows = view.shows
    game.shown = view.shown
    for event in view.history:
        note(game, event.kind + 0, event.seat + 0, event.cards)
    recall_last_cards(game)
    if game.phase == SET or game.phase == DEFEND:
        for laid in range(start_of_bout(game), game.events):
            if kind_of(game, laid) != SHOWED and cards_in(game, laid) & view.unbeaten & ~view.to_beat:
                queue(game, cards_in(game, laid))


@inline
def hangs_together(view: View) -> bool:
    """A View that was changed by hand must not lead the engine outside its rows."""
    players = view.players
    deck = view.rules.deck
    missing = 0
    rows = len(view.counts), len(view.known), len(view.places), len(view.points), len(view.rules.penalties)
    seats = view.seat, view.attacker, view.defender, view.leader, view.turn
    if not (
        2 <= players == view.rules.players <= min(MAX_PLAYERS, min(rows)) and 0 <= min(seats) <= max(seats) < players
    ):
        return False
    for seat in range(players):
        missing += view.counts[seat] - count(view.hand if seat == view.seat else view.known[seat])
    in_range = LEAD <= view.phase <= PILE and 0 <= view.stock <= deck <= 52 and 0 < view.playing < 1 << players
    enough = missing + max(view.stock - 1, 0) <= count(view.unseen)
    playable = (view.legal | view.transfers | view.shows) & ~view.hand == 0
    return in_range and enough and playable and len(view.history) <= LONGEST_HISTORY


@entry
def sample(view: View, number: int) -> World:
    """A world, which is a whole game, that agrees with the `view`. The cards that it hides are dealt at random.

    Each `number` gives another world, and the same one again on the same View.

    >>> world = sample(make_view(hand="7C 9D TS JS QH AS", trump="6H"), 0)
    >>> len(moves(world))
    6
    """
    if view.phase == LEAD and not view.legal:
        raise ValueError("a leader must play, but this View is narrowed to no card")
    if not hangs_together(view):
        raise ValueError("this View is of no game: its seats, counts or cards contradict each other")
    world = np.zeros(GAME_SIZE, np.int64)
    fill(world, view, mix(view.noise, number))
    return world


@inline
def fill(world: World, view: View, key: int) -> None:
    game = game_in(world, 0)
    game.mark = GAME_MARK
    store_rules(game.rules, view.rules)
    copy_bout(game, view)
    game.trumps = view.trumps
    game.trump_card = view.trump_card
    game.discards = view.discards
    game.playing = view.playing
    game.takes_in_row = view.takes_in_row
    game.bout = view.bout
    game.drawn = game.rules.deck - view.stock
    game.in_match = view.in_match
    game.seen = view.discards | view.trump_card
    hidden = view.unseen
    for seat in range(view.players):
        game.places[seat] = view.places[seat]
        game.points[seat] = view.points[seat]
        game.seen |= view.known[seat]
        hand = view.hand if seat == view.seat else view.known[seat]
        for _ in range(view.counts[seat] - count(hand)):
            hand |= lowest_card(hidden)
            hidden ^= lowest_card(hidden)
        game.hands[seat] = hand
    deal_hidden_cards(game, key, hidden)


@inline
def copy_into(twin: World, world: World) -> None:
    source = pointer(world)
    target = pointer(twin)
    for place in range(HISTORY_START + EVENT_SIZE * game_in(world, 0).events):
        target[place] = source[place]


@entry
def as_world(array: World) -> World:
    """The world in an array from a user, which may be a column of a larger one, or no world at all."""
    world = in_a_row(array)
    if len(world) != GAME_SIZE or not is_game(game_in(world, 0)):
        raise ValueError("not a world: get one from sample()")
    return world


@inline
def is_game(game: GameState) -> bool:
    seated = (
        0
        <= min(game.seat, game.attacker, game.defender)
        <= max(game.seat, game.attacker, game.defender)
        < game.rules.players
    )
    sized = (
        game.rules.players <= MAX_PLAYERS
        and 0 <= game.drawn <= game.rules.deck <= 52
        and 0 <= game.events <= HISTORY_ROOM
    )
    return game.mark == GAME_MARK and seated and sized


@entry
def copy(world: World) -> World:
    twin = np.empty(GAME_SIZE, np.int64)
    copy_into(twin, as_world(world))
    return twin


@entry
def advance(world: World, move: Move) -> None:
    game = game_in(world, 0)
    if game.phase == OVER or not is_legal(game, game.phase, move):
        raise ValueError("that move is not legal in this world")
    apply(game, move)


@entry
def play(world: World, move: Move) -> World:
    """The world after a legal `move`. The old `world` is unchanged.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> to_move(play(world, parse_cards("7C")))
    1
    """
    after = copy(world)
    advance(after, move)
    return after


@entry
def to_move(world: World) -> int:
    """The seat that is asked in a `world`, or -1 when the round is over.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> to_move(world)
    0
    """
    world = as_world(world)
    return -1 if world[PHASE_AT] == OVER else int(world[SEAT_AT])


@entry
def score(world: World, seat: int) -> float:
    """The score of `seat`, from 0 to 1, in a `world` whose round is over.

    >>> world = sample(make_view(hand="AS", trump="6H", counts=[1, 1], known={1: "8C"}, stock=0), 0)
    >>> score(play(world, parse_cards("AS")), 0)
    1.0
    """
    return final_score(as_world(world), seat)


@inline
def final_score(world: World, seat: int) -> float:
    game = game_in(world, 0)
    if game.phase != OVER or not 0 <= seat < game.rules.players:
        raise ValueError("a score needs a finished round and a seat at the table")
    return score_of(game, seat) / score_unit(game.rules)


@entry
def moves(world: World) -> Integers:
    """Every legal move in a `world`: the cards from the lowest, then the transfers, then a show, then PASS.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> [show(move) for move in moves(world)]
    ['7C', 'AS']
    """
    world = as_world(world)
    game = game_in(world, 0)
    found = np.empty(0 if game.phase == OVER else count_moves(game), np.int64)
    for n in range(len(found)):
        found[n] = nth_move(game, n)
    keep_alive(world)
    return found


@inline_entry
def ask_policy(world: World, policy: Any) -> Move:
    game = game_in(world, 0)
    move = policy(view_of(game, scratch(), game.legal))
    keep_alive(world)
    return move


@inline_entry
def suggest(world: World, policy: Any) -> Move:
    """The move that the strategy `policy` makes in a `world`, from the View of the player who is asked.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> show(suggest(world, strategies.lowest))
    '7C'
    """
    world = as_world(world)
    if world[PHASE_AT] == OVER:
        raise ValueError("the round is over")
    return ask_policy(world, policy)


@with_policy
def rollout(world: World, policy: Any, seat: int) -> float:
    """The score of `seat` when the strategy `policy` plays every hand to the end. The `world` is unchanged.

    >>> world = sample(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0), 0)
    >>> rollout(world, strategies.lowest, 0)
    0.0
    """
    world = copy(world)
    while game_in(world, 0).phase != OVER:
        advance(world, ask_policy(world, policy))
    return final_score(world, seat)
