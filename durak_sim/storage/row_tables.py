"""The rows of single games and of single decisions as tables, for users' own analysis."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from durak_sim.common.errors import DurakError
from durak_sim.common.folder_names import GAMES, MOVES
from durak_sim.engine.pausable import LogRow
from durak_sim.engine.tally import row_width
from durak_sim.game.notation import move_name
from durak_sim.game.state import DEFEND, ENDINGS, Phase
from durak_sim.native.structs import Integers
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger, MoveRows, Rows
from durak_sim.views.flat import FlatView, column
from durak_sim.views.observation import actions_for, batch_of

MOVES_A_GROUP = 1 << 12  # each has hundreds of numbers


def _games(job: Job, first: int, rows: Rows) -> pa.Table:
    numbers = np.arange(first, first + len(rows))
    deal, index = np.divmod(numbers, job.games_per_deal)
    columns = {"game": numbers + 1, "deal": deal, "rotation": index.astype(np.int32)}
    columns["first_attacker"] = rows[:, 0].astype(np.int8)
    columns["rounds" if job.matches else "bouts"] = rows[:, 1].astype(np.int16)
    if not job.matches:
        columns["ending"] = pa.array(ENDINGS).take(rows[:, 2])
    names = pa.array([entrant.name for entrant in job.entrants])
    seats = np.array([seats for _, seats in job.seatings], np.int8)[index]
    for seat in range(job.rules.players):
        score, outcome, trumps = rows[:, row_width(seat) : row_width(seat + 1)].T
        columns[f"strategy_{seat}"] = names.take(seats[:, seat])
        columns[f"score_{seat}"] = score / job.score_unit
        columns[f"points_{seat}" if job.matches else f"place_{seat}"] = outcome.astype(
            np.int16 if job.outcome_bins < 2**15 else np.int32
        )
        columns[f"trumps_{seat}"] = trumps.astype(np.int8)
        if not job.matches:
            columns[f"fool_{seat}"] = rows[:, 3] >> seat & 1 == 1
    return pa.table(columns)


def _lists(array: NDArray[Any]) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])


def _texts(keys: Integers, name: Callable[[int], str]) -> pa.Array:
    distinct, places = np.unique(keys, return_inverse=True)
    return pa.array([name(key) for key in distinct.tolist()]).take(places)


def _moves(job: Job, rows: MoveRows, steps: Integers) -> pa.Table:
    played, rounds, moves = (rows[:, LogRow.fields[name].offset] for name in ("played", "round", "move"))
    (deal, index) = np.divmod(played, job.games_per_deal)
    flat_views = rows[:, : FlatView.size]
    batch = batch_of(flat_views, job.rules.players)
    phases = flat_views[:, column("phase")]
    entrants = np.array([seats for _, seats in job.seatings])[index, batch.seat]
    return pa.table(
        {
            "game": played + 1,
            "deal": deal,
            "round": (rounds + 1).astype(np.int16),
            "step": steps.astype(np.int32),
            "seat": batch.seat.astype(np.int8),
            "strategy": _texts(entrants, lambda entrant: job.entrants[entrant].name),
            "phase": _texts(phases, lambda phase: Phase(phase).name.lower()),
            "move": _texts(2 * moves + (phases == DEFEND), lambda key: move_name(key >> 1, bool(key & 1))),
            "action": actions_for(moves).astype(np.int8),
            "score": rows[:, -1] / job.score_unit,
            "noise": batch.noise,
            "observation": _lists(batch.observation),
            "mask": _lists(batch.mask),
        }
    )


def game_tables(job: Job, ledger: Ledger, first: int) -> Iterator[pa.Table]:
    """Tables of the ledger's games that are still in memory, after the `first` that are not."""
    for rows in ledger.rows:
        yield (table := _games(job, first, rows[: ledger.deals * job.games_per_deal - first]))
        first += len(table)


def move_tables(job: Job, ledger: Ledger, first: int) -> Iterator[pa.Table]:
    played, rounds = (LogRow.fields[name].offset for name in ("played", "round"))
    for held in ledger.moves:
        rows = held[held[:, played] < ledger.deals * job.games_per_deal]
        places = np.arange(len(rows))
        opens_round = np.diff(rows[:, [played, rounds]], axis=0, prepend=-1).any(axis=1)
        steps = places - np.maximum.accumulate(np.where(opens_round, places, 0)) + 1
        for start in range(0, len(rows), MOVES_A_GROUP):
            yield _moves(job, rows[start : start + MOVES_A_GROUP], steps[start : start + MOVES_A_GROUP])


class RowKind(NamedTuple):
    tables: Callable[[Job, Ledger, int], Iterator[pa.Table]]
    held: str  # the ledger's list
    group: int  # rows in each group of the file


ROW_KINDS = {GAMES: RowKind(game_tables, "rows", 1 << 16), MOVES: RowKind(move_tables, "moves", MOVES_A_GROUP)}


def frame_in_memory(name: str, job: Job, ledger: Ledger) -> Any:
    return pa.concat_tables(ROW_KINDS[name].tables(job, ledger, 0)).to_pandas()


def frame_on_disk(path: Path) -> Any:
    try:
        return pq.ParquetFile(path).read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise DurakError(f"cannot read {path}: {error}") from None
