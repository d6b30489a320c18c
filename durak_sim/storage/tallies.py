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

CARRY = 10**18  # a tally is value + carry * CARRY, since sums of squares can outgrow 64 bits before 10^12 games
DEALS = "deals"  # each block starts with a row of this name, which holds the block's size and is not a tally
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
# The file carries its own hash, its *seal*, so that an unfinished run is checked too.
SEAL_MARK = b"durak-sim seal "  # the hash follows this
HASH_LENGTH = 64  # hexadecimal digits of SHA-256
BLANK_HASH = b"0" * HASH_LENGTH  # stands in the hash's place while the file is hashed


def _with_hash(content: bytes, file_hash: bytes) -> bytes:
    """The content of a file, with this hash in place of the one in its seal."""
    before, _, after = content.rpartition(SEAL_MARK)
    return before + SEAL_MARK + file_hash + after[HASH_LENGTH:]


def _sealed(content: bytes) -> bytes:
    """The content of a file, with the right hash in its seal."""
    blank = _with_hash(content, BLANK_HASH)
    return _with_hash(content, digest(blank).encode())


def _as_table(ledgers: Ledgers) -> pa.Table:
    rows = []
    for label, ledger in ledgers.items():
        for block in ledger.blocks:
            counts = [(DEALS, block.stop - block.start), *sorted(block.tally.items())]
            for name, count in counts:
                carry, value = divmod(count, CARRY)
                rows.append((label, block.start, block.stop, name, value, carry))
    if not rows:
        return pa.table([() for _ in SCHEMA], schema=SCHEMA)
    columns = list(zip(*rows, strict=True))
    return pa.table(columns, schema=SCHEMA)


def _as_ledgers(table: pa.Table) -> Ledgers:
    ledgers: Ledgers = {}
    columns = table.to_pydict().values()
    for label, start, stop, name, value, carry in zip(*columns, strict=True):
        ledger = ledgers.setdefault(label, Ledger())
        opens_block = not ledger.blocks or ledger.blocks[-1].start != start
        if opens_block:
            if start != ledger.deals or not ledger.deals < stop:
                raise ValueError(f"the blocks of {label} have a gap at deal {start:,}")
            ledger.blocks.append(Block(start, stop, Counter()))
        if name != DEALS:
            ledger.blocks[-1].tally[name] = value + carry * CARRY
    return ledgers


def _as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    with pq.ParquetWriter(buffer, SCHEMA, compression="zstd") as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"seal": SEAL_MARK + BLANK_HASH})
    return _sealed(buffer.getvalue())


def is_tally_file(path: Path) -> bool:
    return path.is_file() and SEAL_MARK in path.read_bytes()


class TallyFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._written_table = _as_table({})
        self._written_deals: dict[str, int] = {}  # by the label of a ledger

    def read(self) -> Ledgers:
        """Returns the ledgers. Raises DurakError if the file does not match its own hash."""
        content = self.path.read_bytes()
        if SEAL_MARK not in content or content != _sealed(content):
            raise DurakError(f"{self.path} is damaged: its contents do not match their hash.")
        return self.read_unchecked()

    def read_unchecked(self) -> Ledgers:
        """Reads the file without checking its hash."""
        try:
            table = pq.ParquetFile(self.path).read(SCHEMA.names)
            return _as_ledgers(table)
        except (pa.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            raise DurakError(f"{self.path} is damaged: {error}") from None

    def _updated_table(self, grown: Ledgers) -> pa.Table:
        """The table that was last written, with new rows for the ledgers that have grown."""
        is_outdated = pc.is_in(self._written_table["job"], pa.array(list(grown)))
        unchanged = self._written_table.filter(pc.invert(is_outdated))
        return pa.concat_tables([unchanged, _as_table(grown)]).combine_chunks()

    def write(self, ledgers: Ledgers, final: bool = False) -> None:
        """Writes the ledgers to the file, converting only those that have grown since the last write.

        A `final` write converts them all and sorts them, so the bytes do not depend on when earlier saves happened.
        """
        grown = {}
        for label, ledger in ledgers.items():
            if ledger.deals != self._written_deals.get(label, 0):
                grown[label] = ledger
        if final:
            by_label = dict(sorted(ledgers.items()))
            table = _as_table(by_label)
        elif grown:
            table = self._updated_table(grown)
        else:
            return
        write_file(self.path, _as_parquet(table))
        self._written_table = table
        self._written_deals = {label: ledger.deals for label, ledger in ledgers.items()}
