"""When a leak happens: its condition is found on the even deals, and is measured on the odd ones.

A *chance* is a decision at which the leak could arise. conditions.py searches among the chances.
"""

import math
from typing import NamedTuple

import numpy as np

from durak_sim.playbooks.lines import Comparison, Expression, combined
from durak_sim.playbooks.logic import holds
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.schedule import Task
from durak_sim.stats.estimates import Estimate, Floats, estimate, quantile, tidy
from durak_sim.studies.review import logged
from durak_sim.studies.review.conditions import best_condition
from durak_sim.studies.review.logged import COST, DEAL, DIFFERS, LEAK, LEGAL_KINDS, Decisions, parts_of_leak, values_in

TRUMP_KINDS = (1 << logged.LOWEST_TRUMP) | (1 << logged.HIGHER_TRUMP)
PLAIN_KINDS = (1 << logged.OF_A_PAIR) | (1 << logged.LOWEST_CARD) | (1 << logged.HIGHER_CARD)
STOCK_IS_EMPTY = Comparison("stock", "==", 0)


class When(NamedTuple):
    condition: Expression
    share_of_cost: Estimate
    share_of_chances: float


def kept_decisions(job: Job, ledger: Ledger, coordinator: Coordinator) -> Decisions:
    """The decisions of the first KEPT_GAMES games, sorted by deal.

    A run folder does not store decisions, so the deals that an earlier command played are played again.
    """
    kept_deals = min(ledger.deals, job.deals_for(logged.KEPT_GAMES))
    first_deals_at_hand = [int(decisions[:, DEAL].min()) for decisions in ledger.moves]
    missing_deals = min(first_deals_at_hand, default=kept_deals)
    replayed = Ledger()
    coordinator.play([Task(job, replayed, missing_deals)])
    decisions = np.concatenate(replayed.moves + ledger.moves)
    by_deal = np.argsort(decisions[:, DEAL], kind="stable")
    return decisions[by_deal]


def _chances_of(decisions: Decisions, leak: int) -> Decisions:
    """The leak's own decisions, and the others of its stage and phase at which both its kinds of move were legal."""
    wanted = parts_of_leak(leak)
    logged_parts = parts_of_leak(decisions[:, LEAK])
    kinds = (1 << wanted.played_kind) | (1 << wanted.better_kind)
    is_chance = (logged_parts.stage == wanted.stage) & (logged_parts.phase == wanted.phase)
    is_chance &= (decisions[:, LEGAL_KINDS] & kinds) == kinds
    # If a leak's only cards are trumps, a wider set of chances would just yield the condition `only_trumps`.
    if (kinds & TRUMP_KINDS) and not (kinds & PLAIN_KINDS):
        is_chance &= values_in(decisions)["only_trumps"] != 0
    return decisions[is_chance | (decisions[:, LEAK] == leak)]


def _share_of_cost(deals: Decisions, costs: Floats, is_met: Floats) -> Estimate:
    """The share of the costs that meets a condition.

    It is a ratio of two sums over the deals, so its confidence interval comes from the delta method.
    """
    met_by_deal = np.bincount(deals, costs * is_met)
    whole_by_deal = np.bincount(deals, costs)
    share = met_by_deal.sum() / whole_by_deal.sum()
    residuals = met_by_deal - share * whole_by_deal
    error = math.sqrt(math.fsum(residuals**2) + 1) / whole_by_deal.sum()
    deals_with_a_cost = int(np.count_nonzero(whole_by_deal))
    half_width = quantile(deals_with_a_cost - 1) * error
    return estimate(share, share - half_width, share + half_width)


def when(decisions: Decisions, leak: int) -> When | None:
    """The condition under which the leak at this place in LEAKS happens.

    Returns None if the leak has no net cost on the even deals or on the odd ones, or if no condition is found.
    """
    chances = _chances_of(decisions, leak)
    is_this_leak = chances[:, LEAK] == leak
    cases = (chances[:, DIFFERS] * is_this_leak).astype(float)
    costs = cases * chances[:, COST]
    is_even = chances[:, DEAL] % 2 == 0
    is_odd = ~is_even
    if costs[is_even].sum() <= 0 or costs[is_odd].sum() <= 0:
        return None

    tests = list(best_condition(chances[is_even], costs[is_even], cases[is_even]))
    if parts_of_leak(leak).stage == logged.ENDGAME:
        tests.insert(0, STOCK_IS_EMPTY)
    if not tests:
        return None
    condition = combined("and", tests)

    is_met = holds(condition, values_in(chances[is_odd]))
    share_of_cost = _share_of_cost(chances[is_odd, DEAL], costs[is_odd], is_met)
    return When(condition, share_of_cost, tidy(is_met.mean()))
