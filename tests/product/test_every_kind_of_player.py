"""Each kind of player, and the observations, pinned to the byte. CI also runs this on the newest Python."""

import hashlib
import sys

import pytest
from conftest import FIRST_MOVE, bot, cli, plugin, program, write

import durak_sim

TYPED = f"""\
{"" if sys.version_info >= (3, 14) else "from __future__ import annotations"}
from typing import TYPE_CHECKING

from durak_sim import Bot

if TYPE_CHECKING:
    from torch import Tensor


class Typed(Bot):
    def __init__(self, weights: Tensor | None = None, place: int = 1) -> None:
        self.place = place

    def choose(self, turn):
        return turn.moves[self.place]
"""
FIRST_MOVERS = {
    "strategy": lambda: plugin("first.py", FIRST_MOVE),
    "bot with annotations for the type checker": lambda: f"{write('typed.py', TYPED)}:place=0",
    "batch bot": lambda: bot("batch.py", "class First(BatchBot): choose = lambda _, batch: batch.mask.argmax(axis=1)"),
    "program": lambda: program("first.py"),
}


def signature(content):
    return hashlib.sha256(content).hexdigest()[:12]


@pytest.mark.parametrize("kind", FIRST_MOVERS)
def test_the_first_legal_move_comes_to_the_same_figures(kind):
    found = cli("run", f"first={FIRST_MOVERS[kind]()}", "thrifty", "--games", 40, "--threads", 1, "--json").json
    assert signature(repr([found["strategies"], found["seats"]]).encode()) == "0e8f92cb3177"


def test_a_playbook_comes_to_the_figures_of_its_strategy():
    playbook = write("t.playbook", "set, throw, pile: avoid trump if stock > 0")
    assert cli(f"run t={playbook} lowest --games 400").out == cli("run t=thrifty lowest --games 400").out


def test_the_observations_keep_their_bytes():
    moves = durak_sim.match("random", rules={"transfer": True}, matches=10, per_move=True).moves
    assert signature(b"".join(row.tobytes() for row in (*moves.observation, *moves["mask"]))) == "6d907aa1e1be"
