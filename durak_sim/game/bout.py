"""A bout: lead, defend, transfer, throw in, pile on.

Each step plays on to the next player who has a choice to make, and returns the phase it reached.
"""

from typing import Any

from durak_sim.game.cardsets import ALL, beaters_among, one_or_none_of, whole_rank
from durak_sim.game.history import count_decision, note, note_last_card
from durak_sim.game.notation import PASS, SHOW, TRANSFER, Card, Cards, Move
from durak_sim.game.rule_fields import code_of
from durak_sim.game.seats import (
    across_from,
    attacker_at,
    defended_seat,
    defender_against,
    first_from,
    left_of,
    owner_or_partner,
    side_of,
    stands_in,
    steps_between,
)
from durak_sim.game.state import (
    ATTACKED,
    BEAT,
    BEATEN,
    DEFEND,
    LEAD,
    PILE,
    SET,
    SHOWED,
    TAKEN,
    THROW,
    TRANSFERRED,
    GameState,
)
from durak_sim.native.cache import cached
from durak_sim.native.intrinsics import count, high_bit, low_bit, pick
from durak_sim.native.jit import dual, inline

FIRST_BOUT = code_of("opening", "first-bout")
SET_LEAD = code_of("lead", "set")
ALL_THROW = code_of("throwers", "all")
NEIGHBOURS_THROW = code_of("throwers", "neighbours")


@dual
def leads_sets(game: GameState) -> bool:
    return game.rules.lead == SET_LEAD


@inline
def in_opening(game: GameState) -> bool:
    """The opening ends with the first discard or, by a house rule, with the first bout."""
    return not game.discards and not (game.rules.opening == FIRST_BOUT and game.bout > 0)


@inline
def limit_against(game: GameState, hand: Cards) -> int:
    """The most attack cards that a defender with this hand can be made to face."""
    limit = min(game.rules.attack_limit, count(hand))
    if game.rules.opening_limit and in_opening(game):
        return min(limit, game.rules.opening_limit)
    return limit


@inline
def ask(game: GameState, phase: int, seat: int, legal: Cards) -> int:
    game.phase = phase
    game.seat = seat
    game.legal = legal
    return phase


@inline
def ask_for_the_lead(game: GameState, turn: int, attacker: int, legal: Cards, defender: int, hand: Cards) -> int:
    game.turn = turn
    game.attacker = attacker
    game.leader = attacker
    game.defender = defender
    game.table = game.ranks = game.defences = game.settled = game.to_beat = 0
    if game.rules.transfer:
        game.shown = 0
    game.room = limit_against(game, hand)
    return ask(game, LEAD, attacker, legal)


@inline
def open_bout(game: GameState, turn: int) -> int:
    attacker = attacker_at(game, turn)
    turn = turn if stands_in(game) else attacker
    defender = defender_against(game, turn)
    return ask_for_the_lead(game, turn, attacker, game.hands[attacker], defender, game.hands[defender])


@inline
def open_next_bout(game: GameState, turn: int) -> int:
    """The same after the draw, when all who are still in have cards. The commonest table has a short cut."""
    if not (game.rules.players == 4 and stands_in(game)):
        return open_bout(game, turn)
    attacker, legal = owner_or_partner(game, turn)
    defender, hand = owner_or_partner(game, left_of(game, turn, 1))
    return ask_for_the_lead(game, turn, attacker, legal, defender, hand)


@inline
def may_throw(game: GameState, seat: int) -> bool:
    """Whether a seat that is not the defender's partner may throw in."""
    if game.rules.throwers == ALL_THROW:
        return game.rules.teams != 0 or seat != game.defender
    if seat == game.attacker:
        return True
    opponents = game.playing & ~side_of(game, game.defender)
    return game.rules.throwers == NEIGHBOURS_THROW and seat == first_from(game, opponents, game.defender)


@inline
def ask_throwers(game: GameState, phase: int, passed: int) -> int:
    """Asks the next thrower who holds a rank on the table, skipping `passed` seats from the attacker on."""
    seat = game.attacker
    legal = 0
    ended = TAKEN if phase == PILE else BEATEN
    if not game.room:
        return ended
    # Going backwards finds the first without a branch that depends on the cards.
    stride = 2 if game.rules.teams or game.rules.players == 2 else 1
    last = game.rules.players - stride
    steps = last
    while steps >= passed:
        thrower = left_of(game, game.attacker, steps)
        cards = game.hands[thrower] & game.ranks if game.rules.players == 2 or may_throw(game, thrower) else 0
        seat, legal = (thrower, cards) if steps == last else (pick(cards, thrower, seat), pick(cards, cards, legal))
        steps -= stride
    return ask(game, phase, seat, legal) if legal else ended


@dual
def cards_can_wait(game: GameState) -> bool:
    """Whether the defender can face several unbeaten cards."""
    return game.rules.transfer != 0 or leads_sets(game)


