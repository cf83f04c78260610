"""Hours from before an item's rules, which are billed from the exporters' own series."""

import statistics
from collections.abc import Iterator

from benchmarks import fleet
from benchmarks.figures import RUNS, Figure, baseline, stay_within_the_hour
from benchmarks.metering import ALLOCATIONS, measure, time_billing
from lab import newest
from lab.clock import HOUR, MINUTE, hours_ago
from lab.exporters import catalog_items, whole_catalog
from lab.objects import price
from lab.prometheus import Prometheus
from lab.scenario import Lab

CATALOG_ALLOCATIONS = 2000
PHASES = ("Pending", "Running", "Succeeded", "Failed", "Unknown")
REQUESTED = ("cpu", "memory", "amd_com_gpu", "nvidia_com_gpumem", "nvidia_com_mig_1g_10gb", "huawei_com_Ascend910")

HELD, CORES = "hami_vgpu_memory_allocated_bytes", "hami_vgpu_core_allocated_ratio"
BASELINES = {
    "cpu": "container_cpu_usage_seconds_total",
    "memory": "container_memory_working_set_bytes",
    "extended": 'kube_pod_container_resource_requests{resource="amd_com_gpu"}',
    "gpu": 'DCGM_FI_DEV_GPU_UTIL{GPU_I_ID=""}',
    "mig": 'DCGM_FI_DEV_SM_CLOCK{GPU_I_ID!=""}',
    "hami": HELD,
    "hami-card": HELD,
    "hami-dra-memory": "hami_dra_vgpu_memory_allocated_bytes",
    "hami-dra-core": "hami_dra_vgpu_core_allocated_ratio",
    "kai": "kai_queue_allocated_gpus",
    "namespace-quota": "kube_resourcequota",
    "npu": "npu_container_info",
    "volume": "kube_persistentvolumeclaim_info",
    "vgpu-core": CORES,
    "vgpu-memory": HELD,
    "volcano-memory": "volcano_vgpu_device_memory_allocation_for_a_certain_pod",
    "volcano-core": "volcano_vgpu_device_core_allocation_for_a_certain_pod",
}
"""For each item, the exporter's series of which there is one for each allocation."""

Gauge = tuple[dict[str, str], float]


def _gauge(metric: str, value: float, /, **labels: str) -> Gauge:
    return {"__name__": metric, "job": "exporter", "instance": "10.0.0.1:9400", **labels}, value


def _who(each: fleet.Allocation) -> dict[str, str]:
    return {"namespace": each.namespace, "pod": f"train-{each.number}"}


def _node(each: fleet.Allocation) -> str:
    return f"node-{each.number // 32}"


def _hami(each: fleet.Allocation, prefix: str = "hami") -> Iterator[Gauge]:
    card = {"node": _node(each), "device_uuid": each.card}
    yield _gauge(f"{prefix}_vgpu_memory_allocated_bytes", each.bytes, container_index="0", **card, **_who(each))
    yield _gauge(f"{prefix}_vgpu_core_allocated_ratio", 25, container_index="0", **card, **_who(each))
    if each.number % 4 == 0:
        yield _gauge(f"{prefix}_gpu_memory_limit_bytes", 2**36, device_type=each.model, **card)
        yield _gauge(f"{prefix}_gpu_core_limit_ratio", 100, device_type=each.model, **card)


def _kube_state(each: fleet.Allocation) -> Iterator[Gauge]:
    pod, volume = {**_who(each), "uid": f"{each.number:036}"}, f"volume-{each.number}"
    claim = {"namespace": each.namespace, "persistentvolumeclaim": f"data-{each.number}"}
    yield _gauge("kube_pod_info", 1, node=_node(each), **pod)
    for phase in PHASES:
        yield _gauge("kube_pod_status_phase", phase == "Running", phase=phase, **pod)
    for resource in REQUESTED:
        yield _gauge("kube_pod_container_resource_requests", 1, resource=resource, node=_node(each), **pod)
    yield _gauge("kube_persistentvolumeclaim_info", 1, volumename=volume, storageclass="fast", **claim)
    yield _gauge("kube_persistentvolumeclaim_status_phase", 1, phase="Bound", **claim)
    yield _gauge("kube_persistentvolume_capacity_bytes", each.bytes, persistentvolume=volume)
    yield _gauge("kube_resourcequota", 1, type="hard", resource="requests.nvidia.com/gpu", namespace=f"n{each.number}")


