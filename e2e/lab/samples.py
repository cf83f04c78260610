"""Made-up history for Prometheus, and its encoding as a remote-write request."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lab.clock import HOUR, MINUTE

Labels = tuple[tuple[str, str], ...]

WRITE_HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}

# The NaN with which Prometheus marks the end of a series.
_STALE = (0x7FF0_0000_0000_0002).to_bytes(8, "little")


@dataclass(frozen=True)
class Span:
    """A series holding one value between two whole minutes.

    A query sees it at each whole minute after `start`, up to and including `end`: as many points as it has minutes.
    """

    labels: Labels
    value: float
    start: int
    end: int

    def samples(self) -> Iterator[tuple[int, bytes]]:
        """A scrape in the middle of each minute, then the stale marker."""
        value = struct.pack("<d", self.value)
        yield from ((moment, value) for moment in range(self.start + MINUTE // 2, self.end, MINUTE))
        yield self.end + MINUTE // 2, _STALE


class Series:
    def __init__(self, metric: str, /, **labels: str) -> None:
        self._labels = tuple(sorted({"__name__": metric, **labels}.items()))

    def between(self, start: int, end: int, value: float = 1) -> Span:
        return Span(self._labels, value, start, end)

    def during(self, hour: int, value: float = 1, minutes: tuple[int, int] = (0, HOUR // MINUTE)) -> Span:
        return self.between(hour + minutes[0] * MINUTE, hour + minutes[1] * MINUTE, value)


def card(resource: str, namespace: str = "team", **labels: str) -> Series:
    """A series that `objects.billing_item("cards")` meters."""
    return Series("cards", resource=resource, namespace=namespace, **labels)


def write_request(spans: Iterable[Span], after: float = -math.inf, until: float = math.inf) -> bytes:
    """The samples within (after, until], as a compressed prometheus.WriteRequest; empty when there are none."""
    history: dict[Labels, dict[int, bytes]] = defaultdict(dict)
    # In order of time, so that a span overwrites the stale marker of the one that it continues.
    for span in sorted(spans, key=lambda span: span.start):
        if span.start < until and span.end + MINUTE > after:
            history[span.labels].update(sample for sample in span.samples() if after < sample[0] <= until)
    series = [(labels, encode_samples(sorted(samples.items()))) for labels, samples in history.items() if samples]
    return encode_write_request(series) if series else b""


def encode_samples(samples: Iterable[tuple[int, bytes]]) -> bytes:
    double_1, varint_2 = bytes([1 << 3 | 1]), bytes([2 << 3])
    return b"".join(_nested(2, double_1 + value + varint_2 + _varint(at * 1000)) for at, value in samples)


def encode_write_request(series: Iterable[tuple[Labels, bytes]]) -> bytes:
    """Each series has its samples from `encode_samples`."""
    return _snappy(b"".join(_nested(1, _encode_labels(labels) + samples) for labels, samples in series))


def _encode_labels(labels: Labels) -> bytes:
    return b"".join(_nested(1, _nested(1, name.encode()) + _nested(2, value.encode())) for name, value in labels)


def _nested(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _snappy(data: bytes) -> bytes:
    """Snappy's block format allows a block of nothing but literals, which takes no compressor."""
    size, two_byte_length = 1 << 16, bytes([61 << 2])
    chunks = (data[offset : offset + size] for offset in range(0, len(data), size))
    return _varint(len(data)) + b"".join(two_byte_length + struct.pack("<H", len(c) - 1) + c for c in chunks)
