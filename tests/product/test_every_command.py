"""One command of each kind, pinned to the byte. CI also runs this on Windows, which must give the same."""

import hashlib
import io
import os
import sys
from pathlib import Path

import pytest
from conftest import bot, cli, contents, played, program, write

from durak_sim.cli.commands import app

PLAYERS = "bots/first.py 'cmd:python -S \"my programs/first.py\"'"
COMMANDS = {
    f"run {PLAYERS} --games 20 --record games.jsonl --json": "31dfd4f26e43",
    "match thrifty lowest --rules classic --matches 200": "8d24e86ed26a",
    "tournament random lowest thrifty --games 200 --json": "dd05dd95edce",
    "compare thrifty lowest --margin 1% --json": "453c9b68a057",
    "sweep taker lowest --vary until_stock=0..2 --games 100 --json": "8ec125f6536f",
    "tune taker --against lowest --games 50 --generations 2 --test-games 50 --json": "4395429b9e15",
    "analyze --hand '6S 7S' --trump KH --policy lowest --samples 100 --json": "2c864dedb16c",
    "review lowest --by thrifty --against lowest --games 200 --json": "b32ce14a0146",
    "ablate t.playbook --against lowest --games 200 --json": "796d8cce045b",
    "discover --against lowest --unseen thrifty --lines 2 --steps 2 --games 1k --test-games 1k --json": "2857c773eada",
    "coach game.txt --samples 100 --json": "66cda40269c7",
    "words --json": "0e13ef97493e",
    "replay game.txt": "3c6856156d58",
    "play bots/first.py --set first=seat": "e700bc23a0b6",
    "rules --rules duel --json": "c0111667e486",
    "new mine --kind node": "5b475b50388d",
}


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder, monkeypatch):
    bot("bots/first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    program("my programs/first.py")
    write("game.txt", "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥")
    write("t.playbook", "set, throw, pile: avoid trump if stock > 0")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 5))


def signature(*texts):
    return hashlib.sha256(b"\0".join(texts)).hexdigest()[:12]


LINES = [pytest.param(line, marks=[pytest.mark.slow] if line.startswith("discover") else []) for line in COMMANDS]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])
def test_its_output_has_the_same_bytes_everywhere(line):
    out = cli(line).out
    if line.startswith("new"):  # the command that it prints is quoted for the system
        out = out.replace('"', "'")
    assert signature(out.encode()) == COMMANDS[line]


@pytest.mark.slow
def test_a_folder_resumes_verifies_and_is_drawn_again(cut_short):
    specs = ["bots/first.py", 'cmd:python -S "my programs/first.py"']
    write("e.toml", f"[[study]]\nkind = 'run'\ngames = 100\nper_game = true\nstrategies = {specs}")
    cut_short("experiment e.toml --out run", 40)
    assert 0 < played(cli("experiment e.toml --out run")) < 100
    cli("verify run --run-stored --all")
    before = contents("run")
    cli("report run")
    assert contents("run") == before
    texts = {name: content for name, content in sorted(before.items()) if name.endswith((".csv", ".py", "result.json"))}
    assert signature(*map(str.encode, texts), *texts.values()) == "1c504d589760"


def test_the_commands_whose_output_varies():
    assert "thrifty" in cli("strategies").out
    assert cli("bench --rules duel --seconds 0.01 --repeats 1 --json").json["timings"][0]["games_a_second"] > 0


def test_no_command_is_left_out():
    """But for `train`, which needs PyTorch."""
    others = {"experiment", "verify", "report", "strategies", "bench", "train"}
    named = {command.name or command.callback.__name__ for command in app.registered_commands}
    assert named == {line.split()[0] for line in COMMANDS} | others
