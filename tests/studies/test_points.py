"""--points, in every study that plays matches."""

import pytest
from conftest import cli, contents, refused, write

import durak_sim
from durak_sim.storage.plan import KINDS

pytestmark = pytest.mark.usefixtures("undrawn")

BEHIND = "--unit match --points 3,0,3,1"


def score_in_a_match(first, second, points="3,0,3,1", matches=800, **options):
    data = durak_sim.match(f"ours={first}", f"theirs={second}", points=points, matches=matches, **options).to_dict()
    return data["sides"][0]["score"]["mean"]


def test_every_study_that_can_play_matches_has_it():
    of_matches = {kind for kind, options in KINDS.items() if kind == "match" or options.defaults().get("unit")}
    assert len(of_matches) == 9
    assert all("points" in KINDS[kind].flags() for kind in of_matches)


@pytest.mark.parametrize(
    ("line", "score_in"),
    [
        ("tournament thrifty lowest --games 800", lambda data: data["table"][0][1]),
        ("tournament thrifty --against lowest --games 800", lambda data: data["table"][0][1]),
        ("sweep thrifty lowest --vary deck=36,32 --games 800", lambda data: data["cells"][0]["score"]),
        ("ablate taker:until_stock=24 --against lowest --games 800", lambda data: data["score"]),
        (
            "tune taker:until_stock=24 --against lowest --games 40 --generations 1 --test-games 800",
            lambda data: data["start"],
        ),
        ("review thrifty --against lowest --by pairs --games 800", lambda data: data["score"]),
        pytest.param(
            "discover thrifty --against lowest --lines 1 --steps 1 --games 400 --test-games 800",
            lambda data: data["start"],
            marks=pytest.mark.slow,
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_the_first_side_scores_what_it_does_in_a_match_from_those_points(line, score_in):
    data = cli(f"{line} {BEHIND} --json").json
    assert data["points"] == [3, 0, 3, 1]
    assert score_in(data)["mean"] == pytest.approx(score_in_a_match(line.split()[1], "lowest"))
    assert score_in(data)["high"] < 0.3


def test_compare_says_when_the_two_do_not_start_alike():
    outcome = cli(f"compare veteran lowest {BEHIND}")
    assert "veteran loses to lowest in matches from 6:1 behind" in outcome.words
    assert "does not say which plays better" in outcome.words
    fair = cli(f"compare veteran lowest {BEHIND} --against thrifty")
    assert "veteran does better than lowest against thrifty in matches from 6:1 behind" in fair.words
    assert "does not say" not in fair.words


def test_compare_gives_both_the_first_points_against_a_third():
    data = cli(f"compare veteran lowest {BEHIND} --against thrifty --min-games 1600 --max-games 1600 --json").json
    gap = score_in_a_match("veteran", "thrifty") - score_in_a_match("lowest", "thrifty")
    assert data["observed"] == pytest.approx(gap)


def test_in_a_league_each_entrant_has_both_starts():
    league = durak_sim.tournament("lowest", "veteran", unit="match", points=[3, 0, 3, 1], games=800)
    for row in ("lowest", "veteran"):
        for column in ("lowest", "veteran"):
            assert league.table.loc[row, column] == pytest.approx(score_in_a_match(row, column))
    assert league.table.max().max() < 0.5
    assert "veteran beats lowest in matches from 6:1, played both ways round" in league.finding
    assert list(league.ratings.strategy) == ["veteran", "lowest"]


def test_the_habits_of_a_league_are_those_from_the_first_points():
    league = durak_sim.tournament("lowest", "veteran", unit="match", points=[3, 0, 3, 1], games=2000, why=True)
    for name, rows in league.trumps.groupby("strategy"):
        assert (rows.share * rows.score).sum() == pytest.approx(league.table.loc[name].mean())


def test_among_three_compare_gives_the_gap_between_two_real_scores():
    options = {"rules": {"preset": "classic", "players": 3}, "points": "3,0,1"}
    result = durak_sim.compare("veteran", "lowest", unit="match", min_games=2400, max_games=2400, **options)
    tables = [["veteran", "lowest", "lowest"], ["lowest", "veteran", "veteran"]]
    ours, theirs = (durak_sim.match(*table, matches=1200, seating="rotate", **options) for table in tables)
    assert result.to_dict()["observed"] == pytest.approx(ours.strategies.score[0] - theirs.strategies.score[0])
    assert "percentage points more" in result.finding


@pytest.mark.parametrize(
    ("points", "cannot_win"), [("3,0,3,1", True), ("0,3,1,3", True), ("3,1,3,1", False), ("3,0,2,0", False)]
)
def test_it_says_when_the_side_behind_cannot_win(points, cannot_win):
    outcome = cli(f"sweep champion lowest --vary deck=32,36 --unit match --points {points} --games 40")
    assert ("cannot win from there" in outcome.words) == cannot_win
    assert "does not say which plays better" in outcome.words
    sides = cli(f"match champion lowest --points {points} --matches 4000 --json").json["strategies"]
    assert (min(side["won"]["mean"] for side in sides) == 0) == cannot_win


def test_a_pair_is_named_as_it_is_seated():
    league = durak_sim.tournament("veteran", "lowest", pairs=True, against="thrifty", unit="match", points="3,0,0,0")
    team = next(name for name in league.table.index if "+" in name)
    played = score_in_a_match(team, "thrifty", "3,0,0,0", matches=league.to_dict()["games"])
    assert league.table.loc[team, "thrifty"] == pytest.approx(played, abs=0.004)
    swapped = score_in_a_match("+".join(reversed(team.split("+"))), "thrifty", "3,0,0,0", matches=100_000)
    assert abs(swapped - played) > 0.008


def test_a_level_start_needs_no_mirrors():
    line = "tournament lowest thrifty --unit match --games 200 --json"
    assert cli(f"{line} --points 0,0,0,0").json == cli(line).json
    table = cli(f"{line} --points 2,2,2,2").json["table"]
    assert table[0][1]["mean"] + table[1][0]["mean"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compare thrifty lowest --points 3,0,3,1", "Add --unit match"),
        ("tune taker --against lowest --points 3,0,3,1", "Add --unit match"),
        ("discover --unit match --points 3,0", "4 numbers"),
        ("ablate taker --unit match --points 0,0", "4 numbers"),
        ("tournament thrifty lowest --unit match --points 4,0,0,0", "already ended"),
        ("compare random champion --against lowest --unit match --points 3,0,3,0", "loses the match whatever"),
        ("discover --unit match --points 0,3,0,3", "wins the match whatever"),
        ("match thrifty lowest --points 6:1", "6:1 is 3,0,3,1"),
        (f"sweep thrifty lowest {BEHIND} --vary target=4,3", "with target=3"),
        (f"tournament thrifty lowest {BEHIND} --vary target=4,3", "with target=3"),
        (f"compare thrifty lowest {BEHIND} --no-worse", "--against"),
    ],
)
def test_points_that_cannot_be_played_are_refused(line, words):
    refused(line, words)


def test_points_at_the_top_of_an_experiment_are_for_its_matches():
    top = "points = [3, 0, 3, 1]\nkind = 'tournament'\nstrategies = ['thrifty', 'lowest']\ngames = 40\n"
    write("e.toml", f"{top}[[study]]\n[[study]]\nunit = 'match'\n[[study]]\nunit = 'match'\npoints = []")
    studies = cli("experiment e.toml --json").json["studies"]
    assert [study.get("points") for study in studies] == [None, [3, 0, 3, 1], None]
    write("rounds.toml", f"{top}[[study]]")
    refused("experiment rounds.toml", "no study in it plays matches")


def test_a_folder_grows_verifies_and_takes_no_other_points(cut_short):
    line = "tournament thrifty lowest random --unit match"
    cut_short(f"{line} --points 3,0,3,1 --games 400 --out run", 1500)
    assert "UNFINISHED" in cli("report run").out
    for out in ("run", "clean"):
        cli(f"{line} --points 3,0,3,1 --games 800 --out {out}")
    assert contents("run") == contents("clean")
    assert durak_sim.verify("run")
    refused(f"{line} --points 0,3,1,3 --games 800 --out run", "points is")


def test_the_printed_commands_keep_the_points():
    result = durak_sim.tune(
        "taker", against="lowest", unit="match", points="3,0,3,1", games=40, generations=1, test_games=40
    )
    assert "--points 3,0,3,1" in result._pages[0].command
    assert "durak-sim ablate" in next(line for line in str(result).splitlines() if "--points 3,0,3,1" in line)


@pytest.mark.slow
def test_a_training_practises_and_is_tested_from_them():
    pytest.importorskip("torch")
    line = "train --against lowest --rules duel --unit match --games 64 --test-games 200 --out t --json"
    assert cli(f"{line} --points 3,0").json["score"]["high"] < 0.75
    assert durak_sim.load("t").curve.score.max() < 0.8
    refused(line, "points is")
