"""All that is special about the run folders of earlier releases."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from durak_sim.common.folder_names import GAMES, SOURCES
from durak_sim.common.json_data import Json
from durak_sim.common.version import __version__
from durak_sim.players.identity.source import BUILT_IN, Source
from durak_sim.records.matches import with_unit
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import Block
from durak_sim.scheduler.seatings import two_alternate
from durak_sim.stats.estimates import Estimate

FIRST_RELEASE = "1.0.0"
OLD_HASH_DIGITS = 16  # up to 1.2 each player's copies lay in a folder named by so many digits of its hash
# The keys of a result whose numbers may have been corrected, by the last release that had the old calculation.
CORRECTED = {
    (1, 0): {"elo", "nash", "beats", "cycles", "mistakes"},
    (1, 3): {"low", "high", "tables"},  # some intervals went beyond what can happen
}
REWORDED = {"position", "sentence", "how"}  # the keys of sentences whose wording has changed
# Each pattern matches the names of a group of tallies that were introduced in the same release.
ADDED_TALLIES = [
    re.compile(r".*\.(won|level)"),
    re.compile(r"side.*"),
    re.compile(r"side\.passed\..*"),
    re.compile(r"start\d+\..*"),
    re.compile(r"strategy\d+\.moves"),
]
RETIRED_TALLY = re.compile(r"side\.match\..*")  # up to 1.3 it counted a score again after a round that added no point


# Manifests


def _upgraded_source(stored: Json) -> Json:
    """A player's source as it is stored now.

    Up to 1.2 a source listed the built-ins' files too, named files relative to the top folder of its copies, and
    listed some files that the player was only guessed to read. Those guessed files become `volatile`.
    """
    if "folder" in stored:
        return stored
    if stored["origin"] == BUILT_IN:
        return {"origin": BUILT_IN, "variable": stored.get("variable", "")}
    player_folder = posixpath.dirname(stored["main"])
    new_names = {name: posixpath.relpath(f"/{name}", f"/{player_folder}") for name in stored["files"]}
    users_files = [name for name in stored["files"] if not name.startswith("built-in/")]
    guessed = users_files  # up to 1.1 any file could be a stray, such as the script that started the command
    if "late" in stored:
        guessed = [name for name in stored["late"] if not name.endswith(".py")]

    source = dict(stored)
    source.pop("late", None)
    source["main"] = posixpath.basename(stored["main"])
    source["files"] = {new_names[name]: stored["files"][name] for name in users_files}
    source["folder"] = posixpath.normpath(f"{SOURCES}/{stored['hash'][:OLD_HASH_DIGITS]}/{player_folder}")
    source["volatile"] = [new_names[name] for name in guessed]
    return source


def upgraded_entrant(stored: Json) -> Json:
    """An entrant of a manifest, with the keys that earlier releases lacked."""
    defaults = {"spec": stored["name"], "label": "", "local_address": stored["address"], "local_spec": stored["name"]}
    entry = defaults | stored
    entry["source"] = _upgraded_source(stored["source"])
    return entry


def _without_matches(options: Json) -> Json:
    """The options of a study, with each recorded game in them treated as a single round and not part of a match."""
    changes: Json = {}
    if record_line := options.get("line"):
        changes["line"] = with_unit(record_line, "round")
    if "read" in options:
        changes["read"] = [_without_matches(game) for game in options["read"]]
    return options | changes


def _sat_beside_themselves(entrants: list[Json]) -> bool:
    """Whether two strategies have half of the seats each, and their names do not alternate."""
    names = [entrant["name"] for entrant in entrants]
    seats_by_strategy = Counter(json.dumps([entrant["address"], entrant["values"]]) for entrant in entrants)
    half = len(entrants) / 2
    has_two_halves = list(seats_by_strategy.values()) == [half, half]
    return has_two_halves and not two_alternate(names)


def _former_defaults(entry: Json) -> Json:
    """The options that must now be given to get what a study did by default up to 1.3."""
    options = entry["options"]
    rules = Rules(**entry["rules"])
    if entry["kind"] == "compare" and "alone" not in options:
        return {"alone": not rules.two_sided and not entry["against"]}
    has_former_fair_seating = options.get("seating") == "fair" and entry["method"] == 1 and not rules.teams
    if has_former_fair_seating and _sat_beside_themselves(entry["strategies"]):
        return {"seating": "neighbours"}
    return {}


def _without_frame(example: Any) -> Any:
    """The example alone. Up to 1.2 an example was stored as a list, with its frame after it."""
    return example[0] if isinstance(example, list) else example


def upgraded_study(stored: Json, result_file: Path) -> Json:
    """A study of a manifest, with the keys that earlier releases lacked."""
    exhibits = dict(stored.get("exhibits", {}))
    if "examples" in exhibits:
        exhibits["examples"] = [_without_frame(example) for example in exhibits["examples"]]
    defaults: Json = {"method": 1, "unsteady": [], "withheld": []}
    entry = defaults | stored
    entry["exhibits"] = exhibits
    if entry["method"] == 1:  # up to 1.2 a round was judged alone, even in a match
        entry["options"] = _without_matches(entry["options"])
    entry["options"] = entry["options"] | _former_defaults(entry)
    if entry["kind"] == "analyze" and not entry["found"] and result_file.is_file():
        entry["found"] = json.loads(result_file.read_bytes())
    return entry


def upgraded_training(stored: Json, now: Json) -> Json:
    """The stored settings of a training, in a form that can be compared with those of `now`."""
    changes = {}
    if "rule" in stored:  # the rules get the options that have been added since
        changes["rule"] = Rules(**stored["rule"]).model_dump(mode="json")
    for name, value in stored.items():
        # Up to 1.2 an opponent had a hash that covered the built-ins' files, so it cannot be compared now.
        if name in now and isinstance(value, dict) and "source" in value:
            changes[name] = now[name]
    return {"size": "small"} | stored | changes


# The numbers in results


def was_corrected(version: str, keys: tuple[str, ...]) -> bool:
    """Whether the calculation of the number under this path of keys has been corrected since `version`."""
    release = tuple(int(number) for number in version.split(".")[:2])
    for last_release, corrected_keys in CORRECTED.items():
        if release <= last_release and not corrected_keys.isdisjoint(keys):
            return True
    return False


def keeps_its_figures(version: str) -> bool:
    """Whether a folder that `version` wrote keeps the numbers in its result files, instead of getting new ones.

    It does, unless `version` is the present one or the first release, whose numbers are redone to correct them.
    """
    return version not in (FIRST_RELEASE, __version__)


def as_written(now: Any, written: Any) -> Any:
    """Merges a result's data: the values that were `written` win, and keys that only `now` has are kept."""
    if isinstance(now, Estimate) and isinstance(written, dict):
        return Estimate(**written)
    if isinstance(now, dict) and isinstance(written, dict):
        merged = dict(now)
        for key in now:
            if key in written:
                merged[key] = as_written(now[key], written[key])
        return merged
    if isinstance(now, list | tuple) and isinstance(written, list) and len(now) == len(written):
        return [as_written(item, written_item) for item, written_item in zip(now, written, strict=True)]
    return written


