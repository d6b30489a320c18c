"""Figures and tables for a paper, and experiments from a notebook."""

import re
import sys

import pytest
from conftest import cli, played, program, refused, write
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

import durak_sim

NASTY = r"[a]_b* <i> $x$ \y &amp; 5% a|b ~^#{}"


@pytest.mark.parametrize("name", ["win-rates", "penalties", "table", "ratings", "difference"])
def test_it_draws_into_the_users_axes_and_leaves_their_figure_alone(name):
    study = {"table": durak_sim.tournament, "ratings": durak_sim.tournament}.get(name, durak_sim.run)
    result = durak_sim.compare("thrifty", "random") if name == "difference" else study("thrifty", "lowest", games=200)
    figure = Figure(figsize=(8, 3))
    left, right = figure.subplots(1, 2)
    assert result.plot(name, ax=right) is figure
    assert (left.has_data(), right.has_data(), figure.texts, right.get_title()) == (False, True, [], "")
    assert figure.get_size_inches().tolist() == [8, 3]


def test_tables_have_the_terminals_cells_and_names_stay_text():
    result = durak_sim.run({NASTY: "thrifty"}, "lowest", games=2000)
    tokens = MarkdownIt("js-default").parse(result.to_markdown("strategies"))
    cells = ["".join(part.content for part in token.children) for token in tokens if token.type == "inline"]
    assert {part.type for token in tokens for part in token.children or ()} == {"text"}
    assert (cells[5], "±" in cells[6], all(cell in result.full() for cell in cells)) == (NASTY, True, True)
    row = result.to_latex().splitlines()[4]
    assert row.startswith(r"{[a]\_b* <i> \$x\$ \textbackslash y \&amp; 5\% a|b")
    assert re.split(r" & ", row)[1].strip("{}") == cells[6].replace("%", r"\%")
    with pytest.raises(durak_sim.InputError, match="strategies"):
        result.to_latex("strategy")


def test_an_experiment_from_a_dict_tells_two_versions_of_a_cell_apart():
    cell, versions = "@durak_sim.strategy\ndef mine(view):\n    return durak_sim.cards.{}(view.legal)", []
    for choice in ("lowest_card", "highest_card"):
        exec(cell.format(choice), space := {"durak_sim": durak_sim, "__name__": "__main__"})
        versions.append(space["mine"])

    class First(durak_sim.Bot):
        def choose(self, turn):
            return turn.moves[0]

    plan = {"rules": "duel", "games": 20, "study": [{"kind": "tournament", "strategies": [*versions[::-1], First]}]}
    result = durak_sim.experiment(plan, out="run", threads=1)
    assert result.studies[0].to_dict()["names"] == ["mine (newer)", "mine (older)", "First"]
    assert durak_sim.verify("run", *versions, First, threads=1)
    assert durak_sim.load("run").title == "An experiment"


@pytest.mark.slow
def test_a_program_starts_in_its_own_folder_and_is_told_its_time():
    on_any = "assert message['type'] != 'start' or message['move_seconds'] == 7"
    program("bots/a/bot.py", "answer(message['moves'][int(open('data/weights').read())])", on_any)
    write("bots/a/data/weights", "0")
    spec, rest = f'a=cmd:cd bots/a && "{sys.executable}" -S bot.py', "lowest --rules duel --move-seconds 7 --threads 1"
    rest += " --keep bots/a/data/weights"
    cli("run", spec, *rest.split(), "--games", 4, "--out", "run")
    write("bots/a/log.txt", "a file that it has written")
    assert played(cli("run", spec, *rest.split(), "--games", 6, "--out", "run")) == 2
    write("bots/a/data/weights", "").unlink()
    cli("verify run --run-stored --threads 1")
    refused("run 'cmd:cd none && python bot.py'", "no folder none")
