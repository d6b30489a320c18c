"""What a study prints: the answer in 30 lines, and every table with --full."""

import io
import re
from pathlib import Path

import pytest
from conftest import cli, refused, write
from questions import EVERY_KIND, questions_for

import durak_sim
from durak_sim.report import terminal
from durak_sim.report.page import Place

pytestmark = pytest.mark.usefixtures("one_host", "bots_repeat")


def size_of(text):
    """The lines, and the width of the widest that is not there to be copied."""
    lines = text.splitlines()
    return len(lines), max(len(line) for line in lines if not line.startswith("durak-sim "))


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_study_answers_first_and_briefly_and_keeps_the_rest(kind):
    for question in questions_for(kind, seed=11):
        result = question.ask()
        lines, width = size_of(str(result))
        assert (lines <= (55 if question.options.get("why") else 30), width <= 100) == (True, True), question
        assert " ".join(str(result).split()).startswith(result.finding)
        full = result.full()
        assert size_of(full)[1] <= 100, question
        for table in result._pages[0].tables:
            numbers = [cell for row in table.cells()[1] for cell in row if re.fullmatch(r"\S+ ±\S+", cell)]
            assert table.place == Place.FILE or all(cell in full for cell in numbers), (table.name, question)


def test_the_first_command_has_the_answer_a_table_and_bars():
    lines = cli("match thrifty lowest").out.splitlines()
    assert lines[0] == "lowest beats thrifty in matches: it scores 51.9% ±0.2."
    assert ["lowest", "51.9%", "±0.2", "38.2%", "27.3%", "34.4%", "6.55", "±0.02"] in [line.split() for line in lines]
    bars = {line.split()[0]: line.split()[1:3] for line in lines if "█" in line}
    assert (bars["2"][1], len(bars["7"][0]), len(bars["2"][0])) == ("12.7%", 16, 8)


def test_why_has_the_chance_from_each_score_by_teams():
    plain = cli("match champion lowest --matches 20k").out
    shown = cli("match champion lowest --matches 20k --why").out
    assert len(shown.splitlines()) - len(plain.splitlines()) <= 25
    rows = re.findall(r"^(\d:\d \w+) +\((\d)\+(\d)\):\((\d)\+(\d)\) +\S+ +([\d.]+)%", shown, re.MULTILINE)
    assert [row[0] for row in rows] == ["1:6 ahead", "2:4 ahead", "3:3 level", "3:3 level", "4:2 behind", "6:1 behind"]
    by_players = cli("match champion lowest --matches 20k --why --json").json["by_score"]
    for _, *points, score in rows:
        sides = [sorted(map(int, points[:2])), sorted(map(int, points[2:]))]
        alike = [row for row in by_players if [sorted(row["points"][side::2]) for side in (0, 1)] == sides]
        shares = [row["share"]["mean"] for row in alike]
        mean = sum(share * row["score"]["mean"] for share, row in zip(shares, alike, strict=True)) / sum(shares)
        assert float(score) == pytest.approx(100 * mean, abs=0.051)


def test_a_large_league_shows_its_top_and_says_where_the_rest_is():
    names = [f"taker:until_stock={stock},from_rank={rank}" for stock in range(5) for rank in range(6)]
    result = durak_sim.tournament(*names, games=20)
    assert size_of(str(result)) <= (30, 100)
    assert re.search(r"the first \d+ rows of 30, and .full\(\) has them all", str(result))
    assert result.ratings.strategy[0] in str(result)
    assert all(name in result.full() for name in names)
    assert size_of(result.full())[1] <= 100


def test_pairs_against_an_opponent_name_the_best_pair_and_have_no_dashes():
    shown = cli("tournament lowest thrifty champion --pairs --against veteran --games 2k").out
    assert shown.startswith("champion+champion is the best pair: it scores")
    assert ("–" in shown, size_of(shown) <= (30, 100)) == (False, True)


@pytest.mark.parametrize("columns", ["60", "200"])
def test_a_window_of_any_width_gets_the_text_of_a_pipe(columns, monkeypatch):
    class Window(io.StringIO):
        encoding = "utf-8"

        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", columns)
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)
    (page,) = durak_sim.match("thrifty", "lowest", matches=200, why=True)._pages
    window = Window()
    terminal.write_brief(page, window, "--full", "More.")
    assert "\x1b[1m" in window.getvalue()
    assert re.sub(r"\x1b\[[\d;]*m", "", window.getvalue()) == terminal.brief_text(page, "--full", "More.")


@pytest.mark.usefixtures("undrawn")
def test_full_is_the_same_from_a_command_a_folder_and_python():
    line = "match thrifty lowest --matches 200"
    full = cli(f"{line} --full --out kept").out
    result = durak_sim.match("thrifty", "lowest", matches=200)
    assert full == cli("report kept --full").out == result.full() == repr(result.full())
    assert "Seats, clockwise" in full
    assert cli("report kept").out.endswith("More in kept/report.html, or with --full.\n")
    assert "--full" not in Path("kept/report.html").read_text("utf-8") + Path("kept/manifest.json").read_text("utf-8")
    refused(f"{line} --full --json", "--full")
    refused(f"{line} --full --game 1", "--full")


@pytest.mark.usefixtures("undrawn")
def test_an_experiment_prints_its_findings_and_with_full_its_studies():
    studies = "".join(f"[[study]]\nstrategies = ['lowest', '{other}']\n" for other in ["random", "pairs"] * 20)
    write("e.toml", f"title = 'Many'\nkind = 'run'\ngames = 40\n{studies}")
    shown = cli("experiment e.toml")
    assert shown.out.startswith("Many\n")
    assert ("1. lowest v random lowest beats random" in shown.words, size_of(shown.out) <= (30, 100)) == (True, True)
    assert cli("experiment e.toml --full").out.count("Seats, clockwise") == 40


def test_each_part_of_a_wide_table_says_which_row_is_which():
    names = [f"a_rather_long_name_{name}={name}" for name in ("lowest", "thrifty", "pairs", "matcher", "casual")]
    vary = {"deck": [24, 36], "pile_on": [True, False]}
    text = durak_sim.tournament(*names, vary=vary, games=40).full()
    headings = re.findall(r"^deck .*a_rathe.*", text, re.MULTILINE)
    assert len(headings) > 1
    assert [heading.split()[:2] for heading in headings] == [["deck", "pile_on"]] * len(headings)
