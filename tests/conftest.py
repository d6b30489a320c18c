import contextlib
import gc
import inspect
import io
import json
import math
import os
import re
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from forked_hosts import ForkedHost
from hypothesis import HealthCheck, settings

from durak_sim.cli import main
from durak_sim.native.cache import cache_folder
from durak_sim.report import export
from durak_sim.scheduler import builds, host_process
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.watchdog import NOTICED_SECONDS
from durak_sim.storage.tallies import TallyFile
from durak_sim.studies import judged

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "durak_sim"]
UNTIL_NOTICED = 6 * NOTICED_SECONDS  # from the start of a hang, with room for a busy machine
POSIX_SIGNALS = pytest.mark.skipif(os.name == "nt", reason="it sends a POSIX signal")
LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="only on Linux can a thread in native code be stopped")
SEARCHING = ("search", "grandmaster")  # each of these built-ins takes ten seconds to compile
IMPORTS = """\
from typing import Annotated

import numba
import numpy as np

from durak_sim import PASS, TRANSFER, Phase, Range, View, helper, strategy
from durak_sim.cards import *
"""
HANGING = """
@strategy
def stuck(view):
    n = view.noise
    while view.stock == 3 and n != 1:
        n = mix(n, 0)
    return cheapest(view.legal, view.trumps * (n != 0))
"""
CRASHING = """
@numba.njit
def depth(n):
    return 0.0 if n == 0 else 1.0 + 0.9 * depth(n | 1)

@strategy
def deep(view):
    return cheapest(view.legal, view.trumps * (depth(view.hand) > 0))
"""

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts would compile its imports again
sys.dont_write_bytecode = False
os.environ["DURAK_SIM_CACHE"] = str(cache_folder().parent)  # or a test with its own home folder would compile again
gc.set_threshold(100_000)  # as a command does, since the compiler makes a great many lasting objects

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def slow_among(values, *slow):
    """The values of a test's parameter, with some of them left to the slow tests."""
    return [pytest.param(value, marks=[pytest.mark.slow] if value in slow else []) for value in values]


def quick_among(values, *quick):
    """The same, where only some are quick."""
    return slow_among(values, *(value for value in values if value not in quick))


def pytest_addoption(parser):
    parser.addoption("--rewrite-expected", action="store_true", help="write what the commands print to expected/")


# One worker starts on the search for lines, which compiles most of the engine. Meanwhile the other takes files that
# compile nothing, and then those that compile the networks and the solver. So little is compiled twice.
FIRST_FILES = ["discover", "reading", "layers", "cards", "seatings", "docs", "network", "endings", "lookahead"]


