"""Experiment files."""

import html
import inspect
import json
from pathlib import Path

import pytest
from conftest import cli, contents, plugin, refused, write

import durak_sim
from durak_sim.storage.plan import KINDS

pytestmark = pytest.mark.usefixtures("undrawn")

CLEAN = """\
title = "Holding trumps back"
seed = 7
rules = "duel"
games = 1_000

[[study]]
kind = "run"
strategies = ["thrifty", "lowest"]

[[study]]
kind = "compare"
strategies = ["pairs", "thrifty"]
rules = { preset = "duel", deck = 24 }
max_games = 2000
"""


def test_each_study_is_the_command_with_its_options():
    studies = cli("experiment --json", write("trumps.toml", CLEAN)).json["studies"]
    assert studies == [
        cli("run thrifty lowest --rules duel --seed 7 --games 1000 --json").json,
        cli("compare pairs thrifty --rules duel --set deck=24 --seed 7 --max-games 2000 --json").json,
    ]
    assert {"report.html", "01-run/tallies.parquet", "02-compare/result.json"} <= set(contents("runs/trumps"))

    cli("experiment", write("trumps.toml", CLEAN.replace("seed = 7", "seed = 8")))
    assert [durak_sim.load(f"runs/{name}").to_dict()["studies"][0]["seed"] for name in ("trumps", "trumps-2")] == [7, 8]


def test_every_kind_of_study_runs_loads_verifies_and_reproduces_by_its_command(monkeypatch):
    plugin("lab/bots/mine.py", "@strategy\ndef mine(view):\n    return highest_card(view.legal)")
    write("lab/house.toml", "preset = 'duel'\ndeck = 24")
    studies = {
        "run": "strategies = ['bots/mine.py', 'lowest']\nrecord = 'games.jsonl'\ngames = 20\nwhy = true",
        "match": "strategies = ['thrifty', 'lowest']\nmatches = 20\nset = { target = 2 }",
        "tournament": "strategies = ['random', 'lowest', 'taker:from_rank=3']\ngames = 40\nunit = 'match'",
        "compare": "strategies = ['thrifty', 'lowest']\nagainst = 'random'\nmax-games = 400\nalpha = 0.1",
        "sweep": "strategies = ['taker', 'lowest']\nvary = { deck = [24, 36], until_stock = '0..2' }\ngames = 10",
        "tune": "strategy = 'pairs'\nagainst = ['lowest']\ngames = 9\ngenerations = 2\ntest_games = 9\nonly = 'reach'",
        "analyze": "hand = '9S TS'\ntrump = 'KH'\nknown = { 1 = 'AS' }\nsamples = 10\npolicy = 'thrifty'",
    }
    write(
        "lab/all.toml",
        "rules = 'house.toml'\n" + "".join(f"[[study]]\nkind = '{k}'\n{v}\n" for k, v in studies.items()),
    )
    result = durak_sim.experiment("lab/all.toml", out="run")
    assert Path("lab/games.jsonl").exists()
    assert durak_sim.load("run").to_dict() == result.to_dict()
    assert durak_sim.verify("run", "lab/bots/mine.py", every_block=True)
    monkeypatch.chdir("run")
    for own in result.studies:
        again = cli(own._pages[0].command.removeprefix("durak-sim"), "--json")
        assert json.loads(again.out.replace("sources/project/lab/bots/mine.py", "bots/mine.py")) == own.to_dict()


def test_a_study_can_be_added_to_a_finished_experiment():
    cli("experiment --out grown", write("e.toml", CLEAN.rpartition("[[study]]")[0]))
    grown = cli("experiment --out grown --json", write("e.toml", CLEAN))
    assert f"Played {grown.json['studies'][1]['games']:,} games" in grown.err
    cli("experiment e.toml --out whole")
    assert contents("grown") == contents("whole")


