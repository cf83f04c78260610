"""Many allocations, as a large cluster has them: four to a card, in 500 namespaces, on two models of card."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice

from lab.api import Object
from lab.clock import MINUTE
from lab.objects import billing_item, method, price
from lab.samples import Labels, encode_samples, encode_write_request
from lab.scenario import Lab

NAMESPACES = 500
MIB = 2**20
GIB = 2**30
MODELS = {"NVIDIA A100-SXM4-80GB": Decimal("0.12"), "NVIDIA-Tesla T4": Decimal("0.05")}
_SERIES_PER_WRITE = 2000


@dataclass(frozen=True)
class Allocation:
    number: int

    @property
    def card(self) -> str:
        return f"GPU-{self.number // 4:08x}-5c87-89ac-b1a6-7b53aa24b0ec"

    @property
    def namespace(self) -> str:
        return f"team-{self.number % NAMESPACES}"

    @property
    def model(self) -> str:
        return list(MODELS)[self.number // 4 % 2]

    @property
    def bytes(self) -> int:
        return (self.number % 16 + 1) * 1000 * MIB

    def labels(self, metric: str, name_label: str = "resource") -> dict[str, str]:
        name = f"{self.card}/{self.namespace}/train-{self.number}"
        return {"__name__": metric, name_label: name, "namespace": self.namespace, "label_modelName": self.model}


def fleet(count: int) -> list[Allocation]:
    return [Allocation(number) for number in range(count)]


def hourly_amount(count: int) -> Decimal:
    return sum((round(Decimal(a.bytes) / GIB * MODELS[a.model], 6) for a in fleet(count)), Decimal())


def slices_item(query: str = "slices", step: str = "1m", divisor: int = GIB) -> Object:
    return billing_item("slices", method(query, item="slices", divisor=divisor, meter={"step": step}))


def fleet_price(item: str = "slices", name: str = "Use") -> Object:
    (dear, high), (_, low) = MODELS.items()
    return price(item, str(low), name, overrides=[{"labels": {"modelName": [dear]}, "price": str(high)}])


def load(lab: Lab, series: Iterable[tuple[dict[str, str], float]], start: int, end: int, swing: int = 0) -> None:
    """Each series has its value, plus and minus `swing` by turns. It has no stale marker, so a later call may go on."""

    @cache
    def samples(value: float) -> bytes:
        scrapes = enumerate(range(start + MINUTE // 2, end, MINUTE))
        return encode_samples((at, struct.pack("<d", value + swing * (-1) ** n)) for n, at in scrapes)

    remaining = iter(series)
    while batch := list(islice(remaining, _SERIES_PER_WRITE)):
        encoded: list[tuple[Labels, bytes]] = [(tuple(sorted(names.items())), samples(value)) for names, value in batch]
        lab.prometheus.write(encode_write_request(encoded))


def load_slices(
    lab: Lab, count: int, start: int, end: int, metric: str = "slices", scale: int = 1, swing: int = 0
) -> None:
    load(lab, ((allocation.labels(metric), allocation.bytes * scale) for allocation in fleet(count)), start, end, swing)