def pytest_collection_modifyitems(items):
    places = {f"test_{name}.py": place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
    gc.freeze()  # all that is imported by now stays, and need not be searched for garbage


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure():
    """pytest would search all the compiler's objects for garbage, five times."""
    gc.freeze()


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def words(self):
        """The output without its line breaks."""
        return " ".join(self.out.split())

    @property
    def json(self):
        return json.loads(self.out)


def _ended(outcome, code):
    assert code in (None, outcome.code), outcome
    return outcome


def cli(line, *more, code=0):
    """Runs a command in this process. It must end with this exit code, or with any if that is None."""
    if "stuck.py" in line and sys.platform != "linux":  # its thread would spin on for the rest of the tests
        return process(f"{line} {shlex.join(map(str, more))}", code)
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as ending:
        main([*shlex.split(line), *map(str, more)])
    # Whether this line comes depends on the cache and on the tests before.
    said = re.sub(r"Compiling .* to machine code.*\n", "", err.getvalue())
    return _ended(Outcome(ending.value.code, out.getvalue(), said), code)


def process(line, code=0, **options):
    """Runs a command in a process of its own."""
    done = subprocess.run([*COMMAND, *shlex.split(line)], capture_output=True, encoding="utf-8", timeout=300, **options)
    return _ended(Outcome(done.returncode, done.stdout, done.stderr), code)


def refused(line, *words, code=2):
    outcome = cli(line, code=code)
    assert outcome.out == ""
    for word in words:
        assert word in outcome.err
    return outcome.err


def played(outcome):
    """How many games a command says that it played."""
    found = re.search(r"Played ([\d,]+)", outcome.err)
    return int(found[1].replace(",", "")) if found else 0


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8", newline="\n")
    return path


def plugin(name, body):
    """A plug-in file. Its body starts on line 8, after the imports."""
    return write(name, IMPORTS + textwrap.dedent(body).lstrip("\n"))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def known_keys(written, now):
    """`now` without the keys that have been added since. A line's sentence is no figure, and may be said otherwise."""
    if isinstance(written, dict):
        return {key: value if key == "sentence" else known_keys(value, now[key]) for key, value in written.items()}
    return [known_keys(*pair) for pair in zip(written, now, strict=True)] if isinstance(written, list) else now


def holds(estimate, value):
    return estimate["low"] <= value <= estimate["high"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    """No test's files need to outlive a power cut."""
    monkeypatch.setattr(os, "fsync", lambda file: None)


@pytest.fixture(autouse=True)
def _on_the_general_engine(monkeypatch, request):
    """A test's short commands would add up to engines of their own, whose making takes longer than they save."""
    if not request.node.get_closest_marker("specialised"):
        for name in ("WORTH_A_LOOK", "WORTH_MAKING", "WORTH_MAKING_LATE"):
            monkeypatch.setattr(builds, name, math.inf)


@pytest.fixture(autouse=True)
def _with_quick_examples(monkeypatch, request):
    """Valuing the examples of `review` and `discover` would take most of the time of their tests."""
    if not request.node.get_closest_marker("whole_examples"):
        monkeypatch.setattr(judged, "SAMPLES", 60)


@pytest.fixture(autouse=True)
def _with_forked_hosts(monkeypatch, request):
    """Starting hosts would take a third of the time of the quick tests. The slow ones start them as users do."""
    if sys.platform == "linux" and not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(host_process, "ProcessTree", ForkedHost)


@pytest.fixture
def one_host(monkeypatch):
    """A command that names no number of threads gets one, since each would wait a second for a host of its own."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def bots_repeat(monkeypatch):
    """No second process is started to see whether a bot's play depends on the order of a set."""
    monkeypatch.setenv("PYTHONHASHSEED", "0")


@pytest.fixture
def undrawn(monkeypatch, request):
    """For tests of folders, in which drawing takes most of the time: a figure's file just holds what it would show.

    A test that also starts a process draws as usual, since it compares the two.
    """

    from durak_sim.report.figures.drawing import Picture

    def description_of(chart):
        return repr([chart.title, chart.subtitle, chart.data, chart.caption]).encode()

    def described(pages):
        return [{chart.name: Picture(description_of(chart), 1, 1) for chart in page.charts} for page in pages]

    if "started" not in request.fixturenames and "process(" not in inspect.getsource(request.function):
        monkeypatch.setattr(export, "pictures", described)


def saved_deals(folder):
    path = Path(folder) / "tallies.parquet"
    return sum(ledger.deals for ledger in TallyFile(path).read().values()) if path.exists() else 0


@pytest.fixture
def started():
    """Starts commands that hear Ctrl-C and a hang-up, and leaves none running."""
    children = []

    def start(line, **streams):
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"} | streams
        children.append(subprocess.Popen([*COMMAND, *line.split()], **streams))
        return children[-1]

    # A job in the background ignores Ctrl-C, and one under nohup a hang-up. Its children would inherit that.
    heard = [getattr(signal, name) for name in ("SIGINT", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in heard}
    yield start
    for number, handler in before.items():
        signal.signal(number, handler)
    for child in children:
        child.kill()
        child.wait()


def wait_for(condition, running):
    deadline = time.monotonic() + 120
    while not condition() and running.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def cut_short(monkeypatch):
    """Runs a command that is interrupted once it has played some games, in chunks of 16 deals."""

    def run(line, games):
        def interrupting(progress, more, stored=False):
            advance(progress, more, stored)
            if begun and progress.games > games:
                raise KeyboardInterrupt

        advance, begun = Progress.advance, []

        with monkeypatch.context() as patch:
            patch.setattr(Progress, "advance", interrupting)
            patch.setattr(Progress, "begin", lambda *_: begun.append(True))
            patch.setattr(Coordinator, "_chunk_deals", lambda coordinator, job, left, last: min(16, left))
            cli(f"{line} --threads 1", code=130)

    return run


def bot(name, body):
    """A file of bots. Its body starts on line 4, after the imports."""
    return write(
        name, "import os, random, time\nfrom durak_sim import BatchBot, Bot\n\n" + textwrap.dedent(body).lstrip("\n")
    )


def program(name, on_turn="answer(message['moves'][0])", on_any="pass"):
    """The spec of a program in Python, which runs `on_turn` for each turn."""
    lines = [
        "import json, os, subprocess, sys, time",
        "answer = lambda text: print(text, flush=True)",
        "for line in sys.stdin:",
        "    message = json.loads(line)",
        f"    {on_any}",
        "    if message['type'] == 'turn':",
        textwrap.indent(textwrap.dedent(on_turn), " " * 8),
    ]
    return f"cmd:{shlex.quote(sys.executable)} -S {write(name, chr(10).join(lines)).as_posix()}"


FIRST_MOVE = """
@strategy
def first(view):
    return lowest_card(view.legal) or lowest_card(view.transfers) | TRANSFER
"""


def alive():
    """Those in the file `pids` that are still running. A process that has been killed takes a moment to end."""

    def is_running(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 10
    while (left := list(filter(is_running, Path("pids").read_text("utf-8").split()))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left
