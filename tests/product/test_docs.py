"""The manual's links lead somewhere, and it names all that users can use."""

import json
import re
import tomllib

import pytest
from conftest import ROOT

from durak_sim import Game, View, cards, lookahead
from durak_sim.environments.env import State
from durak_sim.playbooks.sentences import listed_words
from durak_sim.players.messages import turn_line
from durak_sim.rules import Rules

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("reports/*.md"))]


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
    manual = (ROOT / "docs/playbooks.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \|(?: `(\w+)`)? \| (\w+) \| (.*) \|$", manual, re.M)
    assert rows == [(word["name"], word["opposite"], word["memory"], word["sentence"]) for word in listed_words()]


def test_the_champions_experiment_starts_each_round_from_a_whole_set_of_weights():
    sizes = {
        name: len(own)
        for name, own in tomllib.loads((ROOT / "strategies" / "champion.toml").read_text("utf-8")).items()
    }
    for file in (ROOT / "experiments" / "champion").glob("*.toml"):
        assert {name: len(own) for name, own in tomllib.loads(file.read_text("utf-8")).items()} == sizes
