"""All that is special about the run folders of earlier releases."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from durak_sim.engine.tally_layout import MATCH_WINS
from durak_sim.folder_names import GAMES
from durak_sim.identity.fingerprint import BUILT_IN_LINE
from durak_sim.identity.source import PYTHON, Source
from durak_sim.jobs.ledger import Block

FIRST_RELEASE = "1.0.0"
# The keys of a result under which a figure of that release may have been corrected.
CORRECTED = {"low", "high", "elo", "nash", "beats", "cycles", "mistakes"}
REWORDED = "position"  # the key of a text that now says more
_WINS = tuple(f".{name}" for name in MATCH_WINS)


class LooseSource(Source):
    """A source of release 1.1 or earlier. It lacked late files, and could list strays such as the main script."""

    def changed_files(self, now: Source) -> list[str]:
        return [name for name in super().changed_files(now) if name in now.files and name not in now.late]


def upgraded_entrant(stored: dict[str, Any]) -> dict[str, Any]:
    """An entrant of a manifest, with its source made, and with the keys that release 1.0 lacked."""
    usual = {"spec": stored["name"], "label": "", "local_address": stored["address"], "local_spec": stored["name"]}
    source = {"variable": "", "fingerprint": ""} | stored["source"]
    base = {"base": upgraded_entrant(stored["base"])} if "base" in stored else {}
    return usual | stored | base | {"source": (Source if "late" in source else LooseSource)(**source)}


def was_corrected(version: str, keys: tuple[str, ...]) -> bool:
    """Whether we work out the figure under these keys better than that version did."""
    return version == FIRST_RELEASE and not CORRECTED.isdisjoint(keys)


def describes(folder: Path, old: Source, pieces: tuple[str, ...]) -> bool:
    """Whether release 1.0 stored a notebook's strategy of this fingerprint. That text had gaps and strays."""
    with suppress(OSError, UnicodeError):
        if pieces and old.origin == PYTHON and not old.fingerprint:
            stored = (folder / old.folder / Path(old.main).name).read_text("utf-8")
            told = (piece for piece in pieces if BUILT_IN_LINE not in piece)
            return all(piece in stored or (piece[0] == "#" and piece.split("=")[0] not in stored) for piece in told)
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


def counts_wins(block: Block) -> bool:
    """Whether it has the tallies of matches won outright and shared, which releases up to 1.1 lacked."""
    return any(name.endswith(_WINS) for name in block.tally)


def without_wins(block: Block) -> Block:
    kept = {name: value for name, value in block.tally.items() if not name.endswith(_WINS)}
    return Block(block.start, block.stop, Counter(kept))
