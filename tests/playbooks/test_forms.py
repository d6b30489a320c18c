"""Lines as people type them: each is read in one way, or refused with the line that was meant."""

import json
import warnings

import pytest
from conftest import cli, refused, write

import durak_sim
from durak_sim import InputError
from durak_sim.playbooks.advice import sentence_of
from durak_sim.playbooks.files import playbook_in
from durak_sim.playbooks.reading import read_line
from durak_sim.playbooks.words import CARD_WORDS, NAMES, WORDS

CLEAN = "base: thrifty\nthrow: avoid trump\nlead: prefer paired\n"


def line_in(text):
    return playbook_in(f"pile: avoid trump\n{text}", "typed").lines[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lead: prefer lowest card", "lead: prefer lowest card"),
        ("Lead your highest non-trump.", "lead: prefer highest plain"),
        ("lead: prefer plain and highest", "lead: prefer highest plain"),
        ("lead: prefer pairs", "lead: prefer paired"),
        ("throw in: avoid trumps until the stock is empty", "throw: avoid trump if stock > 0"),
        (
            "pile on: avoid trumps while stock > 2 unless I have 1 card",
            "pile: avoid trump if stock > 2 and my_cards != 1",
        ),
        ("take if table_cards >= 7", "defend: prefer take if table_cards >= 7"),
        ("throw: pass if my partner has two cards or fewer", "throw: prefer pass if partner_cards <= 2"),
        ("defend: avoid trump ace", "defend: avoid trump and rank == A"),
        ("3) Don’t beat with the ace of trumps", "defend: avoid trump and rank == A"),
        ("lead: avoid sixes or 7s", "lead: avoid rank == 6 or rank == 7"),
        ("lead: prefer cards below a jack", "lead: prefer rank < J"),
        ("lead trumps only if the deck is empty", "lead: avoid trump if stock > 0"),
        ("If the defender has one card, lead your highest card", "lead: prefer highest card if rival_cards == 1"),
        ("never throw in if team lead < -2", "throw: prefer pass if team_lead < -2"),
    ],
)
def test_it_is_read(typed, meant):
    assert str(line_in(typed)) == meant
    assert read_line(meant) == line_in(typed)


@pytest.mark.parametrize("name", NAMES)
def test_every_word_may_have_spaces(name):
    word = NAMES[name][0]
    claim = f"{name} > 7" if word.unit else name
    for line in (
        *([] if name == "only_trumps" else [f"defend: prefer {claim} and trump"]),  # "only trumps" names cards there
        *([] if word.about_a_card else [f"defend: prefer trump if {claim}"]),
    ):
        assert str(read_line(line.replace("_", " "))) == line


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("defend: avoid top trump", "Did you mean: defend: avoid trump and top_of_suit if top_trump"),
        ("throw: avoid rank >= J if attack_rank < 10", "only when you defend"),
        ("lead: prefer take", "Did you mean: defend: prefer take"),
        ("throw: prefer take", "Did you mean: throw: prefer pass"),
        ("defend: prefer low trump", "Did you mean: defend: prefer lowest trump"),
        ("lead: avoid aces and kings", "Did you mean: lead: avoid rank == A or rank == K"),
        ("Save your trumps for the endgame", "Did you mean: attack: avoid trump if stock > 0"),
        ("lead: avoid trump aces or kings", "two readings"),
        ("lead: prefer highest trump or ace", "two readings"),
        ("lead: prefer not highest trump", "write it first"),
        ("defend: beat trumps", "theirs or yours"),
        ("defend: take trumps", "theirs or yours"),
        ("lead: prefer two trumps", "cannot count"),
        ("lead: prefer trumps over aces", "unknown word"),
        ("lead: avoid trump if the opponent has 2 trumps", "not simply"),
        ("defend: prefer take if the defender has 2 cards", "unknown word"),
        ("If your team is behind, lead trumps", "'your team .*behind' is not a phrase"),
        ("lead: never avoid trumps", "two readings"),
        ("lead: avoid trump if stock < -1", "never below 0"),
    ],
)
def test_it_is_refused(typed, words):
    with pytest.raises(InputError, match=words):
        line_in(typed)


@pytest.mark.parametrize(
    "text",
    [
        f"My playbook\n{CLEAN}",
        f"Careful ways of Anna\n=====\n\n{CLEAN}",
        "base: thrifty.\n1. throw in: avoid trump\n2) lead: prefer paired",
        "base: thrifty# x\n- throw: avoid trump\n* lead: prefer paired",
    ],
)
def test_a_file_with_a_title_or_numbers_is_the_clean_one(text):
    assert playbook_in(text, "typed")[1:3] == playbook_in(CLEAN, "clean")[1:3]


@pytest.mark.parametrize("first", ["laed: avoid trump", "Hoard trumps", "no trumps early"])
def test_a_slip_in_the_first_line_is_no_title(first):
    with pytest.raises(InputError, match="line 1"):
        playbook_in(f"{first}\nlead: prefer paired", "typed")


def test_a_file_as_notepad_saves_it():
    write("x.playbook.txt", CLEAN), write("y.playbook", CLEAN)
    assert (
        len(
            {
                json.dumps(cli(f"run a={name} lowest --games 40 --json").json)
                for name in ("x.playbook.txt", "x.playbook", "y.playbook")
            }
        )
        == 1
    )
    refused("run z.playbook", "z.playbook")


def test_a_line_that_can_never_apply_is_named():
    write("idle.playbook", "lead: avoid trump if stock > 5 and stock < 3\ndefend: prefer transfer\npile: avoid trump")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        durak_sim.run("idle.playbook", rules="duel", games=2)
        durak_sim.run("idle.playbook", rules="transfer", games=2)
    assert [str(one.message).partition(" can never apply")[0] for one in said] == [
        "idle.playbook, line 1",
        "line 2 of idle.playbook",
        "idle.playbook, line 1",
    ]


@pytest.mark.parametrize(
    ("lines", "move"),
    [
        ("lead: prefer highest plain", "AD"),
        ("lead: prefer lowest trump", "7H"),
        ("lead: avoid ace\nlead: prefer highest card", "KS"),
        ("lead: avoid lowest card", "9D"),
    ],
)
def test_highest_and_lowest_pick_among_the_moves_that_are_left(lines, move):
    game = durak_sim.Game.at(durak_sim.make_view(hand="6C 9D KS AD 7H QH", trump="9H", rules="duel"))
    assert game.ask(write("own.playbook", lines)) == f"attack {move}"


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("pile: avoid trump", "Don't pile on trumps."),
        ("throw, pile: avoid trump if stock > 0", "While the stock lasts, don't throw in or pile on trumps."),
        ("defend: prefer rank == attack_rank", "Defend with a card of the rank of the card to beat."),
        (
            "lead: prefer unbeatable and paired if stock == 0",
            "If the stock is empty, lead a card that they cannot beat, from a pair.",
        ),
        ("defend: prefer take if team_lead >= 0", "If your side is not behind, take the cards."),
        (
            "throw: prefer pass if team_lead <= -3",
            "If your side is behind by at least 3 penalty points, throw in nothing.",
        ),
    ],
)
def test_a_line_sounds_like_a_card_players(line, sentence):
    assert sentence_of(read_line(line)) == sentence


def test_every_word_about_a_card_has_a_players_words():
    advice = {word.name: word.in_advice for word in WORDS}
    spoken = {name for name, said in advice.items() if said.which or said.adjective.yes or said.noun.yes}
    assert {word.name for word in CARD_WORDS if not word.names_moves} == spoken
