"""A line of a playbook means what it says, or is refused. No line of a file is skipped in silence."""

import itertools
import re
import warnings
from pathlib import Path
from re import _parser

import pytest
from conftest import ROOT, cli, refused, write
from hypothesis import given, settings
from hypothesis import strategies as st

import durak_sim
from durak_sim import InputError
from durak_sim.playbooks import forms
from durak_sim.playbooks.files import playbook_in
from durak_sim.playbooks.reading import read_line

MANUAL = (ROOT / "docs" / "playbooks.md").read_text("utf-8")


def _spelled(item):
    kind, value = str(item[0]), item[1]
    if kind == "LITERAL":
        return [chr(value)]
    if kind == "IN":
        return [chr(code) for _, code in value]
    if kind == "BRANCH":
        return [text for branch in value[1] for text in _all_of(branch)]
    if kind == "SUBPATTERN":
        return _all_of(value[3])
    if kind == "MAX_REPEAT":
        assert value[:2] == (0, 1), "a form has finitely many spellings"
        return ["", *_all_of(value[2])]
    assert kind in ("AT", "ASSERT", "ASSERT_NOT"), kind
    return [""]


def _all_of(items):
    return ["".join(parts) for parts in itertools.product(*map(_spelled, items))]


def spellings(form):
    """Every text that a declared form stands for."""
    return _all_of(_parser.parse(form))


# By what a form is turned into: a line with {} for the form, and the plain line that means the same to a player.
CARDS = {
    "copies >= 3": ("lead: prefer {}", "lead: prefer copies >= 3"),
    "copies == 4": ("lead: prefer {}", "lead: prefer copies == 4"),
    "suit_length == 1": ("lead: prefer the {}", "lead: prefer suit_length == 1"),
    "dearer_by == 0": ("defend with the {}", "defend: prefer dearer_by == 0"),
    "partner_has_rank": ("lead a {}", "lead: prefer partner_has_rank"),
    "rival_has_rank": ("don't lead a {}", "lead: avoid rival_has_rank"),
    "unbeatable": ("lead a card {}", "lead: prefer unbeatable"),
    "plain": ("lead {}", "lead: prefer plain"),
    "trump": ("lead {}", "lead: prefer trump"),
    "paired": ("lead {}", "lead: prefer paired"),
    "single": ("lead {}", "lead: prefer single"),
    "longest_suit": ("lead a card {}", "lead: prefer longest_suit"),
    "taken_rank": ("don't lead a {}", "lead: avoid taken_rank"),
    "on_table": ("defend with {}", "defend: prefer on_table"),
    "": ("lead: avoid {} paired", "lead: avoid paired"),
}
POSITIONS = {
    "stock > 0": ("lead trumps if {}", "lead: prefer trump if stock > 0"),
    "stock == 0": ("lead trumps if {}", "lead: prefer trump if stock == 0"),
    "stock": ("lead trumps if {} has 4 cards", "lead: prefer trump if stock == 4"),
    "table": ("take if {} has 4 cards", "defend: prefer take if table_cards == 4"),
    "my_plain_cards == 0": ("take if {}", "defend: prefer take if my_plain_cards == 0"),
    "only_trumps": ("take if {}", "defend: prefer take if only_trumps"),
    "my_trumps > 0": ("take unless {}", "defend: prefer take if my_trumps <= 0"),
}
STAGES = {
    "if stock == 0": ("lead trumps {}", "lead: prefer trump if stock == 0"),
    "until stock == 0": ("lead: keep trumps {}", "lead: avoid trump if stock > 0"),
}
LINKS = {"until": "stock > 0", "unless": "stock > 0"}  # the others leave a condition as it is


