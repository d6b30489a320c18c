"""Finished results outlive an interrupted attempt, and only files that we wrote are ever touched."""

import errno
import itertools
import json
import os
import re
from pathlib import Path

import pytest
from conftest import FIRST_MOVE, bot, cli, contents, played, plugin, refused, saved_deals, wait_for, write

import durak_sim
from durak_sim.cli.play.saved_game import SavedGame
from durak_sim.scheduler.progress import Progress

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
    refused(f"{RUN} --games 10 --keep {write('data.txt', '')} --per-game --overwrite", f"{name} is in the way")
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


@pytest.mark.slow
def test_report_shows_a_run_that_is_still_at_work(started):
    running = started(f"{RUN} --games 1e12")
    wait_for(lambda: saved_deals("run"), running)
    shown = cli("report run")
    assert (shown.out[:10], "still at work" in shown.err) == ("UNFINISHED", True)


DISCOVER = "discover --against lowest --rules duel --lines 2 --games 1000 --test-games 200 --out run --steps"


@pytest.mark.parametrize(
    "again", ["report run", f"{DISCOVER} 1", f"{DISCOVER} 2", f"{DISCOVER} 1 --seed 1 --overwrite"]
)
@pytest.mark.slow
def test_an_edited_file_is_the_users_and_keeps_its_place(again):
    cli(f"{DISCOVER} 1")
    edits = {name: Path("run", name).read_bytes() + b"# mine\n" for name in ("found.playbook", "lines.csv")}
    for name, content in edits.items():
        Path("run", name).write_bytes(content)
    for _ in range(2):
        assert f"You have edited {Path('run/found.playbook')}" in cli(again).err
        assert edits.items() <= contents("run").items()
    assert durak_sim.load("run").spec == "run/found-2.playbook"
    cli("verify run")


@pytest.mark.slow
def test_an_edit_between_an_interruption_and_the_next_start_is_kept(cut_short):
    cut_short(f"{DISCOVER} 2", 100)
    write("run/found.playbook", "pile: avoid trump")
    cli(f"{DISCOVER} 2")
    assert Path("run/found.playbook").read_text("utf-8") == "pile: avoid trump"


def test_an_edited_copy_of_a_source_is_set_aside():
    line = f"run {plugin('first.py', FIRST_MOVE)} lowest --out run --games"
    cli(f"{line} 10")
    write("run/sources/project/first.py", "mine")
    cli(f"{line} 20")
    assert Path("run/set-aside/sources/project/first.py").read_text("utf-8") == "mine"
    cli("verify run --run-stored")


@pytest.mark.slow
def test_the_playbook_on_disk_has_each_line_by_the_time_that_it_is_told(monkeypatch):
    told = []

    def show(progress, text):
        told.extend([] if progress.quiet else [(text, Path("run/found.playbook").read_text("utf-8"))])

    monkeypatch.setattr(Progress, "show", show)
    cli(f"{DISCOVER} 3")
    added = [(text.partition("+ ")[2], on_disk) for text, on_disk in told if ": + " in text]
    assert len({on_disk for _, on_disk in added}) > 1
    assert any(text.startswith("pruning: + ") for text, _ in told)
    assert all(line in on_disk for line, on_disk in added)


FLAKY = """
class Flaky(Bot):
    games = 0

    def __init__(self):
        Flaky.games += 1
        if Flaky.games == 700 and not os.path.exists("failed"):
            os.mkdir("failed")
            raise TimeoutError

    def choose(self, turn):
        return turn.moves[0]
"""


@pytest.mark.parametrize("mended", [False, True])
@pytest.mark.usefixtures("one_host")
def test_the_deals_before_a_fault_stay_unless_the_bot_is_then_changed(mended):
    line = f"run {bot('flaky.py', FLAKY)} lowest --rules duel --games 1000 --out run"
    refused(line, "TimeoutError", code=1)
    assert (saved := saved_deals("run")) > 0
    refused(f"{line} --seed 1", "seed is 0 there")
    if mended:
        bot("flaky.py", FLAKY.replace("700", "0"))
    assert played(cli(line)) == 1000 - (0 if mended else 2 * saved)


@pytest.mark.parametrize("how_many", ["--games 2", "--game 2"])
def test_a_record_replaces_no_input_and_no_file_of_another_kind(how_many):
    cli("run lowest --games 2 --record learned.jsonl")
    plugin("first.py", f"open('learned.jsonl').close()\n{FIRST_MOVE}")
    write("notes.json", '{"mine": 1}')
    before = contents(".")
    for file, cause in {"first.py": "is read by", "learned.jsonl": "is read by", "notes.json": "not a record"}.items():
        refused(f"run first.py lowest {how_many} --record {file} --overwrite", file, cause)
    assert contents(".") == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_file_that_is_replaced_keeps_its_permissions():
    cli("run lowest --games 2 --record games.jsonl")
    Path("games.jsonl").chmod(0o600)
    cli("run lowest --games 4 --record games.jsonl")
    assert Path("games.jsonl").stat().st_mode & 0o777 == 0o600


def test_two_games_at_once_both_stay_in_their_record():
    first, second = (SavedGame(Path("games.jsonl")) for _ in range(2))
    for move in range(3):
        first.keep(f'{{"hands": "first {move}"}}')
        second.keep(f'{{"hands": "second {move}"}}')
    assert Path("games.jsonl").read_text("utf-8") == '{"hands": "first 2"}\n{"hands": "second 2"}\n'
    assert (first.number, second.number) == (1, 2)


def test_a_run_that_was_stopped_after_its_last_game_says_so(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("durak_sim.storage.execute.nondeterministic_entrants", interrupt)
    cli("run thrifty lowest --games 20 --out o", code=130)
    assert "all games are played, but the report is not yet written" in cli("report o").out


def test_an_edited_page_is_neither_offered_nor_passed_as_ours():
    line = f"{RUN} --games 20"
    cli(line)
    write("run/report.html", "mine")
    assert f"open {Path('run/report-2.html')}" in cli(line).err
    assert f"{Path('run/report.html')} was edited by hand" in cli("verify run").out


@pytest.mark.parametrize("command", ["report", "verify"])
def test_a_studys_subfolder_is_not_called_damaged(command):
    write("e.toml", "games = 20\nkind = 'run'\n" + "[[study]]\nstrategies = ['lowest']\n" * 2)
    cli("experiment e.toml --out run")
    refused(f"{command} run/02-run", "only a part", "Give run.")
