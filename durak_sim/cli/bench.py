"""`bench`: games a second, by themselves and beside a program in C.

Machines drift, so the timings take turns, and each ratio is the median of those of neighbouring timings.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.json_data import as_json
from durak_sim.common.values import named_choice, named_whole, real
from durak_sim.report import terminal
from durak_sim.report.page import Note, Page, Table
from durak_sim.report.text import NUMBER, WHOLE
from durak_sim.scheduler.builds import SLOWEST_GAME, TRIAL_GAMES
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.schedule import Task
from durak_sim.storage.execute import RunSettings, compile_all
from durak_sim.studies.run_and_match.line_up import LineUp
from durak_sim.studies.run_and_match.match import Match
from durak_sim.studies.run_and_match.run import Run

BASELINE_RULES = ("duel", "teams")
STUDIES: dict[str, type[LineUp]] = {"round": Run, "match": Match}
GUESSES = 10  # at the deals that take a given time
CLOSE_ENOUGH = 0.8  # of that time
PACE_SECONDS = 0.1  # of play, to tell whether a job is quick enough for an engine of its own
BASELINE_PACE = 2e6  # games a second, about; it only sizes the baseline's timings
MOST_SECONDS = 600
MOST_REPEATS = 1000
COLUMNS = {
    "games_a_second": WHOLE,
    "on_all_threads": WHOLE,
    "gain": NUMBER,
    "baseline": WHOLE,
    "ratio": NUMBER,
    "ratio_min": NUMBER,
    "ratio_max": NUMBER,
    "gain_ratio": NUMBER,
}


def _rate(coordinator: Coordinator, job: Job, deals: int) -> float:
    """Plays so many deals, and returns the games a second."""
    began = time.perf_counter()
    coordinator.play([Task(job, Ledger(), deals)])
    return deals * job.games_per_deal / (time.perf_counter() - began)


def _deals_lasting(seconds: float, coordinator: Coordinator, job: Job) -> int:
    """How many deals take so long. A timing of few deals underrates the pace, so each guess mends the last."""
    deals = 1
    for _ in range(GUESSES):
        fitting = seconds * _rate(coordinator, job, deals) / job.games_per_deal
        close_enough = deals > CLOSE_ENOUGH * fitting
        deals = max(int(fitting), 1)
        if close_enough:
            break
    return deals


def _warm_up(coordinator: Coordinator, job: Job) -> None:
    """Brings a job onto the engine that a long run ends up on, and past the games which that one plays twice."""
    _rate(coordinator, job, 1)
    games = _deals_lasting(PACE_SECONDS, coordinator, job) * job.games_per_deal
    if PACE_SECONDS / games < SLOWEST_GAME:
        job.make_engine()
        _rate(coordinator, job, TRIAL_GAMES)


def _build(baseline: Path, folder: Path) -> Path:
    """The baseline as a program that can be run. A file of C is compiled into the folder."""
    if not os.path.isfile(baseline):
        raise InputError(f"there is no baseline program {baseline}. Check the path.")
    if baseline.suffix != ".c":
        return baseline.resolve()
    try:
        command = [
            os.environ.get("CC", "cc"),
            "-O3",
            "-march=native",
            str(baseline.resolve()),
            "-o",
            str(folder / "baseline"),
        ]
        subprocess.run(command, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"cannot compile {baseline}: {error} Set CC to a C compiler.") from None
    return folder / "baseline"


def _baseline_rate(program: Path, preset: str, games: int, copies: int) -> float:
    """The baseline's games a second, by the wall clock as our own are."""
    began = time.perf_counter()
    try:
        running = [subprocess.Popen([program, preset, str(games)], stdout=subprocess.PIPE) for _ in range(copies)]
        for process in running:
            json.loads(process.communicate()[0])
    except (OSError, ValueError):
        raise InputError(f"the baseline must run as `{program.name} duel|teams GAMES` and print JSON.") from None
    return copies * games / (time.perf_counter() - began)


def _medians(timings: Sequence[dict[str, float]]) -> dict[str, float]:
    figures = {name: median(timing[name] for timing in timings) for name in timings[0]}
    if "ratio" in figures:
        figures["ratio_min"] = min(timing["ratio"] for timing in timings)
        figures["ratio_max"] = max(timing["ratio"] for timing in timings)
    return {name: round(figures[name], 3) for name in COLUMNS if name in figures}


