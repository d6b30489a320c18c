"""Training a player in a folder: the checkpoint, the plug-in that it ends in, and then its test."""

import io
import json
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path, write_file, writing_to
from durak_sim.common.json_data import Json, as_json, as_stored, differences
from durak_sim.common.values import checked
from durak_sim.networks.weights import SIZES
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
from durak_sim.storage.legacy import upgraded_training
from durak_sim.storage.plan import Plan
from durak_sim.storage.resuming import Occupied
from durak_sim.studies.options import LOWEST, TrainOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import MAX_POOL, files_to_keep
from durak_sim.studies.train import YARDSTICK, Train

CHECKPOINT = "checkpoint.pt"
SETTINGS = "training.json"
PLAYER = "player.py"
PLAYER_WEIGHTS = "player.npy"
SAVE_SECONDS = 5.0
CURVE_POINTS = 12
PLAYER_SOURCE = '''\
from pathlib import Path

from durak_sim import View, strategy
from durak_sim.network import best_move, load_weights

WEIGHTS = load_weights(Path(__file__).with_suffix(".npy"))


@strategy
def player(view: View) -> int:
    """A network from durak-sim train. Its weights lie beside this file."""
    return best_move(view, WEIGHTS, {for_points})
'''


def _stored_settings(path: Path, now: Json) -> Json:
    try:
        stored = upgraded_training(json.loads(path.read_bytes()), now)
        return stored | {"games": int(stored["games"]), "rule": checked(Rules, stored["rule"]).model_dump(mode="json")}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Occupied(f"{path} is damaged, or durak-sim did not write it. Move it, or choose another --out.") from None


def _claim(folder: RunFolder, settings: Json, overwrite: bool) -> None:
    """Takes the folder for a training. The files of one with other settings are kept unless `overwrite`."""
    path = folder.path / SETTINGS
    names = (CHECKPOINT, PLAYER, PLAYER_WEIGHTS)
    earlier = _stored_settings(path, settings) if path.exists() else None
    ours = [PLAYER_SOURCE.format(for_points=for_points).encode() for for_points in (False, True)]
    if earlier and (player := folder.path / PLAYER).is_file() and player.read_bytes() not in ours:
        raise Occupied(
            f"you have edited {player}, which training would replace. Rename it, with a copy of its weights."
        )
    if earlier is None and (strangers := [name for name in names if (folder.path / name).exists()]):
        raise Occupied(f"{folder.path / strangers[0]} is in the way, and durak-sim did not write it. Move it.")
    if earlier is None and folder.strangers() and not overwrite:
        raise Occupied(
            f"{folder.path} holds other files. Choose another --out, or add --overwrite to write among them."
        )
    if earlier is not None:
        games = earlier.pop("games")
        found = list(differences(earlier, {name: value for name, value in settings.items() if name != "games"}))
        found += [f"games is {games:,} there and only {settings['games']:,} here"] if games > settings["games"] else []
        if found and not overwrite:
            raise Occupied(
                f"{folder.path} holds another training: {found[0]}. Choose another --out, or add --overwrite."
            )
        if found:
            (folder.path / CHECKPOINT).unlink(missing_ok=True)
    write_file(path, as_json(settings))


def _learn(course: Any, threads: int, yardsticks: list[Entrant], folder: Path, progress: Progress) -> Any:
    """Returns the curve, and the network that is kept."""
    from durak_sim.training.courses import add_to_curve, network_to_keep
    from durak_sim.training.trainer import Training

    with closing(Training(course, threads)) as training:
        if (checkpoint := folder / CHECKPOINT).exists():
            training.restore(checkpoint)
        progress.begin("train", course.games)
        progress.advance(training.games, stored=True)
        saved = time.monotonic()
        while training.share_done < 1:
            before = training.games
            point = int(training.share_done * CURVE_POINTS)
            training.step()
            progress.advance(training.games - before, stored=True)
            if int(training.share_done * CURVE_POINTS) > point:
                score = add_to_curve(training, yardsticks)
                progress.say(
                    f"train: {training.games:,} of {course.games:,} games, {number(score.mean, PERCENT)}", True
                )
            if training.share_done == 1 or time.monotonic() - saved > SAVE_SECONDS:
                write_file(checkpoint, training.checkpoint())
                saved = time.monotonic()
        return training.curve, network_to_keep(training)


def _try_opponents(rules: Rules, against: Sequence[Entrant], limits: Mapping[str, Any]) -> None:
    """Plays a few games, so that no training is spent on an opponent that never makes a move."""
    pairs = [(0, place) for place in range(1, len(against) + 1)]
    job = Job.versus(rules, 0, [resolve(LOWEST), *against], pairs, **limits)
    with closing(Coordinator(1)) as coordinator:
        play_tasks([Task(job, Ledger(), FIRST_DEALS)], coordinator)


def train(given: Mapping[str, Any], where: RunSettings) -> Result:
    options = checked(TrainOptions, given, "option of train")
    rules = make_rules(options.rules, options.set)
    matches = options.unit == "match"
    if options.strategies:
        raise InputError("train makes a new player, and takes no strategy. Name its opponents after --against.")
    if where.out is None:
        raise InputError("train keeps its work and its player in a folder. Add --out DIR.")
    if len(options.against) > MAX_POOL:
        raise InputError(f"train takes at most {MAX_POOL} opponents, not {len(options.against)}.")
    if not find_spec("torch"):
        raise InputError('train needs PyTorch. In the checkout, run: pip install ".[train]"')
    from durak_sim.training.courses import paced, starts_from
    from durak_sim.training.trainer import Course, Variant

    kept_files = files_to_keep(options.keep, Path())
    against = told_apart(list(map(resolve_side, options.against)))
    for side in (side for side in against if side.members):
        side.seated(rules)
    yardsticks = against or [resolve(YARDSTICK)]
    folder = RunFolder(user_path(where.out))
    limits: dict[str, Any] = {"move_seconds": options.move_seconds, "replaces_faults": options.on_fault == "replace"}
    course = paced(
        Course([Variant(rules, matches)], against, options.games, options.seed, SIZES[options.size], **limits)
    )
    opponents = {
        f"opponent {one.spec}": {"own source": one.source.hash, "values": one.values}
        for side in against
        for one in side.players
    }
    settings = {"rule": rules.model_dump()} | {
        name: getattr(options, name) for name in ("seed", "unit", "games", "size")
    }
    threads = where.count_threads()
    if against and options.on_fault == "replace":
        _try_opponents(rules, against, limits)
    with writing_to(folder.path), folder.locked(), closing(Progress()) as progress:
        _claim(folder, as_stored(settings | opponents), where.overwrite)
        curve, kept = _learn(course, threads, yardsticks, folder.path, progress)
        np.save(weights := io.BytesIO(), kept.weights.astype(np.float16))
        write_file(folder.path / PLAYER_WEIGHTS, weights.getvalue())
        write_file(folder.path / PLAYER, PLAYER_SOURCE.format(for_points=matches))
    study = Train(options, rules, [resolve((folder.path / PLAYER).as_posix())], yardsticks)
    study.kept_files = kept_files
    study.found = {"curve": curve, "self_play": not against, "kept_games": kept.games}
    study.found |= {"start": starts_from(course)} if against else {}
    return execute(Plan([study]), replace(where, overwrite=True))
