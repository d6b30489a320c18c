"""Folders that release 1.0 wrote still open, verify, resume and grow. These fixtures are never regenerated."""

import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT, cli, contents, refused, write

import durak_sim
from durak_sim import InputError
from durak_sim.common.files import file_digest
from durak_sim.storage.folder import RunFolder

pytestmark = pytest.mark.usefixtures("undrawn")

FIXTURES = ROOT / "tests" / "fixtures"
LEAGUE = "tournament thrifty teammate lowest random --rules duel"
EVERY_KIND = """
title = "A folder of format 1"
seed = 1
rules = "duel"
strategies = ["bots/patient.py", "random"]
games = {games}
generations = 2
study = [
    {{ kind = "run", per_game = true }},
    {{ kind = "tournament", unit = "match", why = true }},
    {{ kind = "compare", against = "lowest", max_games = {twice} }},
    {{ kind = "sweep", vary = {{ extra = [0, 5] }} }},
    {{ kind = "tune", strategy = "bots/patient.py", against = "lowest", games = 12, test_games = {games} }},
    {{ kind = "analyze", policy = "lowest", hand = "6S 7S", trump = "KH", samples = {games} }},
    {{ kind = "match", matches = {games} }},
]
"""


@pytest.fixture(autouse=True)
def _copies(_in_an_empty_folder):
    shutil.copytree(FIXTURES / "release-1.0", ".", dirs_exist_ok=True)
    shutil.copytree(FIXTURES / "format-1", "every-kind")


def tallied(written, now):
    """`now`, cut down to the keys of `written`, and both without the ends of intervals."""
    if isinstance(written, dict):
        return {key: tallied(own, now[key]) for key, own in written.items() if key not in ("low", "high")}
    return [tallied(*pair) for pair in zip(written, now, strict=True)] if isinstance(written, list) else now


def test_every_kind_of_study_opens_whole_and_verifies():
    """Its pictures were left out, to keep it small; `report` draws them again."""
    written = json.loads(Path("every-kind/result.json").read_text("utf-8"))
    assert tallied(written, durak_sim.load("every-kind").to_dict()) == tallied(written, written)
    cli("report every-kind")
    cli("verify every-kind --all --run-stored")


def test_every_kind_of_study_grows():
    shutil.copytree("every-kind/sources/ed485f6691e7e8d6", "bots")
    write("e.toml", EVERY_KIND.format(games=40, twice=80))
    grown, fresh = (cli(f"experiment e.toml --out {out}") for out in ("every-kind", "fresh"))
    played = [int(own.err.split("Played ")[1].split()[0].replace(",", "")) for own in (grown, fresh)]
    assert played[0] < played[1] - 2 * 11 * 12
    assert contents("every-kind") == contents("fresh")


def test_a_corrected_figure_still_verifies_and_is_named():
    outcome = cli("verify league --all")
    assert "have been corrected since durak-sim 1.0.0: " in outcome.out
    assert "ratings nash" in outcome.out
    cli("report league")
    assert "corrected" not in cli("verify league").out


def test_a_forged_figure_is_not_passed_off_as_corrected():
    folder, path = RunFolder(Path("league")), Path("league/result.json")
    result, manifest = json.loads(path.read_text("utf-8")), folder.read_manifest()
    result["table"][0][2]["mean"] = 0.9
    path.write_text(json.dumps(result))
    manifest["files"]["result.json"] = file_digest(path)
    folder.seal(manifest)
    assert "table mean differs" in cli("verify league", code=1).out


def test_a_finished_league_answers_and_grows():
    assert "Played" not in cli(f"{LEAGUE} --games 200 --out league").err
    assert "Played 1,800 games" in cli(f"{LEAGUE} pairs --games 300 --out league").err
    cli(f"{LEAGUE} pairs --games 300 --out fresh")
    assert contents("league") == contents("fresh")


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("experiment unfinished.toml", "unfinished"),
        ("tournament thrifty pairs lowest random --rules duel --games 200", "unfinished-league"),
    ],
)
def test_an_unfinished_folder_is_shown_and_carried_on(line, folder):
    assert "UNFINISHED" in cli(f"report {folder}").out
    carried, fresh = cli(f"{line} --out {folder}"), cli(f"{line} --out fresh")
    assert carried.err.split(" in ")[0] != fresh.err.split(" in ")[0]
    assert contents(folder) == contents("fresh")
    cli(f"verify {folder} --all")


def test_the_unlisted_parts_of_release_1_are_told_from_a_users_files():
    pd.DataFrame({"game": [1], "rotation": [0]}).to_parquet("unfinished/02-run/games.parquet.2024")
    cli("experiment unfinished.toml --out unfinished")
    assert sorted(path.name for path in Path("unfinished/02-run").glob("games*")) == [
        "games.parquet",
        "games.parquet.2024",
    ]


def test_a_notebooks_strategy_is_carried_on_unless_it_has_changed():
    def carry_on(old, new):
        write("edited.py", Path("notebook.py").read_text("utf-8").replace(old, new))
        wary = runpy.run_path("edited.py")["wary"]
        return durak_sim.run(wary, "lowest", rules="duel", games=200, out="unfinished-notebook")

    with pytest.raises(InputError, match="source has changed"):
        carry_on("UNTIL = 20", "UNTIL = 21")
    assert carry_on("unrelated", "other").to_dict()["games"] == 200


def test_an_option_that_the_folder_does_not_know_counts_as_its_default():
    folder = RunFolder(Path("league"))
    manifest = folder.read_manifest()
    del manifest["studies"][0]["rules"]["pile_on"], manifest["studies"][0]["options"]["why"]
    folder.seal(manifest)
    refused(f"{LEAGUE} --games 200 --set pile_on=false --out league", "pile_on is True there and False here")
    assert "Played" not in cli(f"{LEAGUE} --games 200 --out league").err


def test_a_folder_that_lists_a_built_in_twice_grows():
    """Its pictures were left out."""
    assert cli("run borrower.py lowest --games 40 --out borrowing --json").json["games"] == 40
