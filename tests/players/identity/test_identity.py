"""Two strategies are never taken for one, nor one for its earlier self."""

import json
import os
import runpy
import site
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from conftest import IMPORTS, ROOT, cli, contents, plugin, process, quick_among, refused, write

import durak_sim
from durak_sim import InputError
from durak_sim.players.specs import resolve
from durak_sim.storage.folder import RunFolder

pytestmark = pytest.mark.usefixtures("undrawn")

TAKING = "PASS if view.phase == Phase.DEFEND and view.stock >= {} else cheapest(view.legal, view.trumps)"
FACTORY = f"""
def make(until):
    @strategy
    def bot(view):
        return {TAKING.format("until")}
    return bot

steady, timid = make(99), make(0)
alias = steady
"""
# Each is a way for the constant N to reach a strategy, as `limit(view)`.
HIDING_PLACES = {
    "comprehension": "@helper\ndef limit(view):\n    return [N for _ in range(1)][0]",
    "inner function": "@helper\ndef limit(view):\n    def inner():\n        return N\n    return inner()",
    "default": "@helper\ndef limit(view, n=N):\n    return n",
    "njit": "@numba.njit\ndef limit(view):\n    return N",
    "array": "A = np.full(5000, 7)\nA[2500] = N\n@helper\ndef limit(view):\n    return A[2500]",
    "enum": "import enum\nE = enum.IntEnum('E', {'A': N})\n@helper\ndef limit(view):\n    return E.A.value",
    "named tuple": "from collections import *\nT = namedtuple('T', 'a')(N)\n@helper\ndef limit(view):\n    return T.a",
    "no source": "exec(f'@helper\\ndef limit(view):\\n    return {N}')",
}


def in_python(text):
    return runpy.run_path(plugin("cell.py", text), run_name="cell")


def names(outcome):
    return [own["name"] for own in outcome.json["strategies"]]


def test_the_products_of_a_factory_are_two_entrants_and_verify():
    plugin("bots.py", FACTORY)
    result = cli("run bots.py:timid bots.py:steady --rules duel --games 100 --json --out run").json
    assert [own["score"]["mean"] for own in result["strategies"]] == [0, 1]
    cli("verify run --with bots.py")
    cli("verify run --run-stored")
    assert names(cli("run bots.py:alias bots.py:steady --games 2 --json")) == ["bots.py:alias"]


def test_verify_says_if_release_1_took_two_for_one():
    plugin("bots.py", FACTORY)
    cli("run bots.py:steady bots.py:alias --rules duel --games 10 --out run")
    folder = RunFolder(Path("run"))
    manifest = json.loads(json.dumps(folder.read_manifest()).replace(":alias", ":timid"))
    for entrant in manifest["studies"][0]["strategies"]:
        del entrant["source"]["variable"], entrant["source"]["fingerprint"]
    folder.seal(manifest)
    assert "were played as one" in cli("verify run --run-stored", code=1).out


@pytest.mark.parametrize("place", quick_among(HIDING_PLACES, next(iter(HIDING_PLACES))))
def test_a_constant_counts_wherever_it_is(place):
    body = f"{HIDING_PLACES[place]}\n@strategy\ndef bot(view):\n    return {TAKING.format('limit(view)')}"
    steady, timid = (in_python(f"N = {n}\n{body}")["bot"] for n in (99, 0))
    assert durak_sim.run(steady, timid, rules="duel", games=20).strategies.score.tolist() == [1, 0]


def test_two_closures_of_one_name_are_two_entrants_everywhere():
    cell = in_python(FACTORY)
    both = cell["steady"], cell["timid"]
    durak_sim.run(*both, rules="duel", games=4, per_game=True, out="run")
    assert set(pd.read_parquet("run/games.parquet").strategy_0) == {"bot #1", "bot #2"}
    assert durak_sim.tournament(*both, rules="duel", games=4).table.loc["bot #1", "bot #2"] == 1
    assert "no command can name it" in Path("run/report.html").read_text("utf-8")


def test_only_what_a_strategy_uses_counts_against_its_folder():
    bot = in_python(f"N, stock = 99, 1\n@strategy\ndef bot(view):\n    return {TAKING.format('N')}")["bot"]
    durak_sim.run(bot, games=4, out="run")
    bot.function.__globals__["stock"] = 2
    durak_sim.run(bot, games=8, out="run")
    bot.function.__globals__["N"] = 98
    with pytest.raises(InputError, match="has changed"):
        durak_sim.run(bot, games=8, out="run")


