"""Measures the judge's search for mistakes against a plain analysis, in which every move gets many other samples."""

import json
import sys
import tempfile
from pathlib import Path

import durak_sim

SEED = int(sys.argv[1]) if sys.argv[1:] else 4100  # the judge's settings were not chosen on these games
PLAIN_SAMPLES, LARGE = 3_000, 0.05
TABLES = [("duel", "thrifty", 4), ("duel", "champion", 4), ("teams", "thrifty", 8), ("transfer", "pairs", 2)]


def plain_losses(record: Path, game: int, steps: list[int]) -> dict[int, dict[str, float]]:
    """By step, what each move gains over the one that was played."""
    moves = [step["move"] for step in json.loads(record.read_text().splitlines()[game - 1])["steps"]]
    found = {}
    for step in steps:
        frame = durak_sim.analyze(record, game=game, step=step, samples=PLAIN_SAMPLES, seed=SEED + 1).moves
        assert frame is not None
        scores = dict(zip(frame.move, frame.score, strict=True))
        found[step] = {move: score - scores[moves[step - 1]] for move, score in scores.items()}
    return found


def main(folder: Path) -> None:
    choices = large = found = named = false = 0
    for place, (rules, player, games) in enumerate(TABLES):
        record = folder / f"{place}.jsonl"
        durak_sim.run(player, rules=rules, games=games, seed=SEED + place, record=record)
        mistakes = {(one["game"], one["step"]): one["better"] for one in durak_sim.coach(record).to_dict()["mistakes"]}
        for game, line in enumerate(map(json.loads, record.read_text().splitlines()), 1):
            steps = [n for n, step in enumerate(line["steps"], 1) if step["seat"] == 0 and len(step["legal"]) > 1]
            for step, gains in plain_losses(record, game, steps).items():
                better, is_large = mistakes.get((game, step)), max(gains.values()) >= LARGE
                choices, large, found = choices + 1, large + is_large, found + bool(is_large and better)
                named, false = named + bool(better), false + bool(better and gains[better] <= 0)
        print(f"{rules}, {player}: so far {found} of {large} found, {false} of {named} false", file=sys.stderr)
    print(f"In {choices} choices it found {found} of the {large} mistakes of 5 percentage points or more.")
    print(f"Of the {named} that it named, {false} gain nothing by the plain analysis.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
