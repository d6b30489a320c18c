"""Playbooks read as the manual tells them, card by card and with no bits. Each word has its one entry here."""

import operator
import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from hypothesis import strategies as st

from durak_sim import InputError, Phase
from durak_sim.game.moves import legal_moves
from durak_sim.playbooks.lines import Comparison, Joined, Line, Name, Not, names_in
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.sense import check_meaning
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.words import NAMES, POSITION_WORDS

SIGNS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


class Card(NamedTuple):
    rank: int
    suit: int


@cache
def partners(s):
    return [seat for seat in range(s.view.seat % 2, s.view.players, 2) if seat != s.view.seat and s.view.rules.teams]


def rivals(s):
    return [seat for seat in range(s.view.players) if seat not in (s.view.seat, *partners(s))]


@cache
def cards(bits):
    return frozenset(Card(bit // 4 + 2, bit % 4) for bit in range(52) if int(bits) >> bit & 1)


def ranks(some):
    return Counter(card.rank for card in some)


class Seat:
    """What one player knows."""

    def __init__(self, view):
        self.view, self.defends = view, view.phase == Phase.DEFEND
        self.hand, self.table, self.playable = cards(view.hand), cards(view.table), cards(view.legal | view.transfers)
        (self.turned_up,), seats = cards(view.trump_card), range(view.players)
        self.partners = [seat for seat in seats if view.allies >> seat & 1]
        self.opponents = [seat for seat in seats if seat not in (view.seat, *self.partners)]
        self.rival = view.attacker if self.defends else view.defender
        they, unseen = {self.rival, *(self.opponents if self.defends else ())}, cards(view.unseen)
        hidden = sum(view.counts[seat] for seat in they) - len(self.known(they))
        self.taken = self.known(they)
        self.theirs = self.known(they) | (unseen if hidden == len(unseen) else set())
        self.maybe_theirs = self.theirs | (unseen if hidden else set())
        self.elsewhere = (unseen | self.known(seats) | ({self.turned_up} if view.stock else set())) - self.hand
        self.to_beat = cards(view.to_beat) if self.defends else set()

    def known(self, seats):
        return {card for seat in seats for card in cards(self.view.known[seat])}

    def trumps(self, some):
        return {card for card in some if card.suit == self.turned_up.suit}

    def plain(self, some):
        return some - self.trumps(some)

    def price(self, card):
        return card.rank + self.view.rules.deck // 4 * (card.suit == self.turned_up.suit), card.suit

    def higher(self, card, some):
        return {other for other in some if other.suit == card.suit and other.rank > card.rank}

    def answers(self, card, some):
        return self.higher(card, some) | (set() if self.trumps({card}) else self.trumps(some))

    def low(self, some):
        return {card for card in self.plain(some) if card.rank < 11}

    def invited(self, card):
        is_new = self.view.room and card.rank not in ranks(self.table)
        return {other for other in self.maybe_theirs if is_new and other.rank == card.rank}

    def coming(self):
        return cards(self.view.unbeaten) | {
            one for one in self.theirs if self.view.room and one.rank in ranks(self.table)
        }

    def is_cheap(self, card):
        return not self.trumps({card}) or card == min(self.playable, key=self.price, default=None)

    def has_least(self, card, measure):
        """Of the cheap cards that can be played, other than as a transfer."""
        some = set(filter(self.is_cheap, cards(self.view.legal)))
        return card in some and measure(card) == min(map(measure, some))

    def length(self, suit, some):
        return sum(card.suit == suit for card in some)


MEANINGS = {
    "stock": lambda s: s.view.stock,
    "stock_after": lambda s: max(s.view.stock - sum(max(s.view.rules.hand - n, 0) for n in s.view.counts), 0),
    "my_cards": lambda s: len(s.hand),
    "my_trumps": lambda s: len(s.trumps(s.hand)),
    "my_plain_cards": lambda s: len(s.plain(s.hand)),
    "my_ranks": lambda s: len(ranks(s.hand)),
    "my_weak_ranks": lambda s: sum(
        all(s.answers(card, s.maybe_theirs) for card in s.hand if card.rank == rank) for rank in ranks(s.hand)
    ),
    "rival_cards": lambda s: s.view.counts[s.rival],
    "rival_trumps": lambda s: len(s.trumps(s.theirs)),
    "partner_cards": lambda s: sum(s.view.counts[seat] for seat in s.partners),
    "other_rival_cards": lambda s: sum(s.view.counts[seat] for seat in s.opponents if seat != s.rival),
    "players_left": lambda s: int(s.view.playing).bit_count(),
    "other_trumps": lambda s: len(s.trumps(s.elsewhere)),
    "table_cards": lambda s: len(s.table),
    "table_trumps": lambda s: len(s.trumps(s.table)),
    "table_high_cards": lambda s: len(s.table - s.low(s.table)),
    "room": lambda s: s.view.room,
    "attack_rank": lambda s: sum(ranks(s.to_beat)),
    "my_points": lambda s: s.view.points[s.view.seat],
    "rival_points": lambda s: max(s.view.points[seat] for seat in s.opponents),
    "partner_points": lambda s: sum(s.view.points[seat] for seat in partners(s)),
    "team_lead": lambda s: (
        (sum if partners(s) else min)(s.view.points[seat] for seat in rivals(s))
        - sum(s.view.points[seat] for seat in (s.view.seat, *partners(s)))
    ),
    "ahead": lambda s: len(s.hand) < s.view.counts[s.rival],
    "trump_attack": lambda s: bool(s.trumps(s.to_beat)),
    "only_trumps": lambda s: not s.plain(s.playable),
    "could_throw_in": lambda s: bool(ranks(s.maybe_theirs) & ranks(s.table)),
    "will_throw_in": lambda s: bool(ranks(s.theirs) & ranks(s.table)),
    "lost_anyway": lambda s: s.defends and not all(s.answers(card, s.hand) for card in s.coming()),
    "top_trump": lambda s: any(not s.higher(card, s.elsewhere) for card in s.trumps(s.hand)),
    "attacker": lambda s: s.view.seat == s.view.attacker,
    "trump": lambda s, c: bool(s.trumps({c})),
    "rank": lambda s, c: c.rank,
    "dearer_by": lambda s, c: s.price(c)[0] - min(map(s.price, s.playable | cards(s.view.shows)))[0],
    "cheap": lambda s, c: s.is_cheap(c),
    "wastes_trump": lambda s, c: bool(s.trumps({c}) and s.plain(s.playable)),
    "suit_on_table": lambda s, c: s.length(c.suit, s.table) > 0,
    "taken_rank": lambda s, c: c.rank in ranks(s.taken),
    "taken_beater": lambda s, c: bool(s.higher(c, s.taken)),
    "taken_answer": lambda s, c: bool(s.answers(c, s.taken)),
    "cheapest": lambda s, c: c == min(s.hand, key=s.price),
    "dearest": lambda s, c: c == max(s.hand, key=s.price),
    "paired": lambda s, c: ranks(s.hand)[c.rank] > 1,
    "plain_pair": lambda s, c: c in s.plain(s.hand) and ranks(s.plain(s.hand))[c.rank] > 1,
    "copies": lambda s, c: ranks(s.hand)[c.rank],
    "suit_length": lambda s, c: s.length(c.suit, s.hand),
    "longest_suit": lambda s, c: (
        0 < s.length(c.suit, s.plain(s.hand)) == max(s.length(suit, s.plain(s.hand)) for suit in range(4))
    ),
    "top_of_suit": lambda s, c: not s.higher(c, s.hand),
    "on_table": lambda s, c: c.rank in ranks(s.table),
    "beatable": lambda s, c: bool(s.answers(c, s.maybe_theirs)),
    "beatable_in_suit": lambda s, c: bool(s.higher(c, s.maybe_theirs)),
    "beaters": lambda s, c: len(s.higher(c, s.maybe_theirs)),
    "known_beater": lambda s, c: bool(s.higher(c, s.theirs)),
    "surely_beaten": lambda s, c: bool(s.answers(c, s.theirs)),
    "hardest": lambda s, c: s.has_least(
        c, lambda one: len(s.higher(one, s.maybe_theirs)) + 4 * len(s.higher(one, s.theirs))
    ),
    "covered": lambda s, c: {one.rank in ranks(s.hand - {c}) for one in s.answers(c, s.maybe_theirs)} == {True},
    "covered_in_suit": lambda s, c: all(one.rank in ranks(s.hand) for one in s.higher(c, s.maybe_theirs)),
    "live_rank": lambda s, c: c.rank in ranks(s.maybe_theirs),
    "rival_has_rank": lambda s, c: c.rank in ranks(s.theirs),
    "partner_has_rank": lambda s, c: c.rank in ranks(s.known(s.partners)),
    "inviting": lambda s, c: bool(s.invited(c)),
    "invites": lambda s, c: len(s.invited(c)),
    "quietest": lambda s, c: s.has_least(c, lambda one: len(s.invited(one))),
    "risky": lambda s, c: not all(s.answers(one, s.hand - {c}) for one in s.invited(c)),
    "risky_in_suit": lambda s, c: not all(s.higher(one, s.hand) for one in s.invited(c)),
}


def value_of(name, seat, move):
    """`move` is a verb and a card, or None for the pass."""
    word, is_opposite = NAMES[name]
    if word.names_moves:
        return (move[0] if move else "pass") == word.name
    value = MEANINGS[word.name](seat, *[move[1]] if word.about_a_card else ())
    return not value if is_opposite else value


def fits(expression, seat, move):
    if isinstance(expression, Joined):
        return {"and": all, "or": any}[expression.link](fits(part, seat, move) for part in expression.parts)
    if not move and any(name.word.about_a_card for name in names_in(expression)):
        return isinstance(expression, Name) and expression.word.name == "pass"
    if isinstance(expression, Not):
        return not fits(expression.part, seat, move)
    value = value_of(expression.name, seat, move)
    if isinstance(expression, Comparison):
        other = expression.value
        return SIGNS[expression.sign](value, value_of(other, seat, move) if isinstance(other, str) else other)
    return value


def moves_of(view):
    """Each legal move's number, with its verb and card."""
    named = legal_moves(view).items()
    return {move: (name.split()[0], *cards(move)) if move else None for name, move in named}


def left_by(lines, view):
    return left_in(lines, Seat(view))


def left_in(lines, seat):
    view, left = seat.view, moves_of(seat.view)
    for line in lines:
        if view.phase in line.phases and (not line.condition or fits(line.condition, seat, None)):
            names_the_pass = any(name.word.name == "pass" for name in names_in(line.description))
            fitting = [
                key for key, move in left.items() if (move or names_the_pass) and fits(line.description, seat, move)
            ]
            if line.extreme:
                ranks = {key: MEANINGS["rank"](seat, left[key][1]) for key in fitting}
                pick = max if line.extreme == "highest" else min
                fitting = [key for key in fitting if ranks[key] == pick(ranks.values())]
            left = {key: move for key, move in left.items() if (key in fitting) == line.prefers} or left
    return left


def cheapest_left(lines, view):
    """The move of a playbook on top of `lowest`."""
    seat, left, order = Seat(view), left_by(lines, view), {"transfer": 0, "show": 2}
    with_a_card = [key for key in left if key]
    return min(with_a_card, key=lambda key: (seat.price(left[key][1]), order.get(left[key][0], 1)), default=0)


@st.composite
def _tests(draw, names):
    word = NAMES[name := draw(st.sampled_from(names))][0]
    if not word.unit:
        return Name(name)
    like = [other.name for other in POSITION_WORDS if other.unit and (other.unit == RANK) == (word.unit == RANK)]
    numbers = st.integers(2, 14) if word.unit == RANK else st.integers(0, 7)
    return Comparison(name, draw(st.sampled_from(list(SIGNS))), draw(numbers | numbers | st.sampled_from(like)))


def _expressions(names):
    def deeper(inner):
        return st.builds(Not, inner) | st.builds(Joined, st.sampled_from(["and", "or"]), st.tuples(inner, inner))

    return st.recursive(_tests(names), deeper, max_leaves=3)


def is_accepted(line):
    try:
        check_meaning(read_line(str(line)))
    except InputError as error:
        if re.search("Did you mean|the pass has none|change no lead|never true of the pass", str(error)):
            return False
        raise
    return True


conditions = _expressions([name for name, (word, _) in NAMES.items() if not word.about_a_card])
lines = st.builds(
    Line,
    st.frozensets(st.sampled_from(Phase), min_size=1),
    st.booleans(),
    _expressions([*NAMES, *["pass", "trump", "transfer"] * 5]),
    st.none() | conditions,
    st.sampled_from(["", "", "", "highest", "lowest"]),
).filter(is_accepted)
