"""What is asked for has an effect, or is refused."""

import itertools
from collections import Counter
from pathlib import Path

import pytest
from conftest import bot, cli, plugin, program, quick_among, refused
from questions import EVERY_KIND, SLOW_KINDS, Question, choices_of, questions_for

import durak_sim
from durak_sim import InputError
from durak_sim.rules import PRESETS, Rules, make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.storage.plan import KINDS

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat")

# Values that no drawn question has, for the options that are not a switch or a choice of words.
OTHER_VALUES = {
    "set": {"attack_limit": 3},
    "seed": 1001,
    "max_games": 1,
    "margin": 0.5,
    "alpha": 0.5,
    "record": "games.jsonl",
    "against": ["presser"],
    "anchor": "lowest",
    "vary": {"hand": [4, 5]},
    "only": ["until_stock"],
    "generations": 3,
    "population": 4,
    "step": 1,
    "steps": 2,
    "unseen": "presser",
    "by": "counter",
    "where": "stock == 0",
    "policy": "thrifty",
    "samples": 60,
    "player": "nobody",
    "seat": 1,
    "game": 2,
    "hand": "6C 8S QS KH 9D TH",
    "trump": "7S",
    "table": "6D",
    "phase": "throw",
    "attacker": 1,
    "defender": 0,
    "counts": "6,5",
    "known": {1: "AC"},
    "discards": "AC AD",
    "stock": 2,
    "bouts": 3,
    "round": 2,
}
# These set a limit, or provide for a fault or a run folder, so a short and quiet run may be the same without them.
PROVISIONS = ("move_seconds", "lines", "words", "memory", "on_fault", "keep")
# These may ask for what a question does anyway. Each must have an effect on some question.
MAY_BE_SO_ALREADY = {"seating": ["fair", "rotate", "all"], "only": [OTHER_VALUES["only"]]}
OTHER_RULES = {
    "players": 6,
    "deck": 40,
    "hand": 5,
    "attack_limit": 2,
    "opening_limit": 1,
    "target": 7,
    "redeal": 5,
    "rounds": 5,
}
MIXER = """
from durak_sim import SHOW

@strategy
def mixer(view):
    if view.shows:
        return view.shows | SHOW
    return lowest_card(view.transfers) | TRANSFER if view.transfers else cheapest(view.legal, view.trumps)
"""
SENSITIVE = ["mixer.py", "thrifty"]  # of about equal strength, and between them they make every kind of move


@pytest.fixture
def outcome_of(monkeypatch):
    """All that a question leads to: the games, the figures and the files. What merely repeats an option is left out."""
    play, tallies = Coordinator.play, Counter()

    def noting(coordinator, tasks):
        play(coordinator, tasks)
        for task in tasks:
            for block in task.ledger.blocks:
                tallies.update(block.tally)

    def outcome(question, option):
        tallies.clear()
        before = set(Path().iterdir())
        result = question.ask()
        data = {key: value for key, value in result.to_dict().items() if key not in (option, "rules")}
        written = set(Path().iterdir()) - before - {Path("trained"), Path("__pycache__")}
        for file in written:
            file.unlink()
        tables = [table.cells() for table in result._pages[0].tables]
        return dict(tallies), data, tables, list(result._rows), written

    monkeypatch.setattr(Coordinator, "play", noting)
    return outcome


def other_values(question, name):
    if name == "rules":
        return ["duel" if question.rules.players > 2 else "classic"]
    if name in ("games", "matches", "test_games"):
        return [2 * question.options[name]]
    if name == "min_games":
        return [question.options["max_games"]]
    if name == "points":
        return [[(points + 1) % 3 for points in question.options.get(name, [0] * question.rules.players)]]
    now = question.options.get(name, question.declared.defaults()[name])
    values = choices_of(question.declared, name) or [OTHER_VALUES[name]]
    return [value for value in values if value != now]


@pytest.mark.parametrize("kind", quick_among(KINDS, "match"))
def test_each_option_of_a_study_changes_its_outcome_or_is_refused(kind, outcome_of):
    idle, heeded = [], set()
    for question in questions_for(kind, seed=7, most=2 if kind in SLOW_KINDS else 5):
        games, figures, *files = outcome_of(question, "")
        for name in (name for name in question.declared.flags() if name not in PROVISIONS):
            usual = (games, {key: value for key, value in figures.items() if key != name}, *files)
            for value in other_values(question, name):
                try:
                    has_effect = outcome_of(question.but(**{name: value}), name) != usual
                except InputError:
                    continue
                if has_effect:
                    heeded.add(name)
                elif value not in MAY_BE_SO_ALREADY.get(name, ()):
                    idle.append((name, value, question))
    assert idle == []
    assert heeded >= {"seed", *MAY_BE_SO_ALREADY} & question.declared.flags().keys()


