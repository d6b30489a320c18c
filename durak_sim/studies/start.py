"""The score from which a study's matches start, which --points gives."""

from collections.abc import Sequence

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined, plural
from durak_sim.game.match import check_points
from durak_sim.game.seats import by_teams
from durak_sim.records.scoreboard import score_in_words
from durak_sim.rules import Rules


def checked_start(points: Sequence[int], rules: Rules, matches: bool) -> tuple[int, ...]:
    """The points for a job, which are empty if all start at 0. Raises InputError if no match can start from them."""
    if not points:
        return ()
    if not matches:
        raise InputError("--points is the score of a match, and this study plays single rounds. Add --unit match.")
    check_points(rules, points)
    return tuple(points) if any(points) else ()


def start_in_brief(points: Sequence[int], teams: bool) -> str:
    """Such as "from 6:1 behind" or "from 2:2", as the first side sees it."""
    score = score_in_words(points, teams, seat=0)
    return f"from {score.removesuffix(' level')}"


def _listed(points: Sequence[int]) -> str:
    return joined([str(number) for number in points], most=len(points))


def start_in_full(points: Sequence[int], teams: bool, first_side: str) -> str:
    """A sentence on who starts with which points."""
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