@pytest.mark.parametrize(
    ("encoding", "old", "new"),
    [
        ("utf-8-sig", "\n", "\r\n"),
        ("utf-16", "\n", "\r\n"),
        ("utf-8", "1_000", "1e3"),
        ("utf-8", "1_000", '"1k"'),
        ("utf-8", '"duel"', '"Duel"'),
        ("utf-8", 'kind = "run"', 'Kind = "Run"'),
    ],
)
def test_a_file_as_people_write_it(encoding, old, new):
    Path("typed.toml").write_bytes(CLEAN.replace(old, new).encode(encoding))
    assert durak_sim.experiment("typed.toml").to_dict() == durak_sim.experiment(write("clean.toml", CLEAN)).to_dict()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed", "sead", ["'sead'", "Did you mean seed?"]),
        ("max_games", "max_gmes", ["study 2", "Did you mean max_games?"]),
        ('"compare"', '"compair"', ["study 2", "Did you mean compare?"]),
        ('kind = "compare"', "", ["study 2", "needs a kind"]),
        ('kind = "compare"', 'knid = "compare"', ["study 2", "Did you mean kind?"]),
        ("[[study]]", "[[studies]]", ["Did you mean study?"]),
        ('"pairs"', '"pears"', ["study 2", "Did you mean pairs?"]),
        ("deck = 24", "deck = 25", ["study 2", "multiple of 4"]),
        ('rules = "duel"', "rules = duel", ["line 3", 'rules = "duel"']),
        ('"duel"\ngames', "“duel”\ngames", ["line 3", "straight quotes"]),
        ("games = 1_000", "matches = 5", ["no study in it has the option matches"]),
        ("seed = 7", "format = 2", ["later durak-sim"]),
        ("seed = 7", "#" * 2_000_000, ["limit of 1 MiB"]),
        ("max_games = 2000", "[[study]]\n" * 500, ["limit of 500"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_anywhere_is_found_before_the_first_game(old, new, words):
    write("bad.toml", CLEAN.replace(old, new))
    refused("experiment bad.toml --out run", *words)
    assert not Path("run").exists()


def test_strategies_are_compiled_before_the_first_game():
    plugin("broken.py", "@strategy\ndef broken(view):\n    return view.nothing")
    write("bad.toml", CLEAN.replace('"pairs"', '"broken.py"'))
    refused("experiment bad.toml --out run", "does not compile", code=1)
    assert not Path("run").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_a_function_has_the_defaults_of_its_command(kind):
    options = KINDS[kind].defaults()
    keywords = inspect.signature(getattr(durak_sim, kind)).parameters
    shared = {name: own.default for name, own in keywords.items() if name in options and own.default is not own.empty}
    shared = {name: own for name, own in shared.items() if own is not None}  # None leaves it to the command
    assert shared
    assert {name: own or None for name, own in shared.items()} == {name: options[name] or None for name in shared}


def test_the_overview_gives_each_studys_own_finding():
    runs = [{"kind": "run", "strategies": [name, "lowest"]} for name in ("thrifty", "random")]
    league = {"kind": "tournament", "strategies": ["thrifty", "lowest"]}
    for studies in (runs, [*runs, league, league]):
        result = durak_sim.experiment({"games": 100, "study": studies}, out="run")
        overview = Path("run/report.html").read_text("utf-8").partition("</section>")[0]
        assert all(study.finding in html.unescape(overview.partition("<details>")[0]) for study in result.studies)


@pytest.mark.parametrize(
    ("key", "study"),
    [
        ("against = 'lowest'", "kind = 'tournament'\nstrategies = ['thrifty', 'random']"),
        ("games = 5000", "kind = 'discover'"),
        ("samples = 50", "kind = 'coach'\nfiles = 'game.jsonl'"),
    ],
)
def test_a_key_at_the_top_that_no_study_inherits_is_refused(key, study):
    cli("run lowest --game 1 --record game.jsonl")
    write("e.toml", f"{key}\n[[study]]\n{study}")
    refused("experiment e.toml", f"`{key.split()[0]}` only in its own [[study]]")


def test_a_match_with_games_is_told_to_count_matches():
    write("e.toml", "[[study]]\nkind = 'match'\nstrategies = ['lowest']\ngames = 20")
    refused("experiment e.toml", "write matches in place of games")
