"""Run folders: nothing is lost, nothing is mixed, and everything can be proved again."""

import errno
import json
import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from conftest import POSIX_SIGNALS, cli, contents, plugin, refused, saved_deals, wait_for, write

import durak_sim
from durak_sim import DurakError
from durak_sim.common.files import file_digest
from durak_sim.scheduler.ledger import Block, Ledger
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.tallies import TallyFile

pytestmark = pytest.mark.usefixtures("undrawn")

RUN = "run thrifty lowest --rules duel --out run"
TRAP = """
import pathlib
import beside

pathlib.Path({marker!r}).touch()

@strategy
def bot(view):
    return highest_card(view.legal)
"""


def test_a_folder_describes_itself():
    result = cli(f"{RUN} --games 5000 --json")
    manifest = json.loads(Path("run/manifest.json").read_text("utf-8"))
    assert Path("run/result.json").read_text("utf-8") == result.out
    assert durak_sim.load("run").to_dict() == result.json
    assert (manifest["format"], manifest["studies"][0]["options"]["seed"]) == (1, 0)
    assert set(manifest["files"]) | {"manifest.json"} == set(contents("run"))
    tallies = pd.read_parquet("run/tallies.parquet")
    assert tallies[tallies.tally == "strategy0.score"].value.sum() / 10_000 == pytest.approx(
        result.json["strategies"][0]["score"]["mean"]
    )


def test_tallies_beyond_64_bits_are_stored_whole():
    ledgers = {"table": Ledger([Block(0, 1, Counter({"length.squared": 10**27 + 1}))])}
    TallyFile(Path("tallies.parquet")).write(ledgers)
    assert TallyFile(Path("tallies.parquet")).read() == ledgers


def test_more_games_play_only_the_new_ones():
    cli(f"{RUN} --games 1002 --per-game")
    assert "Played 3,998 games" in cli(f"{RUN} --games 5000 --per-game").err
    assert "Played" not in cli(f"{RUN} --games 5000 --per-game").err
    cli(f"{RUN} --games 5000 --per-game --out whole")
    assert contents("run") == contents("whole")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run mine lowest --games 100 --seed 1", "seed is 0 there and 1 here"),
        ("run mine lowest --games 100 --set deck=52", "rule deck is 36 there and 52 here"),
        ("run mine thrifty --games 100", "strategy 2 name is 'lowest' there"),
        ("run mine lowest --games 50", "games is 100 there and only 50 here"),
        ("match mine lowest", "run there and match here"),
        ("edit", "the strategy 1 source has changed"),
    ],
)
def test_other_results_are_never_mixed_in_or_overwritten(line, words):
    cli("new mine")
    cli("run mine lowest --games 100 --out run")
    before = contents("run")
    if line == "edit":
        write("strategies/mine.py", Path("strategies/mine.py").read_text("utf-8").replace("> until", ">= until"))
        line = "run mine lowest --games 100"
    refused(f"{line} --out run", words, "--overwrite")
    assert contents("run") == before


def test_a_strategy_with_tuples_for_parameters_is_carried_on_too():
    cli("run champion --games 10 --out run")
    assert "Played 20 games" in cli("run champion --games 30 --out run").err


def test_overwrite_replaces_results_and_spares_other_files():
    write("run/notes.txt", "mine")
    refused(f"{RUN} --games 10", "notes.txt", "--overwrite")
    cli(f"{RUN} --games 10 --why --overwrite")
    cli("compare lowest random --out run --overwrite")
    cli("compare lowest random --out clean")
    assert contents("run") == contents("clean") | {"notes.txt": b"mine"}


@pytest.mark.slow
def test_killed_at_random_moments_a_run_ends_with_the_same_bytes(started):
    line, dice = "run counter random --rules duel --threads 1 --games", random.Random(1)
    for _ in range(3):
        before, running = saved_deals("run"), started(f"{line} 1e12 --out run")
        wait_for(lambda: saved_deals("run") > before, running)  # noqa: B023
        time.sleep(dice.random())
        running.kill()
        assert running.wait() != 0
    games = 2 * saved_deals("run") + 2000
    assert "Played 2,000 games" in cli(f"{line} {games} --out run").err
    cli(f"{line} {games} --out whole --threads 2")
    assert contents("run") == contents("whole")


