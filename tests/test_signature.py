"""A seed keeps its deals and a strategy its play. A change to a signature here breaks that promise."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from conftest import cli, process, write

EXPERIMENT = """
strategies = ["counter", "random"]
seed = 9223372036854775807
games = 20_000
matches = 2_000
why = true
study = [
    { kind = "run", rules = "teams" },
    { kind = "run", rules = "duel" },
    { kind = "run", rules = { preset = "transfer", players = 6, deck = 52 } },
    { kind = "match", rules = { preset = "classic", next_lead = "after-fool" } },
]
"""
SIGNATURES = {
    "random": "61d1bf90fffb88c8",
    "lowest": "cdc525d595b6c6a0",
    "thrifty": "901e37a6dacf2503",
    "counter": "8268a5539b35eeaa",
    "hoarder": "9dedb66647036e19",
    "matcher": "c1821dfd95b46e6a",
    "pairs": "1e198ead14af6f90",
    "presser": "f38eb5584a7af640",
    "taker": "e9c1745ca0e2fe1c",
    "teammate": "15fa875b3ed1c9ad",
    "champion": "b1c25afe49dc28e2",
    "search": "3b8e6167fc489a03",
}
RULES = ["--rules teams", "--rules duel", "--rules transfer", "--rules classic --set players=5 --set deck=52"]


def signature(name):
    games, found = 4 if name == "search" else 100, hashlib.sha256()
    for rules in RULES:
        cli(f"run {name} {rules} --games {games} --record games.jsonl --overwrite")
        for game in map(json.loads, Path("games.jsonl").read_text().splitlines()):
            found.update(repr([game[key] for key in ("trump", "hands", "stock", "steps", "places")]).encode())
    return found.hexdigest()[:16]


@pytest.mark.parametrize("name", SIGNATURES)
def test_seeded_games_keep_their_signature(name):
    assert signature(name) == SIGNATURES[name]


def test_the_bytes_do_not_depend_on_threads_or_recording():
    line = "run random thrifty --games 3000 --json"
    assert cli(f"{line} --threads 1").json == cli(f"{line} --threads 7 --record games.jsonl").json
    assert cli(f"{line} --threads 1").out == cli(f"{line} --threads 2 --out run").out


def test_the_bytes_do_not_depend_on_the_optimiser():
    write("e.toml", EXPERIMENT)
    unoptimised = process("experiment e.toml --json --out plain", env=os.environ | {"NUMBA_OPT": "0"})
    assert unoptimised.json == cli("experiment e.toml --json").json
