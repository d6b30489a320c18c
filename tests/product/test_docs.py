"""The manual's examples run, its links lead somewhere, and it names all that users can use."""

import doctest
import json
import os
import re
import runpy
import shlex
import shutil
import tomllib
from importlib.util import find_spec

import pytest
from conftest import ROOT, cli, write

from durak_sim import Game, View, cards, lookahead
from durak_sim.environments.env import State
from durak_sim.playbooks.sentences import listed_words
from durak_sim.players.messages import turn_line
from durak_sim.rules import Rules

WRITTEN = [ROOT / "README.md", *(page for page in sorted(ROOT.glob("docs/*.md")) if page.name != "ladder.md")]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("reports/*.md"))]


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[pytest.mark.whole_examples] if page.stem == "tutorial" else []) for page in WRITTEN],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_the_examples_run(page, monkeypatch):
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!http|#)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def missing_from(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    return [name for name in names if not re.search(rf"`{name}\b", text)]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("rules", Rules.model_fields),
        ("strategies", [*View._fields, *cards.__all__]),
        ("strong-play", lookahead.__all__),
        ("learning", State._fields),
    ],
)
def test_every_name_is_in_the_manual(page, names):
    assert missing_from(page, names) == []


def test_every_key_of_a_turn_is_in_the_manual():
    assert missing_from("programs", json.loads(turn_line(Game().turn))) == []


def test_the_table_of_words_follows_from_their_declarations():
    rows = re.findall(r"^\| `(\w+)` \|(?: `(\w+)`)? \| (.*) \|$", (ROOT / "docs/playbooks.md").read_text("utf-8"), re.M)
    assert rows == [(word["name"], word["opposite"], word["sentence"]) for word in listed_words()]


def test_the_champions_experiment_starts_each_round_from_a_whole_set_of_weights():
    sizes = {
        name: len(own)
        for name, own in tomllib.loads((ROOT / "strategies" / "champion.toml").read_text("utf-8")).items()
    }
    for file in (ROOT / "experiments" / "champion").glob("*.toml"):
        assert {name: len(own) for name, own in tomllib.loads(file.read_text("utf-8")).items()} == sizes