@inline
def give_up(game: GameState) -> int:
    if cards_can_wait(game):
        game.waiting = 0
    return ask_throwers(game, PILE, 0) if game.rules.pile_on else TAKEN


@inline
def offer_transfers(game: GameState) -> None:
    """While nothing is beaten, a card of the attack's rank passes it on, if the next defender can face them all."""
    game.transfers = game.shows = 0
    if game.defences or (not game.rules.opening_transfer and in_opening(game)):
        return
    next_defender = defender_against(game, defended_seat(game))
    room = limit_against(game, game.hands[next_defender]) - count(game.table)
    of_the_rank = game.hands[game.defender] & game.ranks
    if room >= 1:
        game.transfers = of_the_rank
    if game.rules.show_trump and room >= 0:
        game.shows = of_the_rank & game.trumps & ~game.shown


@inline
def ask_defender(game: GameState) -> int:
    legal = beaters_among(game.hands[game.defender], game.to_beat, game.trumps)
    if game.rules.transfer:
        offer_transfers(game)
    # A trump that can be shown can also beat.
    if legal or (game.rules.transfer and game.transfers):
        return ask(game, DEFEND, game.defender, legal)
    return give_up(game)


@inline
def lay(game: GameState, kind: int, seat: int, card: Card) -> None:
    if kind == ATTACKED and game.rules.teams and game.rules.players == 4:
        # The processor would have to wait to learn which of the two hands it is.
        game.hands[game.attacker] &= ~card
        game.hands[across_from(game.attacker)] &= ~card
    else:
        game.hands[seat] ^= card
    game.table |= card
    game.ranks |= whole_rank(card)
    note(game, kind, seat, card)
    if kind != BEAT:
        note_last_card(game, seat, count(game.table))


@dual
def queue(game: GameState, card: Card) -> None:
    """Puts a card behind those that the defender already faces. Each has a byte, with its bit's number plus one."""
    used_bits = high_bit(game.waiting) + 8 & ~7
    game.waiting |= (low_bit(card) + 1) << used_bits


@inline
def next_in_queue(game: GameState) -> Card:
    card = 1 << (game.waiting & 0xFF) - 1
    game.waiting >>= 8
    return card


@cached
@inline
def attack(game: GameState, phase: int, card: Move) -> int:
    """The answer to LEAD, SET, THROW or PILE."""
    seat = game.seat
    count_decision(game, seat)
    adding_to_set = leads_sets(game) and phase == SET
    if card == PASS:
        if adding_to_set:
            return ask_defender(game)
        return ask_throwers(game, phase, steps_between(game, game.attacker, seat) + 1)
    lay(game, ATTACKED, seat, card)
    game.room -= 1
    if phase == PILE:
        return ask_throwers(game, PILE, 0)
    if adding_to_set:
        queue(game, card)
    else:
        game.to_beat = card
    if leads_sets(game) and phase != THROW and game.room and game.hands[seat] & game.ranks:
        return ask(game, SET, seat, game.hands[seat] & game.ranks)
    return ask_defender(game)


@inline
def turn_the_attack(game: GameState) -> None:
    game.turn = defended_seat(game)
    game.attacker = game.defender
    game.defender = defender_against(game, game.turn)


@inline
def pass_on(game: GameState, move: Move) -> None:
    """A transfer, laid or shown: the defender becomes the attacker, and the limit is worked out afresh."""
    card = move & ALL
    if move & SHOW:
        game.shown = card
        game.seen |= card
        note(game, SHOWED, game.defender, card)
    else:
        lay(game, TRANSFERRED, game.defender, card)
        queue(game, card)
    turn_the_attack(game)
    game.room = limit_against(game, game.hands[game.defender]) - count(game.table)


@cached
@inline
def defend(game: GameState, move: Move) -> int:
    """The answer to DEFEND."""
    count_decision(game, game.defender)
    if game.rules.transfer:
        game.transfers = game.shows = 0
    if move == PASS:
        return give_up(game)
    if game.rules.transfer and move & (TRANSFER | SHOW):
        pass_on(game, move)
    else:
        lay(game, BEAT, game.defender, move)
        game.defences |= move
        if not (cards_can_wait(game) and game.waiting):
            game.settled = game.table
            game.to_beat = 0
            return ask_throwers(game, THROW, 0)
        game.settled |= game.to_beat | move
        game.to_beat = next_in_queue(game)
    return ask_defender(game)


@dual
def is_legal(game: Any, phase: int, move: Move) -> bool:
    """Whether the move is one card that may be played, or a pass but for a lead. A View will do for the game."""
    if game.rules.transfer and move & TRANSFER:
        return move != TRANSFER and one_or_none_of(move ^ TRANSFER, game.transfers)
    if game.rules.transfer and move & SHOW:
        return move != SHOW and move ^ SHOW == game.shows
    return one_or_none_of(move, game.legal) and (move != PASS or phase != LEAD)
