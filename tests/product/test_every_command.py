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
    f"run {PLAYERS} --games 20 --record games.jsonl --json": "2c403c2f3584",
    "match thrifty lowest --rules classic --matches 200": "afe82d939043",
    "tournament random lowest thrifty --games 200 --json": "ac2ae31e1d73",
    "compare thrifty lowest --margin 1% --json": "a04ccdae77c0",
    "sweep taker lowest --vary until_stock=0..2 --games 100 --json": "fcdb51c5d0a7",
    "tune taker --against lowest --games 50 --generations 2 --test-games 50 --json": "c3cc031123c0",
    "analyze --hand '6S 7S' --trump KH --policy lowest --samples 100 --json": "f391b41bb96f",
    "review lowest --by thrifty --against lowest --games 200 --json": "ec8568f394ed",
    "ablate t.playbook --against lowest --games 200 --json": "918b734003ae",
    "discover --against lowest --unseen thrifty --lines 2 --steps 2 --games 1k --test-games 1k --json": "f6c67edf14f7",
    "coach game.txt --samples 100 --json": "d86afc6cc845",
    "words --json": "3e6830515afc",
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
    assert signature(*map(str.encode, texts), *texts.values()) == "052434549880"


def test_the_commands_whose_output_varies():
    assert "thrifty" in cli("strategies").out
    assert cli("bench --rules duel --seconds 0.01 --repeats 1 --json").json["timings"][0]["games_a_second"] > 0


def test_no_command_is_left_out():
    """But for `train`, which needs PyTorch."""
    others = {"experiment", "verify", "report", "strategies", "bench", "train"}
    named = {command.name or command.callback.__name__ for command in app.registered_commands}
    assert named == {line.split()[0] for line in COMMANDS} | others