def other_rule(rules, name):
    now = getattr(rules, name)
    if name == "penalties":
        return [0] * (rules.players - 1) + [2]
    return next(value for value in choices_of(Rules, name) or [OTHER_RULES[name]] if value != now)


def score_under(rules, unit):
    kind, count = ("match", "matches") if unit == "match" else ("run", "games")
    options = {"strategies": SENSITIVE, "rules": rules, count: 200}
    return Question(kind, options).ask().to_dict()["strategies"][0]["score"]


@pytest.mark.parametrize("name", quick_among(Rules.model_fields, "deck", "penalties", "show_trump", "target"))
def test_each_rule_that_a_sweep_varies_changes_a_score_or_is_refused(name):
    """A rule that these players happen not to use is named in the result. One that is refused changes nothing."""
    plugin("mixer.py", MIXER)
    settings = [*PRESETS, {"preset": "transfer", "opening_transfer": False}, {"preset": "teams", "rounds": 2}]
    changed, in_vain = 0, []
    for preset, unit in itertools.product(settings, ("round", "match")):
        rules = make_rules(preset)
        values = [getattr(rules, name), other_rule(rules, name)]
        options = {"strategies": SENSITIVE, "rules": preset, "unit": unit, "vary": {name: values}, "games": 200}
        try:
            data = Question("sweep", options).ask().to_dict()
        except InputError as error:
            if "would change no score" in str(error):
                one, other = (score_under(make_rules(rules, {name: value}), unit) for value in values)
                assert one == other, options
            continue
        one, other = (cell["score"] for cell in data["cells"])
        assert one == other or not data["dead"], options
        if data["dead"]:
            in_vain.append((preset, unit))
        changed += one != other
    assert changed
    # These apply only to what is rare. Any other rule that is accepted changes some of these few games.
    assert not in_vain or name in ("draws", "redeal", "opening", "level"), in_vain


@pytest.mark.parametrize(
    "vary", ["penalties=[0,1,2,3],[0,0,0,1]", "target=2,4,8", "rounds=1,3", "level=shared,play-on"]
)
def test_a_sweep_of_single_rounds_refuses_what_counts_only_in_matches(vary):
    refused(f"sweep thrifty lowest --vary {vary}", "--unit match")
    cells = cli(f"sweep thrifty lowest --vary {vary} --unit match --games 400 --json").json["cells"]
    assert cells[0]["score"] != cells[1]["score"]


def test_a_sweep_says_when_a_parameter_changed_no_game():
    result = durak_sim.sweep("taker", "lowest", vary={"until_stock": [20, 30], "deck": [32, 36]}, games=200)
    assert result.to_dict()["dead"] == ["until_stock"]
    assert "until_stock changed no score" in result.finding


def test_a_rule_that_is_set_in_vain_is_named():
    assert "target counts only in matches" in cli("run thrifty lowest --set target=8 --games 8").err
    assert "show_trump needs transfer" in cli("run thrifty lowest --set show_trump=true --games 8").err
    assert "deck is varied" in cli("sweep thrifty lowest --set deck=40 --vary deck=32,36 --games 8").err
    assert "warning" not in cli("match thrifty lowest --set target=8 --matches 8").err
    assert "warning" not in cli("sweep thrifty lowest --set show_trump=true --vary transfer=no,yes --games 8").err


def test_seats_are_reported_apart_or_the_flag_is_refused():
    refused("match lowest --rules duel --seating separate", "lowest lowest")
    rows = cli("match lowest lowest --rules duel --seating separate --matches 8 --json").json["strategies"]
    assert [row["name"] for row in rows] == ["lowest #1", "lowest #2"]


def test_a_program_that_does_not_exist_gets_no_verdict():
    refused("compare new=cmd:./nothere random --on-fault replace --margin 10%", "new", "never made a move", code=1)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_a_player_that_never_makes_a_move_gets_no_result(kind):
    source = "from typing import Annotated\nfrom durak_sim import Range\nclass Broken(Bot):\n"
    source += "    def __init__(self, until_stock: Annotated[int, Range(0, 9)] = 1): pass\n"
    bot("broken.py", f"{source}    def choose(self, turn): return 1 / 0")
    question = next(questions_for(kind, seed=8))
    role = next(name for name in ("strategies", "against", "policy") if name in question.options)
    others = question.options[role][1:] if role == "strategies" else []
    question = question.but(on_fault="replace", **{role: ["broken.py", *others]})
    with pytest.raises((durak_sim.StrategyError, InputError), match=r"never made a move|--on-fault"):
        question.ask()


def test_a_headline_says_how_much_of_a_players_play_was_random():
    spec = program("late.py", "answer(message['moves'][0] if message['phase'] == 'lead' else 'nonsense')")
    result = durak_sim.run(f"late={spec}", "lowest", rules="duel", games=2, on_fault="replace")
    assert f"{result.to_dict()['faults']['late']} of the " in result.finding
    assert "moves of late were faults" in result.finding
