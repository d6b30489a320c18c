"""The game viewer, driven in a real browser, and cards in a terminal."""

import contextlib
import io
import json
from pathlib import Path

import pytest
from browser import on_a_phone
from conftest import cli, refused, write

from durak_sim.report.terminal import say

STEPPING = """
const state = () => [one(".viewer").dataset.step, page.querySelectorAll(".viewer .card.back").length];
const found = [state()];
one('[aria-label="Next step"]').click(); press("ArrowRight"); press("ArrowRight"); press("ArrowLeft");
found.push(state()[0]);
choose(one('[aria-label="View"]'), -1); found.push(state()[1]);
one('[aria-label="Last step"]').click(); found.push(one(".said").innerText, one('[aria-label="Next step"]').disabled);
return found;
"""
NASTY = "</script><img src=x onerror=alert(1)>'"


@pytest.mark.slow
def test_it_steps_by_buttons_and_keys_and_opens_the_hands():
    game = cli("run lowest thrifty --rules duel --game 1 --json").json
    assert (
        cli("replay --out seen", write("game.jsonl", json.dumps(game | {"strategies": [NASTY[:24], "AS"]}))).code == 0
    )
    page = on_a_phone("seen/report.html", STEPPING)
    start, step, backs, said, at_the_end = page["found"]
    assert (start, step, backs, at_the_end, page["overflow"], page["drawn"]) == (["1", 6], "3", 0, True, 0, [])
    assert f"Seat {game['fools'][0]} is the fool" in said
    assert NASTY[:24] in page["text"]
    assert "Seat 1 · AS" in page["text"]


@pytest.mark.slow
def test_no_other_script_runs_in_a_report():
    cli("run lowest --games 4 --out run")
    page = Path("run/report.html").read_text("utf-8")
    write("edited.html", page.replace('"use strict";', '"use strict"; '))
    games = "return page.querySelectorAll('[aria-label=Game] option').length"
    assert [on_a_phone(file, games)["found"] for file in ("run/report.html", "edited.html")] == [3, 0]


@pytest.mark.slow
def test_an_analysed_game_marks_its_mistakes_and_shows_them_without_scripts_too():
    cli("run random champion --rules duel --game 1 --record game.jsonl")
    mistakes = cli("analyze game.jsonl --seat 0 --policy champion --samples 500 --out seen --json").json["mistakes"]
    script = """[...page.querySelectorAll("button[data-step]")].at(-1).click();
        return [Number(one(".viewer").dataset.step), page.querySelectorAll(".chances circle").length,
                one(".scores .mistake").innerText, page.querySelectorAll(".scores tr").length - 1];"""
    step, marks, row, moves = on_a_phone("seen/report.html", script)["found"]
    assert (step, marks, moves) == (mistakes[-1]["step"], len(mistakes), len(mistakes[-1]["moves"]))
    assert "played: a mistake" in row
    plain = on_a_phone(
        "seen/report.html", "return page.querySelectorAll('.position .felt').length", scripts_allowed=False
    )
    assert (plain["found"], "Bout 1" in plain["text"], "The costliest mistake" in plain["first"]) == (
        len(mistakes),
        True,
        True,
    )


def test_matches_and_comparisons_have_sample_games():
    for line in ("match thrifty lowest --matches 4", "compare thrifty random --against lowest"):
        cli(f"{line} --out run --overwrite")
        assert 'class="viewer"' in Path("run/report.html").read_text("utf-8")


def test_a_page_takes_nobody_elses_place():
    cli("run lowest --games 1 --record game.jsonl --out run")
    write("mine/report.html", "mine")
    assert [cli(f"replay game.jsonl --out {folder}", code=None).code for folder in ("run", "mine", "new", "new")] == [
        2,
        2,
        0,
        0,
    ]
    refused("replay game.jsonl --check --out new", "--out")


def test_a_terminal_gets_suit_signs_and_colour_and_a_pipe_does_not(monkeypatch):
    class Terminal(io.StringIO):
        encoding = "utf-8"

        def isatty(self):
            return True

    def said(line, file):
        with contextlib.redirect_stdout(file):
            say(line, ["AS"])
        return file.getvalue()

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert said("AS: beat TH", Terminal()).startswith("AS: beat \x1b[31m10♥")
    assert said("beat TH", io.StringIO()) == "beat TH\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert said("beat TH", Terminal()) == "beat 10♥\n"
    assert "first out" in cli("run lowest --game 1").out


@pytest.mark.slow
def test_a_crowded_match_fits_a_phone_and_shows_partners_points_and_every_round():
    cli("match lowest --set players=8 --set deck=52 --set rounds=5 --matches 1 --out run")
    script = """const games = one('[aria-label="Game"]'); games.focus(); choose(games, 4);
        one(".viewer").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
        return [games.length, one(".viewer").dataset.step, one(".felt").offsetHeight, one(".felt").innerText];"""
    rounds, step, height, text = on_a_phone("run/report.html", script)["found"]
    assert (rounds, step, height < 640, text.count("partner"), text.count(" point")) == (5, "2", True, 3, 8)


@pytest.mark.slow
def test_the_examples_of_a_review_mark_both_moves():
    cli("review lowest --by thrifty --against lowest --rules duel --games 2k --out run")
    script = """one("button[data-step]").click();
        const marks = (part) => [!!one(`${part} .card.worse`), one(`${part} .legend`).innerText];
        return [".position", ".viewer"].map(marks);"""
    still, viewer = on_a_phone("run/report.html", script)["found"]
    assert still == viewer
    assert still[0]