def every_form():
    """Each spelling of each declared form in a line, with the plain line that it must come to."""
    for table, lines in ((forms.CARD_FORMS, CARDS), (forms.POSITION_FORMS, POSITIONS), (forms.STAGE_FORMS, STAGES)):
        for form, target in table.items():
            is_of_breaking = "breaking" in form
            yield form, *(("lead: avoid {}a pair", "lead: avoid paired") if is_of_breaking else lines[target])
    for phase, form in forms.PHASE_FORMS.items():
        yield form, "{}: avoid trump", f"{phase}: avoid trump"
        yield form, "when you {}, prefer pairs", f"{phase}: prefer paired"
        yield form, "never {} with trumps", f"{phase}: avoid trump"
    yield forms.PREFER, "pile: {} aces", "pile: prefer rank == A"
    yield forms.AVOID, "pile: {} aces", "pile: avoid rank == A"
    yield forms.DENIAL, "{} pile on aces", "pile: avoid rank == A"
    for move, form in forms.MOVES.items():
        yield form, "defend: {} if stock > 4", f"defend: prefer {move} if stock > 4"
        yield form, "defend: never {}", f"defend: avoid {move}"
    yield forms.IDLE_ENDS[True], "lead pairs {}", "lead: prefer paired"
    yield forms.IDLE_ENDS[False], "don't lead pairs {}", "lead: avoid paired"
    for form, sign in forms.SIGN_FORMS.items():
        yield form, "take if you have {} 1 card", f"defend: prefer take if my_cards {sign} 1"
        if sign != "==":
            yield form, "lead cards {} 10", f"lead: prefer rank {sign} 10"
    for link in forms.LINKS.split("|"):
        yield link, "lead trumps {} the stock is empty", f"lead: prefer trump if {LINKS.get(link, 'stock == 0')}"
    for form, whose in forms.HOLDERS.items():
        yield form, "lead trumps if {} has two cards or fewer", f"lead: prefer trump if {whose}_cards <= 2"
    for rank, name in enumerate(forms.RANK_NAMES, 2):
        yield f"{name}|{name}{'es' if name == 'six' else 's'}", "lead: avoid {}", f"lead: avoid rank == {rank}"
    for name, number in forms.NUMBERS.items():
        yield name, "take if the stock has {} cards", f"defend: prefer take if stock == {number}"


@pytest.mark.parametrize(("form", "line", "plain"), list(every_form()), ids=lambda value: value[:25])
def test_every_spelling_of_a_form_means_its_plain_line(form, line, plain):
    typed = [line.format(spelling) for spelling in spellings(form)]
    assert {text: str(read_line(text)) for text in typed} == dict.fromkeys(typed, str(read_line(plain)))


def rows_of(heading):
    table = MANUAL.partition(heading)[2].partition("\n\n")[0]
    return re.findall(r"^\| `(.*?)` \| `(.*?)` \|", table, re.MULTILINE)


def test_the_manuals_lines_are_read_as_it_says():
    rows = rows_of("| you type | it is read as |")
    assert len(rows) > 10
    assert [(typed, str(playbook_in(f"base: lowest\n{typed}", "typed").lines[0])) for typed, _ in rows] == rows


def test_the_manuals_lines_with_two_readings_are_refused_with_the_line_that_it_gives():
    rows = rows_of("| you type | the message offers |")
    assert len(rows) > 3
    for typed, meant in rows:
        with pytest.raises(InputError, match=re.escape(f"Did you mean: {meant}\n")):
            playbook_in(typed, "typed")


