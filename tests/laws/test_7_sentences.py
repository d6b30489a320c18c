"""The sentence that we print for a line keeps the very moves that the line keeps."""

import functools

import pytest
from conftest import ROOT
from games import positions
from hypothesis import given, settings
from plain_playbooks import SIGNS, Seat, is_accepted, left_in, lines, moves_of
from spoken_playbooks import readings_of

from durak_sim import Phase
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.files import read_playbook
from durak_sim.playbooks.lines import Comparison, Line, Name, Not
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.words import WORDS
from durak_sim.views.view import snapshot

TABLES = [{"preset": "teams", "lead": "set"}, {"preset": "transfer", "show_trump": True}, "classic"]
PHASE_SETS = [{Phase.LEAD}, {Phase.THROW}, {Phase.DEFEND}, set(Phase)]
SEATS_OF_A_PHASE = 24


@functools.cache
def seats():
    """Some decisions of each phase, from all over their rounds, at various scores."""
    games = [
        game.copy()
        for rules in TABLES
        for number in (1, 2, 3)
        for game, move in positions(rules, number, "hoarder" if number == 1 else "random")
        if move is not None
    ]
    for number, game in enumerate(games):
        game.points[number % game.rules.players] = number % 3
    views = [view for view in map(snapshot, games) if len(moves_of(view)) > 1]
    by_phase = [[view for view in views if view.phase == phase] for phase in Phase]
    return [Seat(view) for own in by_phase for view in own[:: max(len(own) // SEATS_OF_A_PHASE, 1)]]


def check_sentence(line):
    sentence = sentence_of(line)
    readings = readings_of(sentence)
    assert readings, f"nobody can read {sentence!r}, which is said for {line}"
    for seat in seats():
        moves = list(moves_of(seat.view).values())
        kept = list(left_in([line], seat).values()) if seat.view.phase in line.phases else moves
        for reading in readings:
            assert reading(seat, moves) == kept, f"{sentence} is not {line} here: {seat.view}"


def claims_with(word):
    if not word.unit:
        return [Name(word.name), Not(Name(word.name))]
    values = (10,) if word.unit == RANK else (-1, 0, 1) if word.below_zero else (0, 1, 2)
    return [Comparison(word.name, sign, value) for sign in SIGNS for value in values]


@pytest.mark.parametrize("word", WORDS, ids=lambda word: word.name)
def test_each_word_by_itself(word):
    tried = 0
    for place, claim in enumerate(claims_with(word)):
        for phases in PHASE_SETS:
            parts = (claim, None) if word.about_a_card else (Name("trump"), claim)
            for prefers in (False, True) if not word.unit else (place % 2 == 0,):
                line = Line(frozenset(phases), prefers, *parts)
                if is_accepted(line):
                    check_sentence(line)
                    tried += 1
    assert tried


@settings(max_examples=300)
@given(lines)
def test_any_line(line):
    check_sentence(read_line(str(line)))


@pytest.mark.parametrize("path", sorted(ROOT.glob("*/*/*.playbook")), ids=lambda path: path.stem)
def test_the_playbooks_of_the_guide(path):
    for line in read_playbook(path).lines:
        check_sentence(line)


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("throw: avoid invites < 2", "Throw in nothing."),
        ("throw: avoid highest card", "Don't throw in your highest playable card."),
        ("defend: avoid trump", "Don't defend with trumps; take if need be."),
        ("lead: prefer trump if rival_trumps == 0", "If you know of no trumps that they hold, lead a trump."),
    ],
)
def test_sentences_that_once_said_something_else(text, sentence):
    assert sentence_of(read_line(text)) == sentence


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (
            "throw: avoid invites < 2",
            "Don't throw in a card that brings a new rank of which they could hold at most 1 card.",
        ),
        ("throw: avoid highest plain", "Don't throw in your highest plain card."),
        ("lead: prefer trump if my_trumps > 2", "If you hold at least 2 trumps, lead a trump."),
    ],
)
def test_the_reader_notices_a_sentence_that_is_nearly_right(text, sentence, monkeypatch):
    monkeypatch.setitem(globals(), "sentence_of", lambda line: sentence)
    with pytest.raises(AssertionError, match=" is not "):
        check_sentence(read_line(text))
