"""Hours of exporters' series, and what each file of the catalog must bill for them.

A file's cases lie in consecutive hours, so one that needs a card never seen before gives it a uuid of its own.
"""

from dataclasses import dataclass, field, replace

from lab.exporters import Unmarked
from lab.samples import Series, Span

GIB = 2**30
A100, T4 = "NVIDIA A100-SXM4-80GB", "NVIDIA-Tesla T4"
FIRST_HALF, SECOND_HALF = (0, 30), (30, 60)


@dataclass(frozen=True)
class Case:
    name: str
    spans: list[Span]
    """In the hour that starts at 0."""
    bills: dict[str, dict[str, float]]
    """For "ITEM METHOD", the quantity of each namespace or project, followed by its price labels."""
    phases: dict[str, str] = field(default_factory=dict)
    """Of the methods in `bills`, those that are not Billed."""
    messages: dict[str, str] = field(default_factory=dict)
    """What the hour's message holds, for some of them."""


def held(metric: str, value: float, minutes: tuple[int, int] = (0, 60), /, **labels: str) -> Span:
    return Series(metric, **labels).during(0, value, minutes)


def target(instance: str = "1", namespace: str = "kube-system", pod: str = "exporter") -> dict[str, str]:
    """What a ServiceMonitor adds to every series."""
    return {"instance": instance, "namespace": namespace, "pod": f"{pod}-{instance}", "container": "exporter"}


def honored(namespace: str, pod: str, **scraped: str) -> dict[str, str]:
    return {**target(**scraped), "job": "honored", "namespace": namespace, "pod": pod}


def exported(namespace: str, pod: str, /, **scraped: str) -> dict[str, str]:
    return {**target(**scraped), "exported_namespace": namespace, "exported_pod": pod}


def legacy(namespace: str, pod: str, uuid: str, instance: str = "1") -> dict[str, str]:
    return {**target(instance), "podnamespace": namespace, "podname": pod, "deviceuuid": uuid}


