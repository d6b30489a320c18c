"""What makes a command start soon must never change what it plays."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, cli, plugin, write

from durak_sim.players.identity.cache_key import cache_key
from durak_sim.players.specs import resolve

CHOOSER = """
import numpy as np
from durak_sim import helper

{above}

@strategy
def mine(view, flag=False):
    return highest_card(view.legal) if {test} else lowest_card(view.legal)
"""


def bouts(spec):
    return cli("run --rules duel --games 200 --json", spec).json["bouts"]["mean"]


def key_of(spec):
    return cache_key(resolve(spec).player.strategy)


@pytest.mark.parametrize(
    ("above", "test"),
    [
        ("", "N"),
        ("HIGH = N", "HIGH"),
        ("HIGH = (0.5, (N,))", "HIGH[1][0]"),
        ("HIGH = np.array([0, N])", "HIGH[1]"),
        ("@helper\ndef high(by=N):\n    return by", "high()"),
        ("def make(by):\n    return helper(lambda: by)\nhigh = make(N)", "high()"),
        ("from durak_sim import Phase\nHIGH = Phase(N)", "HIGH != Phase.LEAD"),
        ("from durak_sim.cards import count, rank_of\nhigh = [rank_of, count][N]", "high(1)"),
    ],
)
def test_a_cached_plug_in_follows_every_edit(above, test):
    found = []
    for value in "010":
        plugin("mine.py", CHOOSER.format(above=above, test=test).replace("N", value))
        found.append((key_of("mine.py"), bouts("mine.py")))
    assert found[0] == found[2]
    assert "" != found[0][0] != found[1][0] != ""
    assert found[0][1] != found[1][1]


@pytest.mark.parametrize(
    ("above", "test"),
    [
        ("import numba\nhigh = numba.njit(lambda: 1)", "high()"),
        ("import settings", "settings.HIGH"),
        ("", "np.random.random() < 0.5"),
        ("from collections import namedtuple\nHIGH = namedtuple('Pair', 'a b')(0, 1)", "HIGH.b"),
    ],
)
def test_what_cannot_be_seen_in_full_is_not_cached(above, test):
    write("settings.py", "HIGH = 1")
    plugin("mine.py", CHOOSER.format(above=above, test=test))
    assert key_of("mine.py") == ""


@pytest.mark.slow
def test_a_first_start_plays_as_any_other_and_the_next_compiles_nothing(tmp_path):
    line = ["run", str(ROOT / "baseline" / "plugin.py"), "thrifty", "--games", "2000", "--json"]
    script = "import sys\nfrom durak_sim.cli import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"
    fresh = {"env": os.environ | {"DURAK_SIM_CACHE": str(tmp_path / "cache")}, "capture_output": True, "text": True}
    first, second = (subprocess.run([sys.executable, "-c", script, *line], check=True, **fresh) for _ in range(2))
    assert first.stdout == second.stdout == cli("", *line).out
    assert "Compiling" in first.stderr
    assert {"Compiling", "pandas", "matplotlib", "numba.np.arraymath"}.isdisjoint(second.stderr.split())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("rules", ["duel", "teams"])
def test_the_baseline_plays_the_same_game(rules):
    subprocess.run(["cc", "-O2", ROOT / "baseline" / "lowest.c", "-o", "lowest"], check=True)
    in_c = json.loads(subprocess.run(["./lowest", rules, "1000000"], capture_output=True, check=True).stdout)
    ours = cli(f"run lowest --rules {rules} --games 200k --json").json
    for figure in ("bouts", "draws"):
        assert in_c[figure] == pytest.approx(ours[figure]["mean"], abs=ours[figure]["high"] - ours[figure]["low"])
