"""The stored form of series, histograms and tables. Stored bytes outlive code: change it by a new version.

Version 1 is the byte 1, then one zstd frame with a checksum. All numbers are little-endian. The frame holds
a uint32 length, that many bytes of JSON, and then arrays:

    kind       JSON                                      arrays
    series     {"origin"}                                times, values
    histogram  {"total"}                                 lows, highs, counts
               {"total", "origin"} if it has intervals   the same, then times, rows, columns, counts
    table      {"columns": [[name, unit]], "rows"}       none

An array is a uint32 length n, then the three bytes `decimals`, `is_delta` and `width`, then `width` planes
of n bytes: the lowest byte of every word, then the next, and so on. With `decimals` 255 the words are
float64 bit patterns. Otherwise they are zigzag-coded int64, which are summed cumulatively if `is_delta`;
an array of floats is those integers divided by 10 ** `decimals`.
"""

import json
import struct
from itertools import chain
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from tailbook.measure.kinds import Column, Floats, Histogram, Intervals, Ints, Kind, Series, Table
from tailbook.measure.metric import Metric
from tailbook.measure.units import Better, Unit

_VERSION = b"\x01"
_LENGTH = struct.Struct("<I")
_ARRAY_HEAD = struct.Struct("<IBBB")
_RAW_FLOATS = 255
_MAX_DECIMALS = 12
_OWN_BLOCK_BYTES = 1024

_Parts = list[bytes]


def pack(m: Series | Histogram | Table) -> bytes:
    """Everything but the description (metric, unit, better, line), which is stored beside it."""
    head: dict[str, Any]
    if isinstance(m, Series):
        head, arrays = {"origin": m.origin}, [_floats(m.times), _floats(m.values)]
    elif isinstance(m, Histogram):
        head, arrays = {"total": m.total}, [_floats(m.lows), _floats(m.highs), _ints(m.counts)]
        if timed := m.intervals:
            head["origin"] = timed.origin
            arrays += [_floats(timed.times), _ints(timed.rows), _ints(timed.columns), _ints(timed.counts)]
    else:
        head, arrays = {"columns": [[column.name, column.unit] for column in m.columns], "rows": m.rows}, []
    text = json.dumps(head, separators=(",", ":")).encode()
    return _VERSION + _compress([_LENGTH.pack(len(text)), text, *chain.from_iterable(arrays)])


def _compress(parts: _Parts) -> bytes:
    """A long plane ends a block. Its bytes are then coded by their own frequencies, or copied if random."""
    stream = zstandard.ZstdCompressor(level=3, write_checksum=True).compressobj(sum(map(len, parts)))
    pieces = []
    for part in parts:
        pieces.append(stream.compress(part))
        if len(part) >= _OWN_BLOCK_BYTES:
            pieces.append(stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
    return b"".join([*pieces, stream.flush()])


def unpack(
    kind: Kind,
    data: bytes,
    *,
    metric: Metric,
    unit: Unit | None,
    better: Better | None,
    line: int,
    timed: bool = True,
) -> Series | Histogram | Table:
    """Unless `timed`, a histogram comes without its intervals, which are nearly all of the work."""
    if data[:1] != _VERSION:
        raise ValueError(f"{metric.key} is stored in a form that this version of Tailbook does not know")
    frame = _Frame(zstandard.decompress(memoryview(data)[1:]))
    described: dict[str, Any] = {"metric": metric, "unit": unit, "better": better, "line": line}
    head = frame.head
    if kind == "series":
        return Series(**described, times=frame.floats(), values=frame.floats(), origin=head["origin"])
    if kind == "histogram":
        return Histogram(
            **described,
            lows=frame.floats(),
            highs=frame.floats(),
            counts=frame.ints(),
            total=head["total"],
            intervals=frame.intervals() if timed and "origin" in head else None,
        )
    if kind == "table":
        columns = tuple(Column(*column) for column in head["columns"])
        return Table(**described, columns=columns, rows=tuple(map(tuple, head["rows"])))
    raise ValueError(f"a {kind} is not packed")


def _floats(values: Floats) -> _Parts:
    """Tools print few decimals, so most arrays are small integers in disguise."""
    values = np.ascontiguousarray(values, "<f8")
    if np.all(np.abs(values) < 2**53):
        for decimals in range(_MAX_DECIMALS + 1):
            if _as_integers(values[:16], decimals) is None:  # a cheap first look
                continue
            if (integers := _as_integers(values, decimals)) is not None:
                return _ints(integers, decimals)
    return _planes(values.view("<u8"), _RAW_FLOATS, is_delta=False)


def _as_integers(values: Floats, decimals: int) -> Ints | None:
    integers = np.rint(np.clip(values * 10**decimals, -(2**53), 2**53)).astype(np.int64)
    # Compared as bits, which tells -0.0 from 0.0.
    return integers if (integers / 10**decimals).tobytes() == values.tobytes() else None


def _ints(values: Ints, decimals: int = 0) -> _Parts:
    values = np.asarray(values, np.int64)
    plain, deltas = _zigzag(values), _zigzag(np.diff(values, prepend=0))
    is_delta = bool(deltas.sum(dtype=np.float64) < plain.sum(dtype=np.float64))
    return _planes(deltas if is_delta else plain, decimals, is_delta=is_delta)


def _zigzag(values: Ints) -> NDArray[np.uint64]:
    return ((values << 1) ^ (values >> 63)).astype("<u8")


def _planes(words: NDArray[np.uint64], decimals: int, *, is_delta: bool) -> _Parts:
    width = (int(words.max(initial=0)).bit_length() + 7) // 8
    planes = words.view(np.uint8).reshape(-1, 8)[:, :width].T
    return [_ARRAY_HEAD.pack(len(words), decimals, is_delta, width), *(plane.tobytes() for plane in planes)]


class _Frame:
    """Reads the parts of a decompressed frame in order."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset: int = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        self.head: dict[str, Any] = json.loads(data[_LENGTH.size : self._offset])

    def ints(self) -> Ints:
        return self._array()[0].astype(np.int64, copy=False)

    def floats(self) -> Floats:
        words, decimals = self._array()
        if decimals == _RAW_FLOATS:
            return words.view("<f8")
        return words / 10.0**decimals if decimals else words.astype(np.float64)

    def intervals(self) -> Intervals:
        origin = self.head["origin"]
        return Intervals(
            times=self.floats(), rows=self.ints(), columns=self.ints(), counts=self.ints(), origin=origin
        )

    def _array(self) -> tuple[NDArray[np.signedinteger], int]:
        length, decimals, is_delta, width = _ARRAY_HEAD.unpack_from(self._data, self._offset)
        self._offset += _ARRAY_HEAD.size
        # Decoded in the narrowest words that hold them: a day's heatmap has millions, of a byte or two.
        size = 8 if decimals == _RAW_FLOATS else next(size for size in (1, 2, 4, 8) if size >= width)
        planes = np.frombuffer(self._data, np.uint8, width * length, self._offset).reshape(width, length)
        self._offset += planes.size
        unsigned = planes[-1].astype(f"<u{size}") if width else np.zeros(length, f"<u{size}")
        for plane in planes[-2::-1]:
            unsigned <<= 8
            unsigned |= plane
        words = unsigned.view(f"<i{size}")
        if decimals == _RAW_FLOATS:
            return words, decimals
        signs = -(words & 1)
        unsigned >>= 1
        words ^= signs
        if not is_delta:
            return words, decimals
        sums = words.astype(np.int64, copy=False)
        return np.cumsum(sums, out=sums), decimals