def _every_exporter(each: fleet.Allocation) -> Iterator[Gauge]:
    who, node = _who(each), _node(each)
    yield from (*_hami(each), *_hami(each, "hami_dra"), *_kube_state(each))
    dcgm = {"UUID": each.card, "Hostname": node, "modelName": each.model, **who}
    yield _gauge("DCGM_FI_DEV_GPU_UTIL", 50, **dcgm)
    yield _gauge("DCGM_FI_DEV_SM_CLOCK", 1410, GPU_I_ID=str(each.number % 4), GPU_I_PROFILE="1g.10gb", **dcgm)
    yield _gauge(
        BASELINES["npu"], 1, vdie_id=each.card, model_name="910", namespace=each.namespace, pod_name=who["pod"]
    )
    for item in ("cpu", "memory"):
        yield _gauge(BASELINES[item], each.bytes, container="main", node=node, **who)
    for item in ("volcano-memory", "volcano-core"):
        yield _gauge(BASELINES[item], 25, devID=each.card, NodeName=node, podName=who["pod"])
    if each.number % 4 == 0:
        yield _gauge("volcano_vgpu_device_memory_limit", 81920, devID=each.card, NodeName=node)
    for metric in (BASELINES["kai"], "kai_queue_info"):
        yield _gauge(metric, 1, queue_name=f"leaf-{each.number}")


def _start_prometheus_3(lab: Lab) -> None:
    lab.prometheus = Prometheus(lab.folder / "prometheus", newest.FOLDER / "bin/prometheus")
    lab.callback(lab.prometheus.kill)
    lab.prometheus.wait_ready()


def hami(lab: Lab) -> Iterator[Figure]:
    stay_within_the_hour(2)
    start, (item,), major = hours_ago(1), catalog_items("hami"), lab.prometheus.release()[0]
    fleet.load(lab, (gauge for each in fleet.fleet(ALLOCATIONS) for gauge in _hami(each)), start, start + HOUR)
    run = measure(lab, item, fleet.fleet_price("hami", "MemoryAllocation"), [HELD], start, ALLOCATIONS, 3)
    what = f"hami from before its rules, Prometheus {major}"
    yield Figure(f"{what}: baseline", run.baseline, "s")
    yield Figure(f"{what}: over the baseline", run.seconds / run.baseline, "x", 6 if major >= 3 else 34)
    yield Figure(f"{what}: peak memory", run.peak, "MB", 60)


def hami_on_prometheus_3(lab: Lab) -> Iterator[Figure]:
    _start_prometheus_3(lab)
    return hami(lab)


def catalog(lab: Lab) -> Iterator[Figure]:
    """Each item's first method, or Effective, beside every other exporter and with its gaps at work."""
    _start_prometheus_3(lab)
    stay_within_the_hour(5)
    start = hours_ago(1)
    series = (gauge for each in fleet.fleet(CATALOG_ALLOCATIONS) for gauge in _every_exporter(each))
    fleet.load(lab, series, start - 5 * MINUTE, start + HOUR)
    for item in whole_catalog():
        name, methods = item["metadata"]["name"], [method["name"] for method in item["spec"]["methods"]]
        floor = statistics.median(baseline(lab, BASELINES[name], start) for _ in range(RUNS))
        method = "Effective" if "Effective" in methods else methods[0]
        taken, _ = time_billing(lab, item, price(name, 1, method), start, start + HOUR)
        assert len(lab.amounts("name")) == CATALOG_ALLOCATIONS, name
        yield Figure(f"{name} from before its rules, over {floor:.3f} s", taken / floor, "x")
