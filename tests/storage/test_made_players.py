"""study:NAME: the player that an earlier study of an experiment came to."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import cli, contents, played, plugin, refused, write

import durak_sim
from durak_sim.storage.folder import RunFolder

pytestmark = pytest.mark.usefixtures("undrawn")

# It starts so badly that the first steps of tuning each change it.
TUNING = """\
rules = "duel"
[[study]]
kind = "tune"
name = "tuned"
strategy = "timid.py"
against = "lowest"
games = 200
generations = {generations}
test_games = 400
"""
TIMID = """
from typing import Annotated
from durak_sim import Range

@strategy
def timid(view, fear: Annotated[float, Range(0, 1)] = 0.9):
    if view.phase == Phase.DEFEND and view.noise % 1000 < 1000 * fear:
        return PASS
    return cheapest(view.legal, view.trumps)
"""
TEST = """\
[[study]]
kind = "tournament"
strategies = ["study:tuned", "timid.py", "thrifty"]
games = {games}
[[study]]
kind = "run"
strategies = ["thrifty", "lowest"]
games = 1000
"""
SEARCH = """\
[[study]]
kind = "discover"
name = "found"
strategy = "study:tuned"
against = "lowest"
lines = 1
steps = 1
games = 1500
test_games = 400
[[study]]
kind = "run"
strategies = ["study:found", "lowest"]
games = 400
per_game = true
"""


def experiment(generations=1, games=400, later=TEST):
    plugin("timid.py", TIMID)
    write("e.toml", (TUNING + later).format(generations=generations, games=games))


def test_a_later_study_plays_the_tuned_player():
    experiment()
    tuning, league, _ = durak_sim.experiment("e.toml").studies
    assert tuning.values["fear"] < 0.9
    by_hand = durak_sim.tournament(tuning.spec, "timid.py", "thrifty", rules="duel", games=400)
    assert league.table.to_numpy().tolist() == by_hand.table.to_numpy().tolist()
    assert list(league.table.index) == ["study:tuned", "timid.py", "thrifty"]


def test_the_folder_verifies_alone_and_each_command_gives_its_study(monkeypatch):
    experiment()
    cli("experiment e.toml --out run")
    Path("timid.py").unlink()
    cli("verify run --run-stored --all")
    league = durak_sim.load("run").studies[1]
    monkeypatch.chdir("run")
    again = cli("", *shlex.split(league._pages[0].command.replace("\\", "/"))[1:], "--json").json
    assert (again["names"][0], again["table"]) == ("tuned", league.to_dict()["table"])


def test_verify_finds_a_player_that_its_study_did_not_make():
    experiment()
    cli("experiment e.toml --out run")
    experiment(generations=3)
    cli("experiment e.toml --out other")
    folder, other = RunFolder(Path("run")), RunFolder(Path("other")).read_manifest()
    manifest = folder.read_manifest()
    manifest["studies"][1] = other["studies"][1]
    manifest["files"] |= {name: own for name, own in other["files"].items() if name.startswith("02-")}
    shutil.copytree("other/02-tournament", "run/02-tournament", dirs_exist_ok=True)
    folder.seal(manifest)
    assert "study:tuned is not the player that study 1 came to" in cli("verify run --run-stored", code=1).out


def test_with_the_same_player_it_grows_and_with_another_it_is_done_again():
    experiment()
    cli("experiment e.toml --out run")
    assert played(cli("experiment e.toml --out run")) == 0
    experiment(games=800)
    assert played(cli("experiment e.toml --out run")) == 3 * 400
    experiment(generations=3, games=800)
    outcome = cli("experiment e.toml --out run")
    assert "Study 2 is played again" in outcome.err
    assert "Study 3" not in outcome.err
    cli("experiment e.toml --out clean")
    assert contents("run") == contents("clean")


@pytest.mark.parametrize("games", [1000, 4800, 5400])
def test_it_resumes_wherever_it_was_cut_short(cut_short, games):
    experiment()
    cut_short("experiment e.toml --out run", games)
    assert "UNFINISHED" in cli("report run").out
    resumed, fresh = (cli(f"experiment e.toml --out {out}") for out in ("run", "clean"))
    assert played(resumed) <= played(fresh) - games + 64
    assert contents("run") == contents("clean")


@pytest.mark.parametrize("games", [1000, 7000])
def test_a_longer_tuning_that_is_cut_short_leaves_the_finished_result(cut_short, games):
    experiment()
    cli("experiment e.toml --out run")
    before = durak_sim.load("run").to_dict()
    experiment(generations=3)
    cut_short("experiment e.toml --out run", games)
    assert durak_sim.load("run").to_dict() == before
    for out in ("run", "clean"):
        cli(f"experiment e.toml --out {out}")
    assert contents("run") == contents("clean")


@pytest.mark.slow
def test_tuning_discovering_and_the_test_are_one_experiment():
    experiment(later=SEARCH)
    cli("experiment e.toml --out run")
    experiment(generations=3, later=SEARCH)
    tuning, search, test = cli("experiment e.toml --out run --json").json["studies"]
    assert search["lines"]
    assert search["start"] == tuning["score"]
    by_hand = cli("run run/02-discover/found.playbook lowest --rules duel --games 400 --json").json
    assert test["strategies"][0]["score"] == by_hand["strategies"][0]["score"] == search["score"]
    cli("experiment e.toml --out clean")
    assert contents("run") == contents("clean")
    cli("verify run --with timid.py")


def test_it_may_have_a_label_a_partner_or_be_an_opponent():
    tuning = {"kind": "tune", "name": "My bot", "strategy": "hoarder:from_rank=0", "against": "lowest"}
    league = {"kind": "tournament", "strategies": ["study:my bot+lowest", "us=study:My bot"], "against": "study:My bot"}
    studies = [tuning | {"generations": 2, "test_games": 200}, league]
    tuned, played_league = durak_sim.experiment({"games": 200, "study": studies}).studies
    assert list(played_league.table.index) == ["study:My bot+lowest", "us", "study:My bot"]
    by_hand = durak_sim.tournament(f"{tuned.spec}+lowest", f"us={tuned.spec}", against=tuned.spec, games=200)
    assert played_league.table.iloc[0, 2] == by_hand.table.iloc[0, 2]


@pytest.mark.parametrize(
    ("names", "spec", "words"),
    [
        (["tuned", None, "league"], "study:tunde", "Did you mean tuned"),
        (["tuned", None, "league"], "study:tunde+lowest", "Did you mean tuned"),
        (["tuned", None, None], "study:tuned:until_stock=2", "takes no values"),
        ([None, None, None], "study:tuned", "names no study"),
        ([None, None, "tuned"], "study:tuned", "comes later in the file"),
        ([None, "tuned", None], "study:tuned", "this very study"),
        (["tuned", None, "Tuned"], "study:tuned", "has the name Tuned too"),
        (["a:b", None, None], "lowest", "cannot name a study"),
    ],
)
def test_a_wrong_name_is_refused_before_the_first_game(names, spec, words):
    tuning = "kind = 'tune'\nstrategy = 'taker'\nagainst = 'lowest'"
    studies = [tuning, f"kind = 'run'\nstrategies = ['{spec}', 'lowest']", tuning]
    lines = [
        f"[[study]]\n{study}\n" + (f"name = {json.dumps(name)}\n" if name else "")
        for name, study in zip(names, studies, strict=True)
    ]
    write("e.toml", "".join(lines))
    refused("experiment e.toml --out run", words)
    assert not Path("run").exists()


def test_a_study_that_makes_no_player_and_a_command_are_refused():
    write("e.toml", "kind = 'run'\n[[study]]\nname = 'a'\nstrategies = 'lowest'\n[[study]]\nstrategies = 'study:a'")
    refused("experiment e.toml", "study 2", "makes no player")
    refused("run study:tuned lowest", "only in an experiment")


def test_a_mistake_in_a_later_study_is_found_before_the_tuning():
    experiment(later="[[study]]\nkind = 'sweep'\nstrategies = ['study:tuned', 'lowest']\nvary = {{ fera = [0, 1] }}")
    refused("experiment e.toml", "study 2", "Did you mean fear")
