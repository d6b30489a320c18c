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

GAMES_A_GROUP = 1 << 16  # rows in each group of a Parquet file
MOVES_A_GROUP = 1 << 12  # fewer, since a decision's row has hundreds of numbers
INT16_LIMIT = 2**15  # the first number that needs a wider column

# The columns of a logged decision that come after its flat View.
GAME_COLUMN = LogRow.fields["played"].offset
ROUND_COLUMN = LogRow.fields["round"].offset
MOVE_COLUMN = LogRow.fields["move"].offset
SCORE_COLUMN = -1  # the job adds it at the end


def _entrants_by_seat(job: Job) -> Integers:
    """The entrant in each seat, with a row for each game of a deal."""
    return np.array([game.seated for game in job.dealt_games])


# Games


def _games_table(job: Job, games_before: int, rows: Rows) -> pa.Table:
    games = np.arange(games_before, games_before + len(rows))
    deals, rotations = np.divmod(games, job.games_per_deal)
    first_attackers, lengths, endings, fools = rows[:, : row_width(0)].T
    length_name = "rounds" if job.matches else "bouts"
    columns = {
        "game": games + 1,
        "deal": deals,
        "rotation": rotations.astype(np.int32),
        "first_attacker": first_attackers.astype(np.int8),
        length_name: lengths.astype(np.int16),
    }
    if not job.matches:
        columns["ending"] = pa.array(ENDINGS).take(endings)

    names = pa.array([entrant.name for entrant in job.entrants])
    entrants = _entrants_by_seat(job).astype(np.int8)[rotations]
    outcome_name = "points" if job.matches else "place"
    outcome_type = np.int16 if job.outcome_bins < INT16_LIMIT else np.int32
    for seat in range(job.rules.players):
        scores, outcomes, trumps = rows[:, row_width(seat) : row_width(seat + 1)].T
        columns[f"strategy_{seat}"] = names.take(entrants[:, seat])
        columns[f"score_{seat}"] = scores / job.score_unit
        columns[f"{outcome_name}_{seat}"] = outcomes.astype(outcome_type)
        columns[f"trumps_{seat}"] = trumps.astype(np.int8)
        if not job.matches:
            columns[f"fool_{seat}"] = (fools >> seat) & 1 == 1  # `fools` has a bit for each seat
    return pa.table(columns)


def game_tables(job: Job, ledger: Ledger, games_before: int) -> Iterator[pa.Table]:
    """Tables of the ledger's games that are still in memory, after the `games_before` that are not."""
    for rows in ledger.rows:
        tallied_games = ledger.deals * job.games_per_deal
        table = _games_table(job, games_before, rows[: tallied_games - games_before])
        yield table
        games_before += len(table)


# Decisions


def _as_lists(array: NDArray[Any]) -> pa.Array:
    """A column that has a list for each row of the array."""
    _, width = array.shape
    return pa.FixedSizeListArray.from_arrays(array.ravel(), width)


def _as_texts(keys: Integers, text_of: Callable[[int], str]) -> pa.Array:
    """A column with the text of each key. `text_of` is called only once for equal keys."""
    distinct_keys, places = np.unique(keys, return_inverse=True)
    texts = [text_of(key) for key in distinct_keys.tolist()]
    return pa.array(texts).take(places)


def _move_names(moves: Integers, phases: Integers) -> pa.Array:
    """A column with each move's name. The name depends on whether the mover defends, so each key encodes both."""

    def name_of(key: int) -> str:
        move, defends = divmod(key, 2)
        return move_name(move, bool(defends))

    keys = 2 * moves + (phases == DEFEND)
    return _as_texts(keys, name_of)


def _moves_table(job: Job, rows: MoveRows, steps: Integers) -> pa.Table:
    games = rows[:, GAME_COLUMN]
    rounds = rows[:, ROUND_COLUMN]
    moves = rows[:, MOVE_COLUMN]
    deals, rotations = np.divmod(games, job.games_per_deal)
    flat_views = rows[:, : FlatView.size]
    batch = batch_of(flat_views, job.rules.players)
    phases = flat_views[:, column("phase")]
    entrants = _entrants_by_seat(job)[rotations, batch.seat]
    return pa.table(
        {
            "game": games + 1,
            "deal": deals,
            "round": (rounds + 1).astype(np.int16),
            "step": steps.astype(np.int32),
            "seat": batch.seat.astype(np.int8),
            "strategy": _as_texts(entrants, lambda entrant: job.entrants[entrant].name),
            "phase": _as_texts(phases, lambda phase: Phase(phase).name.lower()),
            "move": _move_names(moves, phases),
            "action": actions_for(moves).astype(np.int8),
            "score": rows[:, SCORE_COLUMN] / job.score_unit,
            "noise": batch.noise,
            "observation": _as_lists(batch.observation),
            "mask": _as_lists(batch.mask),
        }
    )


def _step_numbers(rows: MoveRows) -> Integers:
    """The number of each decision within its round, from 1."""
    places = np.arange(len(rows))
    game_and_round = rows[:, [GAME_COLUMN, ROUND_COLUMN]]
    opens_round = np.diff(game_and_round, axis=0, prepend=-1).any(axis=1)
    start_of_round = np.maximum.accumulate(np.where(opens_round, places, 0))
    return places - start_of_round + 1


def move_tables(job: Job, ledger: Ledger, games_before: int) -> Iterator[pa.Table]:
    """Tables of the ledger's decisions that are still in memory. `games_before` is unused: a row has its game."""
    for held in ledger.moves:
        tallied_games = ledger.deals * job.games_per_deal
        rows = held[held[:, GAME_COLUMN] < tallied_games]
        steps = _step_numbers(rows)
        for start in range(0, len(rows), MOVES_A_GROUP):
            stop = start + MOVES_A_GROUP
            yield _moves_table(job, rows[start:stop], steps[start:stop])


# Both


class RowKind(NamedTuple):
    tables: Callable[[Job, Ledger, int], Iterator[pa.Table]]
    held_by: Callable[[Ledger], list[Any]]  # the ledger's list of the rows that are still in memory
    group_size: int


ROW_KINDS = {
    GAMES: RowKind(game_tables, lambda ledger: ledger.rows, GAMES_A_GROUP),
    MOVES: RowKind(move_tables, lambda ledger: ledger.moves, MOVES_A_GROUP),
}


def frame_in_memory(name: str, job: Job, ledger: Ledger) -> Any:
    """The data frame that the file of this name would hold, from a ledger that has all its rows."""
    tables = ROW_KINDS[name].tables(job, ledger, 0)  # no games come before these
    return pa.concat_tables(tables).to_pandas()


def frame_on_disk(path: Path) -> Any:
    try:
        return pq.ParquetFile(path).read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise DurakError(f"cannot read {path}: {error}") from None
