"""A Reading as the arrays that `chain.py` works on.

The slots of all seats are numbered through, and after them come the places in the stock and among the discards that
were not given. The clues are numbered through too. A card is its bit's number.

The moves that a hand offers at a clue are summed up in one integer, an *offer*: its lowest COUNT_BITS count the
moves, and the rest is the sum of their likings. So a card's offer is added to the hand's when it comes, and taken off
when it goes, with no rounding.
"""

from typing import NamedTuple

import numpy as np

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.game.notation import singles
from durak_sim.game.state import LEAD, GameState, stock_size
from durak_sim.guesses.clues import NOBODY, Clue, Reading
from durak_sim.guesses.likings import CARDS, STYLES, Floats, columns_of, likings
from durak_sim.native.intrinsics import low_bit
from durak_sim.native.structs import Integers

COUNT_BITS = 7
LARGEST_LIKING = 2.0**44  # at a clue, so that the sum of a hundred fits an offer
STOCK = MAX_PLAYERS  # in place of a seat
DISCARDS = STOCK + 1


class Evidence(NamedTuple):
    # By slot.
    holders: Integers  # a seat, STOCK or DISCARDS
    first_clues: Integers  # the first clue of its seat at which its card was there
    was_dealt: Integers  # 1 if its card is part of a whole deal

    # By seat, and one more for the end of the last.
    first_slots: Integers
    clue_starts: Integers

    unseen: Integers  # the cards that can be in any slot
    revealed: Integers  # the cards that have come out of one, each seat's in that order
    owners: Integers  # by card: the seat that has revealed it, or NOBODY
    slot_ends: Integers  # by card: if it is revealed, the end of the slots that it can have been in

    offers: Integers  # by style, card and clue: what the card offers there if it is hidden in the hand
    public_offers: Integers  # by style and clue: what the known cards and passing offer
    chosen: Floats  # by style and clue: the liking of the move that was made

    # What the deal must be like.
    dealt: Integers  # by seat, the cards that it is known to have been dealt
    first_attacker: int  # who was dealt the lowest trump, or NOBODY
    redeal: int  # no hand was dealt this many cards of a suit, unless it is 0
    trumps: int


def _offers_of(clues: list[Clue]) -> tuple[Integers, Integers, Floats]:
    """The `offers`, `public_offers` and `chosen` of these clues."""
    if not clues:
        return np.zeros((STYLES, len(CARDS), 0), np.int64), np.zeros((STYLES, 0), np.int64), np.zeros((STYLES, 0))
    columns = columns_of(clues)
    can_be_made = [columns.playable & CARDS != 0, columns.transferable & CARDS != 0, columns.phase != LEAD]
    found = [liking * possible for liking, possible in zip(likings(columns), can_be_made, strict=True)]
    largest = np.concatenate(found, axis=2).max(axis=2, keepdims=True)
    playing, transferring, passing = (np.ceil(liking / largest * LARGEST_LIKING).astype(np.int64) for liking in found)

    def offer(liking: Integers) -> Integers:
        return (liking << COUNT_BITS) + (liking > 0)

    of_cards = offer(playing) + offer(transferring)
    hidden = of_cards * (columns.seen & CARDS == 0)
    public = (of_cards * (columns.known & CARDS != 0)).sum(axis=2) + offer(passing)[:, :, 0]
    of_its_card = (np.where(columns.is_transfer, transferring, playing) * (columns.card == CARDS)).sum(axis=2)
    chosen = np.where(columns.card[:, 0], of_its_card, passing[:, :, 0])
    return (
        np.ascontiguousarray(hidden.transpose(0, 2, 1)),
        np.ascontiguousarray(public),
        np.array(chosen, float, order="C"),
    )


def _integers(numbers: list[int]) -> Integers:
    return np.array(numbers, np.int64)


def evidence_of(game: GameState, reading: Reading) -> Evidence:
    holders = []
    first_clues = []
    was_dealt = []
    first_slots = [0]
    clue_starts = [0]
    revealed = []
    owners = np.full(len(CARDS), NOBODY, np.int64)
    slot_ends = np.zeros(len(CARDS), np.int64)
    for seat, trail in enumerate(reading.trails):
        for slot in trail.slots:
            holders.append(seat)
            first_clues.append(clue_starts[-1] + slot.first_clue)
            was_dealt.append(bool(reading.dealt) and slot.deck_place == NOBODY)
        for card, slots_then in trail.revealed:
            revealed.append(low_bit(card))
            owners[low_bit(card)] = seat
            slot_ends[low_bit(card)] = first_slots[-1] + slots_then
        first_slots.append(len(holders))
        clue_starts.append(clue_starts[-1] + len(trail.clues))

    unseen = [low_bit(card) for card in singles(reading.unseen)]
    holders += [STOCK] * max(stock_size(game) - 1, 0)  # its last card lies face up
    holders += [DISCARDS] * (len(unseen) + len(revealed) - len(holders))
    in_no_hand = [0] * (len(holders) - first_slots[-1])
    offers, public_offers, chosen = _offers_of([clue for trail in reading.trails for clue in trail.clues])
    return Evidence(
        holders=_integers(holders),
        first_clues=_integers(first_clues + in_no_hand),
        was_dealt=_integers([*was_dealt, *in_no_hand]),
        first_slots=_integers(first_slots),
        clue_starts=_integers(clue_starts),
        unseen=_integers(unseen),
        revealed=_integers(revealed),
        owners=owners,
        slot_ends=slot_ends,
        offers=offers,
        public_offers=public_offers,
        chosen=chosen,
        dealt=_integers(reading.dealt or [0] * len(reading.trails)),
        first_attacker=reading.first_attacker,
        redeal=game.rules.redeal if reading.dealt else 0,
        trumps=game.trumps,
    )
