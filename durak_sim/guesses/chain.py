"""Drawing a guess: the hidden cards are laid into their slots at random, and then change places again and again.

This is a Markov chain (Metropolis). Two cards change places if that makes the moves that were seen likelier, and
otherwise by chance, so in the end a deal comes up as often as it would have led to those moves. A *sweep* tries to move
each card once, and then draws each player's kind anew. `evidence.py` explains slots and offers.

A *flaw* is a way in which the deal could not have happened. No change of places may add one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from durak_sim.game.cardsets import longest_suit, lowest_card
from durak_sim.game.notation import Cards
from durak_sim.guesses.clues import NOBODY
from durak_sim.guesses.evidence import COUNT_BITS, DISCARDS, STOCK, Evidence
from durak_sim.guesses.likings import SHARES_OF_SLIPS, SLIPS, STYLES, Floats
from durak_sim.native.intrinsics import count, mix
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers

KINDS = STYLES * len(SLIPS)  # of player. A kind's style is its number divided by the number of SLIPS
HOLDERS = DISCARDS + 1
FIRST_SWEEPS = 12  # after which a chain has forgotten its start. More make the guesses no better
MOST_MENDING_SWEEPS = 400  # to rid a deal of its flaws
COUNT_MASK = (1 << COUNT_BITS) - 1
DRAW_BITS = 31  # a random number gives two draws of this size
DRAW_MASK = (1 << DRAW_BITS) - 1
EMPTY = -1

Flags = NDArray[np.bool_]


class Chain(NamedTuple):
    cards: Integers  # by slot
    slots: Integers  # by card
    kinds: Integers  # by seat
    dealt: Integers  # by holder
    offers: Integers  # by clue: what its player's hand offered, in that player's style
    trial_offers: Integers  # the same in a style that is being tried
    weights: Floats  # by kind: how well it fits the player whose kind is being drawn


@inline
def below(limit: int, draw: int) -> int:
    """A number from 0 up to the limit, from the low bits of a random number."""
    return (draw & DRAW_MASK) * limit >> DRAW_BITS


@inline
def _fraction(draw: int) -> float:
    """A number from 0 up to 1, from the high bits of a random number."""
    return (draw >> DRAW_BITS & DRAW_MASK) / (1 << DRAW_BITS)


@inline
def _put(chain: Chain, card: int, slot: int) -> None:
    chain.cards[slot] = card
    chain.slots[card] = slot


# What the deal must be like


@inline
def _would_have_led_before(dealt: Cards, trumps: Cards) -> Cards:
    """The cards that give the first lead rather than this hand: lower trumps, and if it has none, lower cards too."""
    if dealt & trumps:
        return trumps & (lowest_card(dealt & trumps) - 1)
    return trumps | (lowest_card(dealt) - 1)


@inline
def _flaws(evidence: Evidence, chain: Chain) -> int:
    flaws = 0
    of_others = 0
    for seat in range(len(evidence.dealt)):
        if seat != evidence.first_attacker:
            of_others |= chain.dealt[seat]
        if evidence.redeal:
            flaws += max(longest_suit(chain.dealt[seat]) - evidence.redeal + 1, 0)
    if evidence.first_attacker != NOBODY:
        flaws += count(of_others & _would_have_led_before(chain.dealt[evidence.first_attacker], evidence.trumps))
    return flaws


@inline
def _change_the_deal(evidence: Evidence, chain: Chain, one: int, other: int) -> None:
    """Has the cards of two slots change places in what was dealt. Doing so again takes it back."""
    both = (1 << chain.cards[one]) | (1 << chain.cards[other])
    chain.dealt[evidence.holders[one]] ^= both * evidence.was_dealt[one]
    chain.dealt[evidence.holders[other]] ^= both * evidence.was_dealt[other]


# How likely the moves were


@inline
def _chance_of_the_move(offer: int, chosen: float, slips: float) -> tuple[float, float]:
    """The chance that a hand with this offer makes the chosen move, as a numerator and a denominator."""
    liking = float(offer >> COUNT_BITS)
    moves = float(offer & COUNT_MASK)
    return (1 - slips) * chosen * moves + slips * liking, liking * moves


@inline
def _gain(evidence: Evidence, chain: Chain, seat: int, start: int, stop: int, going: int, coming: int) -> float:
    """How much likelier a seat's clues from `start` up to `stop` are with one card in place of another."""
    style = chain.kinds[seat] // len(SLIPS)
    slips = SLIPS[chain.kinds[seat] % len(SLIPS)]
    gain = 1.0
    for clue in range(np.uint64(start), np.uint64(stop)):
        change = evidence.offers[style, coming, clue] - evidence.offers[style, going, clue]
        if change:
            chosen = evidence.chosen[style, clue]
            before, out_of_before = _chance_of_the_move(chain.offers[clue], chosen, slips)
            after, out_of_after = _chance_of_the_move(chain.offers[clue] + change, chosen, slips)
            gain *= (after * out_of_before) / (before * out_of_after)
    return gain


