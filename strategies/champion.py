"""Every move gets a worth: the sum of its features, each times a weight. The worthiest move is played.

Each kind of table has its own weights, in champion.toml, laid out by the offsets below: first those for while the
stock lasts, then those for after it. experiments/champion.toml finds them.
"""

import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

from durak_sim import PASS, TRANSFER, Phase, Range, View, helper, strategy
from durak_sim.cards import (
    CLUBS,
    TEN,
    count,
    each,
    lowest_card,
    paired,
    rank_of,
    rank_or_higher,
    same_rank,
)
from durak_sim.game.cardsets import ALL, beaters_among, whole_rank

Weights = Annotated[tuple[float, ...], Range(-60, 60)]
TUNED = {name: tuple(own) for name, own in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()}


class Hands(NamedTuple):
    """What can be counted of some other players' cards."""

    known: int
    possible: int
    hidden: int  # how many of the unseen cards they hold
    elsewhere: int  # and how many they do not
    size: int


class Scene(NamedTuple):
    rivals: Hands  # the defender; or, in defence, all who may throw in
    others: Hands  # the partners; or, in an attack without teams, the other throwers
    time: float  # the length of the stock; or, once it is gone, of the rivals' hands


class Parting(NamedTuple):
    """What it costs to part with a card."""

    trump: float
    rank: float
    trump_by_rank: float
    trump_by_time: float
    rank_by_time: float
    twins: float  # other plain cards of its rank in the hand
    higher_cards_about: float


class Attacking(NamedTuple):
    beaten_in_suit: float  # a chance, by the cards counted
    not_beaten: float
    hands_trumps_back: float  # not beaten, by the trumps on the table
    answers_can_be_followed: float  # those of its answers whose rank is in the hand
    may_be_transferred: float
    others_have_the_rank: float


class Beating(NamedTuple):
    draws_a_plain_card: float  # the chance that its rank brings a new attack
    draws_a_costly_card: float  # one that cannot be beaten in its suit


class Finishing(NamedTuple):
    """These count only once the stock is gone, and with more than two players only in a short hand."""

    top_of_own_suit: float
    one_rank_left: float
    runs_out: float  # it cannot be beaten, and at most one rank in the hand can
    lets_a_rival_out: float
    twins_by_rank: float


class Passing(NamedTuple):
    always: float
    time: float
    hand_size: float
    defenders_size: float
    trumps_on_table: float
    last_trumps: float


class Taking(NamedTuple):
    always: float
    time: float
    low_cards_on_table: float
    high_cards_on_table: float
    trumps_on_table: float
    pairs_made: float
    hand_size: float
    trumps_held: float
    more_to_come: float
    lost_anyway: float
    last_trumps: float
    partners_size: float


class Transferring(NamedTuple):
    """These add to the cost of parting with the card. Their weights are the same at every table."""

    always: float
    trump: float
    rank: float
    table_size: float
    comes_back: float
    beaten_in_suit: float


PARTING, ATTACKING, BEATING = len(Parting._fields), len(Attacking._fields), len(Beating._fields)
PASSING, FINISHING, TRANSFERRING = len(Passing._fields), len(Finishing._fields), len(Transferring._fields)
LEAD_AT = 0  # parting, attacking
THROW_AT = LEAD_AT + PARTING + ATTACKING  # parting, attacking, passing
PILE_AT = THROW_AT + PARTING + ATTACKING + PASSING  # parting, passing
DEFEND_AT = PILE_AT + PARTING + PASSING  # parting, beating, taking
LATE_AT = DEFEND_AT + PARTING + BEATING + len(Taking._fields)  # all of those again
FINISH_AT = 2 * LATE_AT  # finishing: for a lead, for a card added, for a defence


@helper
def worth(features: tuple[float, ...], weights: Weights) -> float:
    # For speed: backwards, so that one check of an index covers all, and in two sums that need not wait for each other.
    one = other = -0.0
    for place in range(len(features) - 1, -1, -1):
        one, other = other + features[place] * weights[place], one
    return one + other


@helper
def hands_of(view: View, seats: int) -> Hands:
    known = size = 0
    for bit in each(seats):
        known |= view.known[count(bit - 1)]
        size += view.counts[count(bit - 1)]
    hidden = size - count(known)
    return Hands(known, known | view.unseen * (hidden > 0), hidden, count(view.unseen) - hidden, size)


@helper
def chance(hands: Hands, cards: int) -> float:
    """Roughly, that they hold at least one of `cards`."""
    if not hands.elsewhere:  # the same, without the slow division
        return min(float(count(cards & hands.possible)), 1.0)
    ways = count(cards & hands.possible) * hands.hidden + (count(cards & hands.known) << 20)
    return ways / max(ways + hands.elsewhere, 1)


