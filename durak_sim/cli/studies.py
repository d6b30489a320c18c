"""The commands that play games or read run folders.

Standard output is for the result alone, so whatever a strategy prints is sent to standard error.
"""

import sys
from contextlib import closing, redirect_stdout
from dataclasses import asdict
from enum import Enum, auto
from pathlib import Path
from typing import Any

from durak_sim.common.errors import InputError, StrategyError
from durak_sim.common.files import user_path
from durak_sim.common.json_data import as_json
from durak_sim.common.values import MAX_COUNT, listed, named_whole
from durak_sim.common.wording import printable
from durak_sim.report import terminal
from durak_sim.scheduler.recorder import Recorder, writing_a_record
from durak_sim.storage.execute import RunSettings, compile_all, execute, refuse_to_record_over_inputs
from durak_sim.storage.experiment import read_experiment
from durak_sim.storage.overview import ExperimentResult
from durak_sim.storage.plan import single, study_results
from durak_sim.studies.options import LineUpOptions, Options
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study


def _tell(news: str) -> None:
    print(printable(news), file=sys.stderr)


class _Output(Enum):
    BRIEF = auto()
    FULL = auto()
    JSON = auto()


def _take_output(flags: dict[str, Any]) -> _Output:
    """Takes the flags that say what to print out of `flags`."""
    json = flags.pop("json", False)
    full = flags.pop("full", False)
    if json and full:
        raise InputError("--json prints all the figures, so it has no use for --full. Leave one out.")
    if json:
        return _Output.JSON
    return _Output.FULL if full else _Output.BRIEF


def _show(result: Result, output: _Output) -> None:
    if output == _Output.JSON:
        sys.stdout.write(as_json(result.to_dict()))
    elif output == _Output.FULL:
        terminal.write_whole(result._pages, sys.stdout)
    else:
        terminal.write_brief(result._pages[0], sys.stdout, "--full", result._where_the_rest_is("--full", "--out DIR"))


def _exit_if_failed(result: Result) -> None:
    failed = [number for number, own in enumerate(study_results(result), 1) if own._has_failed]
    if isinstance(result, ExperimentResult):
        for number in failed:
            _tell(f"Study {number} did not pass its test of no_worse.")
    if failed:
        sys.exit(1)


def _take_settings(flags: dict[str, Any], usual_folder: str = "") -> RunSettings:
    """Takes the flags that say where to play out of `flags`."""
    where = {name: flags.pop(name) for name in ("threads", "cluster", "out", "overwrite") if name in flags}
    settings = RunSettings(**where, tell=_tell)
    if settings.out == "":
        raise InputError("--out needs the name of a folder.")
    if settings.out is None and usual_folder:
        settings.out = Path("runs", usual_folder)
        settings.numbered = True
    if settings.out is None and "keep" in flags and settings.cluster is None:
        raise InputError("--keep copies a file into the run folder, or to a cluster. Add --out DIR.")
    if settings.out is None and settings.overwrite and "record" not in flags:
        raise InputError("--overwrite replaces what --out or --record would find in the way. Add one, or leave it out.")
    return settings


def study(options: type[Options], flags: dict[str, Any]) -> None:
    output = _take_output(flags)
    usual_folder = options.kind if options.needs_folder else ""
    settings = _take_settings(flags, usual_folder)
    if options.of_one_player and "against" in flags and not options.lists_opponents:
        # In "A --against B C" the parser takes C for a second strategy, but it is meant as an opponent.
        flags["against"] = listed(flags["against"]) + flags["strategies"][1:]
        flags["strategies"] = flags["strategies"][:1]
    if issubclass(options, LineUpOptions) and "game" in flags:
        return _one_game(options.kind, flags, settings, output)
    if settings.out is None and flags.keys() & {"per_game", "per_move"}:
        raise InputError("the rows of single games and moves go into the run folder. Add --out DIR.")
    with redirect_stdout(sys.stderr):
        result = execute(single(options.kind, flags), settings)
    _show(result, output)
    _exit_if_failed(result)


def experiment(flags: dict[str, Any]) -> None:
    output = _take_output(flags)
    settings = _take_settings(flags, Path(flags["file"]).stem)
    with redirect_stdout(sys.stderr):
        result = execute(read_experiment(**flags), settings)
    _show(result, output)
    _exit_if_failed(result)


def train(flags: dict[str, Any]) -> None:
    from durak_sim.training import folder

    output = _take_output(flags)
    settings = _take_settings(flags)
    with redirect_stdout(sys.stderr):
        result = folder.train(flags, settings)
    _show(result, output)


def _refuse_flags_beside_game(options: dict[str, Any], settings: RunSettings, output: _Output) -> None:
    if settings.out is not None:
        raise InputError("--game shows one game and makes no run folder. Keep it with --record FILE, not --out.")
    given = options | {"cluster": settings.cluster}
    if output == _Output.FULL:
        given["full"] = True
    for name in ("why", "per_game", "per_move", "cluster", "full"):
        if given.get(name) is not None:
            raise InputError(f"--game shows one game, which has no use for --{name.replace('_', '-')}. Leave one out.")


def _study_with_game(kind: str, options: dict[str, Any], number: int, record: str | None) -> Study[Any]:
    """The study that has this game, compiled."""
    if record == "":
        raise InputError("--record needs the name of a file.")
    plan = single(kind, options)
    line_up = plan.studies[0]
    refuse_to_record_over_inputs(plan, [str(user_path(record))] if record else [])
    size_option = line_up.growing[0]  # "games" or "matches"
    games = line_up.games or 0
    if size_option in options and number > games:
        raise InputError(f"there is no game {number:,} among {line_up.count(games)}. Leave out --{size_option}.")
    compile_all([line_up])
    return line_up


def _one_game(kind: str, options: dict[str, Any], settings: RunSettings, output: _Output) -> None:
    """Plays and shows the one game that `--game` names."""
    from durak_sim.cli.replay import show_lines

    def show(record_lines: list[str]) -> None:
        if output == _Output.JSON:
            print(*record_lines, sep="\n")
        else:
            show_lines(record_lines)

    number = named_whole("game", options.pop("game"), 1, MAX_COUNT)
    record = options.pop("record", None)
    _refuse_flags_beside_game(options, settings, output)
    with redirect_stdout(sys.stderr):
        line_up = _study_with_game(kind, options, number, record)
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
    from durak_sim.storage.verify import verify_folder

    with redirect_stdout(sys.stderr):
        verdict = verify_folder(folder, files, everything, stored, RunSettings(threads, cluster))
    print(as_json({"verified": bool(verdict)} | asdict(verdict)).strip() if json else printable(verdict))
    sys.exit(0 if verdict else 1)


def redraw(folder: str, flags: dict[str, Any]) -> None:
    from durak_sim.storage.opening import report

    output = _take_output(flags)
    result, news = report(folder)
    _show(result, output)
    _tell("\n".join(news))
