"""What release 1.2 wrote still opens, verifies, resumes and grows. These fixtures are never regenerated.

To keep them small, their pictures and pages were left out, and so was the checkpoint of `finished/train`.
"""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT, cli, contents, known_keys, played, refused, slow_among

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

FIXTURES = ROOT / "tests" / "fixtures" / "release-1.2"
COMMANDS = tomllib.loads((FIXTURES / "commands.toml").read_text("utf-8"))
COMMANDS["three"] += " --seating rotate"
SUPERSEDED = ["position", "analyze", "coach", "discover"]  # their method has changed


@pytest.fixture(autouse=True)
def _copies(_in_an_empty_folder):
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


def written_in(folder):
    return json.loads(Path(folder, "result.json").read_text("utf-8")) | {"spec": None}


@pytest.mark.parametrize("name", [*COMMANDS, "train"])
def test_a_finished_folder_opens_with_the_figures_that_it_stored_and_verifies(name):
    written = written_in(folder := f"finished/{name}")
    assert known_keys(written, durak_sim.load(folder).to_dict() | {"spec": None}) == written
    shutil.rmtree("players")
    verdict = durak_sim.verify(folder, every_block=True, run_stored=True)
    assert [fault for fault in verdict.faults if not re.search(r"\.(png|html) is missing", fault)] == []
    cli(f"report {folder}")
    assert Path(folder, "report.html").exists()


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_an_unfinished_folder_is_shown_and_carried_on(name):
    assert "UNFINISHED" in cli(f"report unfinished/{name}").out
    carried, fresh = (cli(f"{COMMANDS[name]} --out {out}") for out in (f"unfinished/{name}", "fresh"))
    assert (played(carried) == played(fresh)) == (name in SUPERSEDED)
    assert contents(f"unfinished/{name}") == contents("fresh")


GROWING = ["run", "three", "match", "tournament", "sweep", "review", "ablate"]


@pytest.mark.parametrize("name", slow_among(GROWING, "review"))
def test_a_finished_folder_grows(name):
    line = re.sub(r"(--games|--matches) (\d+)", lambda found: f"{found[1]} {2 * int(found[2])}", COMMANDS[name])
    grown, fresh = (cli(f"{line} --out {out}") for out in (f"finished/{name}", "fresh"))
    is_of_lines = name == "ablate"  # it now also plays the base and each of the two lines alone, which is 3 of 8 jobs
    assert played(grown) == played(fresh) * (11 / 16 if is_of_lines else 1 / 2)
    assert contents(f"finished/{name}") == contents("fresh")


@pytest.mark.parametrize("name", SUPERSEDED)
@pytest.mark.slow
def test_a_folder_of_an_earlier_method_has_its_hashes_checked_and_is_done_again(name):
    cli(f"report finished/{name}")  # the fixtures are kept without their pages
    assert "hashes" in cli(f"verify finished/{name}").out
    again, fresh = (cli(f"{COMMANDS[name]} --out {out}") for out in (f"finished/{name}", "fresh"))
    assert (played(again), contents(f"finished/{name}")) == (played(fresh), contents("fresh"))


def test_the_refusal_of_a_rotated_folder_names_the_flag_for_it():
    refused(f"{COMMANDS['three'].removesuffix(' --seating rotate')} --out finished/three", "--seating rotate")


def test_a_file_that_was_only_guessed_may_change_and_is_no_longer_copied():
    Path("players/notes.txt").write_text("Other notes.")
    cli(f"{COMMANDS['run']} --out finished/run")
    assert not list(Path("finished/run").rglob("*.txt"))


def test_playbooks_and_weights_play_as_they_did():
    found = cli("run finished/train/player.py champion --rules duel --games 8 --json").json
    assert found["strategies"][0]["score"] == written_in("finished/train")["score"]
    found = cli("run finished/discover/found.playbook lowest --rules duel --games 400 --json").json
    assert found["strategies"][0]["score"] == written_in("finished/discover")["score"]


@pytest.mark.slow
def test_a_checkpoint_resumes():
    pytest.importorskip("torch")
    assert "train: 96 of" not in cli("train --rules duel --games 192 --test-games 8 --out unfinished/train").err
    assert list(durak_sim.load("unfinished/train").curve.games) == [96, 192]
