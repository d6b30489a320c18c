"""A faulty strategy stops the run with one message, and no result."""

import re

import pytest
from conftest import cli, plugin, refused

FAULTY = """
@strategy
def faulty(view):
    if view.stock == 3 and view.phase == Phase.{phase}:
        {line}
    return cheapest(view.legal, view.trumps)
"""


@pytest.mark.parametrize(
    ("phase", "line", "words"),
    [
        ("DEFEND", "raise ValueError('no idea')", "raised ValueError: no idea"),
        ("DEFEND", "return view.legal // (view.stock - 3)", "raised ZeroDivisionError"),
        ("LEAD", "return view.counts[view.players]", "raised IndexError"),
        ("LEAD", "return view.history[10_000].cards", "raised IndexError"),
        ("LEAD", "return PASS", "the attacker must lead"),
        ("LEAD", "return view.hand", "returned several cards"),
        ("LEAD", "return -5", "returned -5"),
        ("DEFEND", "return lowest_card(view.hand)", "which does not beat"),
        ("DEFEND", "return view.trump_card", "not in its hand"),
        ("DEFEND", "return lowest_card(view.legal) | TRANSFER", "tried to transfer"),
        ("THROW", "return None", "returned None"),
    ],
)
def test_a_fault_names_the_strategy_its_line_and_the_position(phase, line, words):
    plugin("bot.py", FAULTY.format(phase=phase, line=line))
    refused("run bot.py lowest --rules duel --json", "faulty (", "bot.py, line 11)", words, line, "stock 3", code=1)


def test_the_first_fault_is_the_same_for_any_threads_and_can_be_seen():
    plugin("bot.py", FAULTY.format(phase="LEAD and view.noise % 5000 == 0", line="return PASS"))
    one, many = (refused(f"run bot.py lowest --seed 3 --threads {n} --out run", code=1) for n in (1, 5))
    assert one == many
    seen = cli(re.search("see it with: durak-sim (.*)", one)[1], code=1)
    assert seen.err == one
    assert "stock 3" in seen.out.split("Bout ")[-1]


def test_a_fault_in_a_helper_names_the_helpers_line():
    helper = "@numba.njit\ndef at(values, index):\n    return values[index]\n"
    plugin("bot.py", helper + FAULTY.format(phase="LEAD", line="return at(view.counts, 9)"))
    refused("run bot.py", "line 10)", "IndexError", code=1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("return view.hnad", "Did you mean hand?"),
        ("return cheapets(view.legal)", "cheapets"),
        ("return open('file')", "open"),
        ("return cheapest(view.legal)", "cheapest"),
        ("return view.legal[0]", "getitem"),
        ("view.counts[0] = 1", "read-only"),
        ("return plain(view.legal)", "plain is a plain Python function. Put @helper"),
    ],
)
def test_a_strategy_that_does_not_compile(line, words):
    plugin("bot.py", FAULTY.format(phase="LEAD", line=line) + "def plain(cards):\n    return cards\n")
    message = refused("run bot.py", "faulty (", "line 11) does not compile", words, code=1)
    assert len(message) < 700
    assert "export" not in message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def broken(:", "line 8): SyntaxError"),
        ("import no_such_module", "line 8): ModuleNotFoundError"),
        ("@strategy\ndef bot(view, n):\n    return 0", "n needs a default value"),
        ("@strategy\ndef bot(view):\n    return 0.5", "it returns float64"),
    ],
)
def test_a_file_that_gives_no_strategy(body, words):
    plugin("bot.py", body)
    refused("run bot.py", words, code=1)