@dataclass
class _Bench:
    one_thread: Coordinator
    all_threads: Coordinator
    baseline: Path | None
    seconds: float  # of one timing
    repeats: int

    def _timing(self, job: Job, deals: int) -> dict[str, float]:
        threads = self.all_threads.workers.size
        alone = _rate(self.one_thread, job, deals)
        together = _rate(self.all_threads, job, deals * threads) if threads > 1 else alone
        timing = {"games_a_second": alone, "on_all_threads": together, "gain": together / alone}
        preset = str(job.rules)
        if self.baseline and preset in BASELINE_RULES and not job.matches:
            games = int(self.seconds * BASELINE_PACE) + 1
            baseline_alone = _baseline_rate(self.baseline, preset, games, 1)
            baseline_together = _baseline_rate(self.baseline, preset, games, threads)
            timing["baseline"] = baseline_alone
            timing["ratio"] = alone / baseline_alone
            timing["gain_ratio"] = timing["gain"] / (baseline_together / baseline_alone)
        return timing

    def measure(self, study: LineUp) -> dict[str, Any]:
        """Times one strategy under one set of rules, and returns its row of the table."""
        job = study.requests[0].job
        row = {
            "strategy": study.entrants[0].name,
            "rules": str(study.rules),
            "unit": "match" if job.matches else "round",
            "threads": self.all_threads.workers.size,
        }
        _warm_up(self.one_thread, job)
        deals = _deals_lasting(self.seconds, self.one_thread, job)
        timings = [self._timing(job, deals) for _ in range(self.repeats)]
        return row | _medians(timings)


def _studies(specs: Sequence[str], rule_sets: Sequence[str], units: Sequence[str]) -> list[LineUp]:
    kinds = [STUDIES[named_choice(unit, STUDIES, "unit")] for unit in units]
    return [kind.plan({"strategies": spec, "rules": rules}) for spec, rules, kind in product(specs, rule_sets, kinds)]


def measure(
    specs: Sequence[str],
    rule_sets: Sequence[str],
    units: Sequence[str],
    baseline: str | None,
    seconds: str,
    repeats: str,
    threads: str | None,
) -> list[dict[str, Any]]:
    """A row of timings for each strategy, set of rules and unit. The arguments are as they were typed."""
    times = named_whole("repeats", repeats, 1, MOST_REPEATS)
    if not 0 < real(seconds) <= MOST_SECONDS:
        raise InputError(f"seconds must be above 0 and at most {MOST_SECONDS}, not {seconds}.")
    with redirect_stdout(sys.stderr):  # a plug-in may print
        studies = _studies(specs, rule_sets, units)
    if baseline is not None and not any(str(study.rules) in BASELINE_RULES for study in studies):
        raise InputError("a baseline plays only duel and teams. Add one of them to --rules, or leave out --baseline.")
    with (
        closing(RunSettings(1).coordinator()) as one_thread,
        closing(RunSettings(threads).coordinator()) as all_threads,
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(sys.stderr),
    ):
        program = _build(user_path(baseline), Path(folder)) if baseline else None
        compile_all(studies)
        bench = _Bench(one_thread, all_threads, program, real(seconds), times)
        return [bench.measure(study) for study in studies]


def show(rows: Sequence[dict[str, Any]], json: bool) -> None:
    if json:
        sys.stdout.write(as_json({"timings": rows}))
        return
    frame = pd.DataFrame(rows).drop(columns="threads")
    threads = rows[0]["threads"]
    if threads == 1:
        frame = frame.drop(columns=["on_all_threads", "gain", "gain_ratio"], errors="ignore")
    meanings = {
        "gain": f"Gain is the rate on {threads} threads over that on one.",
        "ratio": "Ratio is one thread over the baseline.",
        "gain_ratio": "Gain ratio is the gain over that of as many baselines.",
    }
    notes = [Note(text) for name, text in meanings.items() if name in frame]
    table = Table("bench", "Medians", frame, {name: style for name, style in COLUMNS.items() if name in frame})
    finding = "Games a second of each strategy against itself, with all the tallies. A game is a round or a match."
    terminal.write_whole([Page("Speed", finding, parts=[table, *notes])], sys.stdout)
