"""The search plays playbooks as data, and must find the very games of the compiled ones."""

import pytest
from conftest import write
from games import rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_playbooks import cheapest_left, lines

from durak_sim import Game
from durak_sim.game.moves import legal_moves
from durak_sim.game.state import Phase
from durak_sim.playbooks.reading import read_line
from durak_sim.players.specs import resolve
from durak_sim.rules import make_rules
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.stats.totals import Totals
from durak_sim.studies.discover.drafts import CONDITIONS, DESCRIPTIONS, Draft
from durak_sim.studies.discover.edits import Edit, edited, in_reading_order, shortenings
from durak_sim.studies.discover.jobs import Race
from durak_sim.views.view import snapshot

TANGLED = """
defend: prefer transfer or show or (take and not (my_cards >= rival_cards or stock == 3)) if table_cards != 2
attack: avoid not (plain or rank < 9) if not only_trumps or stock_after > my_trumps
lead, defend: prefer suit_length <= my_trumps and my_cards > 2
throw: prefer pass if room == 1
"""


def totals(kind, rules, base, deals=20, against="random", **options):
    job = kind.versus(make_rules(rules), 5, [base, resolve(against)], [(0, 1)], **options)
    return Totals(job, job.play_chunk(0, deals, 1000, Worker()).pieces).tally


@pytest.mark.slow
@settings(max_examples=30)
@given(rule_sets(), st.booleans())
def test_a_race_has_the_scores_of_the_compiled_playbook(rules, matches):
    compiled = resolve(write("t.playbook", f"base: random\n{TANGLED}"))
    whole, rules = tuple(map(read_line, compiled.lines)), rules | {"target": 2}
    shorter = [whole[:place] + whole[place + 1 :] for place in range(len(whole))]
    raced = totals(Race, rules, compiled.base, matches=matches, playbooks=(whole, *shorter))
    for number in range(len(whole) + 1):
        played = totals(Job, rules, compiled.using({"without_line": number}), matches=matches)
        for measure in ("score", "score.squared"):
            assert raced[f"playbook{number}.{measure}"] == played[f"strategy0.{measure}"]


@settings(max_examples=25)
@given(rule_sets(), st.lists(lines, max_size=6).map(tuple))
def test_any_playbook_plays_as_it_reads_and_the_same_in_reading_order(rules, playbook):
    raced = totals(
        Race, rules, resolve("lowest"), 1, against="lowest", playbooks=(playbook, in_reading_order(playbook))
    )
    assert raced["playbook1.changes"] == 0
    job, score = Job.versus(make_rules(rules), 5, [resolve("lowest")] * 2, [(0, 1)]), 0
    for _, seats in job.dealt_games:
        game = Game(rules, seed=5)
        while not game.over:
            view = snapshot(game._state)
            names = {move: name for name, move in legal_moves(view).items()}
            game.play(names[cheapest_left(() if seats[view.seat] else playbook, view)])
        score += sum(own for own, entrant in zip(game.scores, seats, strict=True) if not entrant)
    assert raced["playbook0.score"] == pytest.approx(score * job.score_unit)


@given(
    st.frozensets(st.sampled_from(sorted(DESCRIPTIONS)), max_size=3),
    st.frozensets(st.sampled_from(sorted(CONDITIONS)), max_size=3),
    st.booleans(),
)
def test_a_draft_is_read_back_from_its_text(description, condition, prefers):
    draft = Draft(frozenset([Phase.THROW]), prefers, description, condition)
    assert Draft.of(Edit.read(str(Edit((1, 2), 0, draft.line))).line) == draft


def test_lines_of_two_phases_are_offered_as_one():
    two = tuple(map(read_line, ["lead: avoid trump", "throw, pile: avoid trump if stock > 2"]))
    assert ("attack: avoid trump",) in {tuple(map(str, edited(two, edit))) for edit in shortenings(two)}


def test_two_limits_that_meet_are_written_as_one_value():
    draft = Draft.of(read_line("throw: prefer pass if stock_after >= 2 and stock_after <= 2 and my_trumps == 0"))
    assert str(draft.line) == "throw: prefer pass if stock_after == 2 and my_trumps == 0"
    assert Draft.of(draft.line) == draft
