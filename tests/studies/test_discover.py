"""The search for a playbook."""

import html
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from conftest import bot, cli, contents, played, plugin, refused, write

import durak_sim
from durak_sim.playbooks.lines import names_in
from durak_sim.playbooks.reading import read_line
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.discover.choices import EVERY_CLAUSE, IS_A_CARD, MOST_CARD_CLAUSES, Choices, set_of_clauses
from durak_sim.studies.discover.drafts import CARD_CLAUSES
from durak_sim.studies.discover.prices import length_of, price
from durak_sim.studies.discover.report import verdict

pytestmark = pytest.mark.usefixtures("undrawn")

QUICK = "--against lowest --unseen thrifty --games 1500 --test-games 2000"
FLAWED = """
@strategy
def flawed(view, least: int = 3):
    if view.phase == Phase.DEFEND and view.stock >= least and count(view.hand & view.trumps) >= 2:
        return PASS
    card = cheapest(view.legal, view.trumps)
    return PASS if view.phase > Phase.DEFEND and card & view.trumps and view.stock else card
"""


@pytest.mark.slow
def test_its_figures_are_those_of_the_file_in_other_studies():
    outcome = cli(f"discover {QUICK} --lines 3 --steps 2 --rules duel --seed 7 --out d --json")
    found, rest = outcome.json, "--rules duel --seed 7 --games 2000 --json"
    assert (found["spec"], 1 <= len(found["lines"]) <= 3, found["gain"]["low"] > 0) == ("d/found.playbook", True, True)
    assert all(f"+ {line['text']}" in outcome.err for line in found["lines"])
    assert found["score"] == cli(f"run d/found.playbook lowest {rest}").json["strategies"][0]["score"]
    assert found["unseen"]["score"] == cli(f"run d/found.playbook thrifty {rest}").json["strategies"][0]["score"]
    for line, part in zip(
        found["lines"], cli(f"ablate d/found.playbook --against lowest {rest}").json["parts"], strict=True
    ):
        assert (line["worth"]["mean"], line["per_game"]) == pytest.approx((part["worth"]["mean"], part["per_game"]))
    assert [row["score"] for row in found["by_lines"]][:: len(found["lines"])] == [found["start"], found["score"]]
    assert {example["line"] for example in found["examples"]} & {1, 2, 3}
    assert all(example["gain"]["low"] > 0 for example in found["examples"])
    assert durak_sim.load("d").spec == found["spec"]


def test_it_finds_the_cure_for_a_planted_flaw_and_its_folder_stands_alone():
    plugin("bots/flawed.py", FLAWED)
    study = (
        "kind = 'discover'\nstrategy = 'bots/flawed.py:least=5'\nlines = 1\nsteps = 2\ngames = 3000\ntest_games = 4000"
    )
    write("e.toml", f"rules = 'duel'\nagainst = 'thrifty'\nunseen = 'lowest'\n[[study]]\n{study}")
    (found,) = cli("experiment e.toml --out d --json").json["studies"]
    assert found["lines"][0]["text"].startswith("defend: ")
    assert found["start"]["high"] < 0.4 < 0.48 < found["score"]["high"]
    shutil.rmtree("bots")
    again = cli("run --rules duel --games 4000 --json", found["spec"], "thrifty").json
    assert again["strategies"][0]["score"] == found["score"]
    cli("verify d --run-stored")


def test_where_play_cannot_matter_it_adds_no_line():
    """Every place costs the same points."""
    rules = {"players": 8, "deck": 20, "hand": 2, "penalties": [1] * 8, "rounds": 1}
    result = durak_sim.discover(
        against="lowest", unseen="random", rules=rules, unit="match", games=3000, test_games=800
    )
    assert (result.playbook, result.finding[:17]) == ("base: lowest\n", "Nothing was found")


def test_the_clauses_about_a_card_fit_in_a_table_and_one_too_many_is_refused():
    assert (EVERY_CLAUSE.bit_count(), EVERY_CLAUSE & IS_A_CARD) == (len(CARD_CLAUSES), 0)
    assert set_of_clauses(MOST_CARD_CLAUSES) | IS_A_CARD == np.iinfo(Choices.empty(0).fits.dtype).max
    with pytest.raises(OverflowError, match="has room for 62"):
        set_of_clauses(MOST_CARD_CLAUSES + 1)


def test_a_gain_that_does_not_carry_over_is_named():
    data = {"start": Estimate(0.4, 0.39, 0.41), "score": Estimate(0.5, 0.49, 0.51), "gain": Estimate(0.1, 0.09, 0.11)}
    data |= {"against": ["lowest"], "lines": [{}]}
    for gain, words in (((0, -0.01, 0.01), "is not shown to carry over"), ((0.02, 0.01, 0.03), "Less than half")):
        assert words in verdict(
            data | {"unseen": {"name": "x", "gain": Estimate(*gain)}}, "mine", "in matches", changed=True
        )


@pytest.mark.slow
def test_it_carries_on_from_a_playbook_and_drops_its_idle_lines():
    write("below.playbook", "pile: avoid trump or (trump and rank > 9)")
    write("mine.playbook", "base: below.playbook\nlead: avoid trump\ndefend: prefer take if stock > 30")
    result = durak_sim.discover(
        "mine.playbook", against="lowest", unseen="thrifty", lines=3, steps=2, games=1500, test_games=1000
    )
    assert result.playbook.startswith("base: lowest\n")
    assert any("pile: avoid trump" in text for text in result.lines.text)
    assert not {"lead: avoid trump", "defend: prefer take if stock > 30"} & {*result.lines.text}


