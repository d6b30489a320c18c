"""Measures the judge in matches of `teams`. No setting of it was chosen on these players or these games.

    python experiments/judge.py errors       its values against the true cards, and how often its chances come true
    python experiments/judge.py mistakes     its search for mistakes against a plain analysis
    python experiments/judge.py time OTHER   `coach` against that of the checkout in the folder OTHER, in pairs

Each takes a few minutes.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numba
import numpy as np
from rounds import Seated, code_of, play_round, positions

import durak_sim
from durak_sim.game.scoring import score_of, score_unit
from durak_sim.game.state import OVER, game_in, stock_size
from durak_sim.guesses.guessing import guesses_at
from durak_sim.judge.decisions import Decision
from durak_sim.judge.judge import Judge
from durak_sim.judge.verdicts import is_mistake
from durak_sim.lookahead.worlds import World, advance, sample
from durak_sim.native.calls import call_strategy
from durak_sim.native.intrinsics import keep_alive
from durak_sim.players.specs import resolve
from durak_sim.rules import make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.studies.options import SAMPLES
from durak_sim.views.view import snapshot

SEED = 4200
TEAMS = make_rules("teams")
POLICY = "master2"
WATCHED: dict[str, Seated] = {
    "master2": ("master2", 0),
    "champion": ("champion", 0),
    "champion, at random one time in five": ("champion", 0.2),
}
ERROR_CHOICES = 1500  # of each player
ERROR_SAMPLES = 100
SHARE_TAKEN = 0.25  # of a round's choices, since those of one round are much alike
AROUND_80 = (0.75, 0.85)
COACHED: list[Seated] = [("champion", 0), ("presser", 0), ("teammate", 0), ("champion", 0.2)]
COACHED_ROUNDS = 40
PLAIN_SAMPLES = 3_000
LARGE = 0.05
TIMED_MATCHES = 8
PAIRS = 5


def choices(table: Sequence[Seated], rng: random.Random, *, in_match: bool) -> list[Decision]:
    """The decisions of one round that had more than one move."""
    dealt, moves = play_round(TEAMS, rng.getrandbits(60), table, in_match)
    decisions = [Decision(TEAMS, game, played=move) for game, move in positions(dealt, moves)]
    return [decision for decision in decisions if len(decision.moves) > 1]


# The values against the true cards


@numba.njit
def played_out(world: World, moves: Any, code: int, parameters: int) -> Any:
    """The score of each move if the policy plays on, on these very cards."""
    scores = np.zeros(len(moves))
    for place, move in enumerate(moves):
        after = world.copy()
        game = game_in(after, 0)
        seat = game.seat
        advance(after, move)
        while game.phase != OVER:
            advance(after, call_strategy(code, parameters, game, game.legal, 0))
        scores[place] = score_of(game, seat) / score_unit(game.rules)
        keep_alive(after)
    return scores


def without_a_stock(player: Seated) -> Iterator[Decision]:
    rng = random.Random(f"{SEED} {player}")
    while True:
        for decision in choices([player] * TEAMS.players, rng, in_match=False):
            if not stock_size(decision.game) and rng.random() < SHARE_TAKEN:
                yield decision


def chances_and_truths(decision: Decision) -> Iterator[tuple[float, bool]]:
    """For each unseen card and seat, the judge's chance that the card is there, and whether it is."""
    guesses = guesses_at(decision.game)
    for card, chances in zip(guesses.cards, guesses.chances, strict=True):
        for seat in range(TEAMS.players):
            yield chances[seat], bool(decision.game.hands[seat] & card)


def errors(coordinator: Coordinator) -> None:
    """An even deal of the hidden cards, as `lookahead.sample` makes it, is what the judge used up to version 1.3."""
    code, parameters = code_of(POLICY)
    for name, player in WATCHED.items():
        judge = Judge(coordinator.play_afresh, resolve(POLICY), ERROR_SAMPLES, SEED)
        even_errors = []
        judges_errors = []
        told = []
        for decision in without_a_stock(player):
            (valuation,) = judge.values([decision])
            if judge.solved(decision):
                continue
            moves = np.array(decision.moves)
            true = played_out(decision.game.array, moves, code, parameters.ctypes.data)
            view = snapshot(decision.game)
            worlds = [sample(view, number) for number in range(ERROR_SAMPLES)]
            even = np.mean([played_out(world, moves, code, parameters.ctypes.data) for world in worlds], axis=0)
            even_errors.append(np.mean((even - true) ** 2))
            judges_errors.append(np.mean(([score.mean for score in valuation.scores] - true) ** 2))
            told += [pair for pair in chances_and_truths(decision) if AROUND_80[0] <= pair[0] <= AROUND_80[1]]
            if len(even_errors) == ERROR_CHOICES:
                break
        ratio = np.mean(judges_errors) / np.mean(even_errors)
        chance, came_true = np.mean(told, axis=0)
        print(
            f"{name}: in {ERROR_CHOICES:,} unsolved choices with no stock the squared error is "
            f"{np.mean(judges_errors):.3f}, which is {ratio:.2f} of the {np.mean(even_errors):.3f} of even deals. "
            f"Of {len(told):,} chances of about {chance:.0%}, {came_true:.0%} came true.",
            flush=True,
        )


# The search for mistakes


def mistakes(coordinator: Coordinator) -> None:
    """In the plain analysis every move gets many other samples."""
    searching = Judge(coordinator.play_afresh, resolve(POLICY), SAMPLES, SEED)
    plain = Judge(coordinator.play_afresh, resolve(POLICY), PLAIN_SAMPLES, SEED + 1)
    rng = random.Random(SEED)
    decisions = []
    for number in range(COACHED_ROUNDS):
        table = [COACHED[number % len(COACHED)], ("champion", 0)] * 2
        decisions += [decision for decision in choices(table, rng, in_match=True) if decision.game.seat == 0]
    large = found = named = false = 0
    for verdict, valuation in zip(searching.verdicts(decisions), plain.values(decisions), strict=True):
        gains = [score.mean - valuation.scores[0].mean for score in valuation.scores]
        is_large = max(gains) >= LARGE
        is_named = is_mistake(verdict.cost)
        large += is_large
        found += is_large and is_named
        named += is_named
        false += is_named and gains[verdict.better] <= 0
    print(f"In {len(decisions)} choices it found {found} of the {large} mistakes of 5 percentage points or more.")
    print(f"Of the {named} that it named, {false} gain nothing by the plain analysis.")


# The time


def seconds_of_coach(checkout: Path, record: Path) -> float:
    command = [sys.executable, "-m", "durak_sim", "coach", str(record)]
    began = time.perf_counter()
    subprocess.run(command, cwd=checkout, capture_output=True, check=True)
    return time.perf_counter() - began


def times(other: Path) -> None:
    checkouts = (Path(__file__).resolve().parents[1], other)
    with tempfile.TemporaryDirectory() as folder:
        for player in ("champion", "presser"):
            record = Path(folder, f"{player}.jsonl")
            durak_sim.match(player, "master2", matches=TIMED_MATCHES, seed=SEED, record=record)
            pairs = [[seconds_of_coach(checkout, record) for checkout in checkouts] for _ in range(1 + PAIRS)]
            ratios = [ours / theirs for ours, theirs in pairs[1:]]  # the first pair compiles
            print(f"{player}: {median(ratios):.2f} of the time ({min(ratios):.2f} to {max(ratios):.2f})", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["errors"]:
            errors(Coordinator(1))
        case ["mistakes"]:
            mistakes(Coordinator(os.cpu_count() or 1))
        case ["time", folder]:
            times(Path(folder))
        case _:
            sys.exit(__doc__)
