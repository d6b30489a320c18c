"""Bots in plain Python, and batch bots."""

import json
import random
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from conftest import FIRST_MOVE, bot, cli, contents, plugin, refused, write
from games import rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim import BatchBot, Bot, InputError, Range, StrategyError, strategies
from durak_sim.lookahead import rollout, sample
from durak_sim.scheduler.host_pool import Worker
from durak_sim.studies.run_and_match.match import Match
from durak_sim.studies.run_and_match.run import Run

pytestmark = pytest.mark.usefixtures("undrawn", "one_host")

BOTS = """
class First(Bot):
    def choose(self, turn):
        return turn.moves[0]

class Batched(BatchBot):
    def choose(self, batch):
        return batch.mask.argmax(axis=1)

class Patient(Bot):
    def __init__(self, until: int = 30, word="take", lazy: bool = False, other=None):
        self.until, self.word = 0 if lazy else until, word

    def choose(self, turn):
        return self.word if self.word in turn.moves and turn.stock > self.until else next(iter(set(turn.moves[:2])))
"""


class Random(Bot):
    def choose(self, turn):
        return strategies.random(turn.view)


def tallies(kind, players, rules, deals):
    job = kind.plan({"strategies": players, "rules": rules, "why": True, "per_game": True}).requests[0].job
    chunk = job.play_chunk(0, deals, 1000, Worker())
    assert not chunk.fault
    return chunk.pieces, np.concatenate(chunk.rows).tolist()


@settings(max_examples=30)
@given(rule_sets(), st.sampled_from([Run, Match]))
def test_the_same_moves_give_the_same_tallies_in_both_drivers(rules, kind):
    others = ["thrifty"] * (rules["players"] - 1)
    assert tallies(kind, [Random, *others], rules, 2) == tallies(kind, ["random", *others], rules, 2)


def figures(found):
    return [{key: value for key, value in entry.items() if key != "name"} for entry in found["strategies"]]


def test_all_kinds_sit_at_one_table_and_play_as_their_compiled_twins():
    bot("bots.py", BOTS)
    plugin("first.py", FIRST_MOVE)
    line = "--set transfer=true --games 1200 --why --json"
    mixed = cli(f"run bots.py:First lowest bots.py:Batched first.py {line}").json
    assert figures(mixed) == figures(cli(f"run a=first.py lowest b=first.py c=first.py {line}").json)


@pytest.mark.slow
def test_a_bot_repeats_to_the_byte_resumes_and_verifies_even_if_it_iterates_over_sets():
    bot("bots.py", BOTS)
    line = "run bots.py:Patient:until=3,word=pass bots.py:Batched --rules duel --per-game"
    cli(f"{line} --games 100 --out grown --threads 1")
    cli(f"{line} --games 700 --out grown")
    cli(f"{line} --games 700 --out whole --threads 3")
    assert contents("grown") == contents("whole")
    assert "--run-stored" in cli("verify whole", code=1).out
    Path("bots.py").unlink()
    cli("verify whole --run-stored --all")


@pytest.mark.slow
def test_every_study_takes_a_bot():
    class Taker(Bot):
        def __init__(self, until: Annotated[int, Range(0, 24)] = 0):
            self.until = until

        def choose(self, turn):
            return "take" if "take" in turn.moves and turn.stock > self.until else turn.moves[0]

    here = {"rules": "duel", "threads": 1}
    assert durak_sim.compare(Taker, "lowest", **here).verdict == "worse"
    assert (
        durak_sim.tournament(Taker, Taker.using(until=24), "lowest", games=100, **here).ratings.strategy[2] == "Taker"
    )
    scores = durak_sim.sweep(Taker, "lowest", vary={"until": [0, 24]}, games=100, **here).cells.score
    assert scores[0] < scores[1]
    assert durak_sim.tune(Taker, against="lowest", games=20, generations=4, test_games=100, **here).values["until"] > 0
    match = durak_sim.match(Taker, "lowest", matches=10, rules="duel", threads=2, record="games.jsonl")
    assert match.strategies.score[0] < 0.5
    cli("replay games.jsonl --check")


def test_each_seat_of_each_game_has_an_instance_that_is_told_every_event():
    made = []

    class Spy(Bot):
        def __init__(self):
            self.turns = []
            made.append(self)

        def choose(self, turn):
            self.turns.append(turn)
            return turn.moves[0]

    durak_sim.match(Spy, rules={"preset": "duel", "rounds": 3}, matches=4, threads=1)
    assert len(made) == 8
    for spy in made:
        assert ({turn.round for turn in spy.turns}, len({turn.seat for turn in spy.turns})) == ({1, 2, 3}, 1)
        first_round = [turn for turn in spy.turns if turn.round == 1]
        assert sum(len(turn.events) for turn in first_round) == len(first_round[-1].view.history)
    with pytest.raises(AttributeError, match="read-only"):
        made[0].turns[0].stock = 0


def test_two_classes_of_one_name_are_two_entrants():
    def make(place):
        class Picker(Bot):
            def choose(self, turn):
                return turn.moves[place[0]]

        return Picker

    scores = durak_sim.run(make([0]), make([-1]), rules="duel", games=40, threads=1).strategies.score
    assert scores[0] > 0.9 > scores[1]