# Files


def _agrees_with_piece(stored_text: str, piece: str) -> bool:
    """Whether the stored source text contains this piece of source.

    A piece of the form `# name = value` may also be missing, as long as the text gives that name no other value.
    """
    if piece in stored_text:
        return True
    name, _, _ = piece.partition("=")
    return piece.startswith("#") and name not in stored_text


def stores_the_same_pieces(folder: Path, stored: Source, pieces: tuple[str, ...]) -> bool:
    """Whether another release stored a notebook's player with these pieces of source.

    Its text may lack some pieces, and have others that the player does not use.
    """
    try:
        stored_text = (folder / stored.folder / stored.main).read_text("utf-8")
    except (OSError, UnicodeError):
        return False
    return all(_agrees_with_piece(stored_text, piece) for piece in pieces)


def _is_part_of_first_release(file: Path) -> bool:
    """Whether a file holds rows of games, and its suffix is the number of the games before them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.read_table(file, columns=["game", "rotation"])
        first_game = table["game"][0].as_py()
        games_before = int(file.suffix.removeprefix("."))
    except (pa.ArrowException, OSError, LookupError, ValueError):
        return False
    return first_game == games_before + 1


def unlisted_parts(folder: Path, manifest: Json) -> Iterator[Path]:
    """The parts of files of rows, which release 1.0 did not list."""
    if manifest["versions"]["durak-sim"] != FIRST_RELEASE or manifest["finished"]:
        return
    for name in manifest["files"]:
        if Path(name).name != GAMES:
            continue
        for file in (folder / name).parent.glob(f"{GAMES}.*"):
            if _is_part_of_first_release(file):
                yield file


# Tallies


def without_retired_tallies(stored: Block) -> Block:
    kept = {name: value for name, value in stored.tally.items() if not RETIRED_TALLY.fullmatch(name)}
    return Block(stored.start, stored.stop, Counter(kept))


def _patterns_added_since(stored: Block) -> list[re.Pattern[str]]:
    """The patterns in ADDED_TALLIES that match none of a stored block's tallies."""
    patterns = []
    for pattern in ADDED_TALLIES:
        if not any(pattern.fullmatch(name) for name in stored.tally):
            patterns.append(pattern)
    return patterns


def as_first_stored(replayed: Block, stored: Block) -> Block:
    """A block that has been replayed, without the tallies that have been added since it was stored."""
    added_patterns = _patterns_added_since(stored)
    tally = Counter[str]()
    added_habits = {}
    for name, value in replayed.tally.items():
        if not any(pattern.fullmatch(name) for pattern in added_patterns):
            tally[name] = value
        elif ".why." in name:
            added_habits[name] = value
    # Up to 1.2 the habits of an entrant on both teams were counted together.
    for name, value in added_habits.items():
        _, _, name_without_side = name.partition(".")
        tally += Counter({name_without_side: value})
    return Block(replayed.start, replayed.stop, tally)
