"""HdrHistogram's compressed encodings V0, V1 and V2. The hdrhistogram package reads only the last."""

import base64
import struct
import zlib

import numpy as np

from tailbook.measure.histograms import log_linear_edges
from tailbook.measure.kinds import Floats, Ints

_MAX_BYTES = 8 << 20
_V0, _V1, _V2 = 0x1C849308, 0x1C849301, 0x1C849303  # bits 4 to 7 of a cookie hold the size of a count
_HEADS = {_V0: struct.Struct(">4xiq16x"), _V1: struct.Struct(">12xiq16x"), _V2: struct.Struct(">12xiq16x")}
_MAX_COUNT = 10**13


def decode(encoded: str) -> tuple[Floats, Floats, Ints]:
    """Edges and counts of the buckets that counted anything. Raises ValueError with the cause."""
    if not encoded.startswith("HIST"):
        raise ValueError("it is not a histogram of whole numbers")
    inflater = zlib.decompressobj()
    try:
        payload = inflater.decompress(base64.b64decode(encoded, validate=True)[8:], _MAX_BYTES)
    except (ValueError, zlib.error) as error:
        raise ValueError("it is cut short or garbled") from error
    if not inflater.eof:
        raise ValueError("it is cut short, or unpacks to more than 8 MiB")
    cookie = int.from_bytes(payload[:4])
    version, word = cookie & ~0xF0, (cookie >> 4) & 0xE
    if (
        version not in _HEADS
        or len(payload) < _HEADS[version].size
        or not (version == _V2 or word in (2, 4, 8))
    ):
        raise ValueError("its encoding is not known")
    digits, lowest = _HEADS[version].unpack_from(payload)
    body = payload[_HEADS[version].size :]
    if version == _V2:
        slots, counts = _run_lengths(body)
    else:
        every = np.frombuffer(body, f">i{word}", len(body) // word)
        slots = np.flatnonzero(every)
        counts = every[slots].astype(np.int64)
    if not 0 <= digits <= 5 or lowest < 1 or ((counts < 0) | (counts > _MAX_COUNT)).any():
        raise ValueError("it is garbled")
    return (*_edges(slots, digits, lowest), counts)


def _run_lengths(body: bytes) -> tuple[Ints, Ints]:
    """ZigZag LEB128 numbers, in which a negative one stands for that many empty slots."""
    data = np.frombuffer(body, np.uint8).astype(np.int64)
    if not len(data):
        return data, data
    ends = np.flatnonzero(data < 128) + 1
    starts = np.append(0, ends[:-1])
    if data[-1] >= 128 or (ends - starts).max() > 7:
        raise ValueError("it is garbled")
    numbers = np.add.reduceat(
        (data & 127) << 7 * (np.arange(len(data)) - starts.repeat(ends - starts)), starts
    )
    numbers = (numbers >> 1) ^ -(numbers & 1)
    slots = np.cumsum(np.clip(-numbers, 1, 1 << 32)) - 1
    return slots[numbers > 0], numbers[numbers > 0]


def _edges(slots: Ints, digits: int, lowest: int) -> tuple[Floats, Floats]:
    """Each doubling has 2 ** half_bits slots, enough for `digits` digits; the first has twice that."""
    half_bits = max((2 * 10**digits - 1).bit_length(), 1) - 1
    if len(slots) and slots[-1] >> half_bits > 64:
        raise ValueError("it is garbled")
    narrowest = 2.0 ** (lowest.bit_length() - 1)
    lows, highs = (log_linear_edges(each, 1 << half_bits) * narrowest for each in (slots, slots + 1))
    if (lows >= 2.0**63).any():
        raise ValueError("it is garbled")
    return lows, highs
