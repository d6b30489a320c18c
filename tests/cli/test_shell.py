"""A command that we print can be pasted."""

import json
import subprocess
import sys

import pytest

from durak_sim.common import shell

WORDS = [
    "(x=champion)+lowest",
    "a&b=lowest",
    "a|b",
    "x>y",
    "a^b",
    "0,3,1,3",
    "cmd:node a.js",
    'say "hi"',
    "dir x\\",
    "",
]


def test_a_word_with_a_sign_of_the_shell_is_quoted_on_windows(monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    assert shell.join_command(["run", "bots\\a.py:n=2", "us=a+b", *WORDS]) == (
        'run bots\\a.py:n=2 us=a+b "(x=champion)+lowest" "a&b=lowest" "a|b" "x>y" "a^b" "0,3,1,3" "cmd:node a.js" '
        '"say ""hi""" "dir x\\\\" ""'
    )


@pytest.mark.parametrize("word", WORDS)
def test_this_systems_shell_hands_on_the_word_as_it_was(word):
    with open("echo.py", "w", encoding="utf-8") as file:
        file.write("import json, sys; print(json.dumps(sys.argv[1:]))")
    command = shell.join_command([sys.executable, "-S", "echo.py", word, "last"])
    done = subprocess.run(command, shell=True, capture_output=True, check=True)
    assert json.loads(done.stdout) == [word, "last"]