@pytest.mark.parametrize(
    ("base", "line", "words"),
    [
        ("Bot", "return 1 / 0", "line 6) raised ZeroDivisionError: division by zero.\n    return 1 / 0"),
        ("Bot", "return 'beat 2C'", "answered 'beat 2C', which is not one of its legal moves"),
        ("Bot", "os._exit(3)", "crashed: its process ended with exit code 3"),
        ("Bot", "time.sleep(999)", "took more than the 0.3 s"),
        ("Bot", "return 9 ** 9 ** 9", "took more than the 0.3 s"),
        ("BatchBot", "return [0]", "chose action 0, but its mask allows only"),
        ("BatchBot", "return turn.mask", "must be 1 whole numbers"),
    ],
)
@pytest.mark.slow
def test_a_fault_is_named_with_its_position(base, line, words):
    bot("bad.py", f"class Bad({base}):\n    def choose(self, turn):\n        {line}")
    refused("run bad.py lowest --games 9 --move-seconds 0.3", "Bad (", words, "Position: bout 1", "--game 1", code=1)


@pytest.mark.slow
def test_faults_can_be_replaced_and_counted():
    bot(
        "bad.py",
        """
        class Bad(Bot):
            def choose(self, turn):
                if turn.noise % 331 == 0:
                    os._exit(1)
                if turn.noise % 100 == 1:
                    time.sleep(999)
                return "nonsense" if turn.noise % 10 == 2 else turn.moves[0]
        """,
    )
    plugin(
        "wrong.py", "@strategy\ndef wrong(view):\n    return view.hand if view.bout == 3 else lowest_card(view.legal)"
    )
    shown = cli(
        "tournament bad.py wrong.py lowest --rules duel --games 10 --on-fault replace --move-seconds 0.2 --out league"
    )
    faults = json.loads(Path("league/result.json").read_text("utf-8"))["faults"]
    assert (faults["lowest"], faults["bad.py"] > 20, faults["wrong.py"] > 5) == (0, True, True)
    assert f"bad.py ({faults['bad.py']} faults) " in shown.out
    assert cli("report league --json").json["faults"] == faults


@pytest.mark.slow
def test_a_bot_that_does_not_repeat_is_played_and_resumed_but_not_verified():
    class Dice(Bot):
        def choose(self, turn):
            return random.choice(turn.moves)

    for games in (20, 60):
        result = durak_sim.run(Dice, Random, rules="duel", games=games, out="run", threads=1)
    assert result.to_dict()["unverifiable"] == ["Dice"]
    assert "cannot be verified" in Path("run/report.html").read_text("utf-8")
    assert "Dice did not repeat" in str(durak_sim.verify("run"))


def test_a_bot_is_found_by_name_and_its_keywords_are_listed():
    bot("strategies/bots.py", BOTS)
    listed = {row["name"]: list(row["parameters"]) for row in cli("strategies --json").json["strategies"]}
    assert (listed["Patient"], listed["Batched"]) == (["until", "word", "lazy"], [])


def test_what_needs_a_compiled_strategy_says_so_and_the_reverse():
    bot("bots.py", BOTS)
    refused("analyze --hand '6S 7S' --trump KH --policy bots.py:First", "is a Bot", "only a compiled @strategy")
    write(
        "slow.py", "import json\nfrom durak_sim import strategy\n@strategy\ndef slow(view):\n    return json.loads('0')"
    )
    refused("run slow.py", "does not compile", "Bot class", code=1)
    with pytest.raises(StrategyError, match="Random is a Bot, but only a compiled @strategy"):
        rollout(sample(durak_sim.make_view("6S", "KH"), 0), Random, 0)
    with pytest.raises(InputError, match="give the class"):
        durak_sim.run(Random())


def test_a_class_that_cannot_travel_says_what_to_do():
    numbers = (number for number in range(9))

    class Holder(BatchBot):
        def choose(self, batch):
            return next(numbers)

    with pytest.raises(StrategyError, match="threads=1"):
        durak_sim.run(Holder, games=4, threads=2)


@pytest.mark.parametrize("base", ["Bot", "BatchBot"])
@pytest.mark.usefixtures("undrawn", "one_host")
@pytest.mark.slow
def test_the_record_has_the_games_that_were_counted_even_if_a_bot_does_not_repeat(base):
    move = "random.choice(asked.moves)" if base == "Bot" else "[random.choice(row.nonzero()[0]) for row in asked.mask]"
    line = f"match {bot('dice.py', f'class Dice({base}): choose = lambda _, asked: {move}')} random --rules duel"
    cli(f"{line} --set target=2 --matches 80 --record games.jsonl --per-move --per-game --out o")
    result, rounds = durak_sim.load("o"), list(map(json.loads, Path("games.jsonl").read_text("utf-8").splitlines()))
    assert [one["game"] for one in rounds] == result.games.game.repeat(result.games.rounds).tolist()
    assert [step["move"] for one in rounds for step in one["steps"]] == result.moves.move.tolist()
    assert not result._pages[0].games
    refused(f"{line} --set target=2 --matches 100 --record more.jsonl --per-move --per-game --out o", "does not repeat")


def test_recording_leaves_a_networks_batches_as_they_are():
    class BySize(BatchBot):
        def choose(self, batch):
            return batch.mask.argmax(axis=1) if len(batch.mask) % 2 else 105 - batch.mask[:, ::-1].argmax(axis=1)

    plain, recorded = (
        durak_sim.match(BySize, "lowest", matches=200, threads=1, record=file).to_dict() for file in (None, "g.jsonl")
    )
    assert plain == recorded
