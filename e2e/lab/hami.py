"""A small GPU cluster's jobs, what HAMi and kube-state-metrics would export for them, and what they should cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from lab import oracle
from lab.api import Object
from lab.clock import DAY, HOUR, MINUTE, rfc3339
from lab.samples import Series, Span

GIB = 2**30
IDLE = "__idle__"

PROJECTS = {"vision": "research", "speech": "research", "search": "product"}
"""The project of each namespace."""

# As HAMi's own chart is scraped: without honorLabels, so these two name the scheduler and the workload is exported_*.
_TARGET = {"job": "hami-scheduler", "namespace": "kube-system", "pod": "hami-scheduler-0", "zone": "vGPU"}

# What a workload makes its pods through, with the metric and the label that list that object's owner.
_BETWEEN = {
    "Deployment": ("ReplicaSet", "kube_replicaset_owner", "replicaset"),
    "CronJob": ("Job", "kube_job_owner", "job_name"),
}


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
    workload: str = ""
    team: str = ""
    """The pod's label, if it has one."""
    cores: int = 1

    @property
    def end(self) -> int:
        return self.start + self.minutes * MINUTE

    def minutes_in(self, hour: int) -> int:
        return max(0, min(self.end, hour + HOUR) - max(self.start, hour)) // MINUTE


_EVERY_DAY = (
    Job("vision", "train", A100, 48, 1 * HOUR + 10 * MINUTE, 9 * 60 + 25, "CronJob/train", "models", cores=12),
    Job("vision", "notebook", T4, 6, 9 * HOUR + 3 * MINUTE, 7 * 60 + 44, "StatefulSet/notebook", cores=2),
    Job("speech", "finetune", A100, 32, 18 * HOUR + 40 * MINUTE, 11 * 60 + 7, "CronJob/finetune", "models", cores=8),
    Job("speech", "smoke-test", A100, 10, 12 * HOUR + 59 * MINUTE, 2, "CronJob/smoke-test", "serving"),
    Job("speech", "transcribe", ASCEND, 12, 6 * HOUR, 14 * 60, "Deployment/transcribe", "serving", cores=4),
    Job("search", "rank", T4, 8, 0, 24 * 60, "Deployment/rank", "serving", cores=4),
    Job("search", "embed", ASCEND, 6, 22 * HOUR + 15 * MINUTE, 3 * 60 + 20, "CronJob/embed", "models", cores=2),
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


def monitored(jobs: Iterable[Job]) -> Iterator[Span]:
    """The node monitor reads what each job uses of its memory. A notebook leaves most of it alone."""
    shares = {"StatefulSet": 0.125, "Deployment": 0.5, "CronJob": 0.875}
    for job in jobs:
        series = Series("hami_vgpu_memory_used_bytes", namespace=job.namespace, pod=job.pod, device_uuid=job.card.uuid)
        yield series.between(job.start, job.end, job.gibibytes * GIB * shares[job.workload.partition("/")[0]])


def listed(jobs: Iterable[Job], start: int, end: int) -> Iterator[Span]:
    """kube-state-metrics lists the node from `start` to `end`, and each job's pod and its owners while it runs."""
    for resource, size in (("cpu", 48), ("memory", 256 * GIB)):
        yield Series("kube_node_status_allocatable", node="node-1", resource=resource).between(start, end, size)
    for job in jobs:
        pod = {"namespace": job.namespace, "pod": job.pod}
        kind, name = job.workload.split("/")
        top = {"owner_kind": kind, "owner_name": name}
        series = [
            Series("kube_pod_info", node="node-1", **pod),
            Series("kube_pod_status_phase", phase="Running", **pod),
            Series("kube_pod_labels", **pod, **({"label_team": job.team} if job.team else {})),
        ]
        if kind in _BETWEEN:
            between, metric, label = _BETWEEN[kind]
            series.append(Series(metric, namespace=job.namespace, **{label: job.pod}, **top))
            top = {"owner_kind": between, "owner_name": job.pod}
        series.append(Series("kube_pod_owner", **pod, **top))
        yield from (one.between(job.start, job.end) for one in series)
        for resource, size in (("cpu", job.cores), ("memory", job.cores * 4 * GIB)):
            request = Series(
                "kube_pod_container_resource_requests", node="node-1", container="main", resource=resource, **pod
            )
            yield request.between(job.start, job.end, size)


def expected_bill(jobs: Iterable[Job], price: Object, start: int, end: int) -> dict[tuple[str, str], Decimal]:
    """What each (namespace, card model) owes for the hours in [start, end), at one of a CostModel's `prices`."""
    bill: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for job in jobs:
        rate = oracle.unit_price(price, PROJECTS[job.namespace], job.namespace, {"modelName": job.card.model})
        for hour in range(start, end, HOUR):
            if minutes := job.minutes_in(hour):
                quantity = oracle.gauge_quantity([job.gibibytes * GIB] * minutes, divisor=GIB)
                bill[job.namespace, job.card.model] += oracle.amount(quantity, rate)
    return dict(bill)


def expected_idle(jobs: Sequence[Job], price: Object, start: int, end: int) -> dict[tuple[str, str], Decimal]:
    """The same for the memory that no job held."""
    bill: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for card in (A100, T4, ASCEND):
        rate = oracle.unit_price(price, IDLE, IDLE, {"modelName": card.model})
        for hour in range(start, end, HOUR):
            held = ([job.gibibytes] * job.minutes_in(hour) for job in jobs if job.card == card)
            idle = card.gibibytes - sum((oracle.gauge_quantity(points) for points in held if points), Decimal())
            bill[IDLE, card.model] += oracle.amount(idle, rate)
    return dict(bill)


def expected_cpu(jobs: Iterable[Job], price: Object, start: int, end: int) -> Decimal:
    """What the jobs owe for the cores that they request."""
    requests = ([job.cores] * job.minutes_in(hour) for job in jobs for hour in range(start, end, HOUR))
    return sum((oracle.amount(oracle.gauge_quantity(one), price["price"]) for one in requests if one), Decimal())
