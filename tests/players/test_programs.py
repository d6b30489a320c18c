"""Programs that play over JSON lines."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest
from conftest import FIRST_MOVE, POSIX_SIGNALS, UNTIL_NOTICED, alive, cli, plugin, program, refused, wait_for, write

import durak_sim
from durak_sim.players.program_process import ProgramProcess

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

SPAWNING = """
child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(999)'])
open('pids', 'a').write(f'{os.getpid()} {os.getppid()} {child.pid} ')
"""


def test_a_program_plays_as_its_compiled_twin_and_is_told_what_the_manual_says():
    spec = program("bot.py", on_any="open(f'log-{os.getpid()}', 'a').write(line)")
    plugin("first.py", FIRST_MOVE)
    line = "lowest --rules transfer --games 30 --json --threads 1"
    assert (
        cli(f"run {line.replace('lowest', shlex.quote(f'a={spec}') + ' lowest')}").json
        == cli(f"run a=first.py {line}").json
    )
    logs = [list(map(json.loads, file.read_text("utf-8").splitlines())) for file in Path().glob("log-*")]
    assert sorted({message["seat"] for message in log if "seat" in message} == {log[0]["seat"]} for log in logs) == [
        True,
        True,
    ]
    start, turn, *_, end = next(log for log in logs if log[0]["seat"] == 0)
    assert (start["type"], start["protocol"], start["game"], start["rules"]["transfer"]) == ("start", 1, 1, True)
    assert (end["type"], list(end)) == ("end", ["type", "places", "score"])
    assert sum(message["type"] == "end" for log in logs for message in log) == 30
    assert (len(turn["hand"]), turn["known"], turn["noise"] < 2**53) == (6, [[], []], True)


@pytest.mark.parametrize(
    ("on_turn", "words"),
    [
        ("sys.exit('out of ideas')", "ended with exit code 1 instead of answering"),
        (
            "print('out of ideas', file=sys.stderr); os.abort()",
            "ended with exit code 3" if os.name == "nt" else "was killed by signal 6",
        ),
        ("print('out of ideas', file=sys.stderr); time.sleep(999)", "gave no answer within the 0.2 s"),
        ("print('out of ideas', file=sys.stderr); answer('resign')", "answered 'resign', which is not one of"),
        ("print('out of ideas', file=sys.stderr)\nwhile True: print('x' * 999, end='')", "flooded its output"),
        (
            "print('out of ideas', file=sys.stderr)\nwhile True: answer((message['moves'][0] + chr(10)) * 9)",
            "flooded its output",
        ),
    ],
)
@pytest.mark.slow
def test_a_fault_comes_with_the_position_and_the_end_of_standard_error(on_turn, words):
    spec = shlex.quote(program("bot.py", SPAWNING + on_turn))
    refused(f"run {spec} lowest --move-seconds 0.2 --threads 1", words, "    out of ideas", "Position: bout", code=1)
    assert alive() == []


def test_a_program_that_cannot_be_started_is_a_fault_too():
    refused("run cmd:no-such-program lowest", "cannot be started: no-such-program: ", "Position", code=1)
    refused("run cmd: lowest", "needs a command")
    refused("""run 'cmd:node "bot.js' lowest""", "no closing quotation")


@pytest.mark.slow
def test_a_league_of_strangers_finishes():
    dying = program("dying.py", "sys.exit(1) if message['noise'] % 20 == 0 else answer(message['moves'][0])")
    entrants = {"dying": dying, "sound": program("sound.py")}
    faults = durak_sim.tournament(entrants, rules="duel", games=6, on_fault="replace").to_dict()["faults"]
    assert faults["sound"] == 0 < faults["dying"]
    absent = {"absent": "cmd:no-such-program", "silent": program("silent.py", "sys.exit(1)")}
    with pytest.raises(durak_sim.StrategyError, match=r"^(absent and silent|silent and absent) never made a move"):
        durak_sim.tournament(entrants | absent, rules="duel", games=6, on_fault="replace")


@pytest.mark.parametrize("ending", [pytest.param("Ctrl-C", marks=POSIX_SIGNALS), "kill"])
@pytest.mark.slow
def test_no_child_outlives_the_run(started, ending):
    write("e.toml", f"[[study]]\nkind = 'run'\nstrategies = {[program('bot.py', SPAWNING + 'time.sleep(999)')]}")
    running = started("experiment e.toml --threads 1")
    wait_for(Path("pids").exists, running)
    time.sleep(UNTIL_NOTICED)
    running.kill() if ending == "kill" else running.send_signal(signal.SIGINT)
    said = running.communicate(timeout=20)[1]
    time.sleep(0.2)
    assert alive() == []
    assert ending == "kill" or "has been deciding one move" in said


@pytest.mark.slow
def test_no_stored_command_is_started_unasked():
    spec = program("lab/bot.py", on_any=f"open({str(Path('ran').resolve())!r}, 'w')").replace("lab/", "")
    write("lab/e.toml", f"[[study]]\nkind = 'run'\ngames = 8\nstrategies = {[spec, 'lowest']}")
    command = durak_sim.experiment("lab/e.toml", out="run").studies[0]._pages[0].command
    with contextlib.chdir("run"):
        cli(command.removeprefix("durak-sim"))
    Path("ran").unlink()
    verdict = cli("verify run", code=1)
    assert "--run-stored" in verdict.out
    cli("report run")
    assert not Path("ran").exists()
    shutil.rmtree("lab")
    cli("verify run --run-stored")
    assert Path("ran").exists()


def test_an_edited_program_cannot_add_to_its_old_results():
    line = f"run {shlex.quote(program('bot.py'))} lowest --out run --games"
    cli(line, "4")
    program("bot.py", "answer(message['moves'][-1])")
    refused(f"{line} 8", "source has changed")


@pytest.mark.parametrize("kind", ["bot", "node"])
@pytest.mark.slow
def test_the_starters_play_as_the_compiled_one(kind):
    if kind == "node" and not shutil.which("node"):
        pytest.skip("node is not installed")
    spec = shlex.split(cli(f"new miser --kind {kind}").out.split("compare")[1])[0]
    cli("new twin")
    line = "lowest --rules duel --games 200 --json"
    assert cli(f"run {shlex.quote(f'a={spec}')} {line}").json == cli(f"run a=twin {line}").json


def test_a_closed_program_leaves_no_pipe_open():
    running = ProgramProcess([sys.executable, "-S", "-c", "print(input())"], ".")
    assert running.ask("take", 60) == "take"
    running.close()
    assert running.process.stdin.closed
    assert running.process.stdout.closed
