"""The methods, by seeded simulation. experiments/calibration.py does the same at full size."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

import durak_sim
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import block_end
from durak_sim.stats import ratings, rivalry
from durak_sim.stats.estimates import Batches, Moments, length
from durak_sim.stats.sequential import confidence_sequence
from durak_sim.stats.series import games_to_lead
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.run import Run


def edges(deals):
    stops = [1]
    while stops[-1] < deals:
        stops.append(min(block_end(stops[-1]), deals))
    return stops


@pytest.mark.parametrize(("line_up", "rules"), [("thrifty lowest", "duel"), ("pairs lowest lowest lowest", "classic")])
@pytest.mark.slow
def test_intervals_hold_the_long_run_value_95_times_in_100(line_up, rules):
    """experiments/calibration.py does this for more studies and rules."""
    study = Run.plan({"strategies": line_up.split(), "rules": rules})

    def estimates(seed, deals):
        job = Job.of_line_up(study.rules, seed, study.entrants, "rotate")
        own = Totals(job, job.play_chunk(0, deals, 100, Worker()).pieces)
        found = own.measures("strategy1") | {"seat": own.measures("seat0")["score"], "bouts": own.length()}
        return found | {"draws": own.rate("draws"), "place": own.outcome_share("strategy0", 0)}

    true, held = estimates(10**6, 300_000), Counter()
    for seed in range(1000):
        held.update(name for name, own in estimates(seed, 400).items() if own.low <= true[name].mean <= own.high)
    assert {name: 930 <= held[name] <= 970 for name in true} == dict.fromkeys(true, True), held


def test_the_length_of_matches_that_are_nearly_all_alike():
    dice = np.random.default_rng(4)
    found = (
        length(1000, 2000 + longer, 4000 + 5 * longer, 1, 2) for longer in dice.binomial(1000, 0.008, 1000).tolist()
    )
    assert 930 <= sum(own.low <= 2.008 <= own.high for own in found) <= 970


def test_an_event_that_was_never_seen_has_an_interval_above_zero():
    stalemates = durak_sim.run("lowest", rules="duel", games=1000).to_dict()["stalemates"]
    assert stalemates == {"mean": 0, "low": 0, "high": pytest.approx(3.84 / 1003.84, rel=1e-3)}


def test_one_deal_says_next_to_nothing():
    score = durak_sim.run("thrifty", "random", rules="duel", games=1).to_dict()["strategies"][0]["score"]
    assert (score["low"], score["high"]) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("chances", [[0.25, 0.5, 0.25], [0.02, 0.96, 0.02]])
def test_the_sequential_interval_holds_at_every_look_at_once(chances):
    dice, stops, wrong = np.random.default_rng(1), edges(2000)[15::2], 0
    for _ in range(100):
        halves = dice.choice(3, 2000, p=chances)
        looks = (Moments.of(n, int(halves[:n].sum()), int((halves[:n] ** 2).sum()), 2) for n in stops)
        wrong += any(not own.low <= 0.5 <= own.high for own in (confidence_sequence(look, 0.2) for look in looks))
    assert wrong <= 20


def test_ratings_recover_known_strengths_with_honest_intervals():
    elo, dice, held = np.array([-100.0, 20, 80]), np.random.default_rng(2), 0
    chances, batches = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400)), Batches(edges(3000))
    for _ in range(400):
        # One draw decides every pairing of a deal: the deals are shared as fully as can be.
        wins = np.triu(dice.random(3000)[:, None, None] < chances, 1)
        table = wins + np.tril(1 - wins.swapaxes(1, 2), -1) + np.eye(3) / 2
        by_batch = (
            np.add.reduceat(table, np.cumsum([0, *batches.sizes[:-1]]).astype(int)) / batches.sizes[:, None, None]
        )
        held += sum(
            own.low <= true <= own.high for own, true in zip(ratings.bradley_terry(by_batch, batches), elo, strict=True)
        )
    assert 0.93 <= held / 1200 <= 0.97


def test_a_cycle_is_found_and_its_equilibrium_is_mixed():
    table = np.array([[0.5, 0.7, 0.4, 0.9], [0.3, 0.5, 0.6, 0.9], [0.6, 0.4, 0.5, 0.9], [0.1, 0.1, 0.1, 0.5]])
    assert rivalry.equilibrium(table) == pytest.approx([0.25, 0.25, 0.5, 0])
    assert rivalry.cycles(rivalry.significant_wins(table, np.full((4, 4), 1e-4), 10_000, 9_999)) == [(0, 1, 2)]
    assert rivalry.cycles(rivalry.significant_wins(table, np.full((4, 4), 1e-2), 10_000, 9_999)) == []


def test_among_many_equals_a_difference_is_seldom_called_real():
    dice, variance = np.random.default_rng(3), np.full((12, 12), 1e-4)
    noises = (np.triu(dice.normal(0, 0.01, (12, 12)), 1) for _ in range(1000))
    assert 25 <= sum(rivalry.significant_wins(0.5 + own - own.T, variance, 2500, 2499).any() for own in noises) <= 65


def test_games_to_lead():
    # At 0.8 a game: ahead after five in 94.2% of series, after six in 90.1%, after seven in 96.7%.
    assert [games_to_lead(0.96, 0), games_to_lead(0.8, 0), games_to_lead(0.5, 0.1)] == [1, 7, None]


@pytest.mark.parametrize("deals", [*range(1, 30), 50, 100])
def test_real_wins_between_equals_whose_deals_all_score_0_or_1(deals):
    def called(wins):
        own = Moments.of(deals, wins, wins, 1)
        table = np.array([[0.5, own.mean], [1 - own.mean, 0.5]])
        return rivalry.significant_wins(table, np.full((2, 2), own.variance), deals, deals - 1).any()

    assert sum(binom.pmf(wins, deals, 0.5) for wins in range(deals + 1) if called(wins)) <= 0.05


@pytest.mark.parametrize("deals", [3, 8, 100, 5000])
def test_the_interval_of_a_rare_event_holds_at_every_rate(deals):
    counts = np.arange(min(deals, 40) + 1)
    _, low, high = np.array([Moments.of(deals, count, count, 1).share() for count in counts.tolist()]).T
    rates = np.geomspace(0.01, min(10, deals / 2), 200) / deals
    assert min(binom.pmf(counts, deals, rate) @ ((low <= rate) & (rate <= high)) for rate in rates) >= 0.925


@pytest.mark.parametrize(
    ("elo", "deals", "anchor"),
    [
        ([-673, 673], 100, None),
        ([-340, 340], 100, None),
        ([-20, 20], 4, None),
        ([-600, 0, 50, 550], 60, None),
        ([0, 30, 800], 100, 0),
    ],
)
@pytest.mark.slow
def test_ratings_are_honest_where_upsets_are_few(elo, deals, anchor):
    elo, dice, held = np.array(elo, float), np.random.default_rng(5), np.zeros(len(elo))
    chances, batches = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400)), Batches(edges(deals))
    for _ in range(120):
        wins = np.triu(
            dice.binomial(batches.sizes.astype(int)[:, None, None], chances) / batches.sizes[:, None, None], 1
        )
        table = wins + np.tril(1 - wins.swapaxes(1, 2), -1) + np.eye(len(elo)) / 2
        found = ratings.bradley_terry(table, batches, anchor=anchor)
        held += [own.low <= true <= own.high for own, true in zip(found, elo, strict=True)]
    assert held.min() / 120 >= 0.93


def test_the_equilibrium_of_most_entropy():
    # Rock, rock again, paper and scissors.
    gains = np.array([[0, 0, -1, 1], [0, 0, -1, 1], [1, 1, 0, -1], [-1, -1, 1, 0]])
    assert rivalry.equilibrium(0.5 + gains / 10) == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3], abs=1e-6)
    assert rivalry.equilibrium(np.full((4, 4), 0.5)) == [0.25] * 4
