"""An example in the manual shows what its text says. That it runs is not enough."""

import doctest
import itertools
import os
import re
import runpy
import shlex
import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest
from conftest import ROOT, cli, write

from durak_sim.players.specs import resolve
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.requests import Request
from durak_sim.storage import execute

WRITTEN = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page.name != "ladder.md")]
README = (ROOT / "README.md").read_text("utf-8")
DEALS = 100


def play_of(player, rules, matches):
    """The tallies of a few games against lowest. Two players that never move differently have the same."""
    job = Job.versus(rules, 0, [player, resolve("built-in:lowest")], [(0, 1)], matches=matches)
    return Coordinator(1).play_afresh([Request("", replace(job, tallies=""), DEALS)])[0].blocks


def idle_parts(study, result):
    """What an example names as if it made a difference, though it makes none."""
    players = {one.spec: one for one in study.players if one.player.is_compiled}
    with_values = {spec: one for spec, one in players.items() if one.spec != one.address}
    plays = {
        spec: [play_of(one, rules, study.matches) for rules in study.all_rules]
        for spec, one in (players if study.kind not in ("analyze", "coach") else {}).items()
    }
    for one, other in itertools.combinations(plays, 2):
        if plays[one] == plays[other]:
            yield f"{one} plays like {other}"
    for spec, plain in itertools.product(with_values.keys() & plays.keys(), ("lowest", "thrifty")):
        if plays[spec] == [play_of(resolve(f"built-in:{plain}"), rules, study.matches) for rules in study.all_rules]:
            yield f"{spec} plays like {plain}"
    yield from (f"varying {name} changes nothing" for name in result.to_dict().get("dead", ()))


@pytest.fixture(autouse=True)
def idle(monkeypatch):
    """The faults of all the studies that a test has run."""
    found, result_of = [], execute.result_of

    def checked(study, *more):
        result = result_of(study, *more)
        found.extend(idle_parts(study, result))
        return result

    monkeypatch.setattr(execute, "result_of", checked)
    return found


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[pytest.mark.whole_examples] if page.stem == "tutorial" else []) for page in WRITTEN],
    ids=lambda page: page.name,
)
@pytest.mark.filterwarnings("error:.*(can never apply|changes nothing here)")
@pytest.mark.slow
def test_the_examples_run_and_make_a_difference(page, monkeypatch, idle):
    """A block that starts with a file's name is saved. `python` blocks and `sh` lines of durak-sim are run.

    So are the commands of a `console` block, which must print what it shows. There, ... stands for anything.
    """
    monkeypatch.syspath_prepend(".")
    for number, (language, text) in enumerate(re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)):
        if named := re.match(r"(?:#|//) (\S+\.(?:py|toml|js|txt|playbook))\n", text):
            write(named[1], text)
        elif language == "python" and ("sb3_contrib" not in text or find_spec("sb3_contrib") or os.environ.get("CI")):
            runpy.run_path(str(write(f"example_{number}.py", text)), run_name="__main__")
        elif language == "json":
            cli("replay --check", write("example.jsonl", text))
        elif language == "console":
            for line, shown in re.findall(r"^\$ durak-sim (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                printed, loosely = cli("", *shlex.split(line)).out, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert doctest.OutputChecker().check_output(shown, printed, loosely), f"{line}\n{printed}"
        elif language == "sh":
            for line in re.findall(r"^durak-sim (.*)", text, re.MULTILINE):
                if "cmd:node" in line and not shutil.which("node"):
                    continue
                cli("", *shlex.split(line, comments=True))
    assert idle == []


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("run taker:until_stock=12 lowest", "taker:until_stock=12 plays like thrifty"),
        ("tournament a=taker:until_stock=4,from_rank=0 b=taker:until_stock=4,from_rank=1", "plays like taker"),
        ("sweep taker lowest --vary until_stock=12..20", "varying until_stock changes nothing"),
    ],
)
def test_an_example_that_shows_nothing_is_noticed(line, fault, idle):
    cli(f"{line} --games 40")
    assert any(fault in found for found in idle)


def test_the_readmes_strategy_scores_what_the_readme_says(idle, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    (score,) = re.findall(r"scores\s(\S+\s±\S+)\sagainst\s`lowest`", README)
    runpy.run_path(str(write("example.py", example)))
    assert idle == []
    assert capsys.readouterr().out.startswith(f"careful beats lowest in matches: it scores {' '.join(score.split())}.")


@pytest.mark.usefixtures("undrawn")
def test_the_readme_shows_all_that_its_first_command_prints():
    command = re.search(r"^uv run durak-sim ([^#]*)", README, re.MULTILINE)[1]
    (shown,) = re.findall(r"```text\n(.*?)```", README, re.DOTALL)
    assert cli(command).out == shown