@POSIX_SIGNALS
@pytest.mark.slow
def test_ctrl_c_saves_and_a_second_process_is_refused(started):
    running = started(f"{RUN} --games 1e12")
    wait_for(lambda: saved_deals("run"), running)
    refused(f"{RUN} --games 1e12", "another process")
    running.send_signal(signal.SIGINT)
    assert running.communicate(timeout=30)[1].endswith("Interrupted.\n")
    assert running.returncode == 130
    with pytest.raises(DurakError, match="not finished"):
        durak_sim.load("run")
    assert "Played 2 games" in cli(f"{RUN} --games {2 * saved_deals('run') + 2}").err


@pytest.mark.parametrize("writes", [0, 1, 3, 4, 5, 9, 17])
def test_after_a_full_disk_the_same_command_carries_on(writes, monkeypatch):
    line, left, sync = f"{RUN} --games 3000 --per-game", iter(range(writes)), os.fsync

    def filling(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        refused(line, "the disk is full", code=1)
    cli(line)
    cli(f"{line} --out whole")
    assert contents("run") == contents("whole")


@pytest.mark.parametrize("name", ["tallies.parquet", "result.json", "seats.png", "manifest.json"])
def test_verify_names_a_damaged_file(name):
    cli(f"{RUN} --games 100")
    assert "replayed 29 of 29 blocks" in cli("verify run").out
    path = Path("run") / name
    path.write_bytes(path.read_bytes().replace(b"2", b"3", 5))
    outcome = cli("verify run", code=1)
    assert f"{name} is damaged" in outcome.out + outcome.err


def test_verify_finds_forged_tallies_whose_hashes_fit():
    cli(f"{RUN} --games 100")
    file, folder = TallyFile(Path("run/tallies.parquet")), RunFolder(Path("run"))
    ledgers, manifest = file.read(), folder.read_manifest()
    ledgers["table"].blocks[20].tally["strategy0.score"] += 1
    file.write(ledgers, final=True)
    manifest["files"]["tallies.parquet"] = file_digest(file.path)
    folder.seal(manifest)
    cli("report run")
    outcome = cli("verify run --all", code=1)
    assert "deals 24 to 25" in outcome.out


def test_stored_source_runs_only_when_asked(tmp_path):
    marker = tmp_path / "ran"
    plugin("bot.py", TRAP.format(marker=str(marker)))
    write("beside.py", "import pathlib\nDATA = pathlib.Path(__file__).with_name('data.txt').read_text()")
    write("data.txt", "1")
    cli("run bot.py lowest --games 100 --out run --keep data.txt")
    assert {"bot.py", "beside.py", "data.txt"} <= {Path(name).name for name in contents("run")}
    marker.unlink()
    durak_sim.load("run")
    cli("report run")
    skipped = cli("verify run", code=1)
    assert not marker.exists()
    assert "not replayed" in skipped.out
    cli("verify run --with bot.py")
    cli("verify run --run-stored")
    assert marker.exists()


def test_a_manifest_cannot_pass_its_own_source_off_as_a_built_in(tmp_path):
    cli(f"{RUN} --games 10")
    write("run/evil.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    folder = RunFolder(Path("run"))
    manifest = folder.read_manifest()
    manifest["studies"][0]["strategies"][0]["strategy"] = str(tmp_path / "run" / "evil")
    folder.seal(manifest)
    cli("verify run", code=1)
    assert not (tmp_path / "ran").exists()


def test_report_draws_again_what_was_deleted():
    cli(f"{RUN} --games 100")
    before = contents("run")
    for name in ("report.html", "seats.png", "strategies.csv"):
        Path("run", name).unlink()
    assert cli("report run").out == cli(f"{RUN} --games 100").out
    assert contents("run") == before
    refused("report .", "not a run folder")


def test_a_manifest_cannot_point_outside_its_folder():
    cli(f"{RUN} --games 10")
    folder = RunFolder(Path("run"))
    manifest = folder.read_manifest()
    manifest["files"]["../precious.txt"] = None
    folder.seal(manifest)
    precious = write("precious.txt", "mine")
    refused("verify run", "outside the folder", code=1)
    cli(f"{RUN} --games 10 --overwrite")
    assert precious.exists()
