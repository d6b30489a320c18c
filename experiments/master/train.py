"""Trains the networks of `master`: python experiments/master/train.py two|many. Each takes one core, and carries on.

They play themselves, their past versions and five simple styles, so `champion` and `search` stay a fair test.
`pack` then writes strategies/master.npy.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from durak_sim.files import write_file
from durak_sim.learn.training import Course, Drill, Training
from durak_sim.players.specs import resolve
from durak_sim.rules import make_rules

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "runs" / "master"
SAVE_SECONDS = 30


def drill(preset: str, matches: bool = False, **changes: Any) -> Drill:
    return Drill(make_rules(preset, changes), matches)


DUEL, TRANSFER, TEAMS, CLASSIC = map(drill, ("duel", "transfer", "teams", "classic"))
SHOWING: dict[str, Any] = {"transfer": True, "show_trump": True}
TWO = [
    *(DUEL, DUEL, TRANSFER, DUEL, DUEL, drill("duel", deck=24), DUEL, DUEL, drill("transfer", **SHOWING)),
    *(DUEL, DUEL, drill("duel", deck=52), DUEL, DUEL, drill("duel", pile_on=False, opening_limit=5, **SHOWING), DUEL),
]
MANY = [
    *(TEAMS, TEAMS, CLASSIC, TEAMS, drill("teams", matches=True), TEAMS, drill("classic", players=3), TEAMS),
    *(drill("teams", lead="set", **SHOWING), TEAMS, drill("classic", players=6), TEAMS, drill("teams", deck=24)),
    *(TEAMS, drill("classic", matches=True), TEAMS, drill("teams", players=6), TEAMS, drill("teams", matches=True)),
    *(TEAMS, drill("teams", deck=52), TEAMS, drill("classic", players=5, deck=52, transfer=True)),
]
STYLES = list(map(resolve, ("hoarder", "matcher", "pairs", "presser", "taker")))
PACE: dict[str, Any] = {"rate": 0.007, "lessons": (1, 8), "lesson_games": 128, "styles": STYLES}
COURSES = {"two": Course(TWO, [], 5_400_000, 1, **PACE), "many": Course(MANY, [], 4_200_000, 2, **PACE)}


def resumed(name: str) -> Training:
    training = Training(COURSES[name])
    if (checkpoint := FOLDER / f"{name}.pt").exists():
        training.restore(checkpoint)
    return training


def train(name: str) -> None:
    training, saved = resumed(name), time.monotonic()
    while training.share_done < 1:
        training.step()
        if time.monotonic() - saved > SAVE_SECONDS or training.share_done == 1:
            write_file(FOLDER / f"{name}.pt", training.checkpoint())
            print(f"{name}: {training.games:,} games, {time.process_time():.0f} s of processor time", flush=True)
            saved = time.monotonic()


def pack() -> None:
    networks = [resumed(name).learner.weights() for name in COURSES]
    np.save(ROOT / "strategies" / "master.npy", np.array(networks, np.float16))


if __name__ == "__main__":
    pack() if sys.argv[1] == "pack" else train(sys.argv[1])