@helper
def beaten_in_suit_by(cards: int) -> int:
    below = cards >> 4 | cards >> 8
    below |= below >> 8
    below |= below >> 16
    return below | below >> 32


@helper
def above_in_suit(cards: int) -> int:
    above = cards << 4 | cards << 8
    above |= above << 8
    above |= above << 16
    return above | above << 32


@helper
def beaten_by(cards: int, trumps: int) -> int:
    return beaten_in_suit_by(cards) | ~trumps * (cards & trumps != 0)


@helper
def scene_of(view: View) -> Scene:
    rest = view.playing & ~(1 << view.seat)
    if view.phase == Phase.DEFEND:
        rivals, others = rest & ~view.allies, view.allies
    else:
        rivals, others = 1 << view.defender, view.allies if view.rules.teams else rest & ~(1 << view.defender)
    hands = hands_of(view, rivals)
    time = (view.stock - 8) / 16 if view.stock else (min(hands.size, 12) - 4) / 8
    return Scene(hands, hands_of(view, others) if view.players > 2 and others else Hands(0, 0, 0, 0, 0), time)


@helper
def higher_in_suit(card: int) -> int:
    return beaters_among(ALL, card, 0)


@helper
def one_if(view: View, truth: bool) -> float:
    """The compiler would make `float(truth)` a branch, which the processor cannot foresee."""
    return float(view.bout + truth) - view.bout


@helper
def height(card: int) -> float:
    """-1 for a six, 0 for a ten, 1 for an ace."""
    return (rank_of(card) - TEN) / 4


@helper
def parting(view: View, scene: Scene, card: int) -> Parting:
    trump, rank = one_if(view, card & view.trumps != 0), height(card)
    return Parting(
        trump=trump,
        rank=rank,
        trump_by_rank=trump * rank,
        trump_by_time=trump * scene.time,
        rank_by_time=rank * scene.time,
        twins=float(count(whole_rank(card) & view.hand & ~view.trumps & ~card)),
        higher_cards_about=min(count(higher_in_suit(card) & (view.unseen | scene.rivals.known)), 4) / 4,
    )


@helper
def attacking(view: View, scene: Scene, card: int) -> Attacking:
    answers, plain_twins = higher_in_suit(card) & scene.rivals.possible, whole_rank(card) & ~view.trumps
    not_beaten = 1 - chance(scene.rivals, beaters_among(ALL, card, view.trumps))
    return Attacking(
        beaten_in_suit=chance(scene.rivals, answers),
        not_beaten=not_beaten,
        hands_trumps_back=not_beaten * count(view.table & view.trumps),
        answers_can_be_followed=2 * count(answers & same_rank(view.hand & ~view.trumps)) / (2 * count(answers) + 1),
        may_be_transferred=chance(scene.rivals, plain_twins) if view.rules.transfer else 0.0,
        others_have_the_rank=chance(scene.others, plain_twins) if scene.others.size else 0.0,
    )


@helper
def beating(view: View, scene: Scene, card: int) -> Beating:
    new = whole_rank(card) & ~same_rank(view.table) * (view.room > 0)
    return Beating(
        draws_a_plain_card=chance(scene.rivals, new & ~view.trumps),
        draws_a_costly_card=chance(scene.rivals, new & ~beaten_in_suit_by(view.hand ^ card)),
    )


@helper
def one_rank(cards: int) -> bool:
    return count(same_rank(cards)) <= 4


@helper
def finishing(view: View, scene: Scene, card: int) -> Finishing:
    rest, beatable = view.hand ^ card, view.hand & beaten_by(scene.rivals.possible, view.trumps)
    return Finishing(
        top_of_own_suit=one_if(view, rest & higher_in_suit(card) == 0),
        one_rank_left=one_if(view, one_rank(rest)),
        runs_out=one_if(view, (card & beatable == 0) & one_rank(beatable)),
        lets_a_rival_out=one_if(view, (card & beatable != 0) & (scene.rivals.size == 1)),
        twins_by_rank=count(whole_rank(card) & rest & ~view.trumps) * height(card),
    )


@helper
def last_trumps(view: View, scene: Scene) -> float:
    """While the stock lasts, whether the shown trump is at stake; after it, whether the rivals are out of trumps."""
    if view.stock:
        return one_if(view, view.stock <= 4) * (0.75 + height(view.trump_card) / 2)
    return 1 - chance(scene.rivals, view.trumps)


@helper
def passing(view: View, scene: Scene) -> Passing:
    return Passing(
        always=1.0,
        time=scene.time,
        hand_size=(min(count(view.hand), 12) - 5) / 4,
        defenders_size=(min(scene.rivals.size, 12) - 5) / 4,
        trumps_on_table=float(count(view.table & view.trumps)),
        last_trumps=last_trumps(view, scene),
    )


