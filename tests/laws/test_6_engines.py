"""Every engine gives the same tallies, whichever fields of the View a strategy reads."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import cli, plugin, quick_among

from durak_sim import View, make_view
from durak_sim.scheduler import builds
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.setup import setup_for
from durak_sim.storage.plan import single

pytestmark = pytest.mark.specialised

DEALS = 60
# It has no loop, so that its game is kept in registers. Any other value of what it reads changes its moves.
READER = """
@strategy
def reader(view):
    read = mix(view.legal, {})
    if view.shows and read & 3 == 0:
        return view.shows | SHOW
    if view.transfers and read & 12 == 0:
        return lowest_card(view.transfers) | TRANSFER
    return highest_card(view.legal) if read & 16 else lowest_card(view.legal)
"""
EVERY_RULE = {"preset": "teams", "transfer": True, "show_trump": True, "lead": "set", "next_lead": "after-fool"}
TABLES = {
    "team match": ("match", {"rules": EVERY_RULE, "points": [0, 1, 2, 0]}),
    "team round": ("run", {"rules": "teams"}),
    "duel match": ("match", {"rules": "duel"}),
}
RARE = """
@strategy
def rare(view):
    if {}view.phase == Phase.DEFEND and count(view.hand & view.trumps) >= 6 and view.stock > 9:
        return PASS
    return cheapest(view.legal, view.trumps)
"""


@pytest.fixture(autouse=True)
def _without_a_trial(monkeypatch):
    """The trial would hide an engine that plays otherwise, by dropping it."""
    monkeypatch.setattr(builds, "_builds", {})
    monkeypatch.setattr(builds, "TRIAL_GAMES", 0)


def numbers_in(name, value):
    """Expressions for the numbers that a field holds."""
    if hasattr(value, "_fields"):
        return [one for part in value._fields for one in numbers_in(f"{name}.{part}", getattr(value, part))]
    if isinstance(value, np.ndarray) and value.dtype.names:
        return [f"len({name})", *(f"({name}[-1].{part} if len({name}) else 0)" for part in value.dtype.names)]
    if isinstance(value, np.ndarray):
        return [f"{name}[0]", f"{name}[-1]", f"{name}[view.seat]"]
    return [f"len({name})" if isinstance(value, str) else f"int({name})"]


def reading(fields):
    view = make_view(hand="6H 7S", trump="AH", table="8S")
    numbers = [number for field in fields for number in numbers_in(f"view.{field}", getattr(view, field))]
    return " + ".join(f"{2 * place + 1} * {number}" for place, number in enumerate(numbers))


def tallies_on_each_engine(fields, table):
    plugin("reader.py", "from durak_sim import SHOW\n" + READER.format(reading(fields)))
    kind, options = TABLES[table]
    job = single(kind, {"strategies": ["reader.py", "lowest"], **options}).studies[0].requests[0].job

    def tallies(own):
        chunk = own.play_chunk(0, DEALS, 1000, Worker())
        assert not chunk.fault
        return chunk.pieces

    found = {"calling": tallies(job), "pausable": tallies(replace(job, recorded=True))}
    job.make_engine()
    engine = setup_for(job).builds.best
    assert engine != setup_for(job).builds.calling
    return found | {"inlined": tallies(job)}, engine


@pytest.mark.parametrize("table", quick_among(TABLES, "team match"))
def test_a_strategy_that_reads_every_field(table):
    found, engine = tallies_on_each_engine(View._fields, table)
    assert not engine.in_memory
    assert found["inlined"] == found["calling"] == found["pausable"]


@pytest.mark.parametrize("field", View._fields)
@pytest.mark.slow
def test_a_strategy_that_reads_one_field(field):
    """An engine keeps only what is read, so one field could be right only beside another."""
    found, _ = tallies_on_each_engine([field], "team match")
    assert found["inlined"] == found["calling"] == found["pausable"]


@pytest.mark.slow
def test_a_rare_use_of_in_match_gives_the_result_of_the_strategy_without_it(monkeypatch):
    start = builds.Builds.__init__

    def with_the_inlined_engine_at_once(self, *arguments):
        start(self, *arguments)
        self.make_now()

    monkeypatch.setattr(builds.Builds, "__init__", with_the_inlined_engine_at_once)
    plugin("rare.py", RARE.format("view.in_match and "))
    plugin("always.py", RARE.format(""))
    rare, always, never = (
        cli(f"match a={name} b=lowest --matches 3M --json").json for name in ("rare.py", "always.py", "lowest")
    )
    assert rare == always != never
