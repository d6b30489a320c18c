"""What differs between systems: machine code, command lines, paths and line ends."""

import json
import os
import pickle
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND, FIRST_MOVE, bot, cli, plugin, program, write

import durak_sim
from durak_sim import Bot
from durak_sim.common.shell import join_command, split_command
from durak_sim.game.state import GameState
from durak_sim.native import engine_cache, specialiser
from durak_sim.players.specs import resolve
from durak_sim.scheduler import builds

WORDS = ["plain", "my bots/a.py", "a:x=1,w=[1,2]", "a&b|c>d", "it's", "50%", "(x);^y", "@v", r"C:\my bots\a", "Ёж", ""]


@pytest.mark.slow
def test_an_untried_platform_loads_no_machine_code_of_ours_and_gives_the_same_bytes():
    line = f"run {plugin('first.py', FIRST_MOVE)} thrifty --games 200k --json --out"
    script = """
import platform
from durak_sim.cli import main
from durak_sim.native import specialiser
from durak_sim.scheduler import builds
platform.machine, specialiser.load, builds.new_engine, builds.WORTH_MAKING = lambda: "riscv64", None, None, 0
main()
"""
    there = subprocess.check_output([sys.executable, "-c", script, *line.split(), "there"], encoding="utf-8")
    assert there == cli(f"{line} here").out


@pytest.mark.parametrize("wrong", ["b'no object file'", "real(request)[:1] + for_macos()"])
@pytest.mark.slow
def test_an_engine_that_cannot_be_loaded_neither_ends_the_run_nor_enters_the_cache(wrong, monkeypatch, tmp_path):
    usual = cli("run lowest --json --games 1000").out
    broken = f"""
def for_macos():
    return llvm.Target.from_triple(llvm.get_process_triple().split("-")[0] + "-apple-darwin").create_target_machine(
        ).emit_object(llvm.parse_assembly(""))
real, specialise = specialise, lambda request: {wrong}
if __name__"""
    source = write("specialiser.py", Path(specialiser.__file__).read_text("utf-8").replace("if __name__", broken))
    builds._template()
    monkeypatch.setattr(engine_cache.specialiser, "__file__", str(source))
    with monkeypatch.context() as patch:
        patch.setenv("DURAK_SIM_CACHE", str(tmp_path / "cache"))
        assert builds.new_engine(builds._request([None], {}, GameState())) is None
    assert not (tmp_path / "cache").exists()
    monkeypatch.setattr(builds, "stored_engine", lambda request: None)
    monkeypatch.setattr(builds, "new_engine", lambda request: None)
    monkeypatch.setattr(builds, "_general", builds._general.__wrapped__)
    monkeypatch.setattr(builds, "_builds", {})
    assert cli("run lowest --json --games 1000").out == usual


def test_a_printed_command_runs_in_this_systems_shell():
    words = [*WORDS, "a$HOME b", 'say "a b"', "ends\\"]
    write("echo.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    assert json.loads(subprocess.check_output(join_command([sys.executable, "echo.py", *words]), shell=True)) == words


def test_a_printed_command_is_read_as_it_was_meant():
    assert split_command(join_command(WORDS)) == WORDS


def test_a_program_may_be_quoted_in_either_way():
    script = program("my bots/first.py").rpartition(" -S ")[2]
    usual = cli("run lowest --games 4 --json", f"a=cmd:{shlex.join([sys.executable, script])}").json
    assert cli("run lowest --games 4 --json", f'a=cmd:"{sys.executable}" "{Path(script)}"').json == usual
    assert split_command(shlex.join(WORDS)) == WORDS
    assert '"' not in resolve(f'cmd:python "{script}"').argument


def test_a_program_beside_an_experiment_is_found():
    command = f'"{sys.executable}" -S first.py'
    program("lab/first.py")
    name, text = ("bot.cmd", f"@{command}") if os.name == "nt" else ("bot", f"#!/bin/sh\nexec {command}")
    write(f"lab/{name}", text).chmod(0o755)
    write("lab/e.toml", f"[[study]]\nkind = 'run'\ngames = 4\nstrategies = ['cmd:./{name}', 'lowest']")
    assert durak_sim.experiment("lab/e.toml").to_dict()["studies"][0]["games"] == 4


def test_a_player_is_sent_without_a_path_of_this_system():
    class Holder(Bot):
        place = Path("weights.npy")

        def choose(self, turn):
            return turn.moves[0]

    file = bot("bots/first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    for spec in (file, program("first.py"), Holder):
        assert type(Path()).__name__.encode() not in pickle.dumps(resolve(spec))


@pytest.mark.slow
def test_a_pipe_gets_utf_8_and_bare_line_feeds_and_no_temporary_file_stays(tmp_path):
    bot("first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"} | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    line = ["run", "Ёж=first.py", "lowest", "--games", "200"]
    assert subprocess.check_output([*COMMAND, *line], env=environment) == cli("", *line).out.encode()
    assert list(temporary.iterdir()) == []
