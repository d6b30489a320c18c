"""Figures: who wins, one colour to an entrant, and doubt drawn as such."""

import pytest
from matplotlib.colors import to_hex, to_rgb

import durak_sim
from durak_sim.report.figures.drawing import draw
from durak_sim.report.figures.heat import OF_NO_ENTRANT, UNCLEAR
from durak_sim.report.figures.sheet import COLOURS, INK, LEVEL, NEUTRAL


def legend_of(figure):
    legend = figure.axes[0].get_legend()
    colours = [
        to_hex(one.get_facecolor() if hasattr(one, "get_facecolor") else one.get_color())
        for one in legend.legend_handles
    ]
    return {text.get_text().strip(): colour.upper() for text, colour in zip(legend.texts, colours, strict=True)}


def test_an_entrant_has_one_colour_in_all_figures_and_nothing_else_has_it():
    result = durak_sim.match("champion+lowest", "veteran", matches="4k", why=True)
    found = {"champion+lowest": set(), "veteran": set()}
    for name in ("side-points", "ways", "win-rates", "by-trumps", "penalties", "trumps"):
        for text, colour in legend_of(result.plot(name)).items():
            owners = [team for team in found if team in text]
            for team in owners:
                found[team].add(colour)
            assert owners or colour not in COLOURS[:2], (name, text)
    assert found == {"champion+lowest": {COLOURS[0]}, "veteran": {COLOURS[1]}}
    assert not {*OF_NO_ENTRANT.values(), NEUTRAL, LEVEL} & set(COLOURS)


def test_it_keeps_that_colour_through_an_experiment():
    studies = [{"strategies": pair} for pair in (["random", "lowest"], ["lowest", "pairs"])]
    _, first, second = durak_sim.experiment({"kind": "run", "games": 200, "study": studies})._pages
    legends = [legend_of(draw(page.charts[1], ["random", "lowest", "pairs"])) for page in (first, second)]
    colours = [{colour for text, colour in legend.items() if "lowest" in text} for legend in legends]
    assert colours == [{COLOURS[1]}] * 2


def has_a_line_at_a_half(figure):
    axes = figure.axes[0]
    ends = [line.get_xydata() for line in axes.lines if to_hex(line.get_color()).upper() == INK]
    for lines in axes.collections:
        if hasattr(lines, "get_segments") and to_hex(lines.get_color()[0]).upper() == INK:
            ends += lines.get_segments()
    is_upright = any((end[:, 0] == 0.5).all() for end in ends) and min(axes.get_xlim()) < 0.5 < max(axes.get_xlim())
    is_level = any((end[:, 1] == 0.5).all() for end in ends) and min(axes.get_ylim()) < 0.5 < max(axes.get_ylim())
    return is_upright or is_level


@pytest.mark.parametrize(
    ("study", "strategies", "options", "name"),
    [
        ("match", ["champion", "lowest"], {"matches": 200}, "win-rates"),
        ("run", ["champion", "lowest", "random", "pairs"], {"rules": "classic", "games": 200}, "win-rates"),
        ("sweep", ["taker", "champion"], {"vary": {"until_stock": [0, 4]}, "games": 400}, "cells"),
        ("sweep", ["taker", "champion"], {"vary": {"pile_on": [True, False]}, "games": 400}, "cells"),
        ("compare", ["champion", "random"], {}, "difference"),
        ("tournament", ["lowest", "pairs"], {"against": "champion", "games": 400}, "table"),
        ("tournament", ["lowest", "pairs"], {"against": "champion", "pairs": True, "games": 400}, "pairs"),
        ("tune", ["taker"], {"against": "champion", "games": 400, "generations": 2, "test_games": 40}, "curve"),
    ],
)
def test_a_figure_with_a_winner_has_a_line_at_50_percent(study, strategies, options, name):
    assert has_a_line_at_a_half(getattr(durak_sim, study)(*strategies, **options).plot(name))


def test_a_cell_without_a_clear_winner_has_no_colour():
    result = durak_sim.sweep("thrifty", "lowest", vary={"deck": [24, 52], "hand": [4, 6]}, games="4k")
    (lost, unclear), (won, _) = result.plot().axes[0].collections[0].get_array().tolist()
    assert unclear == pytest.approx(to_rgb(UNCLEAR))
    assert (lost[0] > lost[2] + 0.1, won[2] > won[0] + 0.1) == (True, True)


def test_a_dot_without_a_clear_winner_is_hollow():
    result = durak_sim.sweep("thrifty", "lowest", vary={"deck": [24, 52]}, games="4k")
    (hollow,) = [line for line in result.plot().axes[0].lines if line.get_markerfacecolor() == "white"]
    assert list(hollow.get_xdata()) == [24]


def test_the_teams_points_state_the_finding_and_what_was_played():
    figure = durak_sim.match("thrifty", "lowest").plot()
    title, caption = [" ".join(text.split()) for text in (figure.get_suptitle(), figure.get_supxlabel())]
    assert title == "lowest takes fewer penalty points than thrifty: 6.55 a match against 6.84"
    assert caption.startswith("Durak for two teams of two. Rules: teams. 100,000 matches, seed 0.")
    assert "no clear difference" in durak_sim.match("thrifty", "lowest", matches=20).plot().get_suptitle()
