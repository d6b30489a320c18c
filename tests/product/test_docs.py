"""The manual's links lead somewhere, and it names all that users can use."""

import json
import re
import tomllib

import pytest
from conftest import ROOT

from durak_sim import Game, View, cards, lookahead
from durak_sim.environments.env import State
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.sentences import listed_words
from durak_sim.players.messages import turn_line
from durak_sim.rules import Rules

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("reports/*.md"))]


def anchors_of(page):
    """Those that are written out, and those that GitHub makes of the headings."""
    text = page.read_text("utf-8")
    headings = re.findall(r"^#+ (?:<a .*</a>)?(.*)", re.sub(r"```.*?```", "", text, flags=re.DOTALL), re.MULTILINE)
    made = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {"", *made, *re.findall(r'<a id="(.*?)"', text)}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("reports/playbooks/*.playbook")), ids=lambda file: file.name)
def test_the_guides_playbooks_say_their_lines_as_we_do_today(file):
    pairs = re.findall(r"^# (.*)\n(.*)", file.read_text("utf-8"), re.MULTILINE)
    assert pairs
    assert [(sentence_of(read_line(line)), line) for _, line in pairs] == pairs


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
