"""The page of every study, opened as a file in Chromium and in Firefox, and printed."""
# ruff: noqa: F811  (the fixture `browser` is imported)

import re
from io import BytesIO
from pathlib import Path

import pytest
from conftest import cli, write
from driven import PAPERS, Page, browser, printed  # noqa: F401
from matplotlib.image import imread

import durak_sim
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.reading import read_line
from durak_sim.report import export
from durak_sim.report.page import Page as ReportPage
from durak_sim.rules import make_rules
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.discover.card import card_of

pytestmark = pytest.mark.slow

STUDIES = {
    "match": "match champion+lowest veteran --matches 2k --why",
    "run": "run pairs lowest thrifty random --rules classic --games 2k",
    "pairs": "tournament lowest thrifty veteran champion --pairs --against counter --games 400",
    "league": "tournament lowest thrifty veteran champion pairs counter --games 400 --why",
    "leagues": "tournament lowest thrifty veteran casual --vary deck=32,36 --vary transfer=no,yes --games 400",
    "behind": "tournament lowest thrifty veteran --unit match --points 3,0,3,1 --games 400",
    "compare": "compare thrifty random --against lowest",
    "sweep": "sweep thrifty lowest --vary deck=24,36,52 --vary hand=4,5,6 --games 400",
    "tune": "tune taker --against lowest --games 50 --generations 2 --test-games 50",
    "ablate": "ablate taker --games 400",
    "review": "review lowest --by thrifty --against lowest --unit match --games 2k",
    "analyze": "analyze --hand '6S 7S' --trump KH --policy lowest --samples 100",
    "discover": "discover --against lowest --unseen thrifty --lines 2 --steps 2 --games 1k --test-games 4k",
}
# What is visible must lie within the page, or within a box that scrolls.
CLIPPED = """
const width = document.documentElement.clientWidth;
const isCut = (node) => node.checkVisibility() && node.getBoundingClientRect().right > width + 1;
const scrolls = (node) => node.checkVisibility() && node.scrollWidth > node.clientWidth + 1;
const cut = [...document.querySelectorAll("td, th, img, p, .card")].filter(isCut);
const scrolling = [...document.querySelectorAll(".scroll")].filter(scrolls);
return [...cut, ...scrolling].map((node) => node.outerHTML.slice(0, 80));
"""
BROKEN_WORDS = """
const broken = [];
for (const cell of document.querySelectorAll("td, th")) {
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  while (cell.checkVisibility() && texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[\\w.%]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
}
return broken;
"""


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    home = tmp_path_factory.mktemp("pages")
    for name, line in STUDIES.items():
        cli(line, "--out", home / name)
    return home


@pytest.mark.parametrize("name", STUDIES)
def test_it_opens_on_the_answer_and_fits_a_phone(browser, folders, name):
    page = Page(browser, folders / name, 390)
    finding = page.all(".finding")[0]
    assert finding.rect["y"] < 100
    assert "The game is Durak." in page.all(".game")[0].text
    assert browser.execute_script("return document.documentElement.scrollWidth - innerWidth") <= 0
    assert browser.execute_script(CLIPPED) == []
    assert browser.execute_script(BROKEN_WORDS) == []
    assert "--out" not in page.all("main")[0].text
    assert [heading.text for heading in page.all("h2")][-1] == "To reproduce"


@pytest.mark.parametrize("name", STUDIES)
def test_a_wide_screen_has_the_best_figure_beside_the_answer(browser, folders, name):
    page = Page(browser, folders / name, 1280)
    words, best = page.all(".words")[0].rect, page.all(".best")[0].rect
    assert words["x"] + words["width"] <= best["x"] < best["x"] + best["width"] > 1150
    assert best["y"] < 100
    assert len(page.all("section > details")) <= 2


