"""Real Dask schedulers and workers, on loopback."""

import json
import os
import shlex
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import (
    CRASHING,
    HANGING,
    LINUX_ONLY,
    ROOT,
    UNTIL_NOTICED,
    bot,
    cli,
    contents,
    plugin,
    program,
    refused,
    wait_for,
    write,
)

from durak_sim.scheduler import cluster

pytestmark = pytest.mark.slow
DASK = [sys.executable, "-m", "dask"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(autouse=True)
def _with_dask():
    pytest.importorskip("distributed")


class Farm:
    def __init__(self, folder):
        self.folder, self.workers, file = folder, [], folder / "scheduler.json"
        command = [*DASK, "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file]
        self.scheduler = subprocess.Popen(command, cwd=folder, **QUIET)
        from distributed import Client

        self.client = Client(scheduler_file=str(file), timeout=60, set_as_default=False)
        self.address = json.loads(file.read_text("utf-8"))["address"]

    def hire(self, total, **environment):
        command = [*DASK, "worker", self.address, *LOOPBACK, "--nthreads", "1", "--no-nanny"]
        while len(self.workers) < total:
            self.workers.append(subprocess.Popen(command, cwd=self.folder, env=os.environ | environment, **QUIET))
        self.client.wait_for_workers(total, timeout=60)

    def kill_one(self):
        worker = self.workers.pop()
        worker.kill()
        worker.wait()
        while len(self.client.nthreads()) > len(self.workers):
            time.sleep(0.05)


def aside(line):
    """Runs a command on a thread that cannot keep the tests from ending."""
    outcome = Future()
    threading.Thread(target=lambda: outcome.set_result(cli(line)), daemon=True).start()
    return outcome


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    farm = Farm(tmp_path_factory.mktemp("cluster"))
    try:
        farm.hire(2)
        yield farm
    finally:
        farm.client.close()
        for process in [*farm.workers, farm.scheduler]:
            process.kill()
            process.wait()


def test_bots_and_programs_play_on_a_cluster(farm):
    bot("bots.py", "class Last(Bot):\n    choose = lambda self, turn: turn.moves[turn.noise % len(turn.moves)]")
    line = f"run bots.py {shlex.quote(program('first.py'))} --games 40 --json"
    assert cli(f"{line} --cluster {farm.address}").json == cli(f"{line} --threads 1").json


def test_plugins_travel_and_the_bytes_are_those_of_a_local_run(farm):
    write("bots/taste.py", "import numba\n@numba.njit\ndef likes(stock, limit):\n    return stock > limit\n")
    write("bots/limit.txt", "5")
    body = """
        from taste import likes
        from durak_sim.strategies import thrifty
        LIMIT = np.loadtxt(__file__.replace("mine.py", "limit.txt"), ndmin=1)

        @strategy
        def mine(view, extra: Annotated[int, Range(0, 9)] = 0):
            return thrifty(view) if likes(view.stock, LIMIT[0] + extra) else highest_card(view.legal)
        """
    plugin("bots/mine.py", body)
    studies = {
        "run": "games = 50_000\nper_game = true",
        "compare": "",
        "sweep": "vary = { extra = [1, 2] }\ngames = 500",
        "analyze": "strategies = 'bots/mine.py'\nhand = '6S 7S'\ntrump = 'KH'\nsamples = 200",
    }
    write(
        "e.toml",
        "strategies = ['bots/mine.py', 'random']\n"
        + "".join(f"[[study]]\nkind='{k}'\n{v}\n" for k, v in studies.items()),
    )
    cli(f"experiment e.toml --cluster {farm.address} --out far")
    cli("experiment e.toml --out near")
    assert contents("far") == contents("near")


def test_a_faulty_strategy_gives_its_usual_message(farm):
    plugin("bot.py", "@strategy\ndef bot(view):\n    return view.counts[view.bout] and lowest_card(view.legal)")
    usual = refused("run bot.py", "line 10", "IndexError", code=1)
    assert refused(f"run bot.py --cluster {farm.address}", code=1) == usual


@LINUX_ONLY
def test_workers_play_on_after_a_strategy_has_hung_or_crashed(farm, started):
    running = started(f"run {plugin('stuck.py', HANGING)} --cluster {farm.address}")
    wait_for(lambda: any(topic.startswith("durak-sim") for topic in farm.client.get_events()), running)
    time.sleep(UNTIL_NOTICED)
    running.send_signal(signal.SIGINT)
    assert "stuck (" in running.communicate(timeout=30)[1]
    refused(f"run stuck.py --move-seconds 0.1 --cluster {farm.address}", "took more than", code=1)
    refused(f"run {plugin('deep.py', CRASHING)} --cluster {farm.address}", "deep (", "crashed", code=1)
    assert aside(f"run lowest --games 100k --cluster {farm.address}").result(60).code == 0
    assert all(worker.poll() is None for worker in farm.workers)


def test_a_busy_scheduler_is_waited_for_and_needs_no_durak_sim(farm):
    running = aside(f"run counter random --games 1M --cluster {farm.address}")
    while not running.done() and not any(farm.client.processing().values()):
        time.sleep(0.02)
    farm.client.run_on_scheduler(time.sleep, 13)
    assert running.result(120).code == 0
    assert not farm.client.run_on_scheduler(eval, "'durak_sim' in __import__('sys').modules")


def test_workers_that_are_paused_are_named(farm, monkeypatch):
    def become(status, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False
        dask_worker.status = type(dask_worker.status)[status]

    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 1)
    become.__module__ = "__main__"
    farm.client.run(become, "paused")
    try:
        refused(f"run lowest --cluster {farm.address}", "paused at its memory limit", code=1)
    finally:
        farm.client.run(become, "running")


def test_a_run_does_not_need_the_callback_thread_that_all_clients_share(farm):
    """An earlier run that ended midway could leave it blocked."""
    blocked, freed = threading.Event(), threading.Event()
    farm.client.submit(int).add_done_callback(lambda _: (blocked.set(), freed.wait()))
    try:
        assert blocked.wait(60)
        assert aside(f"run lowest --games 100 --cluster {farm.address}").result(60).code == 0
    finally:
        freed.set()


def test_a_worker_killed_midway_changes_nothing(farm):
    line = "run counter random --rules classic --games 600k --json"
    running = aside(f"{line} --cluster {farm.address} --out run")
    while not running.done() and not all(farm.client.processing().values()):
        time.sleep(0.02)
    assert not running.done()
    farm.kill_one()
    assert running.result(120).json == cli(line).json


def test_a_worker_with_another_engine_is_refused(farm):
    for name in ("durak_sim", "strategies"):
        shutil.copytree(ROOT / name, Path("other") / name)
    with Path("other/durak_sim/game/bout.py").open("a") as file:
        file.write("# changed\n")
    farm.hire(len(farm.workers) + 1, PYTHONPATH=str(Path("other").resolve()))
    refused(f"run lowest --cluster {farm.address}", "Install the same versions", code=1)
    farm.kill_one()


def test_local_starts_its_own_workers():
    assert (
        cli("tournament random lowest thrifty --json --cluster local").json
        == cli("tournament random lowest thrifty --json").json
    )


@pytest.mark.parametrize("listening", [False, True])
def test_a_scheduler_that_does_not_answer_is_bad_input(listening):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        refused(f"run lowest --cluster tcp://127.0.0.1:{reserved.getsockname()[1]}", "no Dask scheduler answers")


def test_a_local_cluster_takes_no_client_without_its_certificate():
    local = cluster.Cluster("local", 1, print)
    try:
        addresses = [local._local.scheduler_address, *local._client.scheduler_info()["workers"]]
        assert all(address.startswith("tls://127.0.0.1:") for address in addresses)
        unchecked = ssl.create_default_context()
        unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
        for address in addresses:
            with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 5) as line, suppress(OSError):
                assert unchecked.wrap_socket(line).recv(1) == b""  # a client that is let in gets a greeting
    finally:
        local.close()
