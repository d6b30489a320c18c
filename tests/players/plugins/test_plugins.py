"""Finding, loading and compiling users' strategies."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import cli, plugin, process, refused, write

import durak_sim
from durak_sim import View, helper, strategy
from durak_sim.cards import cheapest, dearest

CHOOSER = """
@strategy
def chooser(view: View) -> int:
    return dearest(view.legal, view.trumps) if {test} else cheapest(view.legal, view.trumps)
"""


def score(spec):
    return cli(f"run {spec} lowest --rules duel --games 2000 --json").json["strategies"][0]["score"]["mean"]


def test_new_writes_a_strategy_that_plays_by_name():
    assert "strategies/miser.py" in cli("new miser").out
    assert score("miser:until_stock=0") == score("thrifty")
    assert "until_stock=2 (0..24)" in cli("strategies").out
    refused("new miser", "already")
    refused("new lowest", "already")
    refused("new 3rd", "cannot name")


def test_every_kind_of_parameter_reaches_compiled_code():
    plugin(
        "kinds.py",
        """
        @strategy
        def kinds(view, n: int = 1, x: float = 0.5, on: bool = False, few=(1.0, 2.0), many=(0.0,) * 300):
            right = n == -7 and x == 0.25 and on and few[1] == 4.5 and many[299] == 299
            return cheapest(view.legal, view.trumps) if right else dearest(view.legal, view.trumps)
        """,
    )
    write("values.toml", f"n = -7\nx = 0.25\non = true\nfew = [1, 4.5]\nmany = {list(range(300))}")
    inline = f"n=-7,x=.25,on=yes,few=[1,4.5],many=[{','.join(map(str, range(300)))}]"
    assert score("kinds.py:@values.toml") == score(f"kinds.py:kinds:{inline}") == 0.5 != score("kinds.py")
    refused("run kinds.py:few=[1,2,3]", "few must be 2 numbers")


@pytest.mark.slow
def test_a_strategy_may_allocate_and_call_others():
    plugin(
        "busy.py",
        """
        from durak_sim.strategies import thrifty

        @numba.njit
        def total(values):
            return values.sum()

        @helper
        def last_seat(view):
            return view.history[-1].seat if len(view.history) else 0

        @strategy
        def busy(view):
            fine = total(np.ones(view.players)) == 2 and last_seat(view) < 2 and view.rules.throwers == "all"
            return thrifty(narrowed(forgetful(view), view.legal, 0)) if fine else PASS
        """,
    )
    assert score("busy.py") == score("thrifty")


@pytest.mark.parametrize("run", [cli, process])
@pytest.mark.slow
def test_an_edit_to_a_module_or_data_file_takes_effect(run):
    def result():
        return run("run bots/mine.py lowest --rules duel --games 200 --json").json["strategies"][0]["score"]["mean"]

    def set_module(value):
        path = write("bots/sign.py", f"import numba\n@numba.njit(cache=True)\ndef sign():\n    return {value}\n")
        os.utime(path, (1e9, 1e9))

    head = "from sign import sign\nDATA = np.load(__file__.replace('mine.py', 'data.npy'))\n"
    plugin("bots/mine.py", head + CHOOSER.format(test="sign() != DATA[0]"))
    set_module(0)
    np.save("bots/data.npy", [0])
    assert result() == 0.5
    set_module(1)
    assert result() < 0.4
    np.save("bots/data.npy", [1])
    assert result() == 0.5


def test_two_plugins_keep_their_own_modules_of_one_name():
    for folder, wasteful in (("a", True), ("b", False)):
        write(f"{folder}/settings.py", f"WASTEFUL = {wasteful}")
        plugin(f"{folder}/bot.py", "from settings import WASTEFUL\n" + CHOOSER.format(test="WASTEFUL"))
    both = cli("run a/bot.py b/bot.py --rules duel --games 2000 --json").json
    assert both["strategies"][0]["score"]["mean"] == score("a/bot.py") < 0.4


WASTEFUL = False


@helper
def wasteful() -> bool:
    return WASTEFUL


@strategy
def in_a_notebook(view: View, never: bool = False) -> int:
    return dearest(view.legal, view.trumps) if wasteful() and not never else cheapest(view.legal, view.trumps)


def test_a_function_plays_with_its_constants_as_they_are_now(monkeypatch):
    def result(entrant):
        return durak_sim.run(entrant, "lowest", rules="duel", games=200).strategies.score[0]

    assert result(in_a_notebook) == 0.5
    monkeypatch.setitem(globals(), "WASTEFUL", True)
    assert result(in_a_notebook) < 0.4
    assert result(in_a_notebook.using(never=True)) == 0.5


def test_an_installed_strategy_is_found_by_its_entry_point(monkeypatch):
    plugin("site/shelf_bots.py", CHOOSER.format(test="False"))
    write("site/shelf-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shelf\nVersion: 1\n")
    write("site/shelf-1.dist-info/entry_points.txt", "[durak_sim.strategies]\nshelved = shelf_bots:chooser\n")
    monkeypatch.syspath_prepend(Path("site").resolve())
    assert score("shelved --out run") == 0.5
    cli("verify run")
    del sys.modules["shelf_bots"]


def test_a_new_built_in_does_not_take_a_users_name():
    plugin(
        "strategies/mine.py",
        "from durak_sim.strategies import lowest\n@strategy\ndef master(view): return lowest(view)",
    )
    assert cli("run master lowest --games 200 --json").json["strategies"][0]["score"]["mean"] == 0.5


def test_names_and_files_must_be_unambiguous():
    plugin("strategies/mine.py", CHOOSER.format(test="True").replace("chooser", "lowest"))
    plugin("strategies/other.py", CHOOSER.format(test="False").replace("chooser", "lowest"))
    refused("run lowest", "two different strategies are called lowest")
    plugin("two.py", CHOOSER.format(test="True") + CHOOSER.format(test="False").replace("chooser", "other"))
    refused("run two.py", "chooser, other", "two.py:chooser")
    write("none.py", "x = 1")
    refused("run none.py", "@strategy")


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize(
    "line",
    [
        "review thrifty --games 20",
        "ablate plain.playbook --games 20",
        "analyze game.jsonl --step 1 --samples 20",
        "coach game.jsonl --samples 50",
    ],
)
@pytest.mark.slow
def test_a_default_means_the_built_in_and_so_does_the_printed_command(line):
    write("plain.playbook", "pile: avoid trump")
    cli("run random --rules duel --set deck=20 --game 1 --record game.jsonl")
    usual = cli(f"{line} --json").json
    for name in ("lowest", "champion", "master", "master2"):
        write(f"strategies/{name}.py", f"raise RuntimeError\nclass {name}(Bot):\n    def choose(self, turn): ...")
    assert cli(f"{line} --json --out o").json == usual
    refused("run champion", "RuntimeError", code=1)
    cli("run built-in:champion --games 2")
    cli(
        re.search("<pre>durak-sim (.*)</pre>", Path("o/report.html").read_text("utf-8"))[1].replace(
            "sources/", "o/sources/"
        )
    )


WRAPPING = [
    "(n + 1) * 6364136223846793005 < 0",
    "n + 9223372036854775803 < 0",
    "-9223372036854775803 - n > 0",
    "(1 << n * 13) == 0",
    "(2**62 >> n * 13) == 0",
]


@pytest.mark.parametrize("decorator", ["helper", "numba.njit"])
def test_a_users_integers_wrap_as_numpys_do(decorator):
    """The strategy makes an illegal move wherever the compiled function differs from the plain one."""
    body = f"""
        @{decorator}
        def bits(n):
            return {" + ".join(f"{1 << place} * ({test})" for place, test in enumerate(WRAPPING))}

        with np.errstate(over="ignore"):
            RIGHT = np.array([getattr(bits, "py_func", bits)(n) for n in np.arange(37)])

        @strategy
        def wrapping(view):
            n = count(view.hand)
            return cheapest(view.legal, view.trumps) if bits(n) == RIGHT[n] else -1
        """
    assert cli(f"run {plugin('w.py', body)} random --rules duel --games 200 --json").json["games"] == 200


def test_a_plugin_saved_on_windows():
    source = plugin("bot.py", CHOOSER.format(test="False")).read_text("utf-8")
    for encoding in ("utf-8-sig", "utf-16"):
        Path("bot.py").write_bytes(source.replace("\n", "\r\n").encode(encoding))
        assert score("bot.py") == 0.5


def test_what_a_strategy_prints_stays_out_of_the_result():
    body = "print('loaded')\n@strategy\ndef loud(view):\n    print('asked')\n    return lowest_card(view.legal)\n"
    cases = {
        "run loud --games 1 --out run": "asked",
        "run loud --game 1": "asked",
        "verify run --with strategies/loud.py": "asked",
        "strategies": "loaded",
    }
    for line, said in cases.items():
        plugin("strategies/loud.py", body + "#" * (line == "strategies"))
        outcome = cli(f"{line} --json")
        assert outcome.json
        assert said in outcome.err


@pytest.mark.parametrize(
    ("draw", "warned"),
    [
        ("np.random.random()", True),
        ("random.random()", True),
        ("(np.random.seed(view.noise % 1000), np.random.random())[1]", False),
        ("view.noise % 100 / 100", False),
    ],
)
def test_chance_that_cannot_be_repeated_gets_a_warning(draw, warned, recwarn):
    body = f"import random\n@strategy\ndef bot(view):\n    return nth_card(view.legal, int({draw} * count(view.legal)))"
    durak_sim.run(plugin("bot.py", body), games=2)
    assert any("cannot be repeated" in str(warning.message) for warning in recwarn) == warned
