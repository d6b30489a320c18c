"""The search for a short condition that covers much of a leak's cost and of its cases, but few of its chances.

A *chance* is a decision at which the leak could arise, and a *case* is one at which it did. A condition grows by one
test of one word at a time, and only the best few of each length grow further (a beam search). A *fact* is a word that
is true or false. leaks.py defines *leak*.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from durak_sim.playbooks.lines import Comparison, Expression, Name, combined, denial
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.stats.estimates import Floats, tidy
from durak_sim.studies.review.logged import Decisions, values_in

MOST_WORDS = 3  # of a condition, which has to be read in one sentence
CONDITIONS_KEPT = 6  # of each length, to be given a further word
WORD_PRICE = 0.02  # what each word takes off a condition's merit, which is at most 1

Tests = tuple[Expression, ...]  # a condition in which all of these must hold


class Sums(NamedTuple):
    """Sums over some chances. An array of *amounts* has a column for each of these fields."""

    cost: float
    squared_costs: float
    cases: float
    chances: float


CHANCES_COLUMN = Sums._fields.index("chances")


class Rated(NamedTuple):
    merit: float
    tests: Tests


def _merit(covered: Sums, whole: Sums, words: int) -> float:
    """The mean of a condition's shares of the cost and of the cases, less its share of the chances and its price.

    `covered` sums the chances that meet the condition, and `whole` sums all chances. The cost that the condition leaves
    out is raised by one standard error, so that no word is added just to fit noise.
    """
    cost_left_out = whole.cost - covered.cost + math.sqrt(whole.squared_costs - covered.squared_costs)
    share_of_cost = 1 - cost_left_out / whole.cost
    share_of_cases = covered.cases / whole.cases
    share_of_chances = covered.chances / whole.chances
    return tidy((share_of_cost + share_of_cases) / 2 - share_of_chances - WORD_PRICE * words)


def _tests_of_a_fact(word: Word, amounts_by_value: Floats) -> Iterator[tuple[Expression, Floats]]:
    where_false = amounts_by_value[0]
    where_true = amounts_by_value[1]
    yield Name(word.name), where_true
    yield denial(Name(word.name)), where_false


def _tests_of_a_number(word: Word, amounts_by_value: Floats, least: int) -> Iterator[tuple[Expression, Floats]]:
    """Each comparison of a numeric word, with the amounts that pass it. Row r is for the value `least + r`."""
    rows_that_occur = np.flatnonzero(amounts_by_value[:, CHANCES_COLUMN]).tolist()
    if word.unit == RANK and 0 in rows_that_occur:  # a rank is 0 where there is no such card
        return
    for row in rows_that_occur:
        yield Comparison(word.name, "==", least + row), amounts_by_value[row]
    # A limit at either end would say the same as `==`, or nothing.
    inner_rows = rows_that_occur[1:-1]
    up_to = amounts_by_value.cumsum(axis=0)
    for row in inner_rows:
        yield Comparison(word.name, "<=", least + row), up_to[row]
    for row in inner_rows:
        yield Comparison(word.name, ">=", least + row), up_to[-1] - up_to[row - 1]


def _tests_of(word: Word, values: Decisions, columns: Floats) -> Iterator[tuple[Expression, Floats]]:
    """Each test of one word, with the amounts of the chances that pass it. `columns` is the amounts, transposed."""
    least = int(values.min(initial=0))
    # There is a row for each value from `least` on, and a fact has both of its rows even if one never occurs.
    sums_by_value = [np.bincount(values - least, weights=column, minlength=2) for column in columns]
    amounts_by_value = np.column_stack(sums_by_value).astype(np.float64, copy=False)
    if word.unit:
        return _tests_of_a_number(word, amounts_by_value, least)
    return _tests_of_a_fact(word, amounts_by_value)


def _narrowing_tests(tests: Tests, chances: Decisions, amounts: Floats) -> Iterator[tuple[Expression, Sums]]:
    """Each further test that some but not all of a condition's chances pass, with the sums of those that do."""
    if tests:
        is_met = holds(combined("and", list(tests)), values_in(chances))
        chances = chances[is_met]
        amounts = amounts[is_met]
    # The chances and the amounts are copied into column-major order, since they are read by column.
    values = values_in(np.asfortranarray(chances))
    columns = amounts.T.copy()
    for word in POSITION_WORDS:
        for test, passing in _tests_of(word, values[word.name], columns):
            covered = Sums(*passing)
            if 0 < covered.chances < len(chances):
                yield test, covered


def _longer_conditions(conditions: list[Tests], chances: Decisions, amounts: Floats, whole: Sums) -> list[Rated]:
    """The conditions with each further test, the best first.

    If several tests pick the same decisions, the test of the word that was declared first is kept.
    """
    by_sums: dict[Sums, Rated] = {}
    for tests in conditions:
        for test, covered in _narrowing_tests(tests, chances, amounts):
            if covered not in by_sums:
                longer = (*tests, test)
                by_sums[covered] = Rated(_merit(covered, whole, len(longer)), longer)
    return sorted(by_sums.values(), key=lambda rated: -rated.merit)


def best_condition(chances: Decisions, costs: Floats, cases: Floats) -> Tests:
    """The tests of the best condition, or none if no word tells the chances apart.

    `costs` has each chance's cost, and `cases` has 1 where it is a case.
    """
    amounts = np.column_stack([costs, costs**2, cases, np.ones(len(chances))])
    whole = Sums(*amounts.sum(axis=0))
    best = Rated(-math.inf, ())
    conditions: list[Tests] = [()]
    for _ in range(MOST_WORDS):
        ranked = _longer_conditions(conditions, chances, amounts, whole)
        if ranked and ranked[0].merit > best.merit:
            best = ranked[0]
        conditions = [rated.tests for rated in ranked[:CONDITIONS_KEPT]]
    return best.tests
