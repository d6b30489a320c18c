"""What people read: HTML in a real browser, figures, CSV and the terminal."""

import html
import os
import re
from pathlib import Path

import pandas as pd
import pytest
from browser import on_a_phone
from conftest import cli, contents, plugin, process, write

import durak_sim

NASTY = ["=1+1.py", "[red]x.py", "$\\oops$.py", "<img src=x onerror=alert(1)>&.py", "\x1b[31mbell\x07.py"]


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names of files")
@pytest.mark.slow
def test_names_stay_text_everywhere():
    for name in NASTY:
        plugin(name, "from durak_sim.strategies import lowest")
    shown = cli("tournament --games 20 --why --out run", *NASTY)
    assert all(name in shown.out for name in NASTY[:4])
    assert "\x1b" not in shown.out
    assert {"'=1+1.py", "[red]x.py"} <= set(pd.read_csv("run/ratings.csv").strategy)
    page = on_a_phone("run/report.html")
    assert page["drawn"] == [True] * 4
    assert all(name in page["text"] for name in NASTY[:4])


@pytest.mark.parametrize("entrants", [2, 30])
@pytest.mark.slow
def test_a_report_stands_alone_and_fits_a_phone(entrants):
    names = [f"taker:until_stock={n},from_rank=11,most_cards=2" for n in range(entrants)]
    result = durak_sim.tournament(*names, games=20, out="run")
    page = on_a_phone("run/report.html")
    assert (page["overflow"], page["drawn"]) == (0, [True] * 3)
    order = [result.finding, "Ratings", f"durak-sim tournament {names[0]}", "attack_limit"]
    assert [words for words in order if words not in page["text"]] == []
    assert sorted(order, key=page["text"].index) == order
    assert not re.search(r"(src|href)=\"(?!data:)|<script|url\(", Path("run/report.html").read_text("utf-8"))


def test_a_result_shows_itself_in_a_notebook_and_plots():
    result = durak_sim.run("thrifty", "lowest", games=1000)
    assert result.finding in html.unescape(result._repr_html_())
    figure = result.plot("penalties")
    assert "penalty points" in figure.get_suptitle()
    assert "1,000 rounds" in figure.get_supxlabel()
    with pytest.raises(durak_sim.InputError, match="Did you mean seats"):
        result.plot("seat")


@pytest.mark.slow
def test_the_figures_do_not_depend_on_the_users_matplotlib():
    write("mine/matplotlibrc", "text.usetex: True\nfont.size: 30\nsavefig.bbox: tight")
    theirs = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "MATPLOTLIBRC": "mine"}
    process("run lowest --games 10 --out theirs", env=os.environ | theirs)
    cli("run lowest --games 10 --out usual")
    assert contents("theirs") == contents("usual")


def test_a_figure_shows_itself_in_a_notebook():
    assert durak_sim.run("lowest", games=10).plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_run_opens_with_its_sides_and_their_points_and_says_nothing_twice():
    shown = cli("run thrifty lowest --games 100 --out run")
    page = on_a_phone("run/report.html", "return [...page.images].filter((image) => image.checkVisibility()).length")
    assert (page["found"], "penalty points" in page["first"], "first defender" in page["first"]) == (4, True, False)
    assert "The order of going out" not in page["text"] + shown.out
    assert "first out" in cli("run thrifty lowest --games 100 --set penalties=0,0,0,1 --full").out


def test_a_straggler_does_not_squash_the_ratings():
    result = durak_sim.tournament("random", "lowest", "thrifty", "pairs", rules="duel", games=2000)
    assert result.plot().axes[0].get_xlim()[0] > result.ratings.elo.min() + 200


def test_a_gauntlet_sets_the_entrants_against_the_opponents():
    shown = cli("tournament random lowest --against champion thrifty --rules duel --games 400").out
    assert shown.startswith("lowest does best: it scores")
    assert ("v champion" in shown, "v lowest" in shown, "Elo" in shown) == (True, False, False)
    full = cli("tournament random lowest --against champion thrifty --rules duel --games 400 --full").out
    assert [line.split()[0] for line in full.splitlines() if "–" in line] == ["champion", "thrifty"]  # their penalties


def test_a_name_that_the_font_lacks_gets_an_alias_in_figures():
    result = durak_sim.run({"名前": "thrifty"}, "lowest", games=100)
    assert " won by player 1" in [text.get_text() for text in result.plot("win-rates").axes[0].get_legend().texts]
    assert "Here player 1 is 名前." in result._repr_html_()
