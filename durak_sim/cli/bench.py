"""`bench`: games a second, by themselves and beside a program in C.

Machines drift, so the timings take turns, and each ratio is the median of those of neighbouring timings.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.json_data import as_json
from durak_sim.common.values import named_whole, real, word
from durak_sim.report import terminal
from durak_sim.report.page import Page, Table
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
GUESSES = 10
PACE_SECONDS = 0.1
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
    began = time.perf_counter()
    coordinator.play([Task(job, Ledger(), deals)])
    return deals * job.games_per_deal / (time.perf_counter() - began)


def _deals_lasting(seconds: float, coordinator: Coordinator, job: Job) -> int:
    """A timing of few deals is too slow, so each guess mends the last."""
    deals = 1
    for _ in range(GUESSES):
        fitting = seconds * _rate(coordinator, job, deals) / job.games_per_deal
        deals, close_enough = max(int(fitting), 1), deals > 0.8 * fitting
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


def measure(
    specs: Sequence[str],
    rule_sets: Sequence[str],
    units: Sequence[str],
    baseline: str | None,
    seconds: str,
    repeats: str,
    threads: str | None,
) -> list[dict[str, Any]]:
    times = named_whole("repeats", repeats, 1, 1000)
    if not 0 < real(seconds) <= 600:
        raise InputError(f"seconds must be above 0 and at most 600, not {seconds}.")
    with redirect_stdout(sys.stderr):  # a plug-in may print
        kinds = [STUDIES[word(unit, STUDIES, "unit")] for unit in units]
        studies = [
            kind.plan({"strategies": spec, "rules": rules}) for spec, rules, kind in product(specs, rule_sets, kinds)
        ]
    if baseline is not None and not any(str(study.rules) in BASELINE_RULES for study in studies):
        raise InputError("a baseline plays only duel and teams. Add one of them to --rules, or leave out --baseline.")
    rows = []
    with (
        closing(RunSettings(1).coordinator()) as one,
        closing(RunSettings(threads).coordinator()) as many,
        tempfile.TemporaryDirectory() as temp,
        redirect_stdout(sys.stderr),
    ):
        program = baseline and _build(user_path(baseline), Path(temp))
        compile_all(studies)
        for study in studies:
            job = study.requests[0].job
            preset = str(study.rules)
            size = many.workers.size
            _warm_up(one, job)
            deals = _deals_lasting(real(seconds), one, job)
            found = defaultdict(list)
            for _ in range(times):
                ours = _rate(one, job, deals)
                together = _rate(many, job, deals * size) if size > 1 else ours
                timing = {"games_a_second": ours, "on_all_threads": together, "gain": together / ours}
                if program and preset in BASELINE_RULES and not job.matches:
                    alone, copies = (
                        _baseline_rate(program, preset, int(real(seconds) * 2e6) + 1, n) for n in (1, size)
                    )
                    timing |= {
                        "baseline": alone,
                        "ratio": ours / alone,
                        "gain_ratio": timing["gain"] / (copies / alone),
                    }
                for name, value in timing.items():
                    found[name].append(value)
            row = {name: median(values) for name, values in found.items()}
            if "ratio" in row:
                row |= {"ratio_min": min(found["ratio"]), "ratio_max": max(found["ratio"])}
            figures = {name: round(row[name], 3) for name in COLUMNS if name in row}
            rows.append(
                {
                    "strategy": study.entrants[0].name,
                    "rules": preset,
                    "unit": "match" if job.matches else "round",
                    "threads": size,
                }
                | figures
            )
    return rows


def show(rows: Sequence[dict[str, Any]], json: bool) -> None:
    if json:
        sys.stdout.write(as_json({"timings": rows}))
        return
    frame = pd.DataFrame(rows).drop(columns="threads")
    if (threads := rows[0]["threads"]) == 1:
        frame = frame.drop(columns=["on_all_threads", "gain", "gain_ratio"], errors="ignore")
    meanings = {
        "gain": f"Gain is the rate on {threads} threads over that on one.",
        "ratio": "Ratio is one thread over the baseline.",
        "gain_ratio": "Gain ratio is the gain over that of as many baselines.",
    }
    notes = [text for name, text in meanings.items() if name in frame]
    table = Table("bench", "Medians", frame, {name: style for name, style in COLUMNS.items() if name in frame})
    finding = "Games a second of each strategy against itself, with all the tallies. A game is a round or a match."
    terminal.write([Page("Speed", finding, "", [table], [], notes)], sys.stdout)
