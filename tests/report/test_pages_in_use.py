"""The coach's page as a person uses it, by mouse and by keyboard, in Chromium and in Firefox."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

import durak_sim

pytestmark = pytest.mark.slow


def chromium(driver):
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-background-networking", "--disable-component-update"):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def firefox(driver):
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@pytest.fixture(scope="module", params=[(chromium, "chromedriver"), (firefox, "geckodriver")], ids=lambda one: one[1])
def browser(request):
    start, name = request.param
    if not (driver := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") and start is chromium else pytest.skip)(f"needs {name}")
    with start(driver) as started:
        started.set_window_size(1400, 1000)
        yield started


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


class Page:
    """A report in a frame of a given width, since a browser's window cannot be as narrow as a phone."""

    def __init__(self, browser, folder, width):
        frame = Path(folder, "frame.html")
        frame.write_text(f'<iframe src="report.html" style="width:{width}px;height:800px;border:0"></iframe>')
        browser.get(frame.as_uri())
        browser.switch_to.frame(0)
        self.browser = browser

    def all(self, query):
        return self.browser.find_elements(By.CSS_SELECTOR, query)

    def control(self, label):
        return self.all(f'[aria-label="{label}"]')[0]

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, label):
        for _ in range(150):
            if self.focus == label:
                return
            self.press(Keys.TAB)
        raise AssertionError(f"the keyboard does not reach {label}")

    @property
    def focus(self):
        return self.browser.switch_to.active_element.get_attribute("aria-label")

    @property
    def place(self):
        return int(self.control("Game").get_attribute("value")) + 1, self.step

    @property
    def step(self):
        return int(self.all(".viewer")[0].get_attribute("data-step"))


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
    links = page.all("td a")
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
    assert f"{100 * mistakes[2]['cost']['mean']:.1f} percentage points better (" in best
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
    page.tab_to("View")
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
    shown = [
        int(part.split()[0]) for who in page.all(".viewer .who") for part in who.text.split(" · ") if "point" in part
    ]
    assert sorted(shown) == sorted(after)
