"""Each thing is compiled once, and another process finds all that it calls."""

import subprocess
import sys

import pytest
from conftest import cli, plugin, process, write

COUNTING = """
import sys
from numba.core import event
from durak_sim.cli import main
with event.install_recorder("numba:compile") as seen:
    try:
        main()
    finally:
        print(*{"compiled:" + one.data["dispatcher"].py_func.__name__ for _, one in seen.buffer}, file=sys.stderr)
"""
BUILDING = """
from durak_sim.lookahead import moves, rollout, sample, solvable, solve
from durak_sim.strategies import champion, master

@strategy
def mine(view):
    if view.stock > {}:
        return champion(view)
    world = sample(view, 0)
    if solvable(view) and solve(world, view.seat, 1000).exact:
        return solve(world, view.seat, 1000).move
    return master(view) if rollout(world, master, view.seat) < 1 else moves(world)[0]
"""


def in_a_new_process(line):
    """What it prints, and the names of the functions that it compiles."""
    done = subprocess.run([sys.executable, "-c", COUNTING, *line.split()], capture_output=True, text=True, check=True)
    return done.stdout, {word.removeprefix("compiled:") for word in done.stderr.split() if word.startswith("compiled:")}


@pytest.mark.slow
def test_an_edit_compiles_only_the_plug_in_and_no_edit_compiles_nothing(tmp_path):
    line, unique = "run mine.py lowest --rules duel --games 40 --json", 100 + hash(tmp_path) % 10**9
    plugin("mine.py", BUILDING.format(4))
    usual = cli(line).out
    plugin("mine.py", BUILDING.format(f"4 + (view.bout == {unique})"))
    edited, compiled = in_a_new_process(line)
    assert (edited, "mine" in compiled) == (usual, True)
    assert compiled.isdisjoint({"champion", "master", "best_move", "rollout", "sample", "solve", "apply"})
    assert in_a_new_process(line) == (usual, set())


@pytest.mark.slow
def test_a_users_function_that_numba_caches_takes_the_lookahead_along():
    script = """
        import numba
        from durak_sim import make_view
        from durak_sim.lookahead import moves, play, sample

        @numba.njit(cache=True)
        def answers(view):
            world = sample(view, 0)
            return len(moves(play(world, moves(world)[0])))

        print(answers(make_view(hand="7C AS", trump="6H", counts=[2, 1], known={1: "8C"}, stock=0)))
        print(len(answers.stats.cache_hits))
    """
    command = [sys.executable, write("mine.py", script)]
    assert [subprocess.check_output(command).split() for _ in range(2)] == [[b"2", b"0"], [b"2", b"1"]]


@pytest.mark.slow
def test_a_plug_in_that_prints_does_so_in_every_command():
    plugin("mine.py", "@strategy\ndef mine(view):\n    print(view.stock + 1000)\n    return lowest_card(view.legal)")
    for _ in range(2):
        assert "1024" in process("run mine.py --rules duel --games 1 --threads 1").err
