"""All that is special about the run folders of earlier releases."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from durak_sim.common.folder_names import GAMES, SOURCES
from durak_sim.common.version import __version__
from durak_sim.players.identity.source import BUILT_IN, Source
from durak_sim.records.matches import with_unit
from durak_sim.rules import Rules
from durak_sim.scheduler.ledger import Block
from durak_sim.scheduler.seatings import two_alternate
from durak_sim.stats.estimates import Estimate

FIRST_RELEASE = "1.0.0"
# By the last release that worked them out otherwise, the keys of a result under which a figure may have been corrected.
CORRECTED = {
    (1, 0): {"elo", "nash", "beats", "cycles", "mistakes"},
    (1, 3): {"low", "high", "tables"},  # some intervals went beyond what can happen
}
REWORDED = {"position", "sentence", "how"}  # the keys of texts that are now said otherwise
# Each pattern has some tallies that a release added together.
ADDED_TALLIES = [
    re.compile(r".*\.(won|level)"),
    re.compile(r"side.*"),
    re.compile(r"side\.passed\..*"),
    re.compile(r"start\d+\..*"),
    re.compile(r"strategy\d+\.moves"),
]
RETIRED_TALLY = re.compile(r"side\.match\..*")  # up to 1.3 it counted a score again after a round that added no point


def _upgraded_source(stored: dict[str, Any]) -> dict[str, Any]:
    """Up to 1.2 it listed the built-ins' files, named files from the top of its copies, and had some by guess."""
    if "folder" in stored:
        return stored
    if stored["origin"] == BUILT_IN:
        return {"origin": BUILT_IN, "variable": stored.get("variable", "")}
    inner = posixpath.dirname(stored["main"])
    names = {name: posixpath.relpath(f"/{name}", f"/{inner}") for name in stored["files"]}
    own = [name for name in stored["files"] if not name.startswith("built-in/")]
    # Up to 1.1 any file could be a stray, such as the script that started the command.
    guessed = [name for name in stored["late"] if not name.endswith(".py")] if "late" in stored else own
    return {key: value for key, value in stored.items() if key != "late"} | {
        "main": posixpath.basename(stored["main"]),
        "files": {names[name]: stored["files"][name] for name in own},
        "folder": posixpath.normpath(f"{SOURCES}/{stored['hash'][:16]}/{inner}"),
        "volatile": [names[name] for name in guessed],
    }


def upgraded_entrant(stored: dict[str, Any]) -> dict[str, Any]:
    """An entrant of a manifest, with the keys that earlier releases lacked."""
    usual = {"spec": stored["name"], "label": "", "local_address": stored["address"], "local_spec": stored["name"]}
    return usual | stored | {"source": _upgraded_source(stored["source"])}


def _without_matches(options: Any) -> dict[str, Any]:
    """The options of a study, with each game that they hold as a round by itself."""
    line = {"line": with_unit(options["line"], "round")} if options.get("line") else {}
    return options | line | ({"read": list(map(_without_matches, options["read"]))} if "read" in options else {})


def _former_defaults(entry: dict[str, Any]) -> dict[str, Any]:
    """The options that now ask for what a study did by itself up to 1.3."""
    options = entry["options"]
    rules = Rules(**entry["rules"])
    if entry["kind"] == "compare" and "alone" not in options:
        return {"alone": not (rules.two_sided or entry["against"])}
    if options.get("seating") == "fair" and entry["method"] == 1 and not rules.teams:
        names = [one["name"] for one in entry["strategies"]]
        plays = [json.dumps([one["address"], one["values"]]) for one in entry["strategies"]]
        has_two_halves = list(Counter(plays).values()) == [len(plays) / 2] * 2
        if has_two_halves and not two_alternate(names):
            return {"seating": "neighbours"}
    return {}


