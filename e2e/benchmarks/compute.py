"""An hour of CPU and memory for a large cluster's pods, each with its workload."""

import statistics
import time
from collections.abc import Iterator
from decimal import Decimal

from benchmarks import fleet
from benchmarks.figures import RUNS, Figure, baseline, megabytes, moments, stay_within_the_hour
from benchmarks.metering import wait_billed
from lab.api import Object
from lab.clock import HOUR, hours_ago
from lab.exporters import catalog_items
from lab.objects import MODEL, cost_model, price
from lab.scenario import Lab

PODS = 30_000
REPLICAS = 10
PODS_ON_A_NODE = 50
METHOD = "Effective"
OWNERS = ("kube_pod_owner", "kube_replicaset_owner")

Gauges = Iterator[tuple[dict[str, str], float]]


def _units(pod: int) -> Decimal:
    """Cores, and GiB."""
    return Decimal(pod % 16 + 1) / 4


def _place(pod: int) -> tuple[str, str, str]:
    """Its namespace, its Deployment and its node."""
    workload = pod // REPLICAS
    return f"team-{workload % fleet.NAMESPACES}", f"service-{workload}", f"node-{pod // PODS_ON_A_NODE}"


def _name(pod: int) -> str:
    return f"{_place(pod)[1]}-7d9f8c6b54-{pod:05x}"


def _state_metrics() -> Gauges:
    for pod in range(PODS):
        namespace, deployment, node = _place(pod)
        who = {"namespace": namespace, "pod": _name(pod), "uid": f"{pod:08x}-5c87-89ac-b1a6-7b53aa24b0ec"}
        replicas, controller = f"{deployment}-7d9f8c6b54", {"owner_is_controller": "true"}
        yield {"__name__": "kube_pod_info", **who, "node": node}, 1
        yield {"__name__": OWNERS[0], **who, "owner_kind": "ReplicaSet", "owner_name": replicas, **controller}, 1
        if pod % REPLICAS == 0:
            owner = {"owner_kind": "Deployment", "owner_name": deployment, **controller}
            yield {"__name__": OWNERS[1], "namespace": namespace, "replicaset": replicas, **owner}, 1


def _recorded(method: Object) -> Gauges:
    yield {"__name__": method["meter"]["coverage"]}, 1
    yield {"__name__": method["meter"]["gaps"].removesuffix(" > 0")}, 0
    for pod in range(PODS):
        namespace, _, node = _place(pod)
        who = {"allocation": f"{namespace}/{_name(pod)}", "namespace": namespace, "workload_pod": _name(pod)}
        yield {"__name__": method["usage"]["query"], **who, "node": node}, float(_units(pod) * method.get("divisor", 1))


def _bill(lab: Lab, items: list[Object], hour: int) -> tuple[float, float]:
    """The time and the peak memory of a new operator with a new ledger."""
    lab.ledger = lab.folder / f"ledger-{len(lab.operators)}.db"
    operator = lab.start_operator()
    lab.apply_ready(*items)
    lab.cluster.audit.wait_quiet(1)

    lab.api.apply(cost_model(hour, *(price(item["metadata"]["name"], 1, METHOD) for item in items)))
    applied = time.time()
    wait_billed(lab, hour + HOUR)
    writes = (e for e in lab.cluster.audit.events() if e["verb"] == "patch" and "/costmodels/" in e["requestURI"])
    taken, peak = max(moments(event)[1] for event in writes) - applied, megabytes(operator, "VmHWM")

    lab.wait_hour(hour)
    amounts = lab.amounts("workload")
    assert len(amounts) == PODS // REPLICAS
    assert sum(amounts.values()) == len(items) * sum(map(_units, range(PODS)))
    operator.stop()
    lab.api.delete(MODEL)
    return taken, peak


def effective(lab: Lab) -> Iterator[Figure]:
    stay_within_the_hour(5)
    items, hour = catalog_items("compute"), hours_ago(1)
    methods = [method for item in items for method in item["spec"]["methods"] if method["name"] == METHOD]
    for series in (_state_metrics(), *map(_recorded, methods)):
        fleet.load(lab, series, hour, hour + HOUR)
    queries = [*(method["usage"]["query"] for method in methods), *OWNERS]

    runs = [(sum(baseline(lab, query, hour) for query in queries), *_bill(lab, items, hour)) for _ in range(RUNS)]
    floors, times, peaks = zip(*runs, strict=True)
    floor, what = statistics.median(floors), "cpu and memory of 30,000 pods"
    yield Figure(f"{what}: baseline", floor, "s")
    yield Figure(f"{what}: one hour, over the baseline", statistics.median(times) / floor, "x", 2)
    yield Figure(f"{what}: peak memory", max(peaks), "MB", 128)
