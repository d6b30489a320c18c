"""The coach's page as a person uses it, by mouse and by keyboard, in Chromium and in Firefox."""
# ruff: noqa: F811  (the fixture `browser` is imported)

import json
import re

import pytest
from conftest import cli, write
from driven import Page, browser  # noqa: F401
from selenium.webdriver import Keys

import durak_sim

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def coached(tmp_path_factory):
    """The folder and the mistakes, for a match of teams and for two duels."""
    folder, found = tmp_path_factory.mktemp("pages"), {}
    durak_sim.match("random", "lowest", matches=1, record=folder / "match.jsonl")
    durak_sim.run("random", "lowest", rules="duel", games=2, record=folder / "duel.jsonl")
    for name in ("match", "duel"):
        result = durak_sim.coach(folder / f"{name}.jsonl", policy="champion", samples=300, out=folder / name)
        found[name] = folder / name, result.to_dict()["mistakes"]
    return found


@pytest.mark.parametrize(("games", "width"), [("match", 390), ("duel", 1280)])
def test_from_a_mistake_to_trying_it_again_by_mouse(browser, coached, games, width):
    folder, mistakes = coached[games]
    page, places = Page(browser, folder, width), [(one["game"], one["step"]) for one in mistakes]
    assert page.place == places[0]
    assert browser.execute_script("return document.documentElement.scrollWidth - innerWidth") <= 0
    assert (
        browser.execute_script(
            "const box = arguments[0]; return box.scrollWidth - box.clientWidth",
            page.control("Your costliest mistakes"),
        )
        == 0
    )
    links = page.all('[aria-label$=" mistakes"] a')
    assert len(links) == len(mistakes)
    links[2].click()
    assert (page.place, page.all(".scores td:last-child")[0].text) == (places[2], "better")
    page.control("Try again").click()
    assert (page.step, f"step {places[2][1]} " in page.all(".said")[0].text) == (places[2][1], True)
    replies = []
    for choice in page.all("button.card, .felt + .controls button"):
        choice.click()
        replies.append(page.all(".reply")[0].text)
    assert all("you played" in reply and "best move" in reply for reply in replies)
    (best,) = (reply for reply in replies if "it is the best move" in reply)
    assert f"that is {100 * mistakes[2]['cost']['mean']:.1f} " in best
    page.control("Show the answer").click()
    assert page.place == places[2]


@pytest.mark.parametrize(("games", "width"), [("match", 1280), ("duel", 390)])
def test_by_keyboard_alone(browser, coached, games, width):
    folder, mistakes = coached[games]
    page, met = Page(browser, folder, width), []
    page.all(".viewer")[0].send_keys(Keys.TAB)
    page.tab_to("Next mistake")
    for _ in mistakes:
        page.press(Keys.ENTER)
        met.append(page.place)
    assert (sorted(met), page.focus) == (sorted((one["game"], one["step"]) for one in mistakes), "Next mistake")
    page.tab_to("Try again")
    page.press(Keys.ENTER)
    assert page.step == mistakes[0]["step"]
    page.press(Keys.TAB, Keys.ENTER)
    assert " scores " in page.all(".reply")[0].text
    page.tab_to("Next position")
    page.press(Keys.ENTER)
    assert page.focus == "Next position"
    page.tab_to("Stop")
    page.press(Keys.ENTER)
    assert page.focus == "Try again"
    page.tab_to("View", backwards=True)
    page.press(Keys.ARROW_DOWN)
    assert page.focus == "View"
    page.tab_to("Your costliest mistakes")
    step = page.step
    page.press(Keys.ARROW_RIGHT)
    assert page.step == step


def test_the_last_frame_of_a_round_has_its_points(browser, coached):
    folder, mistakes = coached["match"]
    page = Page(browser, folder, 1280)
    page.control("Last step").click()
    after = durak_sim.Game.at(folder.parent / "match.jsonl", game=mistakes[0]["game"]).points
    shown = [int(points.text.split()[0]) for points in page.all(".viewer .points")]
    assert sorted(shown) == sorted(after)


def test_the_partner_sits_opposite_and_the_verdict_stands_beside_the_table(browser, coached):
    folder, _ = coached["match"]
    for width in (390, 1280):
        page = Page(browser, folder, width)
        left, far, right, near = [page.all(f".viewer .{side} .seat")[0] for side in ("left", "far", "right", "near")]
        assert ("partner" in far.text, "partner" in left.text + right.text, near.text[:3]) == (True, False, "You")
        assert middle_of(left)[0] < middle_of(far)[0] - 50 < middle_of(far)[0] + 50 < middle_of(right)[0]
        assert middle_of(far)[1] < middle_of(left)[1] < middle_of(near)[1]
        assert middle_of(far)[0] == pytest.approx(middle_of(near)[0], abs=2)
        table, verdict = page.all(".viewer .felt")[0].rect, page.all(".viewer .told")[0].rect
        is_beside = verdict["x"] >= table["x"] + table["width"] and verdict["y"] < table["y"] + table["height"]
        assert is_beside == (width == 1280)


def middle_of(element):
    box = element.rect
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_viewer_tells_each_round_the_running_score_and_the_final_one(browser, coached):
    folder, _ = coached["match"]
    records = [json.loads(line) for line in (folder.parent / "match.jsonl").read_text("utf-8").splitlines()]
    page = Page(browser, folder, 1280)
    choose = "arguments[0].value = 0; arguments[0].dispatchEvent(new Event('change'))"
    browser.execute_script(choose, page.control("Game"))
    rows = [[cell.text for cell in row.find_elements("tag name", "td")] for row in page.all(".rounds tr")[1:]]
    ours = records[0]["strategies"].index("random")
    before = [0, 0]
    for record, (_, taken, total) in zip(records, rows, strict=False):
        points = durak_sim.Game.at(record).points
        after = [sum(points[ours::2]), sum(points[1 - ours :: 2])]
        standing = "level" if after[0] == after[1] else "ahead" if after[0] < after[1] else "behind"
        assert (taken, total) == (f"{after[0] - before[0]}:{after[1] - before[1]}", f"{after[0]}:{after[1]} {standing}")
        before = after
    assert durak_sim.Game.at(records[len(rows) - 1]).next_round() is None
    assert page.all(".match h3")[0].text.endswith(f" {before[0]}:{before[1]}.")
    page.control("Round 2").click()
    assert page.place[0] == 2


def test_a_card_that_can_beat_or_transfer_asks_which(browser, tmp_path):
    steps = [{"seat": 1, "move": "attack 7C"}, {"seat": 0, "move": "take"}]
    game = {"rules": {"preset": "transfer"}, "trump": "6H", "hands": [["7H", "6S"], ["7C", "8D", "8S"]]}
    cli("coach --out coached", write("game.jsonl", json.dumps(game | {"attacker": 1, "steps": steps})))
    page = Page(browser, tmp_path / "coached", 390)
    page.control("Try again").click()
    page.all("button.card")[0].click()
    assert [button.text for button in page.all(".reply button")] == ["beat 7♥", "transfer 7♥"]
    assert "scores" not in page.all(".reply")[0].text
    page.control("transfer 7H").click()
    assert re.match("transfer 7♥ scores", page.all(".reply")[0].text)
