"""The values that a word can have, in a phase and under some rules, and so whether a line can ever apply.

A reach maps the names of words to their least and greatest values. A word that it lacks has its usual limits.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import Expression, Joined, Line, combined, parts_of, word_names_in
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.move_sets import SUITS
from durak_sim.playbooks.sense import IN_DEFENCE_ONLY
from durak_sim.playbooks.word import HIGHEST_RANK, LOWEST_RANK, RANK, Word
from durak_sim.playbooks.words import NAMES, PASS_WORD
from durak_sim.rules import Rules


class Limits(NamedTuple):
    """The values that a word can have. What is true counts as 1."""

    least: int
    most: int


Reach = Mapping[str, Limits]  # by a word's name

FALSE = Limits(0, 0)
TRUE = Limits(1, 1)
FAR = 10_000  # beyond any number that a line can have
UNDER_ANY_RULES = {"copies": Limits(1, SUITS), "invites": Limits(0, SUITS - 1)}
OF_A_NEW_RANK = ("inviting", "invites", "risky", "risky_in_suit")
OF_THE_TABLE = (
    "on_table",
    "suit_on_table",
    "table_cards",
    "table_trumps",
    "table_high_cards",
    "could_throw_in",
    "will_throw_in",
)
WITH_A_PARTNER = ("partner_cards", "partner_has_rank", "partner_points")
IN_A_MATCH = ("my_points", "rival_points", "partner_points", "team_lead")
UP_TO_A_SUIT = ("my_trumps", "rival_trumps", "other_trumps", "table_trumps", "my_ranks", "my_weak_ranks")
UP_TO_THE_DECK = ("my_cards", "rival_cards", "partner_cards", "other_rival_cards")


def reach_in(phase: Phase) -> Reach:
    """The limits of the words whose value the phase alone decides."""
    if phase == Phase.DEFEND:
        return {"attacker": FALSE}
    reach = dict.fromkeys(IN_DEFENCE_ONLY, FALSE)
    if phase == Phase.LEAD:
        reach |= dict.fromkeys(OF_THE_TABLE, FALSE)
        reach["attacker"] = TRUE
        reach["pass"] = FALSE
    else:
        reach |= dict.fromkeys(OF_A_NEW_RANK, FALSE)
        reach["on_table"] = TRUE
    return reach


def _reach_in_a_round(rules: Rules) -> dict[str, Limits]:
    suit_size = rules.deck // SUITS
    stock = Limits(0, rules.deck - rules.players * rules.hand)
    ranks = Limits(HIGHEST_RANK + 1 - suit_size, HIGHEST_RANK)
    table = Limits(0, 2 * rules.attack_limit)
    reach = {
        "stock": stock,
        "stock_after": stock,
        "rank": ranks,
        "attack_rank": ranks,
        "table_cards": table,
        "table_high_cards": table,
        "room": Limits(0, rules.attack_limit),
        "players_left": Limits(2, rules.players),
        "suit_length": Limits(1, suit_size),
        "my_plain_cards": Limits(0, (SUITS - 1) * suit_size),
        "beaters": Limits(0, suit_size - 1),
        "dearer_by": Limits(-2 * suit_size, 2 * suit_size - 1),
    }
    reach |= dict.fromkeys(UP_TO_A_SUIT, Limits(0, suit_size))
    reach |= dict.fromkeys(UP_TO_THE_DECK, Limits(0, rules.deck))
    return reach


def _reach_of_points(rules: Rules) -> dict[str, Limits]:
    if rules.rounds or rules.level != "shared":
        return {}  # play goes on beyond the target
    most = rules.target - 1
    team_size = rules.players // 2 if rules.teams else 1
    return {
        "my_points": Limits(0, most),
        "rival_points": Limits(0, most),
        "partner_points": Limits(0, most * (team_size - 1)),
        "team_lead": Limits(-most * team_size, most * team_size),
    }


def _absent_words(rules: Rules, matches: bool) -> list[str]:
    """The words that are always false or 0."""
    absent = []
    if not rules.transfer:
        absent.append("transfer")
    if not (rules.transfer and rules.show_trump):
        absent.append("show")
    if not rules.teams:
        absent += WITH_A_PARTNER
    if rules.players == 2:
        absent.append("other_rival_cards")
    if not matches:
        absent += IN_A_MATCH
    return absent


def reach_under(rules: Rules, matches: bool) -> Reach:
    """The limits that the rules put on words. `matches` says whether matches are played, and not single rounds."""
    absent = dict.fromkeys(_absent_words(rules, matches), FALSE)
    return _reach_in_a_round(rules) | _reach_of_points(rules) | absent


def _usual_limits(word: Word) -> Limits:
    if not word.unit:
        return Limits(0, 1)
    if word.unit == RANK:
        return Limits(LOWEST_RANK, HIGHEST_RANK)
    if word.below_zero:
        return Limits(-FAR, FAR)
    return UNDER_ANY_RULES.get(word.name, Limits(0, FAR))


def _some_value_fits(name: str, demands: list[Expression], reach: Reach) -> bool:
    """Whether the word has a value that meets all these demands, which are about no other word."""
    limits = reach.get(name, _usual_limits(NAMES[name].word))
    values = np.arange(limits.least, limits.most + 1)
    fitting = holds(combined("and", demands), {name: values})
    return bool(np.any(fitting))


def _any_can_hold(alternatives: Sequence[Expression], reach: Reach) -> bool:
    return any(_can_hold(parts_of(alternative), reach) for alternative in alternatives)


def _can_hold(parts: Sequence[Expression], reach: Reach) -> bool:
    """Whether the parts may all be true at once. False is certain, but True is not: each word is checked by itself."""
    demands_by_word: dict[str, list[Expression]] = defaultdict(list)
    for part in parts:
        names = word_names_in(part)
        if len(names) == 1:
            (name,) = names
            demands_by_word[name].append(part)
        elif isinstance(part, Joined) and not _any_can_hold(part.parts, reach):
            return False
    return all(_some_value_fits(name, demands, reach) for name, demands in demands_by_word.items())


def _can_apply(line: Line, phases: Iterable[Phase], reach: Reach) -> bool:
    parts = parts_of(line.condition) + parts_of(line.description)
    return any(_can_hold(parts, {**reach, **reach_in(phase)}) for phase in phases)


def never_applies(line: Line) -> bool:
    """Whether, under any rules, some word would need a value that it cannot have."""
    return not _can_apply(line, line.phases, reach={})


def _phases_under(rules: Rules) -> set[Phase]:
    phases = set(Phase)
    if rules.lead != "set":
        phases.remove(Phase.SET)
    if not rules.pile_on:
        phases.remove(Phase.PILE)
    return phases


def idle_lines(lines: Sequence[Line], rules: Rules, matches: bool) -> list[int]:
    """The numbers of the lines that can apply, but not under these rules."""
    phases = _phases_under(rules)
    reach = reach_under(rules, matches)
    idle = []
    for number, line in enumerate(lines, 1):
        if not _can_apply(line, line.phases & phases, reach) and not never_applies(line):
            idle.append(number)
    return idle


def _is_true_of_every_card(description: Expression, phase: Phase) -> bool:
    values = {name: limits.least for name, limits in reach_in(phase).items() if name != PASS_WORD.name}
    is_decided = word_names_in(description) <= values.keys()
    return is_decided and holds(description, values)


def fits_every_card(line: Line) -> bool:
    """Whether the line's phases alone make its description true of any card that can be played."""
    if line.description is None or line.extreme:
        return False
    return all(_is_true_of_every_card(line.description, phase) for phase in line.phases)
