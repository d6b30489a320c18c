"""The words and the lines mean what the manual says, under any rules."""

import functools
import re

import pytest
from conftest import cli, write
from games import positions, rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_playbooks import MEANINGS, Seat, cards, cheapest_left, lines, moves_of

from durak_sim import make_view
from durak_sim.cards import forgetful
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.lines import DENIED_SIGNS, Comparison, Name, Not
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.sentences import in_words
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.wordings import Voice
from durak_sim.playbooks.words import NAMES, POSITION_WORDS, WORDS
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.specs import resolve
from durak_sim.views.view import snapshot

TABLES = ["teams", "duel", "classic", {"preset": "transfer", "show_trump": True}, {"players": 6, "deck": 52}]


def decisions(rules, number=1):
    return [game.copy() for game, move in positions(rules, number) if move is not None]


@functools.cache
def seats():
    games = [game for rules in TABLES for number in (1, 2) for game in decisions(rules, number)]
    for number, game in enumerate(games):
        game.points[number % game.rules.players] = number % 3
    return [Seat(snapshot(game)) for game in games]


@pytest.mark.parametrize("word", [word for word in WORDS if not word.names_moves], ids=lambda word: word.name)
def test_a_word_means_what_it_says(word):
    meaning, seen = MEANINGS[word.name], set()
    for seat in seats():
        if not word.about_a_card:
            assert word.meaning(seat.view) == meaning(seat), seat.view
            seen.add(meaning(seat))
            continue
        values = {move[1]: meaning(seat, move[1]) for move in moves_of(seat.view).values() if move}
        for least in range(-1, 16) if word.unit else [1]:
            found = cards(word.meaning(seat.view, *[least] if word.unit else ())) & values.keys()
            assert found == {card for card, value in values.items() if value >= least}, (least, seat.view)
        seen.update(values.values())
    assert len(seen) > 1


def remembering(view, memory):
    """The View of a player who has forgotten all that this level of memory does not need."""
    if memory == Memory.NONE:
        return forgetful(view)
    if memory == Memory.PICKUPS:
        return view._replace(discards=0, unseen=view.unseen | view.discards, history=forgetful(view).history)
    return view


@functools.cache
def views_with(memory):
    # Only by counting does this defender know that the attacker's last card is a six.
    counted = make_view("7C 8C", "H", "6C", rules="duel", stock=0, counts=[2, 1], known={1: "6D"})
    counted = counted._replace(known=0 * counted.known, unseen=int(counted.known[1]))
    return [remembering(view, memory) for view in [*(seat.view for seat in seats()), counted]]


def values_of(word, view):
    if not word.about_a_card:
        return word.meaning(view)
    thresholds = [[least] for least in word.thresholds] if word.unit else [[]]
    return [word.meaning(view, *threshold) & view.hand for threshold in thresholds]


@pytest.mark.parametrize("word", [word for word in WORDS if not word.names_moves], ids=lambda word: word.name)
def test_a_word_needs_just_the_memory_that_it_declares(word):
    with_all = [values_of(word, view) for view in views_with(Memory.ALL)]
    enough = [memory for memory in Memory if [values_of(word, view) for view in views_with(memory)] == with_all]
    assert word.needs == min(enough)


@pytest.mark.filterwarnings("ignore:.*can never apply")
@settings(max_examples=60)
@given(rule_sets(), st.lists(lines, max_size=6))
def test_a_playbook_plays_as_it_reads(rules, playbook):
    strategy = resolve(write("random.playbook", "\n".join(["base: lowest", *map(str, playbook)]))).player.strategy
    for view in map(snapshot, decisions(rules)[:60]):
        assert strategy(view, 0) == cheapest_left(playbook, view), view


@pytest.mark.slow
def test_compiled_it_plays_the_same():
    """Each line has two words, and is tried with all the lines above it."""
    sign = {RANK: " >= 10", "": ""}
    tests = [f"{word.name}{sign.get(word.unit, ' > 1')}" for word in WORDS if word.name != "top_trump"]
    texts = [f"avoid ({a}) and not ({b})" for a, b in zip(tests, tests[::-1], strict=True)]
    texts.append("avoid highest plain if top_trump")
    playbook = [read_line(f"{'defend' if 'attack_rank' in text else 'attack, defend'}: {text}") for text in texts]
    entrant = resolve(write("all.playbook", "\n".join(map(str, playbook))))

    @settings(max_examples=25)
    @given(rule_sets(), st.integers(0, len(playbook)))
    def agrees(rules, without):
        kept = [line for number, line in enumerate(playbook, 1) if number != without]
        for game in decisions(rules)[:60]:
            assert ask_compiled(entrant.using({"without_line": without}), game) == cheapest_left(kept, snapshot(game))

    agrees()


@given(lines)
def test_a_line_reads_back_from_its_text_and_can_be_said(line):
    again = read_line(str(line))
    assert read_line(str(again)) == again
    assert re.fullmatch(r"[A-Z]\S*( \S+)*\.", sentence_of(again))
    assert not {*"{}_"} & {*sentence_of(again)}


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("pile: avoid trump", "Don't pile on trumps."),
        (
            "lead: prefer plain and single if stock > 0 and stock < 4 and my_cards > 2",
            "If the stock has 1 to 3 cards and you hold more than 2 cards, lead a plain card that has no pair.",
        ),
        (
            "pile: avoid rank >= Q if rival_cards <= 1",
            "If your rival is down to one card, don't pile on a queen or higher.",
        ),
        ("defend: prefer quietest", "Defend with the cheap card that lets them throw in least."),
        ("lead: prefer quietest", "Lead the cheap card that is least likely to bring a new rank of theirs."),
        ("defend: prefer take if stock = 0", "If the stock is empty, take the cards."),
        ("lead: prefer not (single or rank > 10)", "Lead a card if it is one of a pair and is a 10 or lower."),
        (
            "attack: avoid pass if my_cards > rival_cards",
            "If you hold more cards than your rival, attack with a card whenever you can.",
        ),
        (
            "lead: prefer no_known_beater and dead_rank",
            "Lead a card higher than any card of its suit that you know they hold, of a rank that they cannot hold.",
        ),
    ],
)
def test_sentences(text, sentence):
    assert sentence_of(read_line(text)) == sentence


def test_the_command_lists_every_name():
    listed = cli("words --json").json["words"]
    assert {word[key] for word in listed for key in ("name", "opposite")} | {"take"} == {*NAMES, ""}
    assert all(word["sentence"][:30] in cli("words").out for word in listed[:3])


@pytest.mark.parametrize("word", POSITION_WORDS, ids=lambda word: word.name)
def test_a_word_can_be_said_of_a_strategy(word):
    conditions = [Name(word.name), Not(Name(word.name))]
    if word.unit:
        conditions = [Comparison(word.name, sign, value) for sign in DENIED_SIGNS for value in (0, 1, 2)]
        conditions.append(Comparison("stock", ">", word.name))
    for condition in conditions:
        assert not {"you", "your"} & {*in_words(condition, Voice.OF_ANOTHER).split()}