@inline
def _replace(evidence: Evidence, chain: Chain, seat: int, start: int, stop: int, going: int, coming: int) -> None:
    style = chain.kinds[seat] // len(SLIPS)
    for clue in range(np.uint64(start), np.uint64(stop)):
        chain.offers[clue] += evidence.offers[style, coming, clue] - evidence.offers[style, going, clue]


@inline
def _clues_that_change(evidence: Evidence, slot: int, other_slot: int) -> tuple[int, int, int]:
    """The seat of a slot, and the range of its clues at which it has the other slot's card in place of this one's."""
    seat = evidence.holders[slot]
    if seat >= STOCK:
        return 0, 0, 0
    start = evidence.first_clues[slot]
    if seat == evidence.holders[other_slot]:
        return seat, start, max(start, evidence.first_clues[other_slot])
    return seat, start, evidence.clue_starts[seat + 1]


@inline
def _try_swap(evidence: Evidence, chain: Chain, one: int, other: int, draw: int, flaws: int, reads: bool) -> int:
    """Has the cards of two slots change places, perhaps, and returns the flaws then. `reads` is for heeding clues."""
    first_card = chain.cards[one]
    second_card = chain.cards[other]
    seat, start, stop = _clues_that_change(evidence, one, other)
    other_seat, other_start, other_stop = _clues_that_change(evidence, other, one)
    if reads and not flaws:
        gain = _gain(evidence, chain, seat, start, stop, first_card, second_card)
        gain *= _gain(evidence, chain, other_seat, other_start, other_stop, second_card, first_card)
        if gain <= _fraction(draw):
            return flaws
    if evidence.was_dealt[one] or evidence.was_dealt[other]:
        _change_the_deal(evidence, chain, one, other)
        flaws_then = _flaws(evidence, chain)
        if flaws_then > flaws:
            _change_the_deal(evidence, chain, one, other)
            return flaws
        flaws = flaws_then
    _replace(evidence, chain, seat, start, stop, first_card, second_card)
    _replace(evidence, chain, other_seat, other_start, other_stop, second_card, first_card)
    _put(chain, first_card, other)
    _put(chain, second_card, one)
    return flaws


@inline
def _add_up_offers(evidence: Evidence, chain: Chain, seat: int, style: int, offers: Integers) -> None:
    stop = np.uint64(evidence.clue_starts[seat + 1])
    for clue in range(np.uint64(evidence.clue_starts[seat]), stop):
        offers[clue] = evidence.public_offers[style, clue]
    for slot in range(evidence.first_slots[seat], evidence.first_slots[seat + 1]):
        card = chain.cards[slot]
        for clue in range(np.uint64(evidence.first_clues[slot]), stop):
            offers[clue] += evidence.offers[style, card, clue]


