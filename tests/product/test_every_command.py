"""One command of each kind, to the byte. CI also runs this on Windows, which must give the same.

What each prints is in expected/. After a change that is meant, `pytest --rewrite-expected` writes it there anew.
"""

import io
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import bot, cli, contents, played, process, program, write

from durak_sim.cli.commands import app

PLAYERS = "bots/first.py 'cmd:python -S \"my programs/first.py\"'"
EXPECTED = Path(__file__).with_name("expected")
COMMANDS = [
    f"run {PLAYERS} --games 20 --record games.jsonl",
    "match thrifty lowest --rules classic --matches 200",
    "tournament random lowest thrifty --games 200",
    "compare thrifty lowest --margin 1%",
    "sweep taker lowest --vary until_stock=0..2 --games 100",
    "tune taker --against lowest --games 50 --generations 2 --test-games 50",
    "analyze --hand '6S 7S' --trump KH --policy lowest --samples 100",
    "review lowest --by thrifty --against lowest --games 200",
    "ablate t.playbook --against lowest --games 200",
    "discover --against lowest --unseen thrifty --lines 2 --steps 2 --games 1k --test-games 1k",
    "coach game.txt --samples 100",
    "words",
    "replay game.txt",
    "play bots/first.py --set first=seat",
    "rules --rules duel",
    "new mine --kind node",
]
WITHOUT_JSON = ("play", "new")


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder, monkeypatch):
    bot("bots/first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    program("my programs/first.py")
    write("game.txt", "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥")
    write("t.playbook", "set, throw, pile: avoid trump if stock > 0")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 5))


@pytest.fixture
def is_as_expected(request):
    def check(name, text):
        file = EXPECTED / name
        if request.config.getoption("rewrite_expected"):
            file.write_bytes(text.encode())
        assert text == file.read_bytes().decode()

    return check


def short(json_text):
    """The same JSON in fewer lines: an innermost object or list stands on one."""
    return re.sub(r"[{\[]\n[^{}\[\]]*[}\]]", lambda found: re.sub(r"\n *", " ", found[0]), json_text)


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line.split()[0])
def test_its_output_has_the_same_bytes_everywhere(line, is_as_expected):
    command = line.split()[0]
    out = cli(line).out
    if command == "new":  # the command that it prints is quoted for the system
        out = out.replace('"', "'")
    is_as_expected(f"{command}.txt", out)
    if command not in WITHOUT_JSON:
        is_as_expected(f"{command}.json", short(cli(line, "--json").out))


@pytest.mark.slow
def test_a_folder_resumes_verifies_and_is_drawn_again(cut_short, is_as_expected):
    specs = ["bots/first.py", 'cmd:python -S "my programs/first.py"']
    write("e.toml", f"[[study]]\nkind = 'run'\ngames = 100\nper_game = true\nstrategies = {specs}")
    cut_short("experiment e.toml --out run", 40)
    assert 0 < played(cli("experiment e.toml --out run")) < 100
    cli("verify run --run-stored --all")
    before = contents("run")
    cli("report run")
    assert contents("run") == before
    texts = {name: content for name, content in sorted(before.items()) if name.endswith((".csv", ".py", "result.json"))}
    is_as_expected("folder.txt", "".join(f"==> {name}\n{short(text.decode())}" for name, text in texts.items()))


def test_a_host_that_is_started_as_for_users_plays_alike():
    """The other quick tests fork theirs."""
    line = f"run {PLAYERS} --games 20 --threads 1"
    assert process(line).out == cli(line).out


def test_the_commands_whose_output_varies():
    assert "thrifty" in cli("strategies").out
    assert cli("bench --rules duel --seconds 0.01 --repeats 1 --json").json["timings"][0]["games_a_second"] > 0


def test_no_command_is_left_out():
    """But for `train`, which needs PyTorch."""
    others = {"experiment", "verify", "report", "strategies", "bench", "train"}
    named = {command.name or command.callback.__name__ for command in app.registered_commands}
    assert named == {line.split()[0] for line in COMMANDS} | others
