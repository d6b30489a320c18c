"""Finished results outlive an interrupted attempt, and only files that we wrote are ever touched."""

import errno
import itertools
import json
import os
import re
from pathlib import Path

import pytest
from conftest import cli, contents, played, plugin, refused, saved_deals, wait_for, write

import durak_sim

pytestmark = pytest.mark.usefixtures("undrawn")

RUN = "run thrifty lowest --rules duel --out run"
TUNE = "--against lowest --rules duel --games 20 --generations 3 --test-games 20 --out run"


def without_attempts(folder):
    return {name: content for name, content in contents(folder).items() if not name.startswith("unfinished")}


@pytest.mark.parametrize("finished", [False, True])
def test_an_interrupted_overwrite_carries_on(finished, cut_short):
    if finished:
        cli("compare lowest random --out run")
    before = contents("run")
    cut_short(f"{RUN} --games 1000 --overwrite", 300)
    assert not finished or without_attempts("run") == before
    assert played(cli(f"{RUN} --games 1000 --overwrite")) < 750
    cli(f"{RUN} --games 1000 --out clean")
    assert contents("run") == contents("clean")


def test_overwrite_plays_a_finished_run_again():
    cli(f"{RUN} --games 100")
    assert played(cli(f"{RUN} --games 100 --overwrite")) == 100


@pytest.mark.parametrize("rows", ["", "--per-game"])
def test_a_result_outlives_an_interrupted_extension(rows, cut_short):
    finished, before = cli(f"{RUN} {rows} --games 100").out, contents("run")
    cut_short(f"{RUN} {rows} --games 100G", 400)
    shown = cli("report run")
    assert shown.out == cli(f"{RUN} {rows} --games 100").out == finished
    assert without_attempts("run") == before
    cli("verify run")
    assert "UNFINISHED" in cli(re.search("See it with: durak-sim (.*)", shown.err)[1]).out
    assert played(cli(f"{RUN} {rows} --games 200")) == 100
    assert played(cli(f"{RUN} {rows} --games 1000")) < 600
    cli(f"{RUN} {rows} --games 1000 --out clean")
    assert contents("run") == contents("clean")


def test_tuned_values_outlive_an_interrupted_tuning_from_them(cut_short):
    cli(f"tune taker {TUNE}")
    values = Path("run/tuned.toml").read_bytes()
    cut_short(f"tune taker:@run/tuned.toml {TUNE} --overwrite", 300)
    assert Path("run/tuned.toml").read_bytes() == values
    assert 0 < played(cli(f"tune taker:@run/tuned.toml {TUNE} --overwrite")) < 600


def test_a_faulty_strategy_overwrites_nothing():
    cli(f"{RUN} --games 10")
    before = contents("run")
    plugin("bot.py", "@strategy\ndef bot(view):\n    return PASS")
    refused("run bot.py --out run --overwrite", "must lead", code=1)
    assert contents("run") == before


def test_a_replacement_that_stops_at_any_file_leaves_one_whole_result(monkeypatch):
    line, replace = "compare lowest random --max-games 40 --json --out run --overwrite --seed", os.replace
    results = [cli(f"{line} {seed}").json for seed in (1, 0)]
    for allowed in itertools.count():
        left = iter(range(allowed))

        def failing(source, target, left=left):
            if next(left, None) is None:
                raise OSError(errno.EIO, "Input/output error")
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            code = cli(f"{line} 1", code=None).code
        assert durak_sim.load("run").to_dict() in results
        assert durak_sim.verify("run")
        if code == 0 or durak_sim.load("run").to_dict() == results[0]:
            break
    assert allowed > 5
    assert not list(Path("run").glob("unfinished*"))


@pytest.mark.parametrize("rows", ["", "--per-game"])
def test_a_users_own_files_are_never_touched(rows, cut_short):
    names = ["games.parquet.2024", "games.parquet.0", "games.parquet.1.bak", ".notes.1.partial", "unfinished/mine.txt"]
    own = dict.fromkeys([*names, "sources/mine.py", *([] if rows else ["games.parquet"])], b"mine")
    for name in own:
        write(f"run/{name}", "mine")
    cut_short(f"{RUN} {rows} --games 200 --overwrite", 50)
    for more in ("--games 200", "--games 300", "--games 10 --seed 1 --overwrite"):
        cli(f"{RUN} {rows} {more}")
    assert own.items() <= contents("run").items()


@pytest.mark.parametrize("name", ["games.parquet", "report.html", "manifest.json", "seats.csv", "sources"])
def test_a_users_file_in_the_way_is_not_overwritten(name):
    mine = write(f"run/{name}", "mine")
    refused(f"{RUN} --games 10 --per-game --overwrite", f"{name} is in the way")
    assert mine.read_text("utf-8") == "mine"
    mine.unlink()
    cli(f"{RUN} --games 10 --per-game --overwrite")


def test_without_a_manifest_to_trust_old_files_are_set_aside():
    cli(f"{RUN} --games 10")
    before = Path("run/result.json").read_bytes()
    write("run/manifest.json", "")
    refused(f"{RUN} --games 20", "damaged", "--overwrite", code=1)
    cli(f"{RUN} --games 20 --overwrite")
    cli("verify run")
    assert Path("run/set-aside/result.json").read_bytes() == before


def test_a_file_that_is_briefly_open_elsewhere_is_still_replaced(monkeypatch):
    replace, refusals = os.replace, iter(range(2))

    def as_on_windows(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    cli(f"{RUN} --games 10")


@pytest.mark.parametrize(
    "line",
    [
        "run thrifty lowest --why --per-game",
        "match thrifty lowest",
        "tournament thrifty lowest pairs --why",
        "tournament thrifty lowest pairs --rules classic",
        "compare lowest lowest",
        "sweep taker lowest --vary until_stock=0..40",
        "sweep taker lowest --vary until_stock=0..9 --vary deck=36,40,52",
        "tune taker --against lowest --games 20",
        "analyze --hand '6S 7S' --trump KH --policy lowest",
    ],
)
def test_report_shows_an_unfinished_study_so_far(line, cut_short):
    cut_short(f"{line} --out run", 700)
    assert cli("report run").out.startswith("UNFINISHED (")
    assert "UNFINISHED" in Path("run/report.html").read_text("utf-8")
    shown = cli("report run --json").json
    assert shown["unfinished"] is True
    assert '"mean"' in json.dumps(shown)
    assert durak_sim.load("run", unfinished=True).to_dict() == shown
    cli("verify run", code=1)


def test_report_shows_a_run_that_is_still_at_work(started):
    running = started(f"{RUN} --games 1e12")
    wait_for(lambda: saved_deals("run"), running)
    shown = cli("report run")
    assert (shown.out[:10], "still at work" in shown.err) == ("UNFINISHED", True)
