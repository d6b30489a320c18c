"""`tournament --vary`."""

from pathlib import Path

import pytest
from conftest import cli, contents, played, refused

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn")

TABLES = [[0, 1, 2, 3], [0, 0, 0, 1]]


@pytest.mark.parametrize("options", [{}, {"against": "veteran"}, {"pairs": True}, {"anchor": "lowest", "why": True}])
def test_each_league_is_the_tournament_under_its_rules(options):
    options |= {"games": 240, "seed": 3}
    result = durak_sim.tournament("lowest", "thrifty", vary={"deck": [32, 36], "transfer": "no,yes"}, **options)
    leagues = result.to_dict()["leagues"]
    assert [league["values"] for league in leagues] == [
        {"deck": deck, "transfer": transfer} for deck in (32, 36) for transfer in (False, True)
    ]
    for league in leagues:
        alone = durak_sim.tournament("lowest", "thrifty", rules=league["values"], **options)
        for key in ("ratings", "table", "beats"):
            assert league[key] == alone.to_dict()[key]
        deck, transfer = league["values"].values()
        rows = result.ratings[(result.ratings.deck == deck) & (result.ratings.transfer == transfer)]
        assert list(rows.elo) == list(alone.ratings.elo)
    assert list(result.leagues.columns[:3]) == ["deck", "transfer", "strategy"]


def test_the_headline_says_that_the_winner_is_the_same():
    result = durak_sim.tournament("lowest", "champion", "thrifty", vary={"penalties": TABLES}, unit="match", games=800)
    assert result.finding == "The winner is the same in both settings: champion has the highest rating in matches."
    assert result.to_dict()["verdict"] == "same"
    assert list(result.leagues[result.leagues.winner].strategy) == ["champion", "champion"]


def test_the_headline_says_who_wins_where():
    tables = [[0, 1, 2, 3], [0, 1, 3, 6]]
    result = durak_sim.tournament("lowest", "thrifty", vary={"penalties": tables}, unit="match", games="100k")
    assert result.finding == (
        "The winner depends on the rules. In matches, lowest has the highest rating with penalties=[0,1,2,3], "
        "and thrifty with penalties=[0,1,3,6]."
    )
    assert [league["winner"] for league in result.to_dict()["leagues"]] == ["lowest", "thrifty"]


def test_luck_does_not_make_the_winner_depend_on_the_rules():
    line_up = {"a": "random", "b": "random"}
    results = [durak_sim.tournament(line_up, vary={"hand": "3..6"}, games=64, seed=seed) for seed in range(20)]
    assert {result.to_dict()["verdict"] for result in results} == {"unclear"}
    means = [result.leagues[result.leagues.strategy == "a"].elo for result in results]
    assert any(elo.min() < 0 < elo.max() for elo in means)
    assert "do not settle whether the winner is the same in all 4 settings" in results[0].finding


def test_a_gauntlet_of_one_has_a_range_and_no_winner():
    outcome = cli("tournament thrifty --against lowest --vary deck=32,36 --games 400")
    assert "goes from" in outcome.words
    assert "winner" not in outcome.out


def test_it_resumes_grows_and_verifies(cut_short):
    cut_short("tournament lowest thrifty --vary deck=32,36 --vary hand=5,6 --games 400 --out run", 1000)
    assert "UNFINISHED" in cli("report run").out
    cli("tournament lowest thrifty --vary deck=32,36 --vary hand=5,6 --games 400 --out run")
    line = "tournament random thrifty lowest --vary hand=5,6 --vary deck=32,36 --games 800"
    grown, fresh = (cli(f"{line} --out {out}") for out in ("run", "clean"))
    assert played(fresh) - played(grown) == 4 * 400
    assert contents("run") == contents("clean")
    assert durak_sim.verify("run")
    assert durak_sim.load("run").leagues.equals(durak_sim.load("clean").leagues)
    assert Path("run/leagues.csv").read_text("utf-8").startswith("hand,deck,strategy,elo,")
    refused(f"{line.replace('32,36', '36,40')} --out run", "vary deck is")
    refused("tournament random thrifty lowest --games 800 --out run", "vary")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary until_stock=1,2", "unknown rule option"),
        ("--vary target=4,8", "Add --unit match"),
        ("--vary deck=36,36", "listed twice"),
        ("--vary deck=36,20", "with deck=20"),
        ("--vary players=4,6 --set deck=52 --pairs", "with players=6"),
        ("--vary attack_limit=1..52 --vary deck=36,52", "limit of 100"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, words):
    refused(f"tournament taker lowest {flags}", words)


def test_habits_that_do_not_fit_the_terminal_are_counted():
    outcome = cli("tournament lowest thrifty random --vary attack_limit=2..6 --vary hand=5,6 --games 8 --why")
    assert "rows of 30, and --full has them all" in outcome.words


def test_a_large_grid_fits_the_terminal():
    line = "tournament lowest thrifty pairs taker --pairs --vary attack_limit=2..6 --vary hand=2..6 --games 8"
    lines = cli(line).out.splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 100
