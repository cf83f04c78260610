"""A small GPU cluster's jobs, the series that HAMi's scheduler would export for them, and what they should cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from lab import oracle
from lab.api import Object
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.samples import Series, Span

GIB = 2**30

PROJECTS = {"vision": "research", "speech": "research", "search": "product"}
"""The project of each team's namespace."""

# As HAMi's own chart is scraped: without honorLabels, so these two name the scheduler and the workload is exported_*.
_TARGET = {"job": "hami-scheduler", "namespace": "kube-system", "pod": "hami-scheduler-0", "zone": "vGPU"}


@dataclass(frozen=True)
class Card:
    uuid: str
    model: str
    gibibytes: int


A100 = Card("GPU-0a10", "NVIDIA A100-SXM4-80GB", 80)
T4 = Card("GPU-0b04", "NVIDIA-Tesla T4", 16)
ASCEND = Card("node-2-Ascend310P-0", "Ascend310P", 21)


@dataclass(frozen=True)
class Job:
    namespace: str
    pod: str
    card: Card
    gibibytes: int
    start: int
    minutes: int

    @property
    def end(self) -> int:
        return self.start + self.minutes * MINUTE


_EVERY_DAY = (
    Job("vision", "train", A100, 48, start=1 * HOUR + 10 * MINUTE, minutes=9 * 60 + 25),
    Job("vision", "notebook", T4, 6, start=9 * HOUR + 3 * MINUTE, minutes=7 * 60 + 44),
    Job("speech", "finetune", A100, 32, start=18 * HOUR + 40 * MINUTE, minutes=11 * 60 + 7),
    Job("speech", "smoke-test", A100, 10, start=12 * HOUR + 59 * MINUTE, minutes=2),
    Job("speech", "transcribe", ASCEND, 12, start=6 * HOUR, minutes=14 * 60),
    Job("search", "rank", T4, 8, start=0, minutes=24 * 60),
    Job("search", "embed", ASCEND, 6, start=22 * HOUR + 15 * MINUTE, minutes=3 * 60 + 20),
)


def daily_jobs(start: int, end: int) -> list[Job]:
    """The same jobs every day, each time in new pods, from the day before `start`."""
    days = range(start // DAY * DAY - DAY, end, DAY)
    return [replace(j, pod=f"{j.pod}-{rfc3339(day)[:10]}", start=day + j.start) for day in days for j in _EVERY_DAY]


def exported(jobs: Iterable[Job], start: int, end: int) -> Iterator[Span]:
    """The scheduler lists its cards from `start` to `end`, and each job while it runs."""
    for card in (A100, T4, ASCEND):
        series = Series(
            "hami_gpu_memory_limit_bytes", node="node-1", device_uuid=card.uuid, device_type=card.model, **_TARGET
        )
        yield series.between(start, end, card.gibibytes * GIB)
    for job in jobs:
        holder = {"exported_namespace": job.namespace, "exported_pod": job.pod, "container_index": "0"}
        series = Series(
            "hami_vgpu_memory_allocated_bytes", node="node-1", device_uuid=job.card.uuid, **holder, **_TARGET
        )
        yield series.between(job.start, job.end, job.gibibytes * GIB)


def expected_bill(jobs: Iterable[Job], price: Object, start: int, end: int) -> dict[tuple[str, str], Decimal]:
    """What each (namespace, card model) owes for the hours in [start, end), at one of a CostModel's `prices`."""
    bill: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for job in jobs:
        rate = oracle.unit_price(price, PROJECTS[job.namespace], job.namespace, {"modelName": job.card.model})
        for hour in range(start, end, HOUR):
            minutes = (min(job.end, hour + HOUR) - max(job.start, hour)) // MINUTE
            if minutes > 0:
                quantity = oracle.gauge_quantity([job.gibibytes * GIB] * minutes, divisor=GIB)
                bill[job.namespace, job.card.model] += oracle.amount(quantity, rate)
    return dict(bill)
