"""Runs ../champion.toml, and fails unless each round of tuning ends at the weights that are committed for it."""

import sys
import tomllib
from pathlib import Path
from typing import Any

import durak_sim

HERE = Path(__file__).resolve().parent
ROOT, EXPERIMENT = HERE.parents[1], HERE.with_suffix(".toml")
ROUNDS = {"Round 1": HERE / "1.toml", "Round 2": HERE / "2.toml", "Round 3": ROOT / "strategies" / "champion.toml"}


def differing() -> list[str]:
    results: list[Any] = durak_sim.experiment(EXPERIMENT, out=ROOT / "runs" / "champion").studies
    found = []
    for study, result in zip(tomllib.loads(EXPERIMENT.read_text())["study"], results, strict=True):
        committed = tomllib.loads(ROUNDS[study["title"].partition(":")[0]].read_text())
        if any(list(result.values[name]) != committed[name] for name in study["only"]):
            found.append(study["title"])
    return found


if __name__ == "__main__":
    if titles := differing():
        sys.exit(f"Other weights than the committed ones came from: {'; '.join(titles)}.")
    print("Every study gives its committed weights.")