@inline
def _draw_kind(evidence: Evidence, chain: Chain, seat: int, draw: int) -> None:
    """Draws a player's kind, by how likely each would have made their moves with the cards that they now have."""
    weights = chain.weights
    for style in range(STYLES):
        _add_up_offers(evidence, chain, seat, style, chain.trial_offers)
        for level in range(len(SLIPS)):
            weight = SHARES_OF_SLIPS[level]
            for clue in range(np.uint64(evidence.clue_starts[seat]), np.uint64(evidence.clue_starts[seat + 1])):
                chance, out_of = _chance_of_the_move(
                    chain.trial_offers[clue], evidence.chosen[style, clue], SLIPS[level]
                )
                weight *= chance / out_of
            weights[style * len(SLIPS) + level] = weight
    total = 0.0
    for kind in range(KINDS):
        total += weights[kind]
    left = _fraction(draw) * total
    kind = 0
    while kind < KINDS - 1 and left >= weights[kind]:
        left -= weights[kind]
        kind += 1
    chain.kinds[seat] = kind
    _add_up_offers(evidence, chain, seat, kind // len(SLIPS), chain.offers)


@entry
def sweep(evidence: Evidence, chain: Chain, key: int, sweeps: int, reads: bool) -> int:
    """Makes some sweeps, and returns the flaws that are left."""
    flaws = _flaws(evidence, chain)
    unseen = evidence.unseen
    draws = 0
    for _ in range(sweeps):
        for seat in range(len(evidence.dealt) if reads else 0):
            _draw_kind(evidence, chain, seat, mix(key, draws))
            draws += 1
        for turn in range(len(unseen) + len(evidence.revealed)):
            draw = mix(key, draws)
            draws += 1
            if turn < len(unseen):
                one = chain.slots[unseen[turn]]
                other = chain.slots[unseen[below(len(unseen), draw)]]
            else:  # a revealed card stays with its seat, and only the time at which it came can change
                card = evidence.revealed[turn - len(unseen)]
                first_slot = evidence.first_slots[evidence.owners[card]]
                one = chain.slots[card]
                other = first_slot + below(evidence.slot_ends[card] - first_slot, draw)
                other_card = chain.cards[other]
                if evidence.owners[other_card] != NOBODY and one >= evidence.slot_ends[other_card]:
                    continue
            flaws = _try_swap(evidence, chain, one, other, draw, flaws, reads)
    return flaws


@entry
def new_chain(evidence: Evidence) -> Chain:
    clues = evidence.clue_starts[-1]
    return Chain(
        np.zeros(len(evidence.holders), np.int64),
        np.zeros(len(evidence.owners), np.int64),
        np.zeros(len(evidence.dealt), np.int64),
        np.zeros(HOLDERS, np.int64),
        np.zeros(clues, np.int64),
        np.zeros(clues, np.int64),
        np.zeros(KINDS),
    )


@inline
def _put_into_a_free_slot(chain: Chain, card: int, start: int, stop: int, draw: int) -> None:
    free = 0
    for slot in range(start, stop):
        free += chain.cards[slot] == EMPTY
    skipped = below(free, draw)
    for slot in range(start, stop):
        if chain.cards[slot] == EMPTY:
            if skipped == 0:
                _put(chain, card, slot)
            skipped -= 1


@entry
def start_afresh(evidence: Evidence, chain: Chain, key: int) -> bool:
    """Lays the cards at random, and mends the deal's flaws. Returns whether it could."""
    for slot in range(len(chain.cards)):
        chain.cards[slot] = EMPTY
    for card in evidence.revealed:
        first_slot = evidence.first_slots[evidence.owners[card]]
        _put_into_a_free_slot(chain, card, first_slot, evidence.slot_ends[card], mix(key, card))
    for card in evidence.unseen:
        _put_into_a_free_slot(chain, card, 0, len(chain.cards), mix(key, card))
    for holder in range(HOLDERS):
        chain.dealt[holder] = evidence.dealt[holder] if holder < len(evidence.dealt) else 0
    for slot in range(len(chain.cards)):
        chain.dealt[evidence.holders[slot]] |= evidence.was_dealt[slot] << chain.cards[slot]

    flaws = _flaws(evidence, chain)
    attempt = 0
    while flaws and attempt < MOST_MENDING_SWEEPS:
        flaws = sweep(evidence, chain, mix(key, -1 - attempt), 1, False)
        attempt += 1
    return flaws == 0


@inline
def note_hidden_cards(evidence: Evidence, chain: Chain, by_holder: Integers) -> None:
    """Writes the set of the unseen cards that each holder has now."""
    for holder in range(HOLDERS):
        by_holder[holder] = 0
    for card in evidence.unseen:
        by_holder[evidence.holders[chain.slots[card]]] |= 1 << card


@entry
def can_have_happened(evidence: Evidence) -> bool:
    """Whether some deal has no flaw."""
    return start_afresh(evidence, new_chain(evidence), 0)


@entry
def follow_chains(evidence: Evidence, keys: Integers, reads: Flags, later_sweeps: int) -> Integers:
    """By chain, sweep and holder, the unseen cards after FIRST_SWEEPS, and after each of so many later sweeps.

    There is a chain for each key. One that `reads` heeds the clues, and any other only what the deal must be like.
    """
    found = np.zeros((len(keys), 1 + later_sweeps, HOLDERS), np.int64)
    chain = new_chain(evidence)
    for number, key in enumerate(keys):
        start_afresh(evidence, chain, mix(key, -1))
        for later in range(1 + later_sweeps):
            sweep(evidence, chain, mix(key, later), 1 if later else FIRST_SWEEPS, reads[number])
            note_hidden_cards(evidence, chain, found[number, later])
    return found
