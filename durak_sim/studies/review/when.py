"""When a leak happens: a short condition that has much of its cost and of its cases, and few of its chances.

A chance is a decision at which the leak could arise. The condition is found on the even deals, and is measured
on the odd ones.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from durak_sim.engine.tally_layout import LEAKS, STAGES
from durak_sim.playbooks.lines import Comparison, Expression, Name, combined, denial
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.schedule import Task
from durak_sim.stats.estimates import Estimate, Floats, estimate, quantile, tidy
from durak_sim.studies.review import logged as reviewed
from durak_sim.studies.review.logged import COST, DEAL, DIFFERS, KINDS, KINDS_OF_MOVE, LEAK, Decisions, values_in

MOST_WORDS = 3
BEAM = 6
PRICE = 0.02  # of a word, as a share of the cost
TRUMP_KINDS = 1 << reviewed.LOWEST_TRUMP | 1 << reviewed.HIGHER_TRUMP
PLAIN_KINDS = 1 << reviewed.OF_A_PAIR | 1 << reviewed.LOWEST_CARD | 1 << reviewed.HIGHER_CARD


class When(NamedTuple):
    condition: Expression
    share: Estimate  # of the leak's cost
    usual: float  # the share of the decisions that meet it, among those at which the leak could have arisen


def kept_decisions(job: Job, ledger: Ledger, coordinator: Coordinator) -> Decisions:
    """The decisions of the first games. They are not stored, so those of an earlier command are played again."""
    deals = min(ledger.deals, job.deals_for(reviewed.KEPT_GAMES))
    missing = min((int(rows[:, DEAL].min()) for rows in ledger.moves), default=deals)
    coordinator.play([Task(job, earlier := Ledger(), missing)])
    rows = np.concatenate(earlier.moves + ledger.moves)
    return rows[np.argsort(rows[:, DEAL], kind="stable")]


def _tests(word: Word, amounts: Floats, least: int) -> Iterator[tuple[Expression, Floats]]:
    """Each test of one word, with the sums of the amounts that pass it. A row is for each value from `least`."""
    if not word.unit:
        yield from ((Name(word.name), amounts[1]), (denial(Name(word.name)), amounts[0]))
        return
    rows = np.flatnonzero(amounts[:, -1]).tolist()
    up_to = amounts.cumsum(axis=0)
    if word.unit != RANK or 0 not in rows:
        yield from ((Comparison(word.name, "==", least + row), amounts[row]) for row in rows)
        yield from ((Comparison(word.name, "<=", least + row), up_to[row]) for row in rows[1:-1])
        yield from ((Comparison(word.name, ">=", least + row), up_to[-1] - up_to[row - 1]) for row in rows[1:-1])


def _best_condition(rows: Decisions, costs: Floats, cases: Floats) -> tuple[Expression, ...]:
    """The cost that a condition leaves out is taken at the top of its range, so that noise adds no word."""
    amounts = np.column_stack([costs, costs**2, cases, np.ones(len(rows))])
    values = values_in(rows)
    cost, squares, times, count = amounts.sum(axis=0)

    def merit(passing: Floats, words: int) -> float:
        left_out = cost - passing[0] + math.sqrt(squares - passing[1])
        return tidy((1 - left_out / cost + passing[2] / times) / 2 - passing[3] / count - PRICE * words)

    best: tuple[float, tuple[Expression, ...]] = (-math.inf, ())
    beam: list[tuple[Expression, ...]] = [()]
    for words in range(1, MOST_WORDS + 1):
        found: dict[tuple[float, ...], tuple[float, tuple[Expression, ...]]] = {}
        for start in beam:
            met = holds(combined("and", list(start)), values) if start else slice(None)
            own = values_in(np.asfortranarray(rows[met]))
            columns = amounts[met].T.copy()
            for word in POSITION_WORDS:
                least = int(own[word.name].min(initial=0))
                sums = [np.bincount(own[word.name] - least, column, 2) for column in columns]
                for test, passing in _tests(word, np.column_stack(sums), least):
                    # Of tests that pick the same decisions, the word that was declared first is kept.
                    if 0 < passing[3] < len(columns[0]):
                        found.setdefault(tuple(passing), (merit(passing, words), (*start, test)))
        ranked = sorted(found.values(), key=lambda row: -row[0])
        best = max([best, *ranked[:1]], key=lambda row: row[0])
        beam = [tests for _, tests in ranked[:BEAM]]
    return best[1]


def _share(deals: Decisions, costs: Floats, met: Floats) -> Estimate:
    """A ratio of two sums over the deals, by the delta method."""
    within, whole = (np.bincount(deals, weights) for weights in (costs * met, costs))
    share = within.sum() / whole.sum()
    spread = math.sqrt(math.fsum((within - share * whole) ** 2) + 1) / whole.sum()
    half = quantile(int(np.count_nonzero(whole)) - 1) * spread
    return estimate(share, share - half, share + half)


def when(decisions: Decisions, leak: int) -> When | None:
    """Gives nothing if the leak is too rare or too cheap to tell."""
    place, kinds = divmod(leak, KINDS_OF_MOVE**2)
    both = 1 << kinds // KINDS_OF_MOVE | 1 << kinds % KINDS_OF_MOVE
    chances = (decisions[:, LEAK] // KINDS_OF_MOVE**2 == place) & (decisions[:, KINDS] & both == both)
    if both & TRUMP_KINDS and not both & PLAIN_KINDS:  # or the condition would only say that it had no plain card
        chances &= values_in(decisions)["only_trumps"] != 0
    rows = decisions[chances | (decisions[:, LEAK] == leak)]
    cases = (rows[:, DIFFERS] * (rows[:, LEAK] == leak)).astype(float)
    costs = cases * rows[:, COST]
    even = rows[:, DEAL] % 2 == 0
    if costs[even].sum() <= 0 or costs[~even].sum() <= 0:
        return None
    tests = list(_best_condition(rows[even], costs[even], cases[even]))
    if LEAKS[leak][0] == STAGES[-1]:
        tests.insert(0, Comparison("stock", "==", 0))
    if not tests:
        return None
    met = holds(condition := combined("and", tests), values_in(rows[~even]))
    return When(condition, _share(rows[~even, DEAL], costs[~even], met), tidy(met.mean()))