@helper
def taking(view: View, scene: Scene) -> Taking:
    plain, coming = view.table & ~view.trumps, same_rank(view.table) * (view.room > 0)
    fatal = ~beaten_by(view.hand, view.trumps)
    return Taking(
        always=1.0,
        time=scene.time,
        low_cards_on_table=count(plain & ~rank_or_higher(TEN)) / 2,
        high_cards_on_table=count(plain & rank_or_higher(TEN)) / 2,
        trumps_on_table=float(count(view.table & view.trumps)),
        pairs_made=count(same_rank(view.table) & same_rank(view.hand) & CLUBS) / 2,
        hand_size=(min(count(view.hand), 12) - 5) / 4,
        trumps_held=(count(view.hand & view.trumps) - 2) / 2,
        more_to_come=chance(scene.rivals, coming & ~view.trumps),
        lost_anyway=chance(scene.rivals, coming & fatal) + one_if(view, view.unbeaten & fatal != 0),
        last_trumps=last_trumps(view, scene),
        partners_size=min(scene.others.size, 8) / 8,
    )


@helper
def transferring(view: View, scene: Scene, card: int) -> Transferring:
    return Transferring(
        always=1.0,
        trump=float(count(card & view.trumps)),
        rank=height(card),
        table_size=count(view.table) / 2,
        comes_back=chance(scene.rivals, whole_rank(card)),
        beaten_in_suit=chance(scene.rivals, higher_in_suit(card)),
    )


@helper
def shortlist(view: View) -> int:
    """The cards worth a thought: the plain ones, or else the lowest trump. Near the end of a round, all."""
    leading, plain = view.phase == Phase.LEAD, view.legal & ~view.trumps
    if not view.stock and (count(view.hand) <= 4 or not leading):
        return view.legal
    if leading:  # only each suit's lowest card, and the lowest pair
        plain &= ~above_in_suit(plain) | same_rank(lowest_card(paired(plain)))
    return plain or lowest_card(view.legal)


@helper
def worthiest(view: View, cards: int, must_play: bool, weights: Weights, passing_on: Weights) -> int:
    scene, at = scene_of(view), 0 if view.stock else LATE_AT
    if view.phase == Phase.LEAD:
        finish_at, most = FINISH_AT, -1e9
    elif view.phase == Phase.DEFEND:
        at, finish_at = at + DEFEND_AT, FINISH_AT + 2 * FINISHING
        most = -1e9 if must_play else worth(taking(view, scene), weights[at + PARTING + BEATING :])
    else:
        piling = view.phase == Phase.PILE
        at, finish_at = at + (PILE_AT if piling else THROW_AT), FINISH_AT + FINISHING
        most = worth(passing(view, scene), weights[at + PARTING + (0 if piling else ATTACKING) :])

    best, near_the_end = PASS, not view.stock and (count(view.playing) == 2 or count(view.hand) <= 4)
    for card in each(cards):
        value = worth(parting(view, scene, card), weights[at:])
        if view.phase == Phase.DEFEND:
            value += worth(beating(view, scene, card), weights[at + PARTING :])
        elif view.phase != Phase.PILE:
            value += worth(attacking(view, scene, card), weights[at + PARTING :])
        if near_the_end:
            value += worth(finishing(view, scene, card), weights[finish_at:])
        best, most = card if value > most else best, max(value, most)
    for card in each(view.transfers if view.rules.transfer else 0):
        own = passing_on[:TRANSFERRING] if view.stock else passing_on[TRANSFERRING:]
        value = worth(parting(view, scene, card), weights[at:]) + worth(transferring(view, scene, card), own)
        best, most = card | TRANSFER if value > most else best, max(value, most)
    return best


@strategy
def champion(
    view: View,
    duel: Weights = TUNED["duel"],
    transfer: Weights = TUNED["transfer"],
    teams: Weights = TUNED["teams"],
    crowd: Weights = TUNED["crowd"],
    passing_on: Weights = TUNED["passing_on"],
) -> int:
    """Rates each move by a formula with tuned weights. It counts cards, but does not look ahead."""
    cards = shortlist(view)
    # Some things need no thought: beat with a plain card if no trump is at stake, and add no trump early on.
    at_stake = view.table & view.trumps | view.transfers
    must_play = view.phase == Phase.LEAD or (view.phase == Phase.DEFEND and cards & ~view.trumps != 0 and not at_stake)
    if must_play and count(cards) == 1:
        return cards
    if not must_play and view.phase != Phase.DEFEND and view.stock > 6 and cards & view.trumps:
        return PASS
    if count(view.playing) == 2:
        weights = transfer if view.rules.transfer else duel
    else:
        weights = teams if view.rules.teams else crowd
    if view.stock:  # each call is compiled for its own stage, and leaves the other's work out
        return worthiest(view, cards, must_play, weights, passing_on)
    return worthiest(view, cards, must_play, weights, passing_on)