def test_the_manual_has_every_form():
    """One spelling of each is enough, and of a verb or a link all."""
    section = MANUAL.partition("## Other ways to say it")[2].partition("\n## ")[0].lower()
    words = [word for form in (forms.PREFER, forms.AVOID, forms.LINKS) for word in form.split("|")]
    for form in [*words, *(form for form, _, _ in every_form() if form.partition("|")[0] not in forms.NUMBERS)]:
        is_a_rank = form.partition("|")[0] in forms.RANK_NAMES
        assert is_a_rank or any(spelling.strip() in section.replace("-", " ") for spelling in spellings(form)), form


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lead: keep trumps until the stock has 4 cards", "lead: avoid trump if stock > 4"),
        ("lead trumps once the stock has 4 cards", "lead: prefer trump if stock <= 4"),
        ("don't take until the table has 4 cards", "defend: avoid take if table_cards < 4"),
        (
            "Don't lead trumps unless you have 3 trumps in the endgame",
            "lead: avoid trump if not (my_trumps >= 3 and stock == 0)",
        ),
        ("Don't lead trumps unless ahead when stock < 3", "lead: avoid trump if not (ahead and stock < 3)"),
        ("Lead only trumps", "lead: prefer trump"),
        ("Throw in only plain cards", "throw: avoid trump"),
        ("Lead your cheapest trump", "lead: prefer lowest trump"),
        ("Lead your dearest plain card", "lead: prefer highest plain"),
        ("Defend with a cheap trump", "defend: prefer lowest trump"),
        ("lead: avoid trumps and singles", "lead: avoid trump or single"),
        ("lead: avoid a trump and a pair", "lead: avoid trump or paired"),
        ("lead: avoid aces and trumps and rank > 7", None),
        ("defend: don't beat everything", None),
        ("Don't throw in everything", None),
        ("throw in at most 2 trumps", None),
        ("pile on up to 3 cards", None),
        ("Don't beat with trumps unless you must", "defend: prefer plain"),
        ("lead: keep a trump", "lead: avoid trump if my_trumps == 1"),
        ("lead plain pairs", "lead: prefer plain_pair"),
        ("lead singletons", "lead: prefer suit_length == 1"),
        ("take if you have only 2 cards", "defend: prefer take if my_cards <= 2"),
        ("take if you can't beat them all", "defend: prefer take if lost_anyway"),
        ("opening: avoid trumps", "lead: avoid trump"),
        ("lead trumps for the endgame", None),
        ("attack: defend with trumps", None),
        ("lead: prefer ahead", None),
        ("lead, defend: avoid trump if attack_rank < 10", "defend: avoid trump if attack_rank < 10"),
        ("throw, pile: always if stock = 0", "throw, pile: avoid pass if stock == 0"),
    ],
)
def test_what_has_two_readings_is_refused_with_the_line_that_was_probably_meant(typed, meant):
    with pytest.raises(InputError) as refusal:
        playbook_in(f"pile: avoid trump\n{typed}", "typed")
    assert "line 2" in str(refusal.value)
    if meant:
        assert f"Did you mean: {meant}\n" in str(refusal.value)
        assert str(playbook_in(meant, "meant").lines[0]) == meant


@pytest.mark.parametrize(
    ("first", "meant"),
    [
        ("base champion", "base: champion"),
        ("bsae: champion", "base: champion"),
        ("Pille on everything", "pile: avoid pass"),
        ("1. Only lead trumps in the endgame\n", "lead: avoid trump if stock > 0"),
        ("Never ever lead trumps\n", "lead: avoid trump"),
        ("Careful with trumps\n=====", ""),
        ("- something or other", ""),
    ],
)
def test_a_first_line_with_a_word_of_advice_is_no_title(first, meant):
    write("first.playbook", f"{first}\npile: avoid trump")
    refused("strategies first.playbook", "line 1", meant, "put # before it")


@pytest.mark.parametrize("apostrophe", "'’´`ʼ")
def test_any_apostrophe_will_do(apostrophe):
    playbook = playbook_in(f"Don{apostrophe}t pile on trumps\n\nlead pairs", "typed")
    assert list(map(str, playbook.lines)) == ["pile: avoid trump", "lead: prefer paired"]


@pytest.mark.parametrize("title", ["My playbook", "Anna's best tips, version 2", "Title: Winning ways", "Дурак"])
def test_a_title_is_shown_as_one(title):
    write("titled.playbook", f"{title}\n-----\npile: avoid trump")
    assert cli("strategies titled.playbook --json").json["strategies"][0]["title"] == title
    assert re.search(f"Its title is .{re.escape(title)}.", cli("strategies titled.playbook").out)


WORDS = "my playbook tips lead pile on never ever only trumps aces if stock empty base champion : 1. # - = everything"