def idle_then_dead(methods: list[str], *idle: Span) -> list[Case]:
    nothing: dict[str, dict[str, float]] = {method: {} for method in methods}
    cut = [replace(span, end=span.end // 2) for span in idle]
    return [
        Case("an idle cluster", list(idle), nothing),
        Case("an exporter that dies at half past", cut, nothing, dict.fromkeys(methods, "Partial")),
        Case("a dead exporter", [], nothing, dict.fromkeys(methods, "NoData")),
    ]


def quota(resource: str, value: float, minutes: tuple[int, int] = (0, 60), **labels: str) -> Span:
    labels = {"project": "lab", "cluster": "local", "type": "project-hard", "resource": resource, **labels}
    return held("cpaas_project_resourcequota", value, minutes, **labels)


def quotas(resource: str, value: float) -> list[Span]:
    """One and a half times `value` for the project lab, among series that must not count."""
    return [
        quota(resource, value, FIRST_HALF),
        quota(resource, 2 * value, SECOND_HALF),
        quota(resource, value, instance="replica"),
        quota(resource, 9 * value, type="project-used"),
        quota(resource, 9 * value, cluster="elsewhere"),
        quota(f"{resource}-percentage", 9 * value),
    ]


CPU_QUOTA = quota("requests.cpu", 8)

# HAMi.


def card(uuid: str, model: str = A100, gib: int = 80, minutes: tuple[int, int] = (0, 60), instance: str = "1") -> Span:
    labels = {"device_uuid": uuid, "device_type": model, **target(instance)}
    return held("hami_gpu_memory_limit_bytes", gib * GIB, minutes, **labels)


def vgpu(
    who: dict[str, str], uuid: str, gib: float, cores: int, minutes: tuple[int, int] = (0, 60), index: str = "0"
) -> list[Span]:
    labels = {**who, "device_uuid": uuid, "container_index": index}
    return [
        held("hami_vgpu_memory_allocated_bytes", gib * GIB, minutes, **labels),
        held("hami_vgpu_core_allocated_ratio", cores, minutes, **labels),
    ]


def monitored(who: dict[str, str], uuid: str, used: float, percent: float, **container: str) -> list[Span]:
    labels = {**who, "device_uuid": uuid, "vdevice_index": "0", **container}
    return [
        held("hami_vgpu_memory_used_bytes", used, **labels),
        held("hami_container_device_utilization_ratio", percent, **labels),
    ]


def overview(uuid: str, model: str, minutes: tuple[int, int] = (0, 60), load: str = "1") -> Span:
    return held("nodeGPUOverview", 0, minutes, deviceuuid=uuid, devicetype=model, sharedcontainers=load, **target())


EVERY_SCRAPE_FORM = [
    card("GPU-1"),
    card("GPU-1", instance="2"),
    *vgpu(exported("a", "p"), "GPU-1", 20, 10),
    *vgpu(exported("a", "p", instance="2"), "GPU-1", 20, 10),
    *vgpu(honored("a", "p"), "GPU-1", 20, 10),
    *vgpu(exported("b", "p"), "GPU-1", 8, 20, FIRST_HALF),
    *vgpu(exported("b", "p", instance="2"), "GPU-1", 8, 20, SECOND_HALF),
    *vgpu(exported("kube-system", "probe", namespace="hami"), "GPU-1", 1, 5),
    *vgpu(honored("kube-system", "probe"), "GPU-1", 1, 5),
]
MIG_AND_CONTAINERS = [
    card("GPU-1"),
    *vgpu(honored("a", "p"), "GPU-1[1-0]", 10, 14),
    *vgpu(honored("a", "p"), "GPU-1[1-1]", 10, 14),
    *vgpu(exported("b", "init-and-app"), "GPU-1", 4, 10),
    *vgpu(exported("b", "init-and-app"), "GPU-1", 12, 30, index="1"),
]
MISSING_DEVICES = [
    card("GPU-1"),
    card("GPU-2", T4, 16, (0, 10)),
    *vgpu(honored("a", "p"), "GPU-2", 8, 0),
    *vgpu(honored("b", "p"), "GPU-unseen", 2, 40),
]
ASCEND = [
    *(card(f"die-{n}", "Ascend310P", 24) for n in "123"),
    *vgpu(exported("whole", "p"), "die-1", 24, 0),
    *vgpu(exported("hard", "p"), "die-2", 6, 0),
    *vgpu(exported("soft", "p"), "die-3", 3, 50),
]

HAMI = [
    Case(
        "two replicas, a double scrape, a restart and quotas",
        [*EVERY_SCRAPE_FORM, *quotas("requests.nvidia.com/gpumem", 2048)],
        {"hami MemoryAllocation": {f"a {A100}": 20, f"b {A100}": 8}, "hami ProjectQuota": {"lab": 3}},
    ),
    Case("MIG and init containers", MIG_AND_CONTAINERS, {"hami MemoryAllocation": {f"a {A100}": 20, f"b {A100}": 16}}),
    Case("missing device series", MISSING_DEVICES, {"hami MemoryAllocation": {f"a {T4}": 8, "b": 2}}),
    Case(
        "Ascend",
        ASCEND,
        {"hami MemoryAllocation": {"whole Ascend310P": 24, "hard Ascend310P": 6, "soft Ascend310P": 3}},
    ),
    Case(
        "two models for one card, and two minutes with no minimum",
        [
            card("GPU-3", "old", minutes=(0, 20), instance="2"),
            card("GPU-3"),
            *vgpu(honored("a", "p"), "GPU-3", 30, 0, (40, 42)),
        ],
        {"hami MemoryAllocation": {f"a {A100}": 1}},
    ),
    Case(
        "only a follower is scraped, and quotas are another cluster's",
        [*vgpu(exported("a", "p"), "GPU-4", 2, 0), quota("requests.nvidia.com/gpumem", 1024, cluster="elsewhere")],
        {"hami MemoryAllocation": {"a": 2}, "hami ProjectQuota": {}},
        {"hami MemoryAllocation": "Partial", "hami ProjectQuota": "NoData"},
    ),
    *idle_then_dead(["hami MemoryAllocation", "hami ProjectQuota"], card("GPU-1"), CPU_QUOTA),
]

HAMI_CARD = [
    Case("every scrape form", EVERY_SCRAPE_FORM, {"hami-card Allocation": {f"a {A100}": 0.25, f"b {A100}": 0.2}}),
    Case(
        "MIG and init containers", MIG_AND_CONTAINERS, {"hami-card Allocation": {f"a {A100}": 0.28, f"b {A100}": 0.4}}
    ),
    Case("missing device series", MISSING_DEVICES, {"hami-card Allocation": {f"a {T4}": 0.5, "b": 0.4}}),
    Case(
        "Ascend",
        ASCEND,
        {"hami-card Allocation": {"whole Ascend310P": 1, "hard Ascend310P": 0.25, "soft Ascend310P": 0.5}},
    ),
    Case(
        "four quarters are one card, and so is a whole card with a whole-card init container",
        [
            card("GPU-1"),
            card("GPU-5"),
            *(span for pod in "pqrs" for span in vgpu(honored("a", pod), "GPU-1", 20, 25)),
            *(span for index in "01" for span in vgpu(honored("b", "p"), "GPU-5", 80, 100, index=index)),
        ],
        {"hami-card Allocation": {f"a {A100}": 1, f"b {A100}": 1}},
    ),
    Case(
        "no cores on a card of unknown size",
        [card("GPU-1"), *vgpu(honored("a", "p"), "GPU-6", 16, 0)],
        {"hami-card Allocation": {}},
        {"hami-card Allocation": "Partial"},
    ),
    *idle_then_dead(["hami-card Allocation"], card("GPU-1")),
]

_A100, _T4 = f"{A100} nvidia", "Tesla T4 nvidia"
_OLD = legacy("a", "p", "GPU-7[1-0]")

VGPU = [
    Case(
        "every scrape form, a tenth of it used, and quotas",
        [
            *EVERY_SCRAPE_FORM,
            *monitored(exported("a", "p"), "GPU-1", 1.5 * GIB, 0.75, exported_container="main"),
            *monitored(exported("a", "p"), "GPU-1", 0.5 * GIB, 0.25, exported_container="side"),
            *monitored(honored("a", "p"), "GPU-1", 1.5 * GIB, 0.75, container="main"),
            *monitored(honored("a", "p"), "GPU-1", 0.5 * GIB, 0.25, container="side"),
            *monitored(honored("kube-system", "probe"), "GPU-1", GIB, 5),
            *quotas("limits.nvidia.com/gpumem", 2048),
            *quotas("limits.nvidia.com/gpucores", 100),
        ],
        {
            "vgpu-core Request": {f"a {_A100}": 10, f"b {_A100}": 20},
            "vgpu-memory Request": {f"a {_A100}": 20, f"b {_A100}": 8},
            "vgpu-core Usage": {f"a {_A100}": 1},
            "vgpu-memory Used": {f"a {_A100}": 2},
            "vgpu-core ProjectQuota": {"lab": 150},
            "vgpu-memory ProjectQuota": {"lab": 3},
        },
    ),
    Case(
        "missing device series, and two minutes billed as five",
        [*MISSING_DEVICES, *vgpu(honored("c", "p"), "GPU-1", 12, 60, (10, 12))],
        {
            "vgpu-core Request": {"b nvidia": 40, f"c {_A100}": 5},
            "vgpu-memory Request": {f"a {_T4}": 8, "b nvidia": 2, f"c {_A100}": 1},
        },
    ),
    Case(
        "Ascend, whose monitor gives each container the whole card's utilisation",
        [
            *ASCEND,
            *monitored(exported("whole", "p"), "die-1", GIB, 70),
            *monitored(exported("soft", "p"), "die-3", GIB, 60),
            *monitored(exported("other", "p"), "die-3", GIB, 60),
        ],
        {
            "vgpu-core Request": {"soft Ascend310P ascend": 50},
            "vgpu-core Usage": {f"{n} Ascend310P ascend": v for n, v in {"whole": 70, "soft": 30, "other": 30}.items()},
        },
    ),
    Case(
        "Ascend's monitor scraped by two ServiceMonitors, which give the same job and instance",
        [
            *ASCEND,
            *(
                span
                for namespace, container in (("a", "main"), ("a", "side"), ("b", "main"))
                for who in (
                    {**honored(namespace, "p"), "container": container},
                    {**exported(namespace, "p"), "exported_container": container, "job": "honored"},
                )
                for span in monitored(who, "die-3", GIB, 60)
            ),
        ],
        {
            "vgpu-core Usage": {"a Ascend310P ascend": 40, "b Ascend310P ascend": 20},
            "vgpu-memory Used": {"a Ascend310P ascend": 2, "b Ascend310P ascend": 1},
        },
    ),
    Case(
        "2.5 on two replicas, with two containers and MIG",
        [
            overview("GPU-7", f"NVIDIA-{A100}", FIRST_HALF),
            overview("GPU-7", f"NVIDIA-{A100}", SECOND_HALF, load="2"),
            *(
                span
                for who in (_OLD, legacy("a", "p", "GPU-7[1-0]", "2"), legacy("kube-system", "p", "GPU-7"))
                for n in (1, 2)
                for span in (
                    held("vGPUPodsDeviceAllocated", n * GIB, containeridx=str(n), deviceusedcore=f"{n}0", **who),
                    held("vGPUCorePercentage", n * 10, containeridx=str(n), **who),
                    held("vGPU_device_memory_usage_in_bytes", n * GIB / 2, ctrname=str(n), **who),
                    held("Device_utilization_desc_of_container", n, ctrname=str(n), **who),
                )
            ),
        ],
        {
            "vgpu-core Request": {f"a {_A100}": 30},
            "vgpu-memory Request": {f"a {_A100}": 3},
            "vgpu-core Usage": {f"a {_A100}": 3},
            "vgpu-memory Used": {f"a {_A100}": 1.5},
        },
    ),
    Case(
        "2.7, then 2.8, then 2.9 with legacy metrics, then without",
        [
            overview("GPU-7", f"NVIDIA-{A100}", (0, 15)),
            overview("GPU-7", A100, (15, 45)),
            card("GPU-7", minutes=SECOND_HALF),
            held("vGPUPodsDeviceAllocated", 10 * GIB, (0, 15), deprecated_version="v2.8.0", **_OLD),
            held("vGPUCorePercentage", 14, (0, 15), deprecated_version="v2.8.0", **_OLD),
            held("vGPUMemoryAllocated", 10 * GIB, (0, 45), **_OLD),
            held("vGPUCoreAllocated", 14, (0, 45), **_OLD),
            *vgpu(exported("a", "p"), "GPU-7[1-0]", 10, 14, SECOND_HALF),
        ],
        {"vgpu-core Request": {f"a {_A100}": 14}, "vgpu-memory Request": {f"a {_A100}": 10}},
    ),
    Case(
        "absurd readings, both monitors' names, and a pod that finished at half past",
        [
            card("GPU-1"),
            *monitored(honored("a", "p"), "GPU-1", 1.8e19, 1.8e19, container="broken"),
            *monitored(honored("a", "p"), "GPU-1", GIB, 130, container="main"),
            held("vGPU_device_memory_usage_in_bytes", GIB, **legacy("a", "p", "GPU-1")),
            held("vGPU_device_memory_usage_in_bytes", 1.8e19, **legacy("c", "p", "GPU-1")),
            *monitored(honored("b", "done"), "GPU-1", 4 * GIB, 10),
            held("kube_pod_status_phase", 0, FIRST_HALF, phase="Succeeded", **honored("b", "done")),
            held("kube_pod_status_phase", 1, SECOND_HALF, phase="Succeeded", **honored("b", "done")),
        ],
        {
            "vgpu-core Usage": {f"a {_A100}": 100, f"b {_A100}": 5},
            "vgpu-memory Used": {f"a {_A100}": 1, f"b {_A100}": 2},
            "vgpu-memory Request": {},
        },
    ),
    Case(
        "HAMi-DRA's devices say nothing of the scheduler",
        [held("GPUDeviceMemoryLimit", 8192, devicename="hami-gpu-0")],
        {"vgpu-core Request": {}},
        {"vgpu-core Request": "NoData"},
    ),
    *idle_then_dead(
        [f"vgpu-core {m}" for m in ("Request", "Usage", "ProjectQuota")]
        + [f"vgpu-memory {m}" for m in ("Request", "Used", "ProjectQuota")],
        overview("GPU-1", A100),
        held("hami_host_gpu_memory_used_bytes", 0, device_uuid="GPU-1"),
        CPU_QUOTA,
    ),
]

# The other sources.


def dra_old(
    who: dict[str, str], mib: int, cores: int, minutes: tuple[int, int] = (0, 60), name: str = "0"
) -> list[Span]:
    device = {"nodeid": "n", "devicename": f"hami-gpu-{name}", "deviceproductname": "NVIDIA A30"}
    return [
        held("GPUDeviceMemoryLimit", 24576, minutes, **device),
        held("vGPUDeviceMemoryAllocated", mib, minutes, **device, **{k: v for k, v in who.items() if v}),
        held("vGPUDeviceCoreAllocated", cores, minutes, **device, **{k: v for k, v in who.items() if v}),
    ]


def dra_new(who: dict[str, str], uuid: str, gib: int, ratio: float, minutes: tuple[int, int] = (0, 60)) -> list[Span]:
    return [
        held("hami_dra_vgpu_memory_allocated_bytes", gib * GIB, minutes, device_uuid=uuid, **who),
        held("hami_dra_vgpu_core_allocated_ratio", ratio, minutes, device_uuid=uuid, **who),
    ]


_DRA_CARD = held("hami_dra_gpu_memory_limit_bytes", 24 * GIB, device_uuid="GPU-1", device_type="NVIDIA A30")

HAMI_DRA = [
    Case(
        "old names on two replicas, and two devices with no uuid",
        [
            *dra_old(legacy("a", "p", "GPU-1"), 2048, 20),
            *dra_old(legacy("a", "p", "GPU-1", "2"), 2048, 20),
            *(span for name in "12" for span in dra_old(legacy("b", "p", ""), 1024, 5, name=name)),
            *dra_old(legacy("kube-system", "p", "GPU-1"), 1024, 5),
        ],
        {
            "hami-dra-memory Allocation": {"a NVIDIA A30": 2, "b NVIDIA A30": 2},
            "hami-dra-core Allocation": {"a NVIDIA A30": 20, "b NVIDIA A30": 10},
        },
    ),
    Case(
        "old names, then both, then new ones scraped twice, and an unknown card",
        [
            _DRA_CARD,
            *dra_old(legacy("a", "p", "GPU-1"), 2048, 7, (0, 40)),
            *dra_new(exported("a", "p"), "GPU-1", 2, 0.07, (20, 60)),
            *dra_new(honored("a", "p"), "GPU-1", 2, 0.07, (20, 60)),
            *dra_new(exported("b", "p"), "GPU-unseen", 3, 1),
            *dra_new(exported("kube-system", "p"), "GPU-1", 3, 1),
        ],
        {
            "hami-dra-memory Allocation": {"a NVIDIA A30": 2, "b": 3},
            "hami-dra-core Allocation": {"a NVIDIA A30": 7, "b": 100},
        },
    ),
    *idle_then_dead(["hami-dra-memory Allocation", "hami-dra-core Allocation"], _DRA_CARD),
]


def chip(die: str, namespace: str, pod: str, minutes: tuple[int, int] = (0, 60), **labels: str) -> Span:
    who = (
        {"namespace": "kube-system", "exported_namespace": namespace}
        if "job" not in labels
        else {"namespace": namespace}
    )
    labels |= {"vdie_id": die} if die else {}
    return held("npu_container_info", 1, minutes, pod_name=pod, model_name="310P3", **who, **labels)


def unmarked(span: Span) -> Span:
    return Unmarked(span.labels, span.value, span.start, span.end)


NPU = [
    Case(
        "two chips scraped twice, slices of a third, and quotas",
        [
            *(chip(die, "a", "p") for die in "12"),
            *(chip(die, "a", "p", job="honored") for die in "12"),
            *(chip("3", *who) for who in (("b", "p"), ("b", "q"), ("c", "p"), ("kube-system", "p"))),
            chip("4", "kube-system", "p", job="honored"),
            *quotas("requests.huawei.com/Ascend910", 4),
        ],
        {"npu Request": {"a 310P3": 2, "b 310P3": 0.5, "c 310P3": 0.25}, "npu ProjectQuota": {"lab": 6}},
    ),
    Case(
        "a restart and an end with no stale markers, which costs one more minute",
        [
            held("machine_npu_nums", 8),
            unmarked(chip("1", "a", "p", (0, 10), containerID="old")),
            unmarked(chip("1", "a", "p", (10, 29), containerID="new")),
            chip("2", "b", "p", FIRST_HALF),
        ],
        {"npu Request": {"a 310P3": 0.5, "b 310P3": 0.5}},
    ),
    Case(
        "chips with no die id, on two nodes",
        [chip("", who, "p", instance=node, npuID=n) for who, node in (("a", "1"), ("b", "2")) for n in "01"],
        {"npu Request": {"a 310P3": 2, "b 310P3": 2}},
    ),
    *idle_then_dead(["npu Request", "npu ProjectQuota"], held("npu_chip_info_name", 1, vdie_id="1"), CPU_QUOTA),
]


def volcano(pod: str, node: str, mib: int, cores: int, instance: str = "1") -> list[Span]:
    labels = {"devID": f"GPU-{node}", "NodeName": node, "podName": pod, **target(instance)}
    return [
        held("volcano_vgpu_device_memory_allocation_for_a_certain_pod", mib, **labels),
        held("volcano_vgpu_device_core_allocation_for_a_certain_pod", cores, **labels),
    ]


def pod_info(who: dict[str, str], node: str) -> Span:
    return held("kube_pod_info", 1, node=node, **who)


_VOLCANO_CARD = held("volcano_vgpu_device_memory_limit", 40960, devID="GPU-1", NodeName="1", **target())

VOLCANO = [
    Case(
        "one name on two nodes, with both exporters scraped twice and a memory factor of 2",
        [
            _VOLCANO_CARD,
            *(span for instance in "12" for span in volcano("job", "1", 1024, 10, instance)),
            *volcano("job", "2", 2048, 20),
            *volcano("probe", "1", 512, 5),
            pod_info(honored("a", "job"), "1"),
            pod_info(exported("a", "job"), "1"),
            pod_info(exported("b", "job"), "2"),
            pod_info(honored("kube-system", "probe"), "1"),
        ],
        {"volcano-memory Allocation": {"a": 2, "b": 4}, "volcano-core Allocation": {"a": 10, "b": 20}},
    ),
    Case(
        "one name twice on a node, and a pod that does not exist",
        [
            _VOLCANO_CARD,
            *volcano("twin", "1", 1024, 10),
            *volcano("gone", "1", 512, 5),
            *(pod_info(honored(namespace, "twin"), "1") for namespace in "ab"),
        ],
        {"volcano-memory Allocation": {"__unattributed__": 3}, "volcano-core Allocation": {"__unattributed__": 15}},
    ),
    Case(
        "kube-state-metrics dies at half past",
        [
            _VOLCANO_CARD,
            *volcano("job", "1", 1024, 10),
            held("kube_pod_info", 1, FIRST_HALF, node="1", **honored("a", "job")),
        ],
        {
            "volcano-memory Allocation": {"a": 1, "__unattributed__": 1},
            "volcano-core Allocation": {"a": 5, "__unattributed__": 5},
        },
        {"volcano-memory Allocation": "Partial", "volcano-core Allocation": "Partial"},
    ),
    *idle_then_dead(["volcano-memory Allocation", "volcano-core Allocation"], _VOLCANO_CARD),
]


def queue(name: str, allocated: float, deserved: float, instance: str = "1", **labels: str) -> list[Span]:
    values = {"info": 1, "allocated_gpus": allocated, "deserved_gpus": deserved}
    return [held(f"kai_queue_{k}", v, queue_name=name, **target(instance), **labels) for k, v in values.items()]


KAI = [
    Case(
        "a parent, an unlimited queue, and replicas of two versions",
        [
            *queue("root", 3.25, 10),
            *queue("leaf-a", 0.25, 2),
            *queue("leaf-a", 0.25, 2, "2", queue_metadata_name="leaf-a", queue_display_name="A"),
            *queue("leaf-b", 3, -1),
        ],
        {"kai Allocation": {"leaf-a": 0.25, "leaf-b": 3}, "kai Deserved": {"leaf-a": 2}},
    ),
    Case(
        "v0.7.10, which exports no allocations",
        [held("kai_queue_info", 1, queue_name="leaf-a"), held("kai_queue_deserved_gpus", 2, queue_name="leaf-a")],
        {"kai Allocation": {}, "kai Deserved": {"leaf-a": 2}},
        {"kai Allocation": "NoData"},
    ),
    Case("no queue matches", queue("root", 1, 1), {"kai Allocation": {}}, {"kai Allocation": "NoData"}),
    *idle_then_dead(["kai Allocation", "kai Deserved"], *queue("leaf-a", 0, -1)),
]

_DCGM = {"namespace": "gpu-operator", "pod": "nvidia-dcgm-exporter"}
_IDLE = target(**_DCGM)


def dcgm(
    uuid: str, who: dict[str, str], minutes: tuple[int, int] = (0, 60), gauge: str = "DEV_SM_CLOCK", **labels: str
) -> Span:
    return held(f"DCGM_FI_{gauge}", 0, minutes, **{"UUID": uuid, "modelName": A100, **who, **labels})


def mig(instance: str, who: dict[str, str], minutes: tuple[int, int] = (0, 60), gauge: str = "DEV_SM_CLOCK") -> Span:
    return dcgm("GPU-m", who, minutes, gauge, GPU_I_ID=instance, GPU_I_PROFILE="1g.10gb")


GPU = [
    Case(
        "every scrape form, idle cards, two minutes billed as five, and quotas",
        [
            dcgm("GPU-1", exported("a", "p", **_DCGM)),
            dcgm("GPU-1", exported("a", "p", **_DCGM), gauge="DEV_GPU_UTIL"),
            dcgm("GPU-1", honored("a", "p")),
            dcgm("GPU-2", honored("b", "p"), FIRST_HALF),
            dcgm("GPU-2", _IDLE, SECOND_HALF),
            dcgm("GPU-3", _IDLE, pod_namespace="c", pod_name="p", container_name="main"),
            dcgm("GPU-4", _IDLE),
            dcgm("GPU-5", {}),
            dcgm("GPU-6", exported("kube-system", "p", **_DCGM)),
            *(dcgm(f"GPU-d{n}", exported("d", "p", namespace="kube-system"), (5, 7)) for n in "123"),
            *quotas("requests.nvidia.com/gpu", 2),
        ],
        {
            "gpu Allocation": {f"a {A100}": 1, f"b {A100}": 0.5, f"c {A100}": 1, f"d {A100}": 0.25},
            "gpu ProjectQuota": {"lab": 3},
            "mig Allocation": {},
        },
    ),
    Case(
        "four time-slicing pods, one of them with two slices, and the card's own series",
        [
            *(
                dcgm("GPU-1", exported(namespace, pod, **_DCGM), gauge="DEV_GPU_UTIL", vgpu=str(n))
                for n, (namespace, pod) in enumerate([("a", "p"), ("a", "q"), ("b", "p"), ("b", "p"), ("c", "p")])
            ),
            dcgm("GPU-1", _IDLE, gauge="DEV_GPU_UTIL"),
        ],
        {"gpu Allocation": {f"a {A100}": 0.5, f"b {A100}": 0.25, f"c {A100}": 0.25}},
    ),
    Case(
        "MIG instances, one idle, one shared and one whose gauges have gaps",
        [
            mig("1", exported("a", "p", **_DCGM)),
            mig("1", honored("a", "p")),
            mig("2", honored("a", "p"), FIRST_HALF, "DEV_FB_USED"),
            mig("2", honored("a", "p"), SECOND_HALF, "PROF_GR_ENGINE_ACTIVE"),
            mig("3", _IDLE),
            *(mig("4", honored(namespace, "p")) for namespace in "bc"),
        ],
        {
            "mig Allocation": {f"a {A100} 1g.10gb": 2, f"b {A100} 1g.10gb": 0.5, f"c {A100} 1g.10gb": 0.5},
            "gpu Allocation": {},
        },
    ),
    Case(
        "a scrape job that puts the exporter's name in pod_name",
        [
            dcgm("GPU-1", {**_IDLE, "pod_name": _IDLE["pod"]}),
            *(dcgm("GPU-2", exported(*who, **_DCGM), pod_name=_IDLE["pod"]) for who in ("ap", "aq", "bp", "cp")),
            *(dcgm("GPU-2", honored(*who), pod_name=_IDLE["pod"]) for who in ("ap", "aq", "bp", "cp")),
            mig("1", {**_IDLE, "pod_name": _IDLE["pod"]}),
        ],
        {"gpu Allocation": {f"a {A100}": 0.5, f"b {A100}": 0.25, f"c {A100}": 0.25}, "mig Allocation": {}},
    ),
    *idle_then_dead(["gpu Allocation", "gpu ProjectQuota", "mig Allocation"], dcgm("GPU-1", _IDLE), CPU_QUOTA),
]


def resource_quota(who: dict[str, str], name: str, value: int, **labels: str) -> Span:
    labels = {"resource": "requests.nvidia.com/gpu", "type": "hard", "resourcequota": name, **who, **labels}
    return held("kube_resourcequota", value, **labels)


NAMESPACE_QUOTA = [
    Case(
        "several quotas, other keys and both scrape forms",
        [
            resource_quota({"namespace": "a"}, "large", 6),
            resource_quota({"namespace": "a"}, "small", 3),
            resource_quota({"namespace": "a"}, "small", 1, type="used"),
            resource_quota({"namespace": "a"}, "small", 2, resource="requests.cpu"),
            *(resource_quota({**target(instance), "exported_namespace": "b"}, "only", 4) for instance in "12"),
            resource_quota({"namespace": "kube-system"}, "only", 5),
        ],
        {"namespace-quota Quota": {"a": 3, "b": 4}},
    ),
    *idle_then_dead(["namespace-quota Quota"], held("kube_namespace_status_phase", 1, namespace="a", phase="Active")),
]

CASES = {
    "gpu": GPU,
    "hami": HAMI,
    "hami-card": HAMI_CARD,
    "hami-dra": HAMI_DRA,
    "kai": KAI,
    "namespace-quota": NAMESPACE_QUOTA,
    "npu": NPU,
    "vgpu": VGPU,
    "volcano": VOLCANO,
}
"""By the name of the catalog's file."""
