"""What release 1.3 wrote still opens, verifies, resumes and grows. These fixtures are never regenerated.

To keep them small, their pictures and pages were left out, and so was the checkpoint of `finished/train`.
"""

import io
import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT, cli, contents, known_keys, played, refused, slow_among

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

FIXTURES = ROOT / "tests" / "fixtures" / "release-1.3"
COMMANDS = tomllib.loads((FIXTURES / "commands.toml").read_text("utf-8"))
PLAYBOOKS = json.loads((FIXTURES / "playbooks.json").read_text("utf-8"))
# The flag that gives the old games where a default has been mended. The refusal of the old command names it.
STEPS = {
    "neighbours": "--seating neighbours",
    "labelled": "--seating neighbours",
    "separate": "--seating rotate",
    "compare-of-four": "--alone",
}
OLD_COMMANDS = dict(COMMANDS)
COMMANDS |= {name: f"{COMMANDS[name]} {flag}" for name, flag in STEPS.items()}
# These asked for what has no effect, or had a playbook that was misread. Their folders open and verify.
REFUSED = {"sweep-of-targets": "--unit match", "ablate-loose": "Did you mean: lead: avoid trump if stock > 4"}
SUPERSEDED = ["position", "coach", "discover"]  # their method has changed
COUNTING = [name for name, line in COMMANDS.items() if re.match("run|match|tournament|sweep|ablate|review", line)]
GROWING = [name for name in COUNTING if name not in (*REFUSED, "pairs-typed")]


@pytest.fixture(autouse=True)
def _copies(_in_an_empty_folder, monkeypatch, request):
    """A test of one named folder gets no other."""
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}

    def other_folders(parent, names):
        holds_run_folders = Path(parent).name in ("finished", "unfinished")
        return set(names) - {parameters["name"]} if holds_run_folders and "name" in parameters else ()

    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True, ignore=other_folders)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def written_in(folder):
    return json.loads(Path(folder, "result.json").read_text("utf-8")) | {"spec": None}


def doubled(line):
    return re.sub(r"(--games|--matches) (\d+)", lambda found: f"{found[1]} {2 * int(found[2])}", line)


@pytest.mark.parametrize("name", [*COMMANDS, "train"])
def test_a_finished_folder_opens_with_the_figures_that_it_stored_and_verifies(name):
    folder = f"finished/{name}"
    written = written_in(folder)
    assert known_keys(written, durak_sim.load(folder).to_dict() | {"spec": None}) == written
    shutil.rmtree("players")
    verdict = durak_sim.verify(folder, every_block=True, run_stored=True)
    assert [fault for fault in verdict.faults if not re.search(r"\.(png|html) is missing", fault)] == []
    assert verdict.replayed == verdict.blocks
    assert (verdict.blocks == 0) == (name in SUPERSEDED)
    cli(f"report {folder}")
    assert Path(folder, "report.html").exists()


@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in (*REFUSED, *SUPERSEDED)])
@pytest.mark.slow
def test_an_unfinished_folder_is_shown_and_carried_on(name):
    assert "UNFINISHED" in cli(f"report unfinished/{name}").out
    carried = cli(f"{COMMANDS[name]} --out unfinished/{name}")
    fresh = cli(f"{COMMANDS[name]} --out fresh")
    assert played(carried) < played(fresh)
    assert contents(f"unfinished/{name}") == contents("fresh")


@pytest.mark.parametrize("folder", [f"{state}/{name}" for state in ("finished", "unfinished") for name in SUPERSEDED])
@pytest.mark.slow
def test_a_folder_of_an_earlier_method_is_shown_and_done_again(folder):
    assert ("UNFINISHED" in cli(f"report {folder}").out) == folder.startswith("unfinished")
    line = COMMANDS[Path(folder).name]
    again = cli(f"{line} --out {folder}")
    fresh = cli(f"{line} --out fresh")
    assert (played(again), contents(folder)) == (played(fresh), contents("fresh"))


@pytest.mark.parametrize(("name", "step"), (STEPS | REFUSED).items())
def test_where_the_old_command_is_refused_the_message_names_the_step(name, step):
    before = contents(f"finished/{name}")
    refused(f"{OLD_COMMANDS[name]} --out finished/{name}", step)
    assert contents(f"finished/{name}") == before


@pytest.mark.parametrize("name", slow_among(GROWING, "program", "review"))
def test_a_finished_folder_grows(name):
    line = doubled(COMMANDS[name])
    grown = cli(f"{line} --out finished/{name}")
    fresh = cli(f"{line} --out fresh")
    is_of_lines = name == "ablate"  # it now also plays the base and each of the two lines alone, which is 3 of 8 jobs
    assert played(grown) == played(fresh) * (11 / 16 if is_of_lines else 1 / 2)
    assert contents(f"finished/{name}") == contents("fresh")


def test_a_folder_that_grows_loses_the_copies_that_should_not_have_been_made():
    cli(f"{doubled(COMMANDS['program'])} --out finished/program")
    assert [path.name for path in Path("finished/program/sources").rglob("*.*")] == ["prog.py"]


def test_pairs_whose_members_sat_in_the_order_of_typing_are_played_again():
    """Only the pairing of the two pure teams is of use."""
    line = doubled(COMMANDS["pairs-typed"])
    grown = cli(f"{line} --out finished/pairs-typed")
    fresh = cli(f"{line} --out fresh")
    assert played(fresh) - played(grown) == 160
    assert contents("finished/pairs-typed") == contents("fresh")


@pytest.mark.parametrize("name", PLAYBOOKS)
def test_a_playbook_in_a_form_of_the_manual_is_read_and_plays_as_it_did(name):
    (then,) = PLAYBOOKS[name]["read"]["strategies"]
    (now,) = cli(f"strategies playbooks/{name} --json").json["strategies"]
    assert known_keys(then, now) == then
    result = cli(f"run playbooks/{name} lowest --set lead=set --games 2000 --json").json
    assert result["strategies"][0] == PLAYBOOKS[name]["played"]


def test_a_match_that_was_left_is_carried_on(monkeypatch):
    before = json.loads(Path("played/games.jsonl").read_text("utf-8"))["steps"]
    monkeypatch.setattr("sys.stdin", io.StringIO("1\nquit\n"))
    cli("play --resume --out played")
    after = json.loads(Path("played/games.jsonl").read_text("utf-8"))["steps"]
    assert len(after) > len(before)
    assert after[: len(before)] == before


def test_a_corrected_interval_stays_as_it_was_stored_until_the_command_is_given_again():
    def longest():
        return written_in("finished/score")["rounds"]["high"]

    assert "1.00 rounds" in cli("report finished/score --full").words
    assert longest() > 800
    assert "corrected since durak-sim 1.3.0: rounds, sides points." in cli("verify finished/score").out
    assert played(cli(f"{COMMANDS['score']} --out finished/score")) == 0
    assert longest() == 1
