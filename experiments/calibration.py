"""Checks the statistics at full size, over 1,000 seeds. It prints the table in docs/statistics.md."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import durak_sim

SEEDS = range(1000)
LONG_RUN: dict[str, Any] = {"seed": 10**6, "games": 40_000_000}
Estimates = dict[str, dict[str, float]]


def of_run(*line_up: str, rules: str, **size: Any) -> Estimates:
    result = durak_sim.run(*line_up, rules=rules, why=True, **size)
    found, places = result.to_dict(), result.places
    assert places is not None
    first = found["strategies"][0]
    first_out = dict(zip(("mean", "low", "high"), places[["share", "share_low", "share_high"]].iloc[0], strict=True))
    return {name: first[name] for name in ("score", "win_rate", "fool_rate", "penalty")} | {
        "other's score": found["strategies"][1]["score"],
        "first attacker": found["seats"][0]["score"],
        "draws": found["draws"],
        "bouts": found["bouts"],
        "first out": first_out,
        "take rate": first["why"]["take_rate"],
        "picked up": first["why"]["picked_up"],
    }


def of_match(games: int, **size: Any) -> Estimates:
    found = durak_sim.match("thrifty", "lowest", matches=games, **size).to_dict()
    return {"win_rate": found["strategies"][0]["win_rate"], "rounds": found["rounds"]}


def _of_sides(found: dict[str, Any], totals: tuple[int, ...], ways: list[list[int]]) -> Estimates:
    first = found["sides"][0]
    shares = {str(way["points"]): way["share"] for way in found["ways"] if way["points"] in ways}
    shares |= {f"{total} points": first["points"][total] for total in totals}
    dealt = {(row["trumps"], row["their_trumps"], row["leads"]): row["score"] for row in found["by_deal"]}
    return shares | {"penalty": first["penalty"], "lead": found["by_lead"][1]["score"], "deal": dealt[3, 2, True]}


def of_teams(**size: Any) -> Estimates:
    found = durak_sim.run("thrifty+lowest", "lowest", why=True, **size).to_dict()
    partner = {"partner's penalty": found["strategies"][2]["penalty"]}
    return _of_sides(found, (1, 2, 6), [[1, 6], [3, 3], [4, 2]]) | partner


def of_team_matches(games: int, **size: Any) -> Estimates:
    found = durak_sim.match("thrifty", "lowest", matches=games, why=True, **size).to_dict()
    (row,) = (row for row in found["by_score"] if row["points"] == [0, 3, 1, 3])
    return _of_sides(found, (2, 7), [[7, 7], [4, 9]]) | {key: row[key] for key in ("share", "score")}


def of_pairs(games: int, seed: int) -> Estimates:
    found = durak_sim.tournament("lowest", "thrifty", pairs=True, games=min(games, 10**7), seed=seed).to_dict()
    penalties = {rating["name"]: rating["penalty"] for rating in found["ratings"]}
    return penalties | {"pair": found["pairs"]["scores"][0][1], "partner": found["pairs"]["partners"][0]["score"]}


def of_tournament(*names: str, **size: Any) -> Estimates:
    found = durak_sim.tournament(*names, rules="duel", **size).to_dict()
    return {rating["name"]: rating["elo"] for rating in found["ratings"]}


def coverage(title: str, estimates: Callable[..., Estimates], games: int = 2000) -> None:
    true, held = estimates(**LONG_RUN), Counter[str]()
    for seed in SEEDS:
        found = estimates(seed=seed, games=games)
        # A habit has no estimate where it never came up.
        held.update(name for name, one in found.items() if not one or one["low"] <= true[name]["mean"] <= one["high"])
    shares = [held[name] / len(SEEDS) for name in true]
    outcome = f"{len(shares)} intervals hold it in {min(shares):.1%} to {max(shares):.1%} of seeds"
    print(f"| {title} | {games:,} | {outcome} |", flush=True)


def false_wins(games: int) -> None:
    """Two labels make two entrants of one strategy, so any significant win between them is false."""
    leagues = (durak_sim.tournament("a=random", "b=random", rules="duel", games=games, seed=seed) for seed in SEEDS)
    share = sum(league.pairings.really_better.any() for league in leagues) / len(SEEDS)
    print(f"| `tournament a=random b=random`, duel | {games} | marks a win in {share:.1%} of seeds |", flush=True)


def no_worse() -> None:
    """The hardest case is a player that is behind by just the margin. Either verdict then counts as wrong."""
    options: dict[str, Any] = {"rules": "duel", "no_worse": True, "max_games": 100_000}
    gap = 0.5 - durak_sim.run("lowest", "thrifty", rules="duel", **LONG_RUN).to_dict()["strategies"][0]["score"]["mean"]
    verdicts = Counter(
        durak_sim.compare("lowest", "thrifty", margin=gap, seed=seed, **options).verdict for seed in SEEDS
    )
    passes, fails = [verdicts[verdict] / len(SEEDS) for verdict in ("no-worse", "worse")]
    check = "`compare lowest thrifty --no-worse`, duel, with the true gap as the margin"
    print(
        f"| {check} | up to 100,000 | says `no-worse` in {passes:.1%} of seeds, and `worse` in {fails:.1%} |",
        flush=True,
    )
    equals = [durak_sim.compare("random", "random", margin=0.01, seed=seed, **options).to_dict() for seed in SEEDS]
    passes = sum(found["verdict"] == "no-worse" for found in equals) / len(SEEDS)
    games = median(found["games"] for found in equals)
    check = "`compare random random --no-worse --margin 1%`, duel"
    print(
        f"| {check} | up to 100,000 | passes in {passes:.1%} of seeds, after a median of {games:,.0f} games |",
        flush=True,
    )


def false_winners() -> None:
    """Three labels make three entrants of one strategy, so any winner among them is false."""
    entrants = dict.fromkeys("abc", "random")
    options: dict[str, Any] = {"rules": "duel", "vary": {"deck": [24, 32, 36]}, "games": 200}
    leagues = (durak_sim.tournament(entrants, seed=seed, **options).to_dict()["leagues"] for seed in SEEDS)
    share = sum(any(league["winner"] for league in varied) for varied in leagues) / len(SEEDS)
    print(
        f"| a `tournament` of three equals under three decks | 200 | names a winner in {share:.1%} of seeds |",
        flush=True,
    )


def main() -> None:
    print("| check | games | outcome |\n|---|--:|---|")
    coverage("`run thrifty lowest`, duel", lambda **size: of_run("thrifty", "lowest", rules="duel", **size))
    coverage("`run thrifty lowest`, teams", lambda **size: of_run("thrifty", "lowest", rules="teams", **size))
    one_of_four = ("pairs", "lowest", "lowest", "lowest")
    coverage("`run pairs lowest lowest lowest`, classic", lambda **size: of_run(*one_of_four, rules="classic", **size))
    coverage("`match thrifty lowest`, teams", of_match)
    coverage("sides in `run thrifty+lowest lowest`", of_teams)
    coverage("sides and scores in `match thrifty lowest`", of_team_matches)
    coverage("penalty points and pairs in `tournament lowest thrifty --pairs`", of_pairs)
    coverage("ratings in a `tournament` of four, duel", partial(of_tournament, "lowest", "thrifty", "pairs", "matcher"))
    coverage("tiny: `run thrifty lowest`, duel", partial(of_run, "thrifty", "lowest", rules="duel"), 16)
    coverage("lopsided: `run champion random`, duel", partial(of_run, "champion", "random", rules="duel"), 200)
    coverage("lopsided: ratings of `champion` and `random`, duel", partial(of_tournament, "champion", "random"), 200)
    for size in (16, 100):
        false_wins(size)
    false_winners()
    verdicts = Counter(durak_sim.compare("random", "random", rules="duel", seed=seed).verdict for seed in SEEDS)
    wrong = (verdicts["better"] + verdicts["worse"]) / len(SEEDS)
    print(f"| `compare random random`, duel | | names a winner in {wrong:.1%} of seeds; alpha is 5% |", flush=True)
    games = [durak_sim.compare("thrifty", "lowest", rules="duel", seed=seed).to_dict()["games"] for seed in SEEDS]
    print(f"| `compare thrifty lowest`, duel | | takes a median of {median(games):,.0f} games |")
    no_worse()


if __name__ == "__main__":
    main()
