"""Many allocations, as a large cluster has them: four to a card, in 500 namespaces, on two models of card."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import islice

from lab.api import Object, Ref
from lab.clock import MINUTE
from lab.objects import billing_item, method, price
from lab.samples import Labels, encode_samples, encode_write_request
from lab.scenario import Lab

NAMESPACES = 500
MIB = 2**20
GIB = 2**30
MODELS = {"NVIDIA A100-SXM4-80GB": Decimal("0.12"), "NVIDIA-Tesla T4": Decimal("0.05")}
REPLICAS = 4
DIMENSIONS: list[Object] = [
    {"name": "team", "sources": [{"podLabel": "team"}]},
    {"name": "unit", "sources": [{"namespaceLabel": "unit"}]},
    {"name": "pool", "sources": [{"nodeLabel": "pool"}]},
]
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


def slices_item(query: str = "slices", step: str = "1m", divisor: int = GIB, *, pods: bool = False) -> Object:
    meter: Object = {"step": step, **({"mappers": {"pod": "pod", "device": "card"}} if pods else {})}
    return billing_item("slices", method(query, item="slices", divisor=divisor, meter=meter))


def held_slices(count: int, scale: int = 1) -> list[tuple[dict[str, str], float]]:
    return [({**a.labels("slices"), "pod": f"train-{a.number}", "card": a.card}, a.bytes * scale) for a in fleet(count)]


def kube_state(count: int) -> list[tuple[dict[str, str], float]]:
    """A pod for each allocation, in Deployments of which each namespace has two teams', on nodes of eight cards."""
    series = []
    for each in fleet(count):
        deployment, node = f"train-{each.number // NAMESPACES // REPLICAS}", f"node-{each.number // 32}"
        team = f"team-{each.number % 20}-{each.number // NAMESPACES // REPLICAS % 2}"
        pod = {"namespace": each.namespace, "pod": f"train-{each.number}", "uid": f"{each.number:036}"}
        owned = {"owner_is_controller": "true", "owner_name": f"{deployment}-5f", "owner_kind": "ReplicaSet"}
        above = {**owned, "owner_name": deployment, "owner_kind": "Deployment", "replicaset": f"{deployment}-5f"}
        series += [
            {"__name__": "kube_pod_info", **pod, "node": node},
            {"__name__": "kube_pod_owner", **pod, **owned},
            {"__name__": "kube_pod_labels", **pod, "label_team": team},
            {"__name__": "kube_replicaset_owner", "namespace": each.namespace, **above},
            {"__name__": "kube_node_labels", "node": node, "label_pool": f"pool-{each.number // 32 % 2}"},
        ]
    return [(dict(labels), 1) for labels in dict.fromkeys(tuple(labels.items()) for labels in series)]


def label_namespaces(lab: Lab) -> None:
    lab.api.apply(*(Ref("Namespace", f"team-{n}").new({"unit": f"unit-{n % 10}"}) for n in range(NAMESPACES)))


def fleet_price(item: str = "slices", name: str = "Use") -> Object:
    (dear, high), (_, low) = MODELS.items()
    return price(item, str(low), name, overrides=[{"labels": {"modelName": [dear]}, "price": str(high)}])


def load(
    lab: Lab,
    series: Iterable[tuple[dict[str, str], float]],
    start: int,
    end: int,
    swing: int = 0,
    interval: int = MINUTE,
) -> None:
    """Each series has its value, plus and minus `swing` by turns. It has no stale marker, so a later call may go on."""

    @cache
    def samples(value: float) -> bytes:
        scrapes = enumerate(range(start + MINUTE // 2, end, interval))
        return encode_samples((at, struct.pack("<d", value + swing * (-1) ** n)) for n, at in scrapes)

    remaining = iter(series)
    while batch := list(islice(remaining, _SERIES_PER_WRITE)):
        encoded: list[tuple[Labels, bytes]] = [(tuple(sorted(names.items())), samples(value)) for names, value in batch]
        lab.prometheus.write(encode_write_request(encoded))


def load_slices(
    lab: Lab, count: int, start: int, end: int, metric: str = "slices", scale: int = 1, swing: int = 0
) -> None:
    load(lab, ((allocation.labels(metric), allocation.bytes * scale) for allocation in fleet(count)), start, end, swing)
