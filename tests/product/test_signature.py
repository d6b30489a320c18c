"""A seed keeps its deals and a strategy its play. A change to a signature here breaks that promise."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SEARCHING, cli, slow_among, write

import durak_sim
from durak_sim.players.plugins.builtins import BUILTIN_NAMES
from durak_sim.scheduler.host_pool import Worker
from durak_sim.storage.legacy import ADDED_TALLIES
from durak_sim.studies.run_and_match.match import Match
from durak_sim.studies.run_and_match.run import Run

EXPERIMENT = """
strategies = ["counter", "random"]
seed = 9223372036854775807
games = 4_000
matches = 400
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
    "veteran": "dc65b0bba3adcc4c",
    "master": "e84cdc17d5399430",
    "grandmaster": "a98d41f863820fce",
    "master2": "b648e830012b039d",
    "casual": "5b99ca6ecc438ca5",
}
# Records come from a loop of their own, so the tallies of the fast one are pinned too: one for each of PRESETS.
PRESETS = ["teams", "classic", "duel", "transfer"]
TALLIES = {
    "random": "e3ad6b8e93da b5cf577be1ee 4f23acbdf9be fa61230c4a1e",
    "lowest": "662d09fefb33 e117c1f4097f 521cd48f9004 5ee18ee4a948",
    "thrifty": "0d9a8ba8cf8f 7bdcaacf769f a6791a5a1c2e 85c028b95c94",
    "counter": "85803361f108 ab351ba3b470 ef4f1d169819 9b2fde942337",
    "hoarder": "c8d71efecc08 2c7b4c99b125 2fef1439fa53 2e4e6a0dd170",
    "matcher": "fdbbeeea5842 c9835fcdfac0 8f33d5babfba 81ca621f2675",
    "pairs": "ee106ce57301 36c48f373907 57602094b26b 61e7f0f4e15c",
    "presser": "b86e14c8faeb bad67786a32d fa4b16f8d91a 586c1e6cbfa4",
    "taker": "128a4cda8e4e c4ed88fe1668 7ef0945104d3 4710d908a591",
    "teammate": "6a3d9e701894 7bdcaacf769f a6791a5a1c2e 85c028b95c94",
    "champion": "bfe9e49df75e 9a1260585e84 a0d10730ce62 709589ca2bf8",
    "search": "7d8d0aa458e9 6ab79e5d6794 7a0478a8f677 172056d9c6ef",
    "veteran": "d07adb39d331 4e5bb8b5464c 8c37af610af1 167866f4d68b",
    "master": "3765dbfc7fc8 4b4bbd4a69dd babe6be10147 97a94bb9c587",
    "grandmaster": "a1645d5feaa3 fd03b350eb17 529df8448b50 e4174254a518",
    "master2": "253f858c4196 563baf8851dd f56d08f2d103 548f39cc8f8c",
    "casual": "2b4e9453eb5c c1c07162a20f b4aaa6d4757f 33ae789daa7b",
}
RULES = ["--rules teams", "--rules duel", "--rules transfer", "--rules classic --set players=5 --set deck=52"]


def signature(name):
    games, found = 4 if name in SEARCHING else 100, hashlib.sha256()
    for rules in RULES:
        cli(f"run {name} {rules} --games {games} --record games.jsonl --overwrite")
        for game in map(json.loads, Path("games.jsonl").read_text("utf-8").splitlines()):
            found.update(repr([game[key] for key in ("trump", "hands", "stock", "steps", "places")]).encode())
    return found.hexdigest()[:16]


def pinned(tally):
    return sorted(item for item in tally.items() if not any(added.fullmatch(item[0]) for added in ADDED_TALLIES))


def tally_signature(name, preset):
    found, line_up = hashlib.sha256(), [name, "random" if name == "lowest" else "lowest"]
    for kind, deals in ((Run, 1000), (Match, 100)):
        job = kind.plan({"strategies": line_up, "rules": preset, "why": True}).requests[0].job
        blocks = job.play_chunk(0, deals // 100 if name in SEARCHING else deals, 1000, Worker()).pieces
        found.update(repr([(own.start, own.stop, pinned(own.tally)) for own in blocks]).encode())
    return found.hexdigest()[:12]


@pytest.mark.parametrize("name", slow_among(BUILTIN_NAMES, *SEARCHING))
def test_seeded_games_keep_their_tallies(name):
    assert [tally_signature(name, preset) for preset in PRESETS] == TALLIES[name].split()


@pytest.mark.parametrize("name", slow_among(BUILTIN_NAMES, *SEARCHING))
def test_seeded_games_keep_their_signature(name):
    assert signature(name) == SIGNATURES[name]


@pytest.mark.usefixtures("undrawn")
def test_the_bytes_do_not_depend_on_threads_or_recording():
    line = "run random thrifty --games 3000 --json"
    assert cli(f"{line} --threads 1").json == cli(f"{line} --threads 7 --record games.jsonl").json
    assert cli(f"{line} --threads 1").out == cli(f"{line} --threads 2 --out run").out


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_the_optimiser():
    write("e.toml", EXPERIMENT)
    script = "import durak_sim; print(durak_sim.experiment('e.toml').to_dict())"
    plain = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_OPT": "0"}, text=True)
    assert plain.strip() == str(durak_sim.experiment("e.toml").to_dict())
