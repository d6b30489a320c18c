"""What the heading of a round says: how the round starts, and where it stands in a match."""

import re
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.values import keyed, named, named_whole
from durak_sim.common.wording import plural
from durak_sim.game.match import LONGEST_MATCH, is_last_round, points_after
from durak_sim.game.notation import CARD_PATTERN, Card, parse_card
from durak_sim.game.state import OVER, GameState
from durak_sim.records.matches import round_at
from durak_sim.records.positions import check_cards
from durak_sim.records.transcript.bout_line import BoutLine, card_face, in_capitals
from durak_sim.records.transcript.text import YOU, Heading, HeadingLine, TranscriptError, WrittenRound, in_line
from durak_sim.rules import Rules, make_rules, read_points

USUAL_PRESET = "duel"
NAMES_FOR_YOU = ("me", "i", "you", "myself")
ONLY_OPPONENT = 1  # the other seat at a table of two

_EXAMPLES = {"trump": "Q♥", "hand": "6♦ 7♥ 8♥ 9♦ 9♠ K♥", "first": "0"}  # for the message about a missing line
_OPTION_NAME = re.compile(r"[\s,;]*\b([A-Za-z_-]+)\s*=\s*")
_CARD_OR_OTHER = re.compile(rf"{CARD_PATTERN}|[^\s,;.]+")


class Opening(NamedTuple):
    """What the writer knows when the cards have been dealt."""

    rules: Rules
    trump: Card
    hand: list[Card]
    hand_line: int  # the number of the line that gives the hand
    first: int  # the seat that leads
    dealer: int | None  # if it is given


class PlaceInMatch(NamedTuple):
    round: int
    points: list[int]  # by seat, before that round


def cards_dealt(rules: Rules) -> int:
    return rules.players * rules.hand


def has_stock(rules: Rules) -> bool:
    return cards_dealt(rules) < rules.deck


def read_opening(written: WrittenRound) -> Opening:
    heading = written.heading
    rules = _read_rules(heading)
    trump = _read_trump(heading, rules)
    hand = _read_hand(heading, rules, trump)
    first = _read_first(written, rules, hand)
    dealer = _read_dealer(heading, rules)
    return Opening(rules, trump, hand, heading["hand"].number, first, dealer)


def _required_line(heading: Heading, name: str) -> HeadingLine:
    if name not in heading:
        raise TranscriptError(f"a transcript needs a line such as {name}: {_EXAMPLES[name]}")
    return heading[name]


def _read_rules(heading: Heading) -> Rules:
    if "rules" not in heading:
        return make_rules(USUAL_PRESET)
    line = heading["rules"]
    with in_line(line.number):
        return _rules_in(line.value)


def _rules_in(text: str) -> Rules:
    """The rules of a preset and its changes, such as "duel, transfer=true, penalties=0,3"."""
    preset, *names_and_values = _OPTION_NAME.split(text.strip())
    names = names_and_values[0::2]
    values = names_and_values[1::2]
    options = {"preset": preset.strip(" ,;")}
    if not options["preset"]:
        options["preset"] = USUAL_PRESET
    for name, value in zip(names, values, strict=True):
        # The space keeps a repeated name from replacing the earlier one, so that `keyed` refuses it.
        options[f" {name}"] = value.strip(" ,;")
        options = keyed(options)
    return make_rules(options)


def _read_trump(heading: Heading, rules: Rules) -> Card:
    line = _required_line(heading, "trump")
    with in_line(line.number):
        trump = parse_card(line.value)
        check_cards(rules, {"the trump": [trump]})
    return trump


def _read_hand(heading: Heading, rules: Rules, trump: Card) -> list[Card]:
    line = _required_line(heading, "hand")
    with in_line(line.number):
        names = _CARD_OR_OTHER.findall(in_capitals(line.value))
        hand = [parse_card(name) for name in names]
        check_cards(rules, {"your hand": hand})
        if len(hand) != rules.hand:
            raise InputError(f"your hand has {plural(len(hand), 'card')}, but {rules.hand} are dealt.")
        if trump in hand and has_stock(rules):
            raise InputError(f"{card_face(trump)} is the trump card, which lies under the stock.")
    return hand


def _read_first(written: WrittenRound, rules: Rules, hand: list[Card]) -> int:
    """The seat that leads: from the line `first`, or else from the first card. If neither says, it raises."""
    if "first" not in written.heading:
        leader = _evident_leader(written.bouts, rules, hand)
        if leader is not None:
            return leader
    line = _required_line(written.heading, "first")
    if line.value.lower() in NAMES_FOR_YOU:
        return YOU
    with in_line(line.number):
        return named_whole("first", line.value, 0, rules.players - 1)


def _evident_leader(bouts: list[BoutLine], rules: Rules, hand: list[Card]) -> int | None:
    """The seat that led, if the first card shows who. If no card has been laid, the writer leads."""
    if not bouts or not bouts[0].laid:
        return YOU
    lead = bouts[0].laid[0]
    if lead.card in hand:
        return YOU
    if rules.players == 2:
        return ONLY_OPPONENT
    if lead.seat is None:
        return None
    with in_line(bouts[0].number):
        return named_whole("the attacker", lead.seat, 0, rules.players - 1)


def _read_dealer(heading: Heading, rules: Rules) -> int | None:
    if "dealer" not in heading:
        return None
    line = heading["dealer"]
    with in_line(line.number):
        return named_whole("dealer", line.value, 1, rules.players - 1)


def read_place_in_match(heading: Heading, rules: Rules, round_before: GameState | None) -> PlaceInMatch:
    """A round's number and score. They follow from the round before it, if that was written to its end."""
    given_points = None
    if "points" in heading:
        given_points = list(named("points", read_points, heading["points"].value))

    number = None
    if "round" in heading:
        number = named_whole("round", heading["round"].value, 1, LONGEST_MATCH)
    elif round_before is not None:
        number_before = round_before.rounds_over + 1
        number = number_before + 1

    points = _starting_points(rules, given_points, round_before)
    return PlaceInMatch(round_at(rules, points, number), points)


def _starting_points(rules: Rules, given: list[int] | None, round_before: GameState | None) -> list[int]:
    """The points at which a round begins.

    They follow from the round before if that is finished, and `given` must then agree. Otherwise they are `given`.
    Only the transcript's first round may have neither, and it then starts at 0.
    """
    if round_before is not None and round_before.phase == OVER:
        if is_last_round(round_before.array):
            raise InputError("the round before has ended the match. Put another match in a file of its own.")
        points = points_after(round_before)
        if given is not None and given != points:
            score = ",".join(str(number) for number in points)
            raise InputError(f"the round before leaves the points {score}.")
        return points
    if given is not None:
        return given
    if round_before is not None:
        raise InputError("the round before is not written to its end, so this one needs a line such as points: 0,3,1,3")
    return [0] * rules.players
