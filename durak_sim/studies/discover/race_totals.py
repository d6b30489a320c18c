"""Reading the totals of a race. Its playbooks are numbered from 0, and each is compared with the first."""

from durak_sim.scheduler.ledger import Tally
from durak_sim.stats.estimates import ALPHA, Estimate, Moments
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.playing import PLAYBOOK_ENTRANT
from durak_sim.studies.discover.race import FIRST


def group_of(number: int) -> str:
    """What the names of a playbook's tallies start with."""
    return f"playbook{number}"


def score_sum(tally: Tally, number: int) -> int:
    return tally[f"{group_of(number)}.score"]


def changed_moves(tally: Tally, number: int) -> int:
    """At how many of the first playbook's decisions the playbook `number` would have made a different move."""
    return tally[f"{group_of(number)}.changes"]


def _unit_of_a_deal(totals: Totals) -> int:
    """The sum of the playbook's tallied scores over one deal that stands for a mean score of 1."""
    return totals.job.seats_of(PLAYBOOK_ENTRANT) * totals.job.score_unit


def score_of(totals: Totals, number: int) -> Estimate:
    return totals.moments(f"{group_of(number)}.score", _unit_of_a_deal(totals)).share()


def gain_moments(totals: Totals, number: int) -> Moments:
    """The moments of a playbook's gain over the first. They are of (gain + 1) / 2, which lies between 0 and 1."""
    group = group_of(number)
    return totals.difference(f"{group}.score", f"{group_of(FIRST)}.score", f"{group}.cross", _unit_of_a_deal(totals))


def loss_of(totals: Totals, number: int, alpha: float = ALPHA) -> Estimate:
    """How far a playbook's score is behind that of the first."""
    rescaled_gain = gain_moments(totals, number).share(alpha)  # (gain + 1) / 2
    return rescaled_gain.scaled(factor=-2, shift=1)