@pytest.mark.parametrize("name", ["match", "league", "review"])
def test_it_prints_with_its_answer_first_and_its_command(browser, folders, name):
    browser.get((folders / name / "report.html").as_uri())
    sheets = printed(browser)
    assert durak_sim.load(folders / name).finding[:25] in sheets[0]
    assert "To reproduce" in sheets[-1]
    assert len(sheets) <= 5


def test_a_mixed_team_is_not_split_up_and_its_chances_are_open(browser, folders):
    page = Page(browser, folders / "match", 1280)
    names = {cell.text for cell in page.all("td:first-child") if cell.is_displayed()}
    assert {"champion+lowest", "veteran", "6:1 behind", "1:6 ahead"} <= names
    assert not {"champion", "lowest"} & names


def test_a_leak_links_to_its_example_in_the_whole_match(browser, folders):
    page = Page(browser, folders / "review", 1280)
    page.all(".about td a")[0].click()
    first, *_ = durak_sim.load(folders / "review").to_dict()["examples"]
    assert page.step == first["step"]
    assert re.search(r"(won|lost) the match \d+:\d+|ended level at \d+:\d+", page.all(".match h3")[0].text)
    assert len(page.all(".rounds tr")) > 2


def test_an_experiment_opens_on_its_findings_which_lead_to_their_studies(browser, tmp_path):
    studies = [{"strategies": ["lowest", other]} for other in ("thrifty", "pairs", "random", "taker")]
    result = durak_sim.experiment({"kind": "match", "matches": 200, "study": studies}, out="all")
    browser.get((tmp_path / "all/report.html").as_uri())
    items = browser.find_elements("css selector", ".findings li")
    assert [item.text.splitlines()[1] for item in items] == [study.finding for study in result.studies]
    items[2].find_element("tag name", "a").click()
    at_the_top = browser.execute_script("return document.elementFromPoint(300, 20).closest('section').innerText")
    assert at_the_top.startswith("Study 3: lowest v random")


def test_the_card_prints_alone_unless_the_report_is_asked_for(browser, folders):
    browser.get((folders / "discover/report.html").as_uri())
    (sheet,) = printed(browser)
    assert sheet.startswith("Durak for two teams of two")
    assert "To reproduce" not in sheet
    browser.find_element("css selector", ".print-choice input").click()
    sheets = printed(browser)
    assert (sheet in sheets, "To reproduce" in sheets[-1]) == (True, True)


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize("times", [1, 4])
@pytest.mark.parametrize("name", ["match", "duel"])
def test_a_card_of_ten_or_forty_lines_fills_one_sheet(browser, name, times, paper, request):
    text = (request.config.rootpath / f"reports/playbooks/{name}.playbook").read_text("utf-8")
    lines = [line for line in text.splitlines() if line and not line.startswith("#")] * times
    score = Estimate(0.5, 0.49, 0.51)
    data = {"unit": "match", "against": ["champion"], "base": "lowest", "start": score, "score": score, "gain": score}
    data["lines"] = [{"text": line, "sentence": sentence_of(read_line(line)), "memory": "all"} for line in lines]
    data["by_lines"] = [{"lines": 0, "adds": None, "score": score}]
    card = card_of(data, make_rules("teams"), "lowest", has_partners=False)
    write("card.html", export.html([ReportPage("", "", card=card)]))
    browser.get(Path("card.html").resolve().as_uri())
    (sheet,) = printed(browser, paper)
    assert f"{len(lines)}." in sheet


def test_in_the_dark_the_page_and_its_figures_are_dark(browser, folders):
    if browser.name != "chrome":
        pytest.skip("only Chromium lets a running test choose the dark")

    features = [{"name": "prefers-color-scheme", "value": "dark"}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get((folders / "match/report.html").as_uri())
    brightness = imread(BytesIO(browser.get_screenshot_as_png()))[:, :, :3].mean(axis=2)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert ((brightness < 0.2).mean() > 0.75, (brightness > 0.7).mean() > 0.005) == (True, True)
