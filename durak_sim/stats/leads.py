"""How far some groups of a line-up are ahead of others. These are paired differences, since all play the same games."""

from collections.abc import Sequence

from durak_sim.stats.estimates import ALPHA, Estimate, Floats
from durak_sim.stats.totals import Totals


def _sums_per_hand(totals: Totals, groups: Sequence[str], measures: Sequence[str]) -> Floats:
    """For each batch, the sum of these measures over the groups, divided by the hands that they play in a deal."""
    names = [f"{group}.{measure}" for group in groups for measure in measures]
    hands = sum(totals.hands(group) for group in groups)
    return totals.batches.merge(totals.by_block(*names)) / hands


def _lead(
    totals: Totals, ours: Sequence[str], theirs: Sequence[str], measures: Sequence[str], most: int, alpha: float = ALPHA
) -> Estimate:
    """How far the mean of our groups' hands is above that of theirs, in measures that come to no more than `most`."""
    leads = _sums_per_hand(totals, ours, measures) - _sums_per_hand(totals, theirs, measures)
    return totals.batches.signed(leads / most, alpha).scaled(most)


def points_fewer(totals: Totals, ours: Sequence[str], theirs: Sequence[str]) -> Estimate:
    """How many penalty points our team has fewer than theirs, or our player if there are no teams."""
    job = totals.job
    fewer_per_player = _lead(totals, theirs, ours, ["penalty"], most=2 * job.most_penalty)
    side_size = job.rules.players // 2 if job.has_teams else 1
    return fewer_per_player.scaled(side_size)


def score_lead(totals: Totals, ours: str, theirs: str) -> Estimate:
    """How far the score of our group is above that of theirs."""
    unit = totals.job.score_unit
    return _lead(totals, [ours], [theirs], ["score"], most=unit).scaled(1 / unit)


def place_leads(totals: Totals, ours: Sequence[str], theirs: Sequence[str], alpha: float) -> list[Estimate]:
    """For the first place, the first two and so on: how much more often our groups are within them than theirs."""
    leads = []
    for places in range(1, totals.job.rules.players):
        outcomes = [f"outcome{place}" for place in range(places)]
        leads.append(_lead(totals, ours, theirs, outcomes, most=1, alpha=alpha))
    return leads
