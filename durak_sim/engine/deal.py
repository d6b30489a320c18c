"""Deals. Each one follows from (seed, deal number, round of the match) alone, so any game can be had by itself."""

from durak_sim.engine.bout import open_bout
from durak_sim.engine.cardsets import lowest_card, same_suit
from durak_sim.engine.game import AFTER_FOOL, FRESH, Game, Shape
from durak_sim.engine.seats import left_of
from durak_sim.native.intrinsics import low_bit, mix
from durak_sim.native.jit import inline

FRACTION_BITS = 57
ACE_OF_SPADES = 1 << 51


def streams(seed: int) -> tuple[int, int]:
    """The keys of the cards and of the players' noise."""
    return mix(mix(seed, 0), 0), mix(mix(seed, 0), 1)


@inline
def shuffle_in_four(game: Game, key: int, first: int) -> None:
    """Four steps of Fisher-Yates. One random fraction picks their places, with a bias below one in 10^10."""
    top, fraction = game.top, mix(key, first) >> (63 - FRACTION_BITS)
    for step in range(4):
        place = first + step
        fraction *= place + 1
        other = fraction >> FRACTION_BITS
        fraction &= (1 << FRACTION_BITS) - 1
        top[place + 1] = top[other + 1]
        top[other + 1] = ACE_OF_SPADES >> place


@inline
def shuffle(game: Game, key: int) -> None:
    # Counting to the largest deck lets LLVM unroll these loops, with each place and card a constant.
    size, top, dealt = game.deck, game.top, 0
    for four in range(13):
        if 4 * four < size:
            shuffle_in_four(game, key, 4 * four)
    card = top[size]
    for place in range(52):
        if place & ~3 < size:
            dealt |= top[place + 1]
            top[place + 1] = dealt
    game.trump_card = card
    game.trumps = same_suit(card) & dealt


@inline
def first_attacker(game: Game, shape: Shape) -> int:
    """The holder of the lowest trump, or of the lowest card if nobody has one."""
    dealt = game.top[shape.players * game.hand]
    card = lowest_card(dealt & game.trumps if dealt & game.trumps else dealt)
    holder = 0
    for seat in range(1, shape.players):
        holder += game.top[seat * game.hand] & card == 0
    return 0 if game.first else holder


@inline
def next_attacker(game: Game, shape: Shape, fools: int) -> int:
    """Who opens a round of a match, given the fools of the round before."""
    if game.next_lead == FRESH or not fools:
        return first_attacker(game, shape)
    return left_of(shape, low_bit(fools), 1 if game.next_lead == AFTER_FOOL else shape.players - 1)


@inline
def deal_hands(game: Game, shape: Shape, turn: int) -> None:
    for seat in range(shape.players):
        game.hands[seat] = game.top[(seat + 1) * game.hand] ^ game.top[seat * game.hand]
        game.places[seat] = shape.players - 1
        game.decisions[seat] = 0
    game.drawn = shape.players * game.hand
    game.playing = (1 << shape.players) - 1
    game.seen = game.trump_card
    game.discards = game.takes_in_row = game.bout = game.events = game.waiting = game.transfers = 0
    open_bout(game, shape, turn)
