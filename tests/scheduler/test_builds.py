"""An engine that is made for a job plays as the general one does."""

import time

import numpy as np
import pytest
from conftest import HANGING, LINUX_ONLY, cli, plugin, refused
from games import rule_sets
from hypothesis import given, settings
from hypothesis import strategies as st

from durak_sim.players.plugins.builtins import BUILTIN_NAMES
from durak_sim.players.specs import resolve
from durak_sim.scheduler import builds
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.setup import setup_for
from durak_sim.studies.run_and_match.match import Match
from durak_sim.studies.run_and_match.run import Run

pytestmark = pytest.mark.specialised

LIGHT = [name for name in BUILTIN_NAMES if name not in ("search", "grandmaster")]
READER = """
@strategy
def mine(view):
    read = {}
    return highest_card(view.legal) if read % 3 == 0 else lowest_card(view.legal)
"""


@pytest.fixture(autouse=True)
def _no_engine_from_another_test(monkeypatch):
    monkeypatch.setattr(builds, "_builds", {})
    monkeypatch.setattr(builds, "TRIAL_GAMES", 0)
    monkeypatch.setattr(builds._Build, "load_if_stored", lambda build: None)


def job_of(kind, **options):
    return kind.plan({"why": True, "per_game": True} | options).requests[0].job


def on_both_engines(job, deals=150):
    """Returns the specialised one."""
    setup_for(job).builds._inlined.engine = None
    before = job.play_chunk(0, deals, 1000, Worker())
    job.make_engine()
    after, engine = job.play_chunk(0, deals, 1000, Worker()), setup_for(job).builds.best
    assert engine != builds.general()
    assert before.pieces == after.pieces != []
    assert np.array_equal(np.concatenate(before.rows), np.concatenate(after.rows))
    return engine


@pytest.mark.parametrize("names", [LIGHT[start : start + 4] for start in range(0, len(LIGHT), 4)], ids=" ".join)
@pytest.mark.slow
def test_every_built_in_comes_to_the_same_tallies(names):
    on_both_engines(job_of(Run, strategies=(names * 4)[:4], rules={"transfer": True}))


@pytest.mark.slow
def test_a_strategy_that_calls_outside_itself_is_called_by_its_address():
    assert on_both_engines(job_of(Run, strategies=["search:budget=50", "lowest"], rules="duel"), 20).in_memory


@settings(max_examples=8)
@given(rule_sets(), st.sampled_from([Run, Match]), st.sampled_from(["random", "thrifty"]))
@pytest.mark.slow
def test_any_rules_come_to_the_same_tallies(rules, kind, name):
    on_both_engines(job_of(kind, strategies=name, rules=rules))


@pytest.mark.slow
@pytest.mark.parametrize(
    "field",
    [
        "len(view.history) + view.noise",
        "view.history[-1].cards >> 20 if len(view.history) else 0",
        "view.known[0] + view.discards + view.points[1] + view.rules.penalties[1]",
    ],
)
def test_what_a_strategy_reads_is_kept(field):
    plugin("mine.py", READER.format(field))
    assert not on_both_engines(job_of(Match, strategies=["mine.py", "lowest"], rules="duel")).in_memory


@LINUX_ONLY
@pytest.mark.slow
def test_a_fault_and_a_hang_are_told_alike_on_both(monkeypatch):
    plugin(
        "wrong.py", "@strategy\ndef wrong(view):\n    return view.hand if view.bout == 30 else lowest_card(view.legal)"
    )
    plugin("stuck.py", HANGING)
    lines = ["run wrong.py lowest --rules duel", "run stuck.py lowest --rules duel --move-seconds 0.3"]
    general = [refused(line, "Position", code=1) for line in lines]
    start = builds.Builds.__init__
    monkeypatch.setattr(builds.Builds, "__init__", lambda *given: (start(*given), given[0].make_now())[0])
    assert [refused(line, code=1) for line in lines] == general
    assert {build.engine.in_memory for build in builds._builds.values() if build.engine} == {False, True}


@pytest.mark.slow
def test_a_long_run_changes_engines_and_a_short_one_does_not(monkeypatch, tmp_path):
    line = "run thrifty lowest --set deck=40 --json --games"
    usual = cli(line, "1000").out
    assert not any(build.begun or build.engine for build in builds._builds.values())
    assert all(resolve(name).player.compiled.template() for name in ("thrifty", "lowest"))  # from the usual cache
    monkeypatch.setenv("DURAK_SIM_CACHE", str(tmp_path))  # so that it is made, and not found
    job, deadline = job_of(Run, strategies=["thrifty", "lowest"], rules={"deck": 40}), time.monotonic() + 120
    while setup_for(job).builds.best == builds.general():
        assert time.monotonic() < deadline
        job.play_chunk(0, 50_000, 1000, Worker(), builds.Remaining(10**9, 10**9))
    assert not setup_for(job).builds.best.in_memory
    assert cli(line, "1000").out == usual


@pytest.mark.parametrize("opponent", ["random", "master"])
def test_an_engine_that_plays_otherwise_is_dropped(opponent, monkeypatch):
    """master calls outside itself, so only the other strategy is inlined."""
    monkeypatch.setattr(builds, "TRIAL_GAMES", 600)
    job, other = (job_of(Run, strategies=[name, opponent], rules="duel") for name in ("lowest", "thrifty"))
    right = job.play_chunk(0, 300, 1000, Worker()).pieces
    other.make_engine()
    setup_for(job).builds._inlined.engine = setup_for(other).builds.on_trial()
    assert setup_for(job).builds.on_trial()
    assert job.play_chunk(0, 300, 1000, Worker()).pieces == right
    assert (setup_for(job).builds.best, setup_for(job).builds.on_trial()) == (builds.general(), None)


@pytest.mark.slow
def test_bench_plays_no_game_of_a_slow_strategy_twice(monkeypatch):
    monkeypatch.setattr(builds, "TRIAL_GAMES", 1000)
    monkeypatch.setattr(builds.Builds, "note_agreement", lambda *_: pytest.fail("an engine was on trial"))
    assert cli("bench search --rules duel --seconds 0.01 --repeats 1 --threads 1 --json").json["timings"]
