"""A table as the bytes of a file, in pieces."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tailbook.results.comparing import spreadsheet
from tailbook.results.export.scope import Format
from tailbook.results.export.tables import Table

_PIECE_BYTES = 2**20


def write(table: Table, format: Format) -> Iterator[bytes]:
    return {"csv": _csv, "json": _json, "parquet": _parquet}[format](table)


def _csv(table: Table) -> Iterator[bytes]:
    yield pl.DataFrame(schema=list(map(spreadsheet.inert, table.schema))).write_csv().encode()
    for frame in table.frames:
        inert = frame.with_columns(pl.col(pl.String).str.replace(spreadsheet.FORMULA, "'$0"))
        yield inert.write_csv(include_header=False, datetime_format="%Y-%m-%dT%H:%M:%S%.fZ").encode()


def _json(table: Table) -> Iterator[bytes]:
    yield b"["
    for index, frame in enumerate(table.frames):
        # JSON has no line break within a value, so these are the ends of rows.
        yield (",\n" if index else "\n").encode() + frame.write_ndjson().rstrip().replace(
            "\n", ",\n"
        ).encode()
    yield b"\n]\n"


def _parquet(table: Table) -> Iterator[bytes]:
    """By way of the disk, since Polars cannot add to a Parquet file, and the rows may not fit in memory."""
    with tempfile.TemporaryDirectory(prefix="tailbook-export-") as folder:
        parts, whole = [Path(folder, "0")], Path(folder, "whole")
        pl.DataFrame(schema=table.schema).write_parquet(parts[0])
        for frame in table.frames:
            parts.append(Path(folder, str(len(parts))))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
            yield b""  # lets the server notice a reader who has gone
        pl.scan_parquet(parts, glob=False).sink_parquet(whole)
        with whole.open("rb") as file:
            while piece := file.read(_PIECE_BYTES):
                yield piece