@pytest.mark.slow
def test_an_interrupted_search_keeps_its_playbook_and_ends_with_the_same_bytes(cut_short):
    line = f"discover {QUICK} --lines 4 --set transfer=true --set show_trump=true --set lead=set"
    cut_short(f"{line} --steps 2 --out cut", 32_000)
    assert "avoid" in Path("cut/found.playbook").read_text("utf-8")
    assert "UNFINISHED" in cli("report cut").out
    cli(f"{line} --steps 2 --out cut --threads 3")
    assert played(cli(f"{line} --steps 3 --out cut")) < played(cli(f"{line} --steps 3 --out whole --threads 1"))
    assert contents("cut") == contents("whole")
    assert durak_sim.verify("whole", every_block=True)


@pytest.mark.slow
def test_in_matches_it_plays_for_the_points():
    found = cli(f"discover {QUICK} --unit match --lines 2 --steps 2 --json").json
    again = cli("match lowest --matches 2000 --json", found["spec"]).json["strategies"][1]
    assert (found["gain"]["low"] > 0.05, found["score"]) == (True, again["score"])


@pytest.mark.slow
def test_a_cluster_finds_the_same():
    pytest.importorskip("distributed")
    for where in ("--threads 1 --out a", "--cluster local --out b"):
        cli(f"discover {QUICK} --lines 3 --steps 2 {where}")
    assert contents("a") == contents("b")


def test_bad_input_and_a_faulty_base():
    bot("first.py", "class First(Bot):\n    choose = lambda self, turn: turn.moves[0]")
    plugin(
        "wrong.py", "@strategy\ndef wrong(view):\n    return view.hand if view.bout == 9 else lowest_card(view.legal)"
    )
    refused("discover first.py", "only a compiled @strategy")
    refused("discover --against lowest --unseen lowest", "not unseen")
    refused("discover --on-fault replace", "Leave out --on-fault")
    refused(f"discover wrong.py {QUICK}", "wrong (", "bout 10", code=1)


def test_a_loss_is_called_a_loss():
    loss, score = Estimate(-0.069, -0.081, -0.055), Estimate(0.4, 0.39, 0.41)
    data = {"against": ["champion"], "start": score, "score": score, "lines": [1], "gain": loss}
    data["unseen"] = {"name": "veteran", "gain": loss}
    assert verdict(data, "mine", "in matches", True).endswith("That is a loss of 6.9 ±1.4 percentage points.")
    assert "it loses 6.9 ±1.4 percentage points" in verdict(
        data | {"gain": loss.scaled(-1)}, "mine", "in matches", True
    )


@pytest.mark.slow
def test_its_lines_are_short_have_no_idle_word_and_go_on_a_card():
    write("mine.playbook", "defend: prefer quiet and invites <= 2")
    line = f"discover mine.playbook {QUICK} --lines 3 --words 2 --steps 2 --out d --json"
    found = cli(line).json
    lines = [read_line(one["text"]) for one in found["lines"]]
    assert max(length_of(line).words for line in lines) <= 2
    assert "defend: prefer quiet and invites <= 2" not in map(str, lines)
    card = html.unescape(Path("d/report.html").read_text("utf-8")).partition('class="to-print"')[2]
    places = [card.index(line["sentence"]) for line in found["lines"]]
    assert places == sorted(places)


@pytest.mark.slow
@pytest.mark.parametrize(("memory", "allowed"), [("none", {"none"}), ("pickups", {"none", "pickups"})])
def test_its_lines_need_no_more_memory_than_is_allowed(memory, allowed):
    line = f"discover --against veteran --games 6000 --test-games 2000 --lines 6 --steps 2 --memory {memory}"
    found = cli(f"{line} --out d --json").json
    words = [name.word for one in found["lines"] for name in names_in_a_line(read_line(one["text"]))]
    assert {word.needs.typed for word in words} == allowed
    assert {one["memory"] for one in found["lines"]} <= allowed
    card = html.unescape(Path("d/report.html").read_text("utf-8")).partition('class="to-print"')[2]
    assert ("need no memory" in card) == (memory == "none")


def names_in_a_line(line):
    return [*names_in(line.description), *names_in(line.condition)]


def test_a_playbook_that_needs_more_memory_is_not_carried_on():
    write("mine.playbook", "pile: avoid trump\nlead: avoid taken_rank")
    refused("discover mine.playbook --memory none", "lead: avoid taken_rank", "--memory pickups")
    refused("discover --memory some", "none", "pickups")


def test_of_two_lines_that_gain_alike_the_easier_one_is_cheaper():
    texts = ["lead: avoid paired", "lead: avoid taken_rank", "lead: avoid rival_has_rank", "lead: avoid covered"]
    prices = [price([read_line(text)]) for text in texts]
    assert prices == sorted(set(prices))


@pytest.mark.slow
def test_a_line_that_another_makes_nearly_idle_is_dropped():
    """Each of the first two gains much alone, but beside the other it changes only a few moves."""
    write("mine.playbook", "pile: avoid trump if my_cards <= 14\npile: avoid trump if table_cards <= 9")
    found = cli(f"discover mine.playbook {QUICK} --lines 3 --steps 1 --out d --json").json
    assert len([line for line in found["lines"] if "pile: avoid trump" in line["text"]]) == 1


def test_a_playbook_with_too_many_lines_is_warned_of_before_the_search():
    write("two.playbook", "pile: avoid trump\nlead: prefer paired\n")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match="already has 2 lines"):
            durak_sim.discover("two.playbook", lines=1)


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_a_finished_search_is_opened_without_that_warning():
    write("two.playbook", "pile: avoid trump\nlead: prefer paired\n")
    with pytest.warns(UserWarning, match="already has 2 lines"):
        durak_sim.discover("two.playbook", lines=1, steps=1, games=200, test_games=200, out="found")
    with warnings.catch_warnings(action="error"):
        durak_sim.load("found")
