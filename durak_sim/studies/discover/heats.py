"""Choosing among edits by successive halving: they race in heats, and the worse half drops out after each.

A *field* is a list of candidates of which at most one can win. A candidate's *merit* is its mean gain in score, less
what it adds to the playbook's price (see prices.py).
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from durak_sim.stats.estimates import Moments
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.edits import Edit, Lines
from durak_sim.studies.discover.race_totals import gain_moments

# The games of each heat, as multiples of the games of a Proposing job. Later heats have fewer and closer candidates.
HEAT_SIZES = (0.125, 0.375, 1, 2, 4)
ERRORS_OF_HOPE = 2  # a candidate's true merit is taken to be at most this many standard errors above its merit so far
ERRORS_TO_STOP = 3.0  # a field's last candidate stops playing once its merit is this many standard errors above 0

# Races some playbooks in a heat of the given size.
PlayHeat = Callable[[Sequence[Lines], float], Totals]


@dataclass
class Candidate:
    """An edit in a race."""

    edit: Edit
    lines: Lines  # the playbook with the edit
    added_price: float
    gains: Moments | None = None  # of (gain + 1) / 2, over its heats so far

    @property
    def merit(self) -> float:
        """Its mean gain less the price that it adds."""
        gain = 2 * self.gains.mean - 1 if self.gains else 0
        return gain - self.added_price

    @property
    def error(self) -> float:
        """The standard error of its merit."""
        return 2 * math.sqrt(self.gains.variance) if self.gains else math.inf

    @property
    def highest_likely_merit(self) -> float:
        return self.merit + ERRORS_OF_HOPE * self.error


Field = list[Candidate]


def _best_first(candidates: Iterable[Candidate]) -> Field:
    return sorted(candidates, key=lambda candidate: -candidate.merit)


def _in_reach_of_the_leader(field: Field) -> Field:
    """The candidates that may yet win, the best first."""
    if not field:
        return []
    ranked = _best_first(field)
    leader = ranked[0]
    merit_to_reach = leader.merit - leader.error
    return [candidate for candidate in ranked if candidate.highest_likely_merit >= merit_to_reach]


def _better_half(field: Field) -> Field:
    """The better half, rounded up. Candidates with identical gains count as one, and the cheapest of them stays."""
    distinct: Field = []
    for candidate in _best_first(field):
        if all(candidate.gains != better.gains for better in distinct):
            distinct.append(candidate)
    return distinct[: math.ceil(len(distinct) / 2)]


def _survivors(field: Field, is_first_heat: bool, must_win: bool) -> Field:
    """The candidates that are left after a heat, the best first.

    The worse half drops out, except after the short first heat. Then go the candidates that cannot catch the leader.
    Last, unless one `must_win`, go those whose merit is unlikely to be above 0.
    """
    if not is_first_heat:
        field = _better_half(field)
    field = _in_reach_of_the_leader(field)
    if must_win:
        return field
    return [candidate for candidate in field if candidate.highest_likely_merit > 0]


def _is_decided(field: Field, is_first_heat: bool, must_win: bool) -> bool:
    """Whether a field has no need of the coming heat.

    An empty field has none. Nor has a lone candidate, if it `must_win` or if its merit is significantly above 0.
    """
    if len(field) > 1:
        return False
    if not field or must_win:
        return True
    (candidate,) = field
    return not is_first_heat and candidate.merit >= ERRORS_TO_STOP * candidate.error


def race_fields(lines: Lines, fields: Sequence[Field], play_heat: PlayHeat, must_win: bool = False) -> list[Candidate]:
    """Races the candidates against the playbook `lines`, and returns the winner of each field, the best first.

    All fields share their games, and each candidate's `gains` are updated in place. A field in which no edit may be
    worth its price has no winner, unless `must_win` is set.
    """
    for heat, size in enumerate(HEAT_SIZES):
        is_first_heat = heat == 0
        running: list[Candidate] = []
        for field in fields:
            if not _is_decided(field, is_first_heat, must_win):
                running += field
        if not running:
            break
        edited_playbooks = [candidate.lines for candidate in running]
        totals = play_heat([lines, *edited_playbooks], size)
        for number, candidate in enumerate(running, 1):
            candidate.gains = gain_moments(totals, number).plus(candidate.gains)
        fields = [_survivors(field, is_first_heat, must_win) for field in fields]
    return _best_first(field[0] for field in fields if field)
