"""A strategy that hangs or crashes is named, with its game and position."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import (
    COMMAND,
    CRASHING,
    HANGING,
    LINUX_ONLY,
    POSIX_SIGNALS,
    UNTIL_NOTICED,
    cli,
    plugin,
    process,
    refused,
    wait_for,
)

import durak_sim
from durak_sim import StrategyError
from durak_sim.scheduler import progress

pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.fixture(autouse=True)
def _bots(_in_an_empty_folder):
    plugin("stuck.py", HANGING)
    plugin("deep.py", CRASHING)


@pytest.mark.parametrize(
    "line",
    [
        "run stuck.py lowest",
        "run stuck.py lowest --games 100 --record games.jsonl",
        "match lowest stuck.py",
        "tournament lowest thrifty stuck.py",
        "compare stuck.py lowest",
        "sweep lowest stuck.py --vary deck=36,52",
        "tune taker --against stuck.py",
    ],
)
@pytest.mark.slow
def test_a_move_that_takes_too_long_is_a_fault_that_can_be_seen(line):
    message = refused(f"{line} --move-seconds 0.1", "stuck (", "line 8) took more than the 0.1 s", "stock 3", code=1)
    seen = cli(re.search("see it with: durak-sim (.*)", message)[1], code=1)
    assert seen.err == message
    assert "stock 3" in seen.out.split("Bout ")[-1]


@pytest.mark.slow
@LINUX_ONLY
def test_the_first_hang_is_named_for_any_threads_and_no_core_stays_busy():
    one, many = (refused(f"run stuck.py lowest --move-seconds 0.1 --threads {n}", code=1) for n in (1, 3))
    assert one == many
    refused("analyze --hand '6S 7S' --trump KH --policy stuck.py --move-seconds 0.1", "stuck (", "sample", code=1)
    time.sleep(1.5)
    before = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - before < 0.2


def test_a_limit_that_is_kept_changes_nothing():
    line = "run champion lowest --games 20k --json"
    assert cli(f"{line} --move-seconds 0.5 --threads 16 --out run").json == cli(line).json
    assert "Played" not in cli(f"{line} --out run").err


@pytest.mark.slow
@LINUX_ONLY
def test_a_long_wait_gets_a_warning(monkeypatch):
    monkeypatch.setattr(progress, "WARNING_SECONDS", 0.3)
    message = refused("run stuck.py lowest --move-seconds 1", code=1)
    assert message.count("warning: stuck (") == 1
    assert re.search(r"may be in an endless loop.\nPosition: .*stock 3.*\nSeed 0, game", message)


@POSIX_SIGNALS
@pytest.mark.slow
def test_ctrl_c_names_the_strategy(started):
    ringing = "    if view.stock == 3:\n        with numba.objmode():\n            Path('reached').touch()\n"
    body = "from pathlib import Path" + HANGING.replace("    while ", f"{ringing}    while ")
    running = started(f"run {plugin('ringing.py', body)} lowest --out run")
    wait_for(Path("reached").exists, running)
    time.sleep(UNTIL_NOTICED)
    running.send_signal(signal.SIGINT)
    said = running.communicate(timeout=30)[1]
    assert running.returncode == 130
    assert re.search(r"stuck \(.*endless loop.\nPosition: .*\nSeed 0, game \d+.*\nInterrupted", said)


@pytest.mark.parametrize("more", ["", "--game 1"])
@LINUX_ONLY
@pytest.mark.slow
def test_a_crash_is_a_fault_like_any_other(more):
    outcome = process(f"run lowest deep.py --rules duel {more}", code=1)
    assert re.search(
        r"error: deep \(.*crashed in native code \(SIGSEGV\).*\nPosition: .*\nSeed 0, game 1;", outcome.err
    )


@LINUX_ONLY
def test_python_lives_on_after_a_crash():
    with pytest.raises(StrategyError, match="crashed in native code"):
        durak_sim.run("deep.py")
    assert durak_sim.run("lowest", games=10).to_dict()["games"] == 10


@pytest.mark.slow
@LINUX_ONLY
def test_a_crash_that_takes_python_with_it_still_names_the_strategy():
    body = """
        import ctypes
        @strategy
        def wild(view):
            with numba.objmode():
                ctypes.string_at(8)
            return 0
        """
    outcome = process(f"run {plugin('wild.py', body)} lowest", code=1)
    assert re.search(r"error: wild \(.*wild.py, line 9\) crashed", outcome.err)


def test_an_exception_in_object_mode_is_an_ordinary_fault():
    body = """
        def ask():
            raise KeyError("x")
        @strategy
        def bot(view):
            with numba.objmode():
                ask()
            return 0
        """
    refused(f"run {plugin('bot.py', body)}", "line 9) raised KeyError", code=1)


@pytest.mark.slow
def test_a_disabled_compiler_gets_one_line():
    for line in ("run lowest", "analyze --hand 6S --trump 7H"):
        outcome = process(line, code=2, env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
        assert (outcome.err.count("\n"), "NUMBA_DISABLE_JIT" in outcome.err) == (1, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_output_gets_one_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "rules", "--json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: cannot write the output: No space left on device.\n")
