"""A bout: lead, defend, transfer, throw in, pile on.

Each step plays on to the next player who has a choice to make, and returns the phase it reached.
"""

from durak_sim.engine.cardsets import beaters
from durak_sim.engine.game import (
    ALL_THROW,
    ATTACKED,
    BEAT,
    BEATEN,
    DEFEND,
    LEAD,
    NEIGHBOURS_THROW,
    PILE,
    SET,
    TAKEN,
    THROW,
    TRANSFERRED,
    Game,
    Shape,
)
from durak_sim.engine.seats import attacker_at, defended_seat, defender_against, first_from, left_of, side_of
from durak_sim.native.intrinsics import count, high_bit, low_bit, pick
from durak_sim.native.jit import inline
from durak_sim.notation import PASS, TRANSFER, Card, Cards, Move


@inline
def note(game: Game, kind: int, seat: int, cards: Cards) -> None:
    at = game.events
    game.history[2 * at] = cards
    game.history[2 * at + 1] = kind | seat << 32
    game.events = at + 1


@inline
def limit_against(game: Game, defender: int) -> int:
    limit = min(game.attack_limit, count(game.hands[defender]))
    if game.opening_limit and not game.discards:
        return min(limit, game.opening_limit)
    return limit


@inline
def ask(game: Game, phase: int, seat: int, legal: Cards) -> int:
    game.phase = phase
    game.seat = seat
    game.legal = legal
    return phase


@inline
def open_bout(game: Game, shape: Shape, turn: int) -> int:
    attacker = attacker_at(game, shape, turn)
    turn = turn if shape.stand_in else attacker
    defender = defender_against(game, shape, turn)
    game.turn = turn
    game.attacker = game.leader = attacker
    game.defender = defender
    game.table = game.ranks = game.defences = game.settled = game.to_beat = 0
    game.room = limit_against(game, defender)
    return ask(game, LEAD, attacker, game.hands[attacker])


@inline
def may_throw(game: Game, shape: Shape, seat: int) -> bool:
    if shape.throwers == ALL_THROW:
        return shape.teams or seat != game.defender
    if seat == game.attacker:
        return True
    opponents = game.playing & ~side_of(shape, game.defender)
    return shape.throwers == NEIGHBOURS_THROW and seat == first_from(shape, opponents, game.defender)


@inline
def ask_throwers(game: Game, shape: Shape, phase: int, passed: int) -> int:
    """Asks the next thrower who holds a rank on the table, skipping `passed` seats from the attacker on."""
    room = pick(game.room, -1, 0)
    seat, legal = game.attacker, 0
    # Going backwards finds the first without a branch that depends on the cards.
    stride = 2 if shape.teams or shape.players == 2 else 1
    steps = shape.players - stride
    while steps >= passed:
        thrower = left_of(shape, game.attacker, steps)
        cards = game.hands[thrower] & room & game.ranks if shape.players == 2 or may_throw(game, shape, thrower) else 0
        seat, legal = pick(cards, thrower, seat), pick(cards, cards, legal)
        steps -= stride
    if legal:
        return ask(game, phase, seat, legal)
    return TAKEN if phase == PILE else BEATEN


@inline
def give_up(game: Game, shape: Shape) -> int:
    if shape.transfer or shape.lead_set:
        game.waiting = 0
    return ask_throwers(game, shape, PILE, 0) if game.pile_on else TAKEN


@inline
def transfers_for(game: Game, shape: Shape) -> Cards:
    """The attack's rank, while nothing is beaten and the next defender could face one card more."""
    if game.defences:
        return 0
    next_defender = defender_against(game, shape, defended_seat(game, shape))
    if count(game.table) >= limit_against(game, next_defender):
        return 0
    return game.hands[game.defender] & game.ranks


@inline
def ask_defender(game: Game, shape: Shape) -> int:
    legal = game.hands[game.defender] & beaters(game.to_beat, game.trumps)
    transfers = 0
    if shape.transfer:
        game.transfers = transfers = transfers_for(game, shape)
    if legal | transfers:
        return ask(game, DEFEND, game.defender, legal)
    return give_up(game, shape)


@inline
def lay(game: Game, kind: int, seat: int, card: Card) -> None:
    game.hands[seat] ^= card
    game.table |= card
    game.ranks |= 15 << (low_bit(card) & 60)
    note(game, kind, seat, card)


@inline
def add_attack(game: Game, kind: int, seat: int, card: Card) -> None:
    lay(game, kind, seat, card)
    game.room -= 1


@inline
def queue(game: Game, card: Card) -> None:
    """Puts a card behind those that the defender already faces."""
    game.waiting |= (low_bit(card) + 1) << (high_bit(game.waiting) + 8 & ~7)


@inline
def attack(game: Game, shape: Shape, phase: int, card: Move) -> int:
    """The answer to LEAD, SET, THROW or PILE."""
    seat = game.seat
    game.decisions[seat] += 1
    setting = shape.lead_set and phase == SET
    if card == PASS:
        if setting:
            return ask_defender(game, shape)
        return ask_throwers(game, shape, phase, left_of(shape, seat, shape.players - game.attacker) + 1)
    add_attack(game, ATTACKED, seat, card)
    if phase == PILE:
        return ask_throwers(game, shape, PILE, 0)
    if setting:
        queue(game, card)
    else:
        game.to_beat = card
    if shape.lead_set and phase != THROW and game.room and game.hands[seat] & game.ranks:
        return ask(game, SET, seat, game.hands[seat] & game.ranks)
    return ask_defender(game, shape)


@inline
def pass_on(game: Game, shape: Shape, card: Card) -> None:
    """A transfer: the defender becomes the attacker, and the limit is worked out afresh."""
    add_attack(game, TRANSFERRED, game.defender, card)
    queue(game, card)
    game.turn = defended_seat(game, shape)
    game.attacker = game.defender
    game.defender = defender_against(game, shape, game.turn)
    game.room = limit_against(game, game.defender) - count(game.table)


@inline
def defend(game: Game, shape: Shape, move: Move) -> int:
    """The answer to DEFEND."""
    game.decisions[game.defender] += 1
    if shape.transfer:
        game.transfers = 0
    if move == PASS:
        return give_up(game, shape)
    if shape.transfer and move & TRANSFER:
        pass_on(game, shape, move ^ TRANSFER)
    else:
        lay(game, BEAT, game.defender, move)
        game.defences |= move
        if not ((shape.transfer or shape.lead_set) and game.waiting):
            game.settled, game.to_beat = game.table, 0
            return ask_throwers(game, shape, THROW, 0)
        game.settled |= game.to_beat | move
        game.to_beat = 1 << ((game.waiting & 255) - 1)
        game.waiting >>= 8
    return ask_defender(game, shape)


@inline
def is_legal(game: Game, shape: Shape, phase: int, move: Move) -> bool:
    """One card that may be played, or a pass by anyone but the leader."""
    if shape.transfer and move & TRANSFER:
        card = move ^ TRANSFER
        return card != 0 and card & game.transfers & -card == card
    return move & game.legal & -move == move and (move != PASS or phase != LEAD)
