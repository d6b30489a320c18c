"""Training a player in a folder: the checkpoint, the plug-in that it ends in, and then its test.

The modules that need PyTorch are imported late, once it is known to be installed.
"""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path, write_file, writing_to
from durak_sim.common.json_data import Json
from durak_sim.common.values import checked
from durak_sim.networks.weights import SIZES, Weights
from durak_sim.players.entrant import Entrant, told_apart
from durak_sim.players.specs import resolve
from durak_sim.players.teams import resolve_side
from durak_sim.report.text import PERCENT, number
from durak_sim.rules import Rules, make_rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.schedule import Task
from durak_sim.storage.execute import FIRST_DEALS, RunSettings, execute, play_tasks
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.plan import Plan
from durak_sim.studies.kept_files import files_to_keep
from durak_sim.studies.options import LOWEST, TrainOptions
from durak_sim.studies.result import Result
from durak_sim.studies.start import checked_start, refuse_a_decided_match
from durak_sim.studies.study import MAX_POOL
from durak_sim.studies.train import YARDSTICK, Train
from durak_sim.training.files import CHECKPOINT, PLAYER, settings_of, take_folder, write_player

if TYPE_CHECKING:
    from durak_sim.training.trainer import Course, Training

SAVE_SECONDS = 5.0  # between two checkpoints, which is about the most work that an interruption loses
CURVE_POINTS = 12  # spread evenly over the course


def _opponents_of(options: TrainOptions, rules: Rules) -> list[Entrant]:
    against = told_apart([resolve_side(spec) for spec in options.against])
    for side in against:
        if side.members:
            side.seated(rules)  # this refuses a team that does not fit the rules
    return against


def _course_for(options: TrainOptions, rules: Rules, against: Sequence[Entrant]) -> "Course":
    from durak_sim.training.courses import paced
    from durak_sim.training.trainer import Course, Variant

    matches = options.unit == "match"
    points = checked_start(options.points, rules, matches)
    refuse_a_decided_match(points, [rules])
    course = Course(
        variants=[Variant(rules, matches, points)],
        against=against,
        games=options.games,
        seed=options.seed,
        widths=SIZES[options.size],
        move_seconds=options.move_seconds,
        replaces_faults=options.on_fault == "replace",
    )
    return paced(course)


def _try_opponents(rules: Rules, course: "Course") -> None:
    """Plays a few games, so that no training is spent on an opponent that never makes a move."""
    entrants = [resolve(LOWEST), *course.against]
    pairs = [(0, opponent) for opponent in range(1, len(entrants))]
    job = Job.versus(
        rules, 0, entrants, pairs, move_seconds=course.move_seconds, replaces_faults=course.replaces_faults
    )
    with closing(Coordinator(1)) as coordinator:
        play_tasks([Task(job, Ledger(), FIRST_DEALS)], coordinator)


def _finish_course(training: "Training", yardsticks: list[Entrant], checkpoint: Path, progress: Progress) -> None:
    """Takes the steps that are left, and on the way measures the curve and writes checkpoints."""
    from durak_sim.training.courses import add_to_curve

    all_games = training.course.games
    progress.begin("train", all_games)
    progress.advance(training.games, stored=True)
    last_saved = time.monotonic()
    while training.share_done < 1:
        games_before = training.games
        done_before = training.share_done
        training.step()
        progress.advance(training.games - games_before, stored=True)
        if training.has_passed_a_mark(done_before, CURVE_POINTS):
            score = add_to_curve(training, yardsticks)
            news = f"train: {training.games:,} of {all_games:,} games, {number(score.mean, PERCENT)}"
            progress.say(news, milestone=True)
        if training.share_done == 1 or time.monotonic() - last_saved > SAVE_SECONDS:
            write_file(checkpoint, training.checkpoint())
            last_saved = time.monotonic()


def _learn(
    course: "Course", threads: int, yardsticks: list[Entrant], checkpoint: Path, progress: Progress
) -> tuple[Weights, Json]:
    """Carries a course on from its checkpoint. Returns the network that is kept, and what the study is to report."""
    from durak_sim.training.courses import network_to_keep, starts_from
    from durak_sim.training.trainer import Training

    with closing(Training(course, threads)) as training:
        if checkpoint.exists():
            training.restore(checkpoint)
        _finish_course(training, yardsticks, checkpoint, progress)
        kept = network_to_keep(training)
    found: Json = {"curve": training.curve, "self_play": not course.against, "kept_games": kept.games}
    if course.against:
        found["start"] = starts_from(course)
    return kept.weights, found


def train(given: Mapping[str, Any], where: RunSettings) -> Result:
    """Trains a player with the options as typed, writes it into the folder, and returns the result of its test."""
    options = checked(TrainOptions, given, "option of train")
    rules = make_rules(options.rules, options.set)
    if options.strategies:
        raise InputError("train makes a new player, and takes no strategy. Name its opponents after --against.")
    if where.out is None:
        raise InputError("train keeps its work and its player in a folder. Add --out DIR.")
    if len(options.against) > MAX_POOL:
        raise InputError(f"train takes at most {MAX_POOL} opponents, not {len(options.against)}.")
    if not find_spec("torch"):
        raise InputError('train needs PyTorch. In the checkout, run: pip install ".[train]"')

    kept_files = files_to_keep(options.keep, Path())
    against = _opponents_of(options, rules)
    yardsticks = against if against else [resolve(YARDSTICK)]
    folder = RunFolder(user_path(where.out))
    course = _course_for(options, rules, against)
    settings = settings_of(options, rules, against)
    threads = where.count_threads()
    if against and course.replaces_faults:
        _try_opponents(rules, course)

    with writing_to(folder.path), folder.locked(), closing(Progress()) as progress:
        take_folder(folder, settings, where.overwrite)
        weights, found = _learn(course, threads, yardsticks, folder.path / CHECKPOINT, progress)
        write_player(folder.path, weights, for_points=options.unit == "match")

    player = resolve((folder.path / PLAYER).as_posix())
    study = Train(options, rules, [player], yardsticks)
    study.kept_files = kept_files
    study.found = found
    return execute(Plan([study]), replace(where, overwrite=True))
