"""The commands that play games or read run folders.

Standard output is for the result alone, so whatever a strategy prints is sent to standard error.
"""

import sys
from contextlib import closing, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

from durak_sim.errors import InputError, StrategyError
from durak_sim.files import user_path
from durak_sim.report import terminal
from durak_sim.runner.recorder import Recorder, writing_a_record
from durak_sim.store.folder import as_json
from durak_sim.studies.result import Result
from durak_sim.values import MAX_COUNT, named_whole
from durak_sim.wording import printable
from durak_sim.workflow.execute import RunSettings, compile_all, execute, refuse_to_record_over_inputs
from durak_sim.workflow.plans import read_experiment, single


def _tell(news: str) -> None:
    print(printable(news), file=sys.stderr)


def _show(result: Result, json: bool) -> None:
    if json:
        sys.stdout.write(as_json(result.to_dict()))
    else:
        terminal.write(result._pages, sys.stdout)


def study(kind: str, options: dict[str, Any]) -> None:
    json = options.pop("json", False)
    where = {name: options.pop(name) for name in ("threads", "cluster", "out", "overwrite") if name in options}
    settings = RunSettings(**where, tell=_tell)
    if settings.out == "":
        raise InputError("--out needs the name of a folder.")
    if kind in ("run", "match") and "game" in options:
        _one_game(kind, options, settings, json)
        return
    if settings.out is None and options.keys() & {"per_game", "per_move"}:
        raise InputError("the rows of single games and moves go into the run folder. Add --out DIR.")
    if kind in ("experiment", "discover") and settings.out is None:
        settings.out, settings.numbered = Path("runs") / Path(options.get("file", kind)).stem, True
    if settings.out is None and "keep" in options and settings.cluster is None:
        raise InputError("--keep copies a file into the run folder, or to a cluster. Add --out DIR.")
    if settings.out is None and settings.overwrite and "record" not in options:
        raise InputError("--overwrite replaces what --out or --record would find in the way. Add one, or leave it out.")
    with redirect_stdout(sys.stderr):
        if kind == "train":
            from durak_sim.workflow.training import train

            result = train(options, settings)
        else:
            result = execute(read_experiment(**options) if kind == "experiment" else single(kind, options), settings)
    _show(result, json)


def _one_game(kind: str, options: dict[str, Any], settings: RunSettings, json: bool) -> None:
    from durak_sim.cli.replay import show_lines

    def show(lines: list[str]) -> None:
        print(*lines, sep="\n") if json else show_lines(lines)

    number, record = named_whole("game", options.pop("game"), 1, MAX_COUNT), options.pop("record", None)
    if settings.out is not None:
        raise InputError("--game shows one game and makes no run folder. Keep it with --record FILE, not --out.")
    if idle := [
        name
        for name in ("why", "per_game", "per_move", "cluster")
        if options.get(name, getattr(settings, name, None)) is not None
    ]:
        raise InputError(f"--game shows one game, which has no use for --{idle[0].replace('_', '-')}. Leave one out.")
    if record == "":
        raise InputError("--record needs the name of a file.")
    with redirect_stdout(sys.stderr):
        (line_up,) = (plan := single(kind, options)).studies
        refuse_to_record_over_inputs(plan, [str(user_path(record))] if record else [])
        if line_up.growing[0] in options and number > (line_up.games or 0):
            raise InputError(
                f"there is no game {number:,} among {line_up.count(line_up.games or 0)}. "
                f"Leave out --{line_up.growing[0]}."
            )
        compile_all([line_up])
    with closing(settings.coordinator()) as coordinator:
        recorder = Recorder(line_up.requests[0].job, coordinator)
        try:
            with redirect_stdout(sys.stderr):
                recorder.play([number])
            if record:
                with writing_a_record(user_path(record), settings.overwrite) as write:
                    write(recorder.lines)
        except (StrategyError, KeyboardInterrupt):  # a strategy's fault comes after the moves that led to it
            show(recorder.lines)
            raise
        show(recorder.lines)


def check_folder(
    folder: str, files: list[str], everything: bool, stored: bool, threads: str | None, cluster: str | None, json: bool
) -> None:
    from durak_sim.workflow.verify import verify_folder

    with redirect_stdout(sys.stderr):
        verdict = verify_folder(folder, files, everything, stored, RunSettings(threads, cluster))
    print(as_json({"verified": bool(verdict)} | asdict(verdict)).strip() if json else printable(verdict))
    sys.exit(0 if verdict else 1)


def redraw(folder: str, json: bool) -> None:
    from durak_sim.workflow.opening import report

    result, news = report(folder)
    _show(result, json)
    _tell("\n".join(news))


def measure(
    specs: list[str],
    rules: list[str],
    baseline: str | None,
    seconds: str,
    repeats: str,
    threads: str | None,
    json: bool,
) -> None:
    from durak_sim.workflow import bench

    with redirect_stdout(sys.stderr):
        rows = bench.measure(specs, rules, baseline, seconds, repeats, threads)
    if json:
        sys.stdout.write(as_json({"timings": rows}))
    else:
        terminal.write([bench.page(rows)], sys.stdout)
