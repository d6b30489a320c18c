"""A study's ledgers in Parquet: one row for each block and tally that is not zero."""

import io
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from durak_sim.common.errors import DurakError
from durak_sim.common.files import digest, write_file
from durak_sim.scheduler.ledger import Block, Ledger, Ledgers

# A tally is value + carry * CARRY: sums of squares can outgrow 64 bits before 10^12 games.
CARRY = 10**18
SCHEMA = pa.schema(
    {
        "job": pa.string(),
        "start": pa.int64(),
        "stop": pa.int64(),
        "tally": pa.string(),
        "value": pa.int64(),
        "carry": pa.int64(),
    }
)
# The file carries the hash of itself with this in the hash's place, so that an unfinished run is checked too.
_SEAL = b"durak-sim seal "
_BLANK = b"0" * 64


def _rows(ledgers: Ledgers) -> pa.Table:
    rows = [
        (label, block.start, block.stop, name, value % CARRY, value // CARRY)
        for label, ledger in ledgers.items()
        for block in ledger.blocks
        for name, value in [("deals", block.stop - block.start), *sorted(block.tally.items())]
    ]
    return pa.table(list(zip(*rows, strict=True)) or [()] * len(SCHEMA), schema=SCHEMA)


def is_tally_file(path: Path) -> bool:
    return path.is_file() and _SEAL in path.read_bytes()


class TallyFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._table = _rows({})
        self._deals: dict[str, int] = {}

    def read(self) -> Ledgers:
        content = self.path.read_bytes()
        before, found, after = content.rpartition(_SEAL)
        if not found or digest(before + _SEAL + _BLANK + after[64:]).encode() != after[:64]:
            raise DurakError(f"{self.path} is damaged: its contents do not match their hash.")
        return self.read_unchecked()

    def read_unchecked(self) -> Ledgers:
        ledgers: Ledgers = {}
        try:
            columns = pq.ParquetFile(self.path).read(SCHEMA.names).to_pydict().values()
            for label, start, stop, name, value, carry in zip(*columns, strict=True):
                blocks = ledgers.setdefault(label, Ledger()).blocks
                if not blocks or blocks[-1].start != start:
                    if not start == ledgers[label].deals < stop:
                        raise ValueError(f"the blocks of {label} have a gap at deal {start:,}")
                    blocks.append(Block(start, stop, Counter()))
                if name != "deals":
                    blocks[-1].tally[name] = value + carry * CARRY
        except (pa.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            raise DurakError(f"{self.path} is damaged: {error}") from None
        return ledgers

    def write(self, ledgers: Ledgers, final: bool = False) -> None:
        """Converts only the ledgers that have grown. The `final` file has the same bytes however it came about."""
        grown = {label: ledger for label, ledger in ledgers.items() if ledger.deals != self._deals.get(label, 0)}
        if final:
            table = _rows(dict(sorted(ledgers.items())))
        elif grown:
            kept = self._table.filter(pc.invert(pc.is_in(self._table["job"], pa.array(list(grown)))))
            table = pa.concat_tables([kept, _rows(grown)]).combine_chunks()
        else:
            return
        buffer = io.BytesIO()
        with pq.ParquetWriter(buffer, SCHEMA, compression="zstd") as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({"seal": _SEAL + _BLANK})
        content = buffer.getvalue()
        before, _, after = content.rpartition(_SEAL)
        write_file(self.path, before + _SEAL + digest(content).encode() + after[64:])
        self._table = table
        self._deals = {label: ledger.deals for label, ledger in ledgers.items()}