def test_a_constant_from_the_environment(monkeypatch):
    plugin("bot.py", f"import os\nN = int(os.environ['N'])\n@strategy\ndef bot(view):\n    return {TAKING.format('N')}")
    monkeypatch.setenv("N", "99")
    cli("run bot.py lowest --games 20 --out run")
    monkeypatch.setenv("N", "0")
    refused("run bot.py lowest --games 40 --out run", "a constant has changed")


def unhashable(expression):
    """A plug-in that asks Python at every move."""
    body = f"""
        import os, random

        def limit():
            return {expression}

        @strategy
        def bot(view):
            with numba.objmode(n="int64"):
                n = limit()
            return {TAKING.format("n")}
        """
    return plugin("bot.py", body)


@pytest.mark.parametrize("games", [20, 40])
def test_what_no_hash_can_see_is_caught_by_a_replay(games, monkeypatch):
    unhashable("int(os.getenv('N'))")
    monkeypatch.setenv("N", "99")
    cli("run bot.py lowest --games 20 --out run")
    before = contents("run")
    monkeypatch.setenv("N", "0")
    refused(f"run bot.py lowest --games {games} --out run", "bot.py or lowest has changed", "other tallies")
    assert contents("run") == before


@pytest.mark.filterwarnings("ignore:bot draws")
@pytest.mark.parametrize("seen", [True, False])
def test_a_strategy_that_never_repeats_can_still_be_resumed(seen):
    if seen:
        plugin("bot.py", f"@strategy\ndef bot(view):\n    return {TAKING.format('np.random.randint(30)')}")
    else:
        unhashable("random.randrange(30)")
    cli("run bot.py lowest --games 100 --out run")
    assert "Played 20 games" in cli("run bot.py lowest --games 120 --out run").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "value", "word"),
    [("", "np.dot(x, x)", "BLAS ("), ("fastmath=True", "x.sum()", "uses fastmath"), ("", "x.sum()", None)],
)
def test_sums_that_vary_by_processor_get_a_warning(flags, value, word, recwarn):
    body = f"""
        @numba.njit({flags})
        def worth(x):
            return {value}

        @strategy
        def bot(view):
            return cheapest(view.legal, view.trumps * (worth(view.counts * 0.1) > 0))
        """
    durak_sim.run(plugin("bot.py", body), games=2)
    said = [str(own.message) for own in recwarn if "processor" in str(own.message)]
    assert [word in text for text in said] == ([True] if word else [])


def test_a_copy_of_a_built_in_with_other_data_is_not_the_built_in():
    home = ROOT / "strategies"
    write("strategies/champion.py", (home / "champion.py").read_text("utf-8"))
    write("strategies/champion.toml", (home / "champion.toml").read_text("utf-8").replace("1", "2", 1))
    assert resolve("champion").source.origin == "file"


@pytest.mark.slow
def test_a_plug_ins_source_does_not_depend_on_who_loads_a_built_in_first():
    plugin("mine.py", "from durak_sim.strategies import thrifty\n@strategy\ndef mine(view): return thrifty(view)")
    process("run mine.py lowest --games 100 --out first")
    durak_sim.run("thrifty", games=2)
    cli("run mine.py lowest --games 100 --out later")
    manifests = [json.loads(Path(folder, "manifest.json").read_text("utf-8")) for folder in ("first", "later")]
    assert manifests[0]["studies"] == manifests[1]["studies"]


@pytest.mark.slow
def test_libraries_may_come_through_pythonpath():
    body = "@strategy\ndef bot(view):\n    return nth_card(view.legal, int(np.zeros(1)[0]))\n"
    write("cell.py", f"{IMPORTS}{body}import durak_sim\nprint(durak_sim.run(bot, games=2).finding)")
    paths = os.pathsep.join([*site.getsitepackages(), str(ROOT)])
    done = subprocess.run(
        [sys._base_executable, "-S", "cell.py"], env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True
    )
    assert "With bot in every seat" in done.stdout, done.stderr


def test_a_folder_says_that_it_needs_its_notebooks_players_and_verifies_with_them(capsys):
    cell = in_python(
        f"{FACTORY}\nfrom durak_sim import Bot\nclass First(Bot):\n    choose = lambda _, turn: turn.moves[0]"
    )
    players = cell["steady"], cell["timid"], cell["First"]
    result = durak_sim.tournament(*players, rules="duel", games=8, threads=1, out="run")
    for said in (capsys.readouterr().err, repr(result), Path("run/report.html").read_text("utf-8")):
        assert "cannot be verified by itself" in said
    assert "verify(folder, bot)" in str(durak_sim.verify("run"))
    assert durak_sim.verify("run", *players, every_block=True, threads=1)
    assert not durak_sim.verify("run", cell["steady"], cell["First"], every_block=True, threads=1)
