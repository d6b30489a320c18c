"""The package as users get it, and the commands that need no study."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import pytest
from conftest import ROOT, cli, contents, process, refused, write
from hatchling.builders.wheel import WheelBuilder

import durak_sim
from durak_sim.players.identity.source import names_under_one_folder
from durak_sim.storage.execute import RunSettings


@pytest.mark.slow
def test_a_wheel_plays_master_the_same_on_another_machine():
    """That has no checkout, nowhere to keep a cache, and a processor without wide vectors."""
    (wheel,) = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    with zipfile.ZipFile(wheel) as writer:
        writer.extractall("site")
    assert {path.name.partition("-")[0] for path in Path("site").iterdir()} == {"durak_sim"}
    assert contents("site/durak_sim/players/plugins/builtin").keys() >= {
        file.name for file in ROOT.glob("strategies/*.*")
    }
    before, nowhere = contents("site"), str(write("file", "").resolve() / "cache")
    environment = os.environ | {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1", "DURAK_SIM_CACHE": nowhere}
    line = "run master random --rules transfer --games 1000 --json"
    outcome = process(f"{line} --out run", env=environment | {"NUMBA_CPU_NAME": "generic"})
    assert outcome.json == cli(line).json
    assert "Compiling" in outcome.err
    assert contents("site") == before
    where = subprocess.check_output(
        [sys.executable, "-c", "import durak_sim; print(durak_sim.__file__)"], env=environment
    )
    assert Path(where.decode().strip()).resolve().is_relative_to(Path("site").resolve())


def test_help_imports_nothing_heavy():
    shown = process("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "tournament" in shown.out
    assert not {"numba", "pandas", "matplotlib"} & {line.split("|")[-1].strip() for line in shown.err.splitlines()}


def test_every_public_name_can_be_imported():
    assert all(hasattr(durak_sim, name) for name in durak_sim.__all__)


def test_rules_lists_the_presets_or_one_rule_set():
    assert cli("rules --json").json["presets"]["transfer"]["lead"] == "set"
    write("house.toml", "preset = 'Duel'\nDeck = 24")
    assert cli("rules --rules house.toml --set pile-on=no --json").json["rules"] == (
        cli("rules --json").json["presets"]["duel"] | {"deck": 24, "pile_on": False}
    )
    assert "opening_limit" in cli("rules").out


def test_a_broken_file_does_not_hide_the_other_strategies():
    write("strategies/bad.py", "@strategy\ndef bad(view):\n    return 0\n")
    listed = {own["name"]: own for own in cli("strategies --json").json["strategies"]}
    assert "NameError" in listed["bad"]["error"]
    assert listed["pairs"]["parameters"] == {"reach": {"default": 3, "range": [0, 12]}}


def test_bench_sets_its_rate_beside_a_baseline():
    baseline = write("baseline.cmd", "@echo {}" if os.name == "nt" else "#!/bin/sh\necho {}")
    baseline.chmod(0o755)
    (row,) = cli("bench --rules duel --seconds 0.01 --repeats 1 --baseline baseline.cmd --json").json["timings"]
    assert row["ratio"] == round(row["games_a_second"] / row["baseline"], 3)
    refused("bench --baseline missing.c", "missing.c")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system cannot pin a process to a core")
def test_the_default_threads_keep_to_the_cores_that_we_may_use():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert RunSettings().coordinator()._threads == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_a_plugins_files_may_lie_on_several_drives():
    files = [PureWindowsPath("C:/bots/a.py"), PureWindowsPath("D:/data/w.npy")]
    assert list(names_under_one_folder(files).values()) == ["C/bots/a.py", "D/data/w.npy"]
