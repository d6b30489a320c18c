"""The score from which a study's matches start, which --points gives."""

from collections.abc import Sequence

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined, plural
from durak_sim.game.match import check_points, match_lengths
from durak_sim.game.seats import by_teams
from durak_sim.records.scoreboard import score_in_words
from durak_sim.report.verdicts import Lead
from durak_sim.rules import Rules

ON_AN_UNEVEN_START = "The two do not start level, so this does not say which plays better."


def checked_start(points: Sequence[int], rules: Rules, matches: bool) -> tuple[int, ...]:
    """The points for a job, which are empty if all start at 0. Raises InputError if no match can start from them."""
    if not points:
        return ()
    if not matches:
        raise InputError("--points is the score of a match, and this study plays single rounds. Add --unit match.")
    check_points(rules, points)
    return tuple(points) if any(points) else ()


def _ends_of_a_last_round(points: Sequence[int], rules: Rules) -> set[Lead]:
    """How a match may end for the first side. It is any way, unless two sides are sure to play just one round."""
    if not rules.two_sided or match_lengths(rules, points) != (1, 1):
        return set(Lead)
    side_size = rules.players // 2
    widest_gain = side_size * rules.penalties[-1] - sum(rules.penalties[:side_size])
    ours, theirs = by_teams(points)
    lead = sum(theirs) - sum(ours)
    is_possible = {
        Lead.AHEAD: lead + widest_gain > 0,
        Lead.UNCLEAR: abs(lead) <= widest_gain,  # it ends level
        Lead.BEHIND: lead - widest_gain < 0,
    }
    return {end for end in Lead if is_possible[end]}


def _possible_ends(points: Sequence[int], all_rules: Sequence[Rules]) -> set[Lead]:
    ends: set[Lead] = set()
    for rules in all_rules:
        ends |= _ends_of_a_last_round(points, rules)
    return ends


def refuse_a_decided_match(points: Sequence[int], all_rules: Sequence[Rules]) -> None:
    """Refuses a start from which every match has the same winner, so that no score can tell anything."""
    if not points:
        return
    ends = _possible_ends(points, all_rules)
    if ends in ({Lead.AHEAD}, {Lead.BEHIND}):
        outcome = "wins" if Lead.AHEAD in ends else "loses"
        raise InputError(
            f"{start_in_brief(points, all_rules)}, the first side {outcome} the match whatever is played. "
            "Give a closer score with --points."
        )


def start_in_brief(points: Sequence[int], all_rules: Sequence[Rules]) -> str:
    """Such as "from 6:1 behind" or "from 2:2", as the first side sees it."""
    if not all(rules.two_sided for rules in all_rules):
        return f"from the points {','.join(map(str, points))}"
    score = score_in_words(points, all_rules[0].teams, seat=0)
    return f"from {score.removesuffix(' level')}"


def _listed(points: Sequence[int]) -> str:
    return joined([str(number) for number in points], most=len(points))


def _who_has_which(points: Sequence[int], teams: bool, first_side: str) -> str:
    if len(set(points)) == 1:
        return f"Every player starts with {plural(points[0], 'penalty point')}."
    if teams:
        ours, theirs = by_teams(points)
        return (
            f"The players of {first_side} start with {_listed(ours)} penalty points, "
            f"and their opponents with {_listed(theirs)}."
        )
    own, *others = points
    opponents = "its opponent" if len(others) == 1 else "the others, from its left,"
    return f"At the start {first_side} has {plural(own, 'penalty point')}, and {opponents} {_listed(others)}."


def start_in_full(points: Sequence[int], all_rules: Sequence[Rules], first_side: str) -> str:
    """Says who starts with which points, and if that leaves a side no way to win."""
    sentence = _who_has_which(points, all(rules.teams for rules in all_rules), first_side)
    ends = _possible_ends(points, all_rules)
    if (Lead.AHEAD in ends) == (Lead.BEHIND in ends):
        return sentence
    return f"{sentence} The side that is behind cannot win from there, and scores only by level matches."
