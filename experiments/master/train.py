"""Trains `master2` but for its endings: python experiments/master/train.py COURSE [THREADS]. Each carries on.

A network starts as `master`, widened. It plays itself, its past versions and five simple styles, so `lowest`,
`champion`, `search` and `grandmaster` stay a fair test. `pack` then narrows them, and writes strategies/master2.npy.
"""

import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from narrowing import narrowed

from durak_sim.common.files import write_file
from durak_sim.networks.weights import SIZES, Weights, Widths, load_weights
from durak_sim.players.specs import resolve
from durak_sim.rules import Rules, make_rules
from durak_sim.training.trainer import Course, Training, Variant

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "runs" / "master2"
SAVE_SECONDS = 60
VARIANTS = 5_000
PACKED_WIDTHS, NARROWING_LESSONS = Widths(64, 192, 128, 32), 90
MATCH_SHARE = 0.15  # of the variants under random rules
SWITCHES = ("pile_on", "transfer", "stand_in", "draws", "opening_transfer", "show_trump")


def random_rules(random: Random, players: int, teams: bool) -> Rules:
    deck = random.choice([20, 24, 28, 32, 36, 36, 40, 44, 48, 52])
    largest_hand = min(deck // players, random.choice([7, 10, 10, 26]))
    options: dict[str, Any] = {name: random.random() < 0.5 for name in SWITCHES}
    return Rules(
        players=players,
        teams=teams,
        deck=deck,
        hand=max(random.randint(1, largest_hand), random.randint(1, largest_hand)),
        attack_limit=random.choice([1, 2, 3, 4, 6, 6, 52]),
        opening_limit=random.choice([0, 0, 1, 5]),
        opening=random.choice(["until-discard", "first-bout"]),
        throwers=random.choice(["all", "neighbours", "attacker"]),
        lead=random.choice(["one", "set"]),
        first=random.choice(["lowest-trump", "seat"]),
        **options,
    )


def variant(preset: str, matches: bool = False, **changes: Any) -> Variant:
    return Variant(make_rules(preset, changes), matches)


def variants(pattern: list[Variant | None], tables: list[int], teams: bool = False) -> list[Variant]:
    """The pattern again and again, with new random rules for each None."""
    random = Random(0)
    return [
        fixed or Variant(random_rules(random, random.choice(tables), teams), random.random() < MATCH_SHARE)
        for fixed in islice(cycle(pattern), VARIANTS)
    ]


DUEL, TRANSFER, ONLINE, TEAMS, FOUR = map(variant, ("duel", "transfer", "online", "teams", "classic"))
THREE, SIX, MATCH = variant("classic", players=3), variant("classic", players=6), variant("teams", matches=True)
FOR_TWO, FOR_MANY = load_weights(ROOT / "strategies" / "master.npy")
PACE: dict[str, Any] = {
    "widths": SIZES["large"],
    "rate": 0.004,
    "entropy_bonus": (0.05, 0.01),
    "gae_lambda": 0.8,
    "lessons": (4, 12),
    "lesson_games": 128,
    "styles": list(map(resolve, ("hoarder", "matcher", "pairs", "presser", "taker"))),
    "bfloat16": True,
}
# A short course has no time to regain what big steps lose.
GENTLE_PACE: dict[str, Any] = PACE | {"rate": 0.002, "entropy_bonus": (0.025, 0.01)}
LAST_PACE: dict[str, Any] = GENTLE_PACE | {"entropy_bonus": (0.02, 0.005), "lessons": (3, 14), "bfloat16": False}
CROWDS, CROWD_MATCH = [3, 3, 4, 4, 5, 6, 7, 8], variant("classic", matches=True)
PRACTICE = {
    "two": variants([DUEL, TRANSFER, DUEL, None, DUEL, TRANSFER, DUEL, ONLINE, DUEL, TRANSFER, None], [2]),
    "teams": variants([TEAMS, MATCH, TEAMS, TEAMS, MATCH, TEAMS, MATCH, TEAMS, None], [4, 4, 6, 8], teams=True),
    "crowd": variants([THREE, FOUR, None, SIX, THREE, FOUR, None, SIX, CROWD_MATCH], CROWDS),
    "crowd-again": variants([SIX, FOUR, None, SIX, THREE, SIX, FOUR, None, SIX, CROWD_MATCH], CROWDS),
}
COURSES = {
    "two": Course(PRACTICE["two"], [], 3_400_000, 11, start=FOR_TWO, **PACE),
    "teams": Course(PRACTICE["teams"], [], 4_000_000, 12, start=FOR_MANY, **PACE),
    "crowd": Course(PRACTICE["crowd"], [], 900_000, 13, start=FOR_MANY, **GENTLE_PACE),
    "crowd-again": Course(PRACTICE["crowd-again"], [], 2_600_000, 14, **LAST_PACE),
    "teams-again": replace(Course(PRACTICE["teams"], [], 3_000_000, 16, **LAST_PACE), widths=PACKED_WIDTHS),
}


def stored_weights(name: str) -> Weights:
    return resumed(name).learner.weights().astype(np.float16).astype(np.float32)


def resumed(name: str, threads: int = 1) -> Training:
    course = COURSES[name]
    if name == "crowd-again":
        course = replace(course, start=stored_weights("crowd"))
    elif name == "teams-again":
        course = replace(course, start=packed("teams", stored_weights("teams")))
    training = Training(course, threads)
    if (checkpoint := FOLDER / f"{name}.pt").exists():
        training.restore(checkpoint)
    return training


def train(name: str, threads: str = "1") -> None:
    training, saved = resumed(name, int(threads)), time.monotonic()
    while training.share_done < 1:
        training.step()
        if time.monotonic() - saved > SAVE_SECONDS or training.share_done == 1:
            write_file(FOLDER / f"{name}.pt", training.checkpoint())
            print(f"{name}: {training.games:,} games, {time.process_time():.0f} s of processor time", flush=True)
            saved = time.monotonic()


def packed(name: str, weights: Weights) -> Weights:
    """A course's network, narrowed on its own choices in the first lessons of that course."""
    training = Training(replace(COURSES[name], start=weights, styles=()))
    lessons = [training.practise() for _ in range(NARROWING_LESSONS)]
    return narrowed(weights, PACKED_WIDTHS, lessons).astype(np.float16).astype(np.float32)


def pack() -> None:
    for_two, for_crowds = (packed(name, stored_weights(name)) for name in ("two", "crowd-again"))
    networks = np.array([for_two, stored_weights("teams-again"), for_crowds], np.float16)
    np.save(ROOT / "strategies" / "master2.npy", networks)


if __name__ == "__main__":
    pack() if sys.argv[1] == "pack" else train(*sys.argv[1:])