def upgraded_study(entry: dict[str, Any], result: Path) -> dict[str, Any]:
    """A study of a manifest, with the keys that earlier releases lacked. `result` is the path of its JSON."""
    exhibits = dict(entry.get("exhibits", {}))
    if "examples" in exhibits:  # up to 1.2 each had its frame beside it
        exhibits["examples"] = [one[0] if isinstance(one, list) else one for one in exhibits["examples"]]
    entry = {"method": 1, "unsteady": [], "withheld": []} | entry | {"exhibits": exhibits}
    if entry["method"] == 1:  # up to 1.2 a round was judged alone, even in a match
        entry["options"] = _without_matches(entry["options"])
    options: Any = entry["options"]
    entry["options"] = options | _former_defaults(entry)
    if entry["kind"] == "analyze" and not entry["found"] and result.is_file():
        entry["found"] = json.loads(result.read_bytes())
    return entry


def upgraded_training(stored: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """The settings of a training. Up to 1.2 an opponent's hash covered the built-ins' files, so it says nothing now."""
    older = (name for name, value in stored.items() if name in now and isinstance(value, dict) and "source" in value)
    rules = {"rule": Rules(**stored["rule"]).model_dump(mode="json")} if "rule" in stored else {}  # with later options
    return {"size": "small"} | stored | rules | {name: now[name] for name in older}


def was_corrected(version: str, keys: tuple[str, ...]) -> bool:
    """Whether we work out the figure under these keys better than that version did."""
    release = tuple(map(int, version.split(".")[:2]))
    return any(release <= last and not corrected.isdisjoint(keys) for last, corrected in CORRECTED.items())


def keeps_its_figures(version: str) -> bool:
    """Whether a folder's JSON stays as that version wrote it. The first release's is drawn again, to correct it."""
    return version not in (FIRST_RELEASE, __version__)


def as_written(now: Any, written: Any) -> Any:
    """A result's data with each figure that a folder has stored in place of ours, and with the keys added since."""
    if isinstance(now, Estimate) and isinstance(written, dict):
        return Estimate(**written)
    if isinstance(now, dict) and isinstance(written, dict):
        return {key: as_written(item, written[key]) if key in written else item for key, item in now.items()}
    if isinstance(now, list | tuple) and isinstance(written, list) and len(now) == len(written):
        return list(map(as_written, now, written))
    return written


def describes(folder: Path, old: Source, pieces: tuple[str, ...]) -> bool:
    """Whether another release stored a notebook's player with this source. Its text may have gaps and strays."""
    with suppress(OSError, UnicodeError):
        stored = (folder / old.folder / old.main).read_text("utf-8")
        return all(piece in stored or (piece[0] == "#" and piece.split("=")[0] not in stored) for piece in pieces)
    return False


def unlisted_parts(folder: Path, manifest: dict[str, Any]) -> Iterator[Path]:
    """The parts of a file of rows that release 1.0 did not list. Each starts with the game that its name says."""
    if manifest["versions"]["durak-sim"] != FIRST_RELEASE or manifest["finished"]:
        return
    import pyarrow as pa
    import pyarrow.parquet as pq

    for path in (folder / name for name in manifest["files"] if Path(name).name == GAMES):
        for part in path.parent.glob(f"{GAMES}.*"):
            with suppress(pa.ArrowException, OSError, LookupError, ValueError):
                if pq.read_table(part, columns=["game", "rotation"])["game"][0].as_py() == int(part.suffix[1:]) + 1:
                    yield part


def without_retired_tallies(stored: Block) -> Block:
    kept = {name: value for name, value in stored.tally.items() if not RETIRED_TALLY.fullmatch(name)}
    return Block(stored.start, stored.stop, Counter(kept))


def as_first_stored(again: Block, stored: Block) -> Block:
    """A block that has been replayed, without the tallies that have been added since it was stored."""
    added = [pattern for pattern in ADDED_TALLIES if not any(map(pattern.fullmatch, stored.tally))]
    kept = {name: value for name, value in again.tally.items() if not any(one.fullmatch(name) for one in added)}
    # Up to 1.2 the habits of an entrant on both teams were counted together.
    pooled = [
        (name.partition(".")[2], value) for name, value in again.tally.items() if name not in kept and ".why." in name
    ]
    return Block(again.start, again.stop, sum((Counter(dict([one])) for one in pooled), Counter(kept)))
