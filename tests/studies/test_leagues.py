"""Labels, gauntlets, anchors, and leagues that grow."""

import re
from pathlib import Path

import pandas as pd
import pytest
from conftest import cli, contents, plugin, refused, write

import durak_sim
from durak_sim.common.wording import label
from durak_sim.storage.tallies import TallyFile

pytestmark = pytest.mark.usefixtures("undrawn")

DOORMAT = "@strategy\ndef doormat(view):\n    return lowest_card(view.legal) * (view.phase == Phase.LEAD)"


def test_a_label_names_an_entrant_everywhere():
    shown = cli("run v2=taker:until_stock=3 'old one=lowest' --games 4 --per-game --record g.jsonl --out run").out
    assert ("v2" in shown, "taker" in shown) == (True, False)
    assert set(pd.read_parquet("run/games.parquet").strategy_0) == {"v2", "old one"}
    assert '"old one"' in Path("g.jsonl").read_text("utf-8")
    cli("verify run")
    assert durak_sim.run({"a": "lowest", "b": "lowest"}, games=2).strategies.strategy.tolist() == ["a", "b"]
    refused("tournament a=lowest a=thrifty", "'a' names two different entrants")


def test_labels_change_no_figure_and_replay_nothing():
    line = "--rules duel --games 100 --json --out run"
    plain, labelled = cli(f"tournament random lowest {line}"), cli(f"tournament a=random z=lowest {line}")
    assert (labelled.json["table"], labelled.json["names"]) == (plain.json["table"], ["a", "z"])
    assert "Played" not in labelled.err


def test_a_file_whose_name_has_an_equals_sign_is_no_label():
    plugin("lr=0.1/bot.py", DOORMAT)
    names = cli("tournament lr=0.1/bot.py x=lr=0.1/bot.py --games 2 --json").json["names"]
    assert names == ["lr=0.1/bot.py", "x"]


def test_long_specs_are_shortened_and_stay_apart():
    one, two = (label(f"net:w={[0.125] * 20 + [n] + [0.125] * 20},depth=3".replace(" ", "")) for n in (1, 2))
    assert re.fullmatch(r"net:w=\[…\],depth=3 ~\w{4}", one)
    assert one != two


@pytest.mark.parametrize("rules", ["duel", "classic"])
def test_a_gauntlet_plays_only_its_pairings(rules):
    flags = f"--rules {rules} --games 400 --json"
    whole = cli(f"tournament pairs taker lowest random {flags}").json
    gauntlet = cli(f"tournament pairs taker --against lowest random {flags} --why --out run").json
    for i, row in enumerate(whole["table"]):
        assert gauntlet["table"][i] == [own if i == j or (i < 2) != (j < 2) else None for j, own in enumerate(row)]
    assert {own["nash"] for own in gauntlet["ratings"]} == {None}
    cli("verify run")


def test_a_top_level_against_makes_no_gauntlet():
    write(
        "e.toml",
        "against = 'random'\nstrategies = ['lowest', 'thrifty']\n"
        "study = [{kind='compare', max_games=8}, {kind='tournament', games=8}]",
    )
    assert cli("experiment e.toml --json").json["studies"][1]["names"] == ["lowest", "thrifty"]


def test_with_an_anchor_a_bot_that_never_scores_widens_no_other_interval():
    def ratings(*more):
        result = durak_sim.tournament("lowest", "thrifty", "pairs", *more, anchor="lowest", rules="duel", games=4000)
        return {own["name"]: own for own in result.to_dict()["ratings"]}, result

    (alone, _), (beside, result) = ratings(), ratings(f"mat={plugin('doormat.py', DOORMAT)}")
    assert beside["lowest"]["elo"] == {"mean": 0, "low": 0, "high": 0}
    assert beside["pairs"]["elo"] == pytest.approx(alone["pairs"]["elo"], abs=0.1)
    assert (beside["mat"]["open"], beside["pairs"]["open"]) == (["low"], [])
    assert re.search(r"mat +-[\d,]+ \(-[\d,]+ or less\)", repr(result))
    refused("tournament lowest thrifty --anchor lowset", "Did you mean lowest?")


@pytest.mark.parametrize(
    ("before", "after", "games"),
    [
        ("lowest random thrifty", "pairs thrifty taker random lowest", 700),
        ("pairs --against lowest random", "taker pairs --against lowest random", 200),
        ("pairs --against lowest random", "lowest random pairs --anchor lowest", 100),
    ],
)
def test_a_league_grows_by_its_new_pairings_alone(before, after, games):
    cli(f"tournament {before} --games 100 --out run")
    assert f"Played {games} games" in cli(f"tournament {after} --games 100 --out run").err
    cli(f"tournament {after} --games 100 --out clean")
    assert contents("run") == contents("clean")
    refused(f"tournament {before} --games 100 --out run", "there and not here")


def test_an_unfinished_league_can_gain_entrants_too(cut_short):
    cut_short("tournament lowest thrifty random --games 400 --out run", 500)
    cut_short("tournament pairs lowest thrifty random --games 400 --out run", 500)
    for out in ("run", "clean"):
        cli(f"tournament taker pairs lowest thrifty random --games 400 --out {out}")
    assert contents("run") == contents("clean")


def test_pairings_advance_together(cut_short):
    cut_short("tournament lowest thrifty pairs random --games 1M --out run", 2000)
    deals = [ledger.deals for ledger in TallyFile(Path("run/tallies.parquet")).read().values()]
    assert (len(deals), max(deals) - min(deals) <= 32) == (6, True)


def test_equals_tie_and_share_the_equilibrium():
    result = durak_sim.tournament("thrifty", "teammate", "lowest", rules="duel", games=4000)
    assert result.ratings.nash.tolist() == [0.5, 0.5, 0]
    assert "teammate and thrifty tie for the highest rating" in result.finding
    assert (
        "with 1 other setting"
        in durak_sim.sweep("thrifty", "lowest", vary={"attack_limit": [30, 40]}, games=10).finding
    )


def test_a_deal_without_a_penalty_point_hides_no_mean():
    """Among the first deals of these two there is one of which both games are drawn."""
    league = durak_sim.tournament("casual:slips=0", "thrifty", rules="transfer", games=2000)
    assert league.ratings.penalty.between(0.4, 0.5).all()
