"""What each part of a player is worth."""

import shlex

import pytest
from conftest import bot, cli, contents, holds, plugin, refused, write

import durak_sim
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.ledger import Ledger
from durak_sim.studies.ablate.ablate import Ablate

LINES = "pile: avoid trump\ndefend: prefer take if stock < 9\npile: avoid trump and rank > 9"
SWITCHED = """
@strategy
def switched(view, saves: bool = True,
             idle: Annotated[float, Range(0, 1)] = 0.5, until: Annotated[int, Range(0, 20)] = 4):
    card = cheapest(view.legal, view.trumps)
    return PASS if saves and view.phase > Phase.DEFEND and card & view.trumps and view.stock > until else card
"""


def mean(spec):
    return durak_sim.sweep(spec, "lowest", vary={"target": [4]}, games=4000).cells.score[0]


def test_a_line_is_worth_the_score_with_it_less_the_score_without_it():
    write("p.playbook", LINES)
    result = durak_sim.ablate("p.playbook", against="lowest", games=4000)
    parts = result.to_dict()["parts"]
    assert [(part["name"], part["dead"]) for part in parts] == list(
        zip(LINES.split("\n"), (False, False, True), strict=True)
    )
    for number, part in enumerate(parts, 1):
        assert part["worth"]["mean"] == pytest.approx(mean("p.playbook") - mean(f"p.playbook:without_line={number}"))
        assert (part["per_game"] == 0) == part["dead"]
    assert "Line 2 costs" in result.finding
    assert result.finding.endswith("line 3 never changes a game.")
    assert list(result.parts.advice)[1:] == ["drop", "dead here, helps alone"]


def test_a_number_is_held_against_the_better_of_its_two_steps():
    plugin("switched.py", SWITCHED)
    saves, idle, until = cli("ablate switched.py --against lowest --games 4000 --json").json["parts"]
    assert (saves["worth"]["low"] > 0, idle["dead"], until["dead"]) == (True, True, False)
    assert [step["value"] for step in until["steps"]] == [2, 6]
    best = max(mean(f"switched.py:until={value}") for value in (2, 6))
    assert until["worth"]["mean"] == pytest.approx(mean("switched.py") - best)


@pytest.mark.slow
def test_the_intervals_hold_together():
    write("p.playbook", LINES)

    def worths(seed, games):
        study = Ablate.plan({"strategies": "p.playbook", "against": "lowest", "seed": seed, "games": games})
        ledgers = {name: Ledger(job.play_chunk(0, deals, 1000, Worker()).pieces) for name, job, deals in study.requests}
        return [part["worth"] for part in study.result(ledgers).to_dict()["parts"]]

    true = [worth["mean"] for worth in worths(1000, 60_000)]
    assert sum(all(map(holds, worths(seed, 600), true)) for seed in range(40)) >= 36


@pytest.mark.usefixtures("undrawn")
def test_it_grows_and_verifies_in_an_experiment():
    write("p.playbook", LINES)
    text = "[[study]]\nkind = 'ablate'\nstrategy = 'p.playbook'\nagainst = ['lowest', 'thrifty']\ngames = {}"
    for games, folder in ((100, "grown"), (900, "grown"), (900, "whole")):
        cli(f"experiment {write('e.toml', text.format(games))} --out {folder}")
    assert contents("grown") == contents("whole")
    assert durak_sim.verify("whole")


def test_a_bot_has_parts_too():
    choose = "    def choose(self, turn):\n        return turn.moves[-self.last]"
    bot("ends.py", f"class Ends(Bot):\n    def __init__(self, last: bool = False):\n        self.last = last\n{choose}")
    (part,) = cli("ablate ends.py --against lowest --games 100 --threads 1 --json").json["parts"]
    assert part["worth"]["low"] > 0


def test_tune_ends_with_the_command_that_tests_its_values():
    printed = cli("tune taker --against lowest --rules duel --games 50 --generations 2 --test-games 50").out
    program, *words = shlex.split(printed.splitlines()[-2])
    assert (program, words[0]) == ("durak-sim", "ablate")
    assert len(cli("", *words, "--games", 100, "--json").json["parts"]) == 3


def test_a_sweep_shows_gaps_that_its_separate_intervals_hide():
    cells = cli("sweep taker lowest --vary most_cards=1,3 --vary from_rank=9,12 --rules duel --games 6k --json").json[
        "cells"
    ]
    best = max(cells, key=lambda cell: cell["score"]["mean"])
    for cell in cells:
        assert cell["difference"]["mean"] == pytest.approx(cell["score"]["mean"] - best["score"]["mean"])
    assert any(cell["difference"]["high"] < 0 and cell["score"]["high"] > best["score"]["low"] for cell in cells)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ablate lowest", "no lines, switches or parameters"),
        ("ablate taker --only from_rnk", "Did you mean from_rank?"),
    ],
)
def test_bad_input(line, words):
    refused(line, words)
