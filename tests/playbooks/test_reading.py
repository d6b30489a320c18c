"""Playbooks as people type them."""

import contextlib
import time
from pathlib import Path

import pytest
from conftest import bot, refused, write
from hypothesis import given, settings
from hypothesis import strategies as st

from durak_sim import InputError
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.files import playbook_in, read_playbook
from durak_sim.playbooks.reading import read_line
from durak_sim.players.specs import resolve

CLEAN = "base: thrifty\nset, throw: avoid trump and rank >= 10 if stock > 2\ndefend: prefer take if my_trumps == 0\n"
PIECES = "lead defend base : , ( ) prefer avoid if and or not trump rank stock take Q 3 10 > <= == ! # \n \0 é ٣ ²"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.upper().replace("THRIFTY", "thrifty").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "  # why\r\r").encode("utf-8-sig"),
        CLEAN.replace(" ", " \t\u00a0").replace("10", "T").encode(),
        CLEAN.replace(" > ", ">").replace(" >= ", "≥").replace("==", "=").replace("_", " ").encode(),
        CLEAN.replace("set,", "set and").replace("stock > 2", "2 < stock.").replace("_", "-").encode(),
    ],
)
def test_a_file_as_it_is_typed_is_the_clean_one(content):
    Path("typed.playbook").write_bytes(content)
    assert read_playbook(Path("typed.playbook"))[1:3] == playbook_in(CLEAN, "clean")[1:3]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("lead: avoid trmp", "Did you mean: lead: avoid trump"),
        ("laed: avoid trump", "Did you mean: lead: avoid trump"),
        ("lead: prefr trump", "Did you mean: lead: prefer trump"),
        ("lead avoid trump", "Did you mean: lead: avoid trump"),
        ("lead: avoid (trump", "bracket is not closed"),
        ("lead: avoid trump if", "ends too early"),
        ("lead: avoid trump stock > 2", "needs and, or, if"),
        ("lead: avoid trump if stock", "stock > 0"),
        ("lead: avoid trump if paired", "about a card"),
        ("lead: avoid rank > 15", "2 to 10, J, Q, K or A"),
        ("lead: avoid trump if stock > Q", "is a rank"),
        ("lead: avoid trump > 1", "takes no sign"),
        ("base: lowset", "Did you mean lowest?"),
        ("base: first.py", "only a compiled @strategy"),
        ("base: cmd:python", "only a compiled @strategy"),
        ("base: slip.playbook", "builds on itself"),
    ],
)
def test_a_slip_gets_its_line_and_the_nearest_word(line, words):
    bot("first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    write("slip.playbook", f"# a comment\n\n{line}\npile: avoid trump")
    refused("run slip.playbook lowest", "slip.playbook, line 3", words)


@pytest.mark.parametrize(
    "text",
    [
        "lead: avoid trump\n" * 101,
        "#" * 10_000_000,
        "lead: avoid " + "(" * 11 + "trump" + ")" * 11,
        "lead: avoid " + "not " * 200 + "trump",
        "lead: avoid " + "trump or " * 500 + "trump",
        ("lead: avoid " + "trump or " * 100 + "trump\n") * 10,
        "lead: avoid trump if stock > " + "9" * 900,
    ],
    ids=range(7),
)
def test_what_is_beyond_a_limit_is_refused_quickly(text):
    path, began = write("large.playbook", text), time.process_time()
    with pytest.raises(InputError, match="limit"):
        resolve(path)
    assert time.process_time() - began < 5


@settings(max_examples=1000)
@given(
    st.sampled_from(["", "lead: avoid ", "pile: prefer trump if "]),
    st.lists(st.sampled_from(PIECES.split(" ")), max_size=8),
    st.text(max_size=2),
)
def test_any_text_is_read_or_refused(start, pieces, end):
    with contextlib.suppress(InputError):
        for line in playbook_in(start + " ".join(pieces) + end, "fuzzed").lines:
            assert sentence_of(read_line(str(line))) == sentence_of(line)
