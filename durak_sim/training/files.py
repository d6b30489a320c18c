"""The files that a training writes into its folder, and when it may replace those that are there."""

import io
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from durak_sim.common.files import write_file
from durak_sim.common.json_data import Json, as_json, as_stored, differences
from durak_sim.common.values import checked
from durak_sim.networks.weights import Weights
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.storage.folder import RunFolder
from durak_sim.storage.legacy import upgraded_training
from durak_sim.storage.resuming import Occupied
from durak_sim.studies.options import TrainOptions

CHECKPOINT = "checkpoint.pt"
SETTINGS = "training.json"
PLAYER = "player.py"
PLAYER_WEIGHTS = "player.npy"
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


def settings_of(options: TrainOptions, rules: Rules, against: Sequence[Entrant]) -> Json:
    """What tells one training from another, as its folder stores it."""
    settings: Json = {
        "rule": rules.model_dump(),
        "seed": options.seed,
        "unit": options.unit,
        "games": options.games,
        "size": options.size,
    }
    if any(options.points):
        settings["points"] = options.points
    for side in against:
        for opponent in side.players:
            settings[f"opponent {opponent.spec}"] = {"own source": opponent.source.hash, "values": opponent.values}
    return as_stored(settings)


def _read_settings(path: Path, present: Json) -> Json:
    """The settings of an earlier training, in the form that the `present` ones have."""
    try:
        stored = upgraded_training(json.loads(path.read_bytes()), present)
        games = int(stored["games"])
        rules = checked(Rules, stored["rule"])
        return stored | {"games": games, "rule": rules.model_dump(mode="json")}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Occupied(f"{path} is damaged, or durak-sim did not write it. Move it, or choose another --out.") from None


def _without_games(settings: Json) -> Json:
    return {name: value for name, value in settings.items() if name != "games"}


def _conflicts(earlier: Json, present: Json) -> list[str]:
    """Why the present training cannot carry on from the earlier one. It may have more games, but not fewer."""
    conflicts = list(differences(_without_games(earlier), _without_games(present)))
    if earlier["games"] > present["games"]:
        conflicts.append(f"games is {earlier['games']:,} there and only {present['games']:,} here")
    return conflicts


def _refuse_an_edited_player(path: Path) -> None:
    unedited = [PLAYER_SOURCE.format(for_points=for_points).encode() for for_points in (False, True)]
    if path.is_file() and path.read_bytes() not in unedited:
        raise Occupied(f"you have edited {path}, which training would replace. Rename it, with a copy of its weights.")


def _refuse_other_files(folder: RunFolder, overwrite: bool) -> None:
    """For a folder that has no training. Even `overwrite` replaces none of its files."""
    for name in (CHECKPOINT, PLAYER, PLAYER_WEIGHTS):
        path = folder.path / name
        if path.exists():
            raise Occupied(f"{path} is in the way, and durak-sim did not write it. Move it.")
    if folder.strangers() and not overwrite:
        raise Occupied(
            f"{folder.path} holds other files. Choose another --out, or add --overwrite to write among them."
        )


def take_folder(folder: RunFolder, settings: Json, overwrite: bool) -> None:
    """Writes the settings of a training. A folder with another is refused, or with `overwrite` loses its checkpoint."""
    settings_path = folder.path / SETTINGS
    if settings_path.exists():
        earlier = _read_settings(settings_path, settings)
        _refuse_an_edited_player(folder.path / PLAYER)
        if conflicts := _conflicts(earlier, settings):
            if not overwrite:
                raise Occupied(
                    f"{folder.path} holds another training: {conflicts[0]}. Choose another --out, or add --overwrite."
                )
            (folder.path / CHECKPOINT).unlink(missing_ok=True)
    else:
        _refuse_other_files(folder, overwrite)
    write_file(settings_path, as_json(settings))


def write_player(folder: Path, weights: Weights, for_points: bool) -> None:
    """Writes a network as a plug-in, with its weights beside it."""
    buffer = io.BytesIO()
    np.save(buffer, weights.astype(np.float16))
    write_file(folder / PLAYER_WEIGHTS, buffer.getvalue())
    write_file(folder / PLAYER, PLAYER_SOURCE.format(for_points=for_points))
