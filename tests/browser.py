"""Reports in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

# The report is in a frame of a phone's width, under its own security policy. Without a charset, Chromium would guess
# one from as much of the file as had arrived.
PROBE = """<!DOCTYPE html><meta charset="utf-8">
<body><iframe style="width:360px;height:800px;border:0" {sandbox} srcdoc="{page}"></iframe><script>
document.querySelector("iframe").onload = (event) => {{
  const page = event.target.contentDocument, one = (query) => page.querySelector(query);
  const press = (key) => page.body.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
  const choose = (menu, value) => {{ menu.value = value; menu.dispatchEvent(new Event("change")); }};
  const first = page.body.innerText, found = (() => {{ {script} }})();
  page.querySelectorAll("details").forEach((folded) => folded.replaceWith(...folded.childNodes));
  document.body.textContent = JSON.stringify({{first, found, text: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    drawn: [...page.images].map(image => image.naturalWidth > 0)}});
}}</script>"""


def on_a_phone(report, script="", scripts_allowed=True):
    """`first` is the text that shows at first, `text` is all of it, and `found` is what `script` returns."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    sandbox = "" if scripts_allowed else 'sandbox="allow-same-origin"'
    page = html.escape(Path(report).read_text("utf-8"))
    Path("probe.html").write_text(PROBE.format(page=page, script=script, sandbox=sandbox), "utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={Path('profile').resolve()}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.run(
        [browser, *flags, "--dump-dom", Path("probe.html").resolve().as_uri()], capture_output=True, timeout=120
    )
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", shown.stdout.decode(), re.DOTALL)[1]))
