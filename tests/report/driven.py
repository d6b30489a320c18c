"""Reports as files in Chromium and in Firefox, driven as a person would."""

import base64
import io
import os
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions

PAPERS = {"A4": (21.0, 29.7), "letter": (21.59, 27.94)}  # centimetres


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


def printed(browser, paper="A4"):
    """The text of each sheet on which the open page is printed."""
    options = PrintOptions()
    options.page_width, options.page_height = PAPERS[paper]
    sheets = PdfReader(io.BytesIO(base64.b64decode(browser.print_page(options)))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]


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

    def tab_to(self, label, backwards=False):
        for _ in range(150):
            if self.focus == label:
                return
            keys = ActionChains(self.browser)
            if backwards:
                keys.key_down(Keys.SHIFT)
            keys.send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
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
