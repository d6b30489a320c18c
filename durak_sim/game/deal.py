"""Deals. Each one follows from (seed, deal number, round of the match) alone, so any game can be had by itself."""

from durak_sim.game.bout import open_next_bout
from durak_sim.game.cardsets import longest_suit, lowest_card, same_suit
from durak_sim.game.notation import Cards
from durak_sim.game.rule_fields import code_of
from durak_sim.game.seats import all_seats
from durak_sim.game.state import GameState
from durak_sim.native.intrinsics import mix
from durak_sim.native.jit import dual, inline

FRACTION_BITS = 57
ACE_OF_SPADES = 1 << 51
REDEALS_FROM = 64  # the draws of a key below this one are the shuffle's
SEAT_LEADS = code_of("first", "seat")


def streams(seed: int) -> tuple[int, int]:
    """The keys of the cards and of the players' noise."""
    return mix(mix(seed, 0), 0), mix(mix(seed, 0), 1)


@inline
def shuffle_in_four(game: GameState, key: int, first: int) -> None:
    """Four steps of Fisher-Yates. One random fraction picks their places, with a bias below one in 10^10."""
    top = game.top
    fraction = mix(key, first) >> (63 - FRACTION_BITS)
    for step in range(4):
        place = first + step
        fraction *= place + 1
        other = fraction >> FRACTION_BITS
        fraction &= (1 << FRACTION_BITS) - 1
        top[place + 1] = top[other + 1]
        top[other + 1] = ACE_OF_SPADES >> place


@inline
def shuffle(game: GameState, key: int) -> None:
    size = game.rules.deck
    top = game.top
    dealt = 0
    # Counting to the largest deck lets LLVM unroll this loop, with each place and card a constant.
    for four in range(13):
        if 4 * four < size:
            shuffle_in_four(game, key, 4 * four)
    card = top[size]
    for place in range(1, size + 1):
        dealt |= top[place]
        top[place] = dealt
    game.trump_card = card
    game.trumps = same_suit(card) & dealt


@inline
def dealt_to(game: GameState, seat: int) -> Cards:
    return game.top[(seat + 1) * game.rules.hand] ^ game.top[seat * game.rules.hand]


@dual
def voids_the_deal(game: GameState, hand: Cards) -> bool:
    return 0 < game.rules.redeal <= longest_suit(hand)


@inline
def must_redeal(game: GameState) -> bool:
    void = False
    for seat in range(game.rules.players):
        void |= voids_the_deal(game, dealt_to(game, seat))
    return void


@inline
def shuffle_until_it_stands(game: GameState, key: int) -> None:
    while True:
        shuffle(game, key)
        if not (game.rules.redeal and must_redeal(game)):
            return
        key = mix(key, REDEALS_FROM)


@dual
def just_dealt(game: GameState) -> bool:
    """Whether this is the first bout after a whole deal."""
    return game.bout == 0 and not game.discards and game.drawn == game.rules.players * game.rules.hand


@inline
def first_attacker(game: GameState) -> int:
    """The holder of the lowest trump, or of the lowest card if nobody has one."""
    dealt = game.top[game.rules.players * game.rules.hand]
    card = lowest_card(dealt & game.trumps if dealt & game.trumps else dealt)
    holder = 0
    for seat in range(1, game.rules.players):
        # Count the seats that are dealt their hands before the card comes.
        holder += game.top[seat * game.rules.hand] & card == 0
    return 0 if game.rules.first == SEAT_LEADS else holder


@inline
def deal_hands(game: GameState, turn: int) -> None:
    for seat in range(game.rules.players):
        game.hands[seat] = dealt_to(game, seat)
        game.places[seat] = game.rules.players - 1
        game.decisions[seat] = 0
    game.drawn = game.rules.players * game.rules.hand
    game.playing = all_seats(game.rules.players)
    game.seen = game.trump_card
    game.discards = game.takes_in_row = game.bout = game.events = game.forgotten = 0
    game.waiting = game.transfers = game.shows = game.shown = 0
    open_next_bout(game, turn)
