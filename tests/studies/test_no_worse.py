"""`compare --no-worse`."""

from collections import Counter
from statistics import fmean

import pytest
from conftest import cli, refused, write

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn")

GAP = 0.04  # by which lowest is below 50% against thrifty in a duel, from ten million games


@pytest.mark.parametrize(
    ("arguments", "verdict", "code"),
    [
        ("thrifty lowest", "no-worse", 0),
        ("thrifty thrifty", "no-worse", 0),
        ("lowest thrifty", "worse", 1),
        ("lowest thrifty --margin 6%", "no-worse", 0),
        ("lowest thrifty --margin 3%", "worse", 1),
        ("lowest thrifty --margin 4% --max-games 2000", "undecided", 1),
        ("lowest champion --against thrifty", "worse", 1),
        ("champion lowest --against thrifty", "no-worse", 0),
    ],
)
def test_each_verdict_and_its_exit_code(arguments, verdict, code):
    line = f"compare {arguments} --rules duel --no-worse"
    assert cli(f"{line} --json", code=code).json["verdict"] == verdict
    assert f"Verdict: {verdict}." in cli(line, code=code).out


def test_the_headline_names_the_score_that_is_needed():
    passed = durak_sim.compare("lowest", "thrifty", no_worse=True, margin=0.02, min_games=100_000)
    assert passed.finding.startswith(
        "lowest is no worse than thrifty in single rounds, if a score of 48% is good enough"
    )
    assert "But" not in passed.finding


def test_an_ordinary_comparison_that_is_lost_is_no_failure():
    assert cli("compare lowest thrifty --rules duel --json").json["verdict"] == "worse"


def test_it_is_one_sided():
    """Each end of its interval is that of an ordinary comparison with twice the alpha."""
    options = {"rules": "duel", "min_games": 4096, "max_games": 4096}
    one_sided = durak_sim.compare("thrifty", "lowest", no_worse=True, **options).to_dict()
    assert (
        one_sided["difference"] == durak_sim.compare("thrifty", "lowest", alpha=0.1, **options).to_dict()["difference"]
    )


@pytest.mark.slow
def test_on_the_margin_it_seldom_gives_a_verdict():
    options = {"rules": "duel", "no_worse": True, "margin": GAP, "alpha": 0.1, "max_games": 4000}
    verdicts = Counter(durak_sim.compare("lowest", "thrifty", seed=seed, **options).verdict for seed in range(100))
    assert max(verdicts["no-worse"], verdicts["worse"]) <= 10


@pytest.mark.slow
def test_stopping_at_its_verdict_does_not_inflate_the_difference():
    options = {"rules": "duel", "no_worse": True, "margin": 0.01}
    found = [durak_sim.compare("thrifty", "lowest", seed=seed, **options).to_dict() for seed in range(200)]
    corrected = fmean(data["difference"]["mean"] for data in found)
    assert abs(corrected - GAP) < 0.004 < fmean(data["observed"] for data in found) - GAP


def test_a_failed_test_fails_its_experiment_but_keeps_its_folder():
    write("e.toml", "kind = 'compare'\nrules = 'duel'\n[[study]]\nstrategies = ['lowest', 'thrifty']\nno_worse = true")
    assert "Study 1 did not pass" in cli("experiment e.toml --out run", code=1).err
    assert durak_sim.load("run").studies[0].verdict == "worse"
    cli("verify run")
    cli("report run")


def test_its_folder_is_not_that_of_an_ordinary_comparison():
    cli("compare thrifty lowest --out run")
    refused("compare thrifty lowest --no-worse --out run", "no_worse is")