@settings(max_examples=500)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=4).map(" ".join), max_size=3))
def test_every_line_of_a_file_is_accounted_for(typed):
    typed = [*typed, "pile: avoid trump"]
    said = [line for line in typed if line.partition("#")[0].strip("=- ")]
    try:
        with warnings.catch_warnings(action="ignore"):
            playbook = playbook_in("\n".join(typed), "typed")
    except InputError:
        return
    assert len(playbook.lines) + bool(playbook.base_line) + bool(playbook.title) == len(said)
    assert set(playbook.title.split()) <= {"my", "playbook", "tips", "ever", "empty", "on", "champion", "1.", ":", "-"}


@pytest.mark.parametrize("text", ["", "# only a note", "My playbook"])
def test_a_playbook_with_no_line_is_refused(text):
    refused(f"strategies {write('empty.playbook', text)}", "no line of advice")


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-32-be", "utf-32-le", "utf-8"])
def test_a_file_with_any_mark_of_its_encoding_is_read_as_in_utf_8(encoding):
    cli("run lowest --rules duel --game 1 --record game.jsonl")
    write("game.txt", "trump: Q♥\nhand: 6♦ 7♥ 8♥ 9♦ 9♠ K♥\n6♦/7♦ 7♥/10♥ + K♠ 9♥")
    write("own.playbook", "Don’t pile on trumps\nlead pairs")
    for line in ("replay game.jsonl", "replay game.txt", "strategies own.playbook"):
        usual, path = cli(line).out, Path(line.split()[1])
        path.write_bytes(f"\ufeff{path.read_text('utf-8')}".encode(encoding))
        assert cli(line).out == usual


def test_every_slip_is_named_at_once_with_its_own_cause():
    causes = {
        "Try to keep your trumps": "not with 'try to'",
        "Remember which cards are gone": "names no move",
        "If you are ahead, keep trumps": "in which phase",
        "Attack the weakest player": "theirs or yours",
        "early game: save trumps": "'early game' is no phase",
        "throw, pile: always if stock = 0": "needs a verb",
        "lead: avoid trmp": "unknown word 'trmp'",
    }
    write("slips.playbook", "\n".join(["pile: avoid trump", *causes]))
    said = re.findall(r"line (\d): (.*)\n    (.*)", refused("run slips.playbook lowest"))
    assert [(int(number), line) for number, _, line in said] == list(enumerate(causes, 2))
    assert [line for _, cause, line in said if causes[line] not in cause] == []


@pytest.mark.parametrize(
    "team", ["bots/mine.playbook+lowest", "lowest+bots/mine.playbook", "us=bots/mine.playbook+lowest"]
)
def test_a_slip_is_named_in_a_team_too(team):
    write("bots/mine.playbook", "pile: avoid trmp")
    refused(f"run {team} thrifty", "line 1", "Did you mean: pile: avoid trump")


@pytest.mark.parametrize(
    ("condition", "idle", "applying"),
    [
        ("stock > 40", "run --rules duel", None),
        ("stock > 12", "run --rules teams", "run --rules duel"),
        ("my_points >= 4", "match", "match --set target=5"),
        ("my_points >= 4 or stock > 12", "match", "match --set rounds=5"),
        ("attack_rank < 9", "run --rules duel --set deck=24", "run --rules duel"),
        ("players_left > 2", "run --rules duel", "run"),
        ("stock > 12", "sweep --vary deck=32,36", "sweep --vary deck=36,40"),
        ("team_lead > 6", "match", "match --set target=5"),
    ],
)
def test_a_line_that_the_rules_of_the_command_never_reach_gets_a_warning(condition, idle, applying):
    write("idle.playbook", f"pile: avoid trump\ndefend: avoid trump if {condition}")

    def warning(line):
        size = "--matches" if line.startswith("match") else "--games"
        return re.findall("warning: (.*)", cli(f"{line} idle.playbook lowest {size} 2").err)

    assert [text.partition(" can never apply")[0] for text in warning(idle)] == ["line 2 of idle.playbook"]
    assert not applying or warning(applying) == []


def test_a_line_that_its_phase_never_reaches_gets_a_warning():
    with pytest.warns(UserWarning, match="line 1 can never apply"):
        durak_sim.run(write("idle.playbook", "throw: prefer new_rank"), games=2)
