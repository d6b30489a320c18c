"""Plays strategies against `lowest` under 100 random rule sets: python experiments/master/odd_rules.py master master2.

The rules are drawn apart from those of train.py. A set counts if play matters in it: `random` or `champion` scores
at least two points more or less than `lowest` does against itself.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

import durak_sim

RULE_SETS, GAMES, SEED = 100, 2_000, 2026
LEAST_EFFECT = 0.02
OPTIONS: dict[str, Any] = {
    "players": [2, 2, 2, 3, 4, 4, 5, 6, 8],
    "deck": range(20, 53, 4),
    "hand": range(1, 13),
    "attack_limit": [1, 2, 3, 4, 5, 6, 8, 52],
    "opening_limit": [0, 0, 2, 5],
    "throwers": ["all", "neighbours", "attacker"],
    "lead": ["one", "set"],
    "first": ["lowest-trump", "seat"],
    "opening": ["until-discard", "first-bout"],
    **dict.fromkeys(("teams", "pile_on", "transfer", "stand_in", "draws", "opening_transfer", "show_trump"), (0, 1)),
}


def score(strategy: str, rules: dict[str, Any], games: int = GAMES) -> dict[str, float]:
    result = durak_sim.sweep(strategy, "lowest", rules=rules, vary={"target": [4]}, games=games, seed=SEED)
    return {
        end: result.cells[f"score{suffix}"][0] for end, suffix in (("mean", ""), ("low", "_low"), ("high", "_high"))
    }


def rule_sets() -> Iterator[dict[str, Any]]:
    random = Random(SEED)
    while True:
        rules = {"preset": "classic"} | {name: random.choice(values) for name, values in OPTIONS.items()}
        try:
            if any(abs(score(name, rules)["mean"] - 0.5) >= LEAST_EFFECT for name in ("random", "champion")):
                yield rules
        except durak_sim.InputError:
            continue  # such as more cards in the hands than in the deck


if __name__ == "__main__":
    sets = list(islice(rule_sets(), RULE_SETS))
    for strategy in sys.argv[1:]:
        scores = sorted(((score(strategy, rules), rules) for rules in sets), key=lambda pair: pair[0]["mean"])
        ahead, behind = (
            sum(test(own) for own, _ in scores) for test in (lambda s: s["low"] > 0.5, lambda s: s["high"] < 0.5)
        )
        print(f"{strategy}: significantly ahead under {ahead} and behind under {behind} of {len(sets)}. The worst:")
        for own, rules in scores[:5]:
            print(f"  {own['mean']:.1%} ({own['low']:.1%} to {own['high']:.1%}) {rules}")
