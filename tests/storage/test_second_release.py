"""What release 1.1 wrote still opens, verifies, resumes and grows. These fixtures are never regenerated.

To keep them small, their pictures and pages were left out, and so was the checkpoint of `trained`.
"""

import json
import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from conftest import ROOT, cli, contents, known_keys, played, write

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")


@pytest.fixture(autouse=True)
def _copies(_in_an_empty_folder, monkeypatch):
    shutil.copytree(ROOT / "tests" / "fixtures" / "release-1.1", ".", dirs_exist_ok=True)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for `cmd:python`


def faults_but_for_pictures(folder, *given, **options):
    verdict = durak_sim.verify(folder, *given, every_block=True, **options)
    assert verdict.replayed == verdict.blocks > 0
    return [fault for fault in verdict.faults if not re.search(r"\.(png|html) is missing", fault)]


@pytest.mark.parametrize("folder", ["finished", "trained", "from-cell", "loose-sources"])
def test_a_finished_folder_opens_whole(folder):
    written = json.loads(Path(folder, "result.json").read_text("utf-8"))
    assert known_keys(written, durak_sim.load(folder).to_dict()) == written


@pytest.mark.parametrize("folder", ["finished", "trained"])
def test_a_finished_folder_verifies_by_its_stored_sources(folder):
    shutil.rmtree("players")
    assert faults_but_for_pictures(folder, run_stored=True) == []


def test_the_rows_of_moves_open():
    moves = durak_sim.load("finished").studies[1].moves
    assert (moves.game.nunique(), set(moves.strategy)) == (8, {"players/cheap.py", "cmd:python players/noisy.py"})


@pytest.mark.slow
def test_an_unfinished_folder_resumes_and_both_grow():
    assert "UNFINISHED" in cli("report unfinished").out
    assert 0 < played(cli("experiment studies.toml --out unfinished")) <= 20
    assert durak_sim.load("unfinished").studies[1].moves.equals(durak_sim.load("finished").studies[1].moves)
    write("studies.toml", Path("studies.toml").read_text("utf-8").replace("= 8", "= 12"))
    games = [played(cli(f"experiment studies.toml --out {out}")) for out in ("finished", "unfinished", "fresh")]
    assert games == [28, 28, 84]
    assert contents("finished") == contents("unfinished") == contents("fresh")


def test_a_bot_from_a_notebook_grows():
    bot = runpy.run_path("cell.py")["FromCell"]
    assert durak_sim.run(bot, "lowest", rules="duel", games=8, threads=1, out="from-cell").to_dict()["games"] == 8


def test_a_trained_player_plays_as_it_did():
    found = cli("run trained/player.py champion --rules duel --games 8 --json").json
    written = json.loads(Path("trained/result.json").read_text("utf-8"))
    assert found["strategies"][0]["score"] == written["score"]
    assert cli("run trained/player.py lowest --rules duel --games 200 --json").json["bouts"]["mean"] == 17.66


def test_a_folder_with_a_trained_player_grows():
    assert played(cli("run trained/player.py lowest --rules duel --games 100 --out with-trained")) == 60


@pytest.mark.slow
def test_a_checkpoint_resumes_and_trains_further():
    pytest.importorskip("torch")
    for games in (960, 1152):
        outcome = cli(f"train --rules duel --games {games} --test-games 8 --out training")
        assert "train: 96 of" not in outcome.err
        curve = durak_sim.load("training").curve.games
        assert (curve.iloc[0], curve.iloc[-1]) == (96, games)
    assert durak_sim.verify("training", "training/player.py")


def test_an_older_match_among_four_sides_gets_its_outright_wins_once_it_is_played_on():
    match = durak_sim.load("finished").studies[3]
    assert (match.results, "won" in match.to_markdown(), " won " in str(match)) == (None, False, False)
    again = durak_sim.experiment("studies.toml", out="finished").studies[3]
    assert again.results.equals(durak_sim.match("thrifty", "lowest", rules="classic", matches=8, seed=2).results)


def test_a_folder_whose_sources_have_strays_and_gaps_grows():
    line = "tournament players/inspecting.py players/late.py --rules duel --games 8 --out"
    assert [played(cli(f"{line} {out}")) for out in ("loose-sources", "fresh")] == [4, 8]
    assert contents("loose-sources") == contents("fresh")
