"""What --help says can be read whole, and its examples are real commands."""

import re
import shlex

import pytest
from conftest import cli

from durak_sim.cli.commands import command_line


def test_no_commands_summary_is_cut_short(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = cli("--help").out.partition("Commands:\n")[2].splitlines()
    assert len(summaries) == len(command_line.commands)
    assert [line for line in summaries if line.endswith("...")] == []


@pytest.mark.parametrize("name", sorted(command_line.commands.keys() - {"words", "rules"}))
def test_a_commands_example_is_one_that_it_takes(name):
    (example,) = re.findall(rf"^  Example: durak-sim {name} (.*)$", cli(f"{name} --help").out, re.MULTILINE)
    context = command_line.commands[name].make_context(name, shlex.split(example))
    assert any(context.params.values())
