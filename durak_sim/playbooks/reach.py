"""The values that a word can have, in a phase and under some rules, and so whether a line can ever apply."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import COURT, Expression, Joined, Line, combined, parts_of
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.sense import IN_DEFENCE_ONLY, words_of
from durak_sim.playbooks.word import LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES
from durak_sim.rules import Rules

Reach = Mapping[str, tuple[int, int]]  # the least and the most, by a word's name. What is true counts as 1
FALSE = (0, 0)
TRUE = (1, 1)
FAR = 10_000  # beyond any number that a line can have
ACE = max(COURT)
OF_A_NEW_RANK = ("inviting", "invites", "risky", "risky_in_suit")
OF_THE_TABLE = ("on_table", "table_cards", "table_trumps", "table_high_cards", "could_throw_in", "will_throw_in")
WITH_A_PARTNER = ("partner_cards", "partner_has_rank", "partner_points")
IN_A_MATCH = ("my_points", "rival_points", "partner_points", "team_lead")


def reach_in(phase: Phase) -> Reach:
    """The words that the phase alone decides."""
    if phase == Phase.DEFEND:
        return {"attacker": FALSE}
    in_any_attack = dict.fromkeys(IN_DEFENCE_ONLY, FALSE)
    if phase == Phase.LEAD:
        return in_any_attack | dict.fromkeys(OF_THE_TABLE, FALSE) | {"attacker": TRUE, "pass": FALSE}
    return in_any_attack | dict.fromkeys(OF_A_NEW_RANK, FALSE) | {"on_table": TRUE}


def reach_under(rules: Rules, matches: bool) -> Reach:
    """The words that the rules limit."""
    suit = rules.deck // 4
    stock = rules.deck - rules.players * rules.hand
    reach = dict.fromkeys(("my_trumps", "rival_trumps", "other_trumps", "table_trumps", "my_ranks"), (0, suit))
    reach |= dict.fromkeys(("my_cards", "rival_cards", "partner_cards", "other_rival_cards"), (0, rules.deck))
    reach |= dict.fromkeys(("stock", "stock_after"), (0, stock))
    reach |= dict.fromkeys(("rank", "attack_rank"), (ACE + 1 - suit, ACE))
    reach |= dict.fromkeys(("table_cards", "table_high_cards"), (0, 2 * rules.attack_limit))
    reach |= {"room": (0, rules.attack_limit), "players_left": (2, rules.players), "suit_length": (1, suit)}
    reach |= {"my_plain_cards": (0, 3 * suit), "my_weak_ranks": (0, suit), "beaters": (0, suit - 1)}
    reach["dearer_by"] = -2 * suit, 2 * suit - 1
    if not rules.rounds and rules.level == "shared":  # or else play goes on beyond the target
        most = rules.target - 1
        team = rules.players // 2 if rules.teams else 1
        reach |= {"my_points": (0, most), "rival_points": (0, most), "partner_points": (0, most * (team - 1))}
        reach["team_lead"] = -most * team, most * team
    absent = [
        *([] if rules.transfer else ["transfer"]),
        *([] if rules.transfer and rules.show_trump else ["show"]),
        *([] if rules.teams else WITH_A_PARTNER),
        *([] if rules.players > 2 else ["other_rival_cards"]),
        *([] if matches else IN_A_MATCH),
    ]
    return reach | dict.fromkeys(absent, FALSE)


def _values_of(name: str, reach: Reach) -> np.ndarray:
    word = NAMES[name][0]
    if word.unit == RANK:
        usual = LOWEST_RANK, ACE
    elif word.unit:
        usual = {"copies": (1, 4), "invites": (0, 3)}.get(name, (-FAR if word.below_zero else 0, FAR))
    else:
        usual = 0, 1
    least, most = reach.get(name, usual)
    return np.arange(least, most + 1)


def _can_hold(parts: Sequence[Expression], reach: Reach) -> bool:
    """False only if these can surely not all be true."""
    demands: dict[str, list[Expression]] = defaultdict(list)
    for part in parts:
        if len(words := words_of(part)) == 1:
            demands[words.pop()].append(part)
        elif isinstance(part, Joined) and not any(_can_hold(parts_of(one), reach) for one in part.parts):
            return False
    return all(np.any(holds(combined("and", own), {name: _values_of(name, reach)})) for name, own in demands.items())


def _applies_in(phase: Phase, line: Line, limits: Reach) -> bool:
    parts = [*parts_of(line.condition), *parts_of(line.description)]
    return _can_hold(parts, {**limits, **reach_in(phase)})


def never_applies(line: Line) -> bool:
    """Whether, under any rules, some word would need a value that it cannot have."""
    return not any(_applies_in(phase, line, {}) for phase in line.phases)


def idle_lines(lines: Sequence[Line], rules: Rules, matches: bool) -> list[int]:
    """The numbers of the lines that can apply, but not under these rules."""
    is_absent = {Phase.SET: rules.lead != "set", Phase.PILE: not rules.pile_on}
    limits = reach_under(rules, matches)

    def is_idle(line: Line) -> bool:
        return not any(_applies_in(phase, line, limits) for phase in line.phases if not is_absent.get(phase))

    return [number for number, line in enumerate(lines, 1) if is_idle(line) and not never_applies(line)]


def fits_every_card(line: Line) -> bool:
    """Whether its phases alone make its description true of any card that can be played."""
    if line.description is None or line.extreme:
        return False
    for phase in line.phases:
        values = {name: least for name, (least, _) in reach_in(phase).items() if name != "pass"}
        if not (words_of(line.description) <= values.keys() and holds(line.description, values)):
            return False
    return True
