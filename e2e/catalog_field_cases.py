"""What goes wrong on real clusters, and what each file of the catalog must make of it. See catalog_cases.py."""

from catalog_cases import (
    A100,
    FIRST_HALF,
    GIB,
    SECOND_HALF,
    Case,
    card,
    chip,
    dcgm,
    dra_new,
    dra_old,
    exported,
    held,
    honored,
    legacy,
    mig,
    monitored,
    pod_info,
    target,
    unmarked,
    vgpu,
    volcano,
)
from lab.samples import Span

Minutes = tuple[int, int]
HOUR: Minutes = (0, 60)


def phases(who: dict[str, str], uid: str = "1", **minutes: Minutes) -> list[Span]:
    """Each phase is 1 in its minutes, and 0 in the others'."""
    return [
        held("kube_pod_status_phase", int(phase == current), span, phase=phase, uid=uid, **who)
        for current, span in minutes.items()
        for phase in ("Pending", "Running", "Succeeded", "Failed")
    ]


def running(
    who: dict[str, str], resource: str, node: str = "n1", minutes: Minutes = HOUR, count: int = 1
) -> list[Span]:
    asked = held("kube_pod_container_resource_requests", count, minutes, resource=resource, node=node, uid="1", **who)
    return [asked, *phases(who, Running=minutes)]


def up(instance: str, down: Minutes) -> list[Span]:
    """A target that goes away at the end of its minutes `down`."""
    return [held("up", 1, (0, down[0]), instance=instance), held("up", 0, down, instance=instance)]


def neighbour(instance: str) -> Span:
    """Another exporter of the node, where jobs put the node's name in instance."""
    return held("up", 1, instance=instance, job="node-exporter")


def on(node: str, *spans: Span) -> list[Span]:
    return [Span(tuple(sorted({**dict(s.labels), "node": node}.items())), s.value, s.start, s.end) for s in spans]


def partial(*methods: str) -> dict[str, str]:
    return dict.fromkeys(methods, "Partial")


# a/done finishes after 20 minutes and b/done fails after 30. c/done has failed, but a namesake runs.
ENDINGS = [
    *phases(honored("a", "done"), Running=(0, 20), Succeeded=(20, 60)),
    *phases(exported("b", "done"), Running=FIRST_HALF, Failed=SECOND_HALF),
    *phases(honored("c", "done"), "old", Failed=HOUR),
    *phases(honored("c", "done"), "new", Running=HOUR),
]


def ended(whole: float, labels: str = "") -> dict[str, float]:
    return {f"{who} {labels}".strip(): round(whole / part, 7) for who, part in (("a", 3), ("b", 2), ("c", 1))}


def harmless(resource: str) -> list[Span]:
    """Pods that no series needs to name."""
    return [
        *running(honored("x", "brief"), resource, minutes=(10, 12)),
        *running(honored("x", "none"), resource, count=0),
        *running(honored("x", "other"), "cpu"),
        *running(exported("kube-system", "probe"), resource),
        held("kube_pod_container_resource_requests", 1, resource=resource, uid="1", **honored("x", "waits")),
        *phases(honored("x", "waits"), Pending=HOUR),
    ]


# dcgm-exporter.

_HAMI_NODE = on("shared", card("GPU-h"))


def exporter(instance: str) -> dict[str, str]:
    return {**target(instance, "gpu-operator", "dcgm-exporter"), "Hostname": instance}


def holder(namespace: str, pod: str, instance: str = "n1") -> dict[str, str]:
    return {**exporter(instance), "exported_namespace": namespace, "exported_pod": pod}


def old_style(uuid: str, namespace: str, **labels: str) -> Span:
    who = {"pod_namespace": namespace, "pod_name": "p", **exporter("n1"), **labels}
    return held("DCGM_FI_DEV_SM_CLOCK", 0, uuid=uuid, modelName=A100, **who)


_CLAIM = {"dra_claim_name": "shared", "dra_claim_namespace": "b", "dra_driver_name": "gpu.nvidia.com"}
_OWN_POD = {"pod_name": "dcgm-exporter-n1", "pod_namespace": "gpu-operator"}
_MIG = f"{A100} 1g.10gb"

GPU = [
    Case(
        "finished pods, one of which shared a card",
        [
            *ENDINGS,
            *(dcgm(f"GPU-{who}", holder(who, "done")) for who in "abc"),
            *(mig(who, holder(who, "done")) for who in "abc"),
            dcgm("GPU-s", holder("d", "stays")),
            dcgm("GPU-s", holder("e", "leaves")),
            *phases(honored("e", "leaves"), Running=FIRST_HALF, Succeeded=SECOND_HALF),
        ],
        {
            "gpu Allocation": {**ended(1, A100), f"d {A100}": 0.75, f"e {A100}": 0.25},
            "mig Allocation": ended(1, _MIG),
        },
    ),
    Case(
        "old-style ids",
        [
            *(old_style(f"GPU-{n}", who) for n, who in enumerate("aab")),
            *(old_style(f"GPU-m{who}", who, GPU_I_ID="1", GPU_I_PROFILE="1g.10gb") for who in "ab"),
        ],
        {"gpu Allocation": {f"a {A100}": 2, f"b {A100}": 1}, "mig Allocation": {f"a {_MIG}": 1, f"b {_MIG}": 1}},
    ),
    Case(
        "one id on two nodes, and a second scrape that adds the node",
        [
            dcgm("GPU-0", holder("a", "p")),
            dcgm("GPU-0", holder("a", "p"), node="n1"),
            dcgm("GPU-0", holder("b", "p", "n2"), modelName="Tesla T4"),
            mig("1", holder("a", "q")),
            mig("1", holder("b", "q", "n2")),
        ],
        {"gpu Allocation": {f"a {A100}": 1, "b Tesla T4": 1}, "mig Allocation": {f"a {_MIG}": 1, f"b {_MIG}": 1}},
    ),
    Case(
        "shared devices, and a second scrape that spells the node differently",
        [
            span
            for n, who in enumerate("abcdefgh")
            for node in (dict[str, str](), {"node": "n1.internal", "job": "second"})[:: -1 if n % 2 else 1]
            for span in (dcgm("GPU-1", holder(who, "p") | node), mig("1", holder(who, "q") | node))
        ],
        {
            "gpu Allocation": {f"{who} {A100}": 0.125 for who in "abcdefgh"},
            "mig Allocation": {f"{who} {_MIG}": 0.125 for who in "abcdefgh"},
        },
    ),
    Case(
        "a job that puts the exporter in pod_name and pod_namespace",
        [
            dcgm("GPU-1", holder("a", "p") | _OWN_POD),
            dcgm("GPU-2", honored("b", "p") | _OWN_POD),
            mig("1", holder("c", "p") | _OWN_POD),
            *(span for who in "abc" for span in running(honored(who, "p"), "nvidia_com_gpu")),
        ],
        {"gpu Allocation": {f"a {A100}": 1, f"b {A100}": 1}, "mig Allocation": {f"c {_MIG}": 1}},
    ),
    Case(
        "DRA claims that the exporter maps, one of them shared by three containers of two pods",
        [
            dcgm("GPU-1", holder("a", "p"), dra_claim_name="own"),
            *(dcgm("GPU-2", holder("b", pod) | _CLAIM, exported_container=f"c{n}") for n, pod in enumerate("ppq")),
        ],
        {"gpu Allocation": {f"a {A100}": 1, f"b {A100}": 1}},
    ),
    Case(
        "a node's exporter stops while its pods run on",
        [
            dcgm("GPU-1", exporter("n1")),
            dcgm("GPU-2", holder("b", "whole", "n2"), FIRST_HALF),
            mig("1", holder("b", "part", "n2"), FIRST_HALF),
            *running(exported("b", "whole"), "nvidia_com_gpu", "n2"),
            *running(honored("b", "part"), "nvidia_com_mig_1g_10gb", "n2"),
        ],
        {"gpu Allocation": {f"b {A100}": 0.5}, "mig Allocation": {f"b {_MIG}": 0.5}},
        partial("gpu Allocation", "mig Allocation"),
        {"gpu Allocation": 'node="n2", workload_pod="whole"', "mig Allocation": 'node="n2", workload_pod="part"'},
    ),
    Case(
        "a held card names no pod",
        [dcgm("GPU-1", exporter("n1")), *running(honored("a", "p"), "nvidia_com_gpu_shared")],
        {"gpu Allocation": {}, "mig Allocation": {}},
        partial("gpu Allocation"),
    ),
    Case(
        "instances that are requested as whole cards, and stop being named",
        [
            mig("1", holder("a", "p", "single"), FIRST_HALF),
            mig("1", exporter("single"), SECOND_HALF),
            *running(honored("a", "p"), "nvidia_com_gpu", "single"),
        ],
        {"mig Allocation": {f"a {_MIG}": 0.5}},
        partial("mig Allocation"),
    ),
    Case(
        "an exporter is down, and there is no kube-state-metrics",
        [dcgm("GPU-1", exporter("n1")), dcgm("GPU-3", exporter("n3"), (0, 20)), *up("n3", (20, 30))],
        {"gpu Allocation": {}, "mig Allocation": {}},
        partial("gpu Allocation"),
        {"gpu Allocation": 'host="n3"'},
    ),
    Case(
        "no gap: a removed node, an exporter without cards or beside another, a late name, an instance, HAMi's pod",
        [
            *harmless("nvidia_com_gpu"),
            dcgm("GPU-4", exporter("n4"), (0, 20)),
            *up("n4", (20, 22)),
            *up("cardless", (1, 58)),
            dcgm("GPU-1", {**exporter("second"), "Hostname": "n1"}, (0, 20)),
            *up("second", (20, 58)),
            dcgm("GPU-1", exporter("n1"), FIRST_HALF),
            dcgm("GPU-1", holder("a", "late"), SECOND_HALF),
            *running(honored("a", "late"), "nvidia_com_gpu", minutes=(28, 60)),
            mig("1", holder("b", "p", "single")),
            *running(honored("b", "p"), "nvidia_com_gpu", "single"),
            *_HAMI_NODE,
            *running(honored("c", "p"), "nvidia_com_gpu", "shared"),
        ],
        {"gpu Allocation": {f"a {A100}": 0.5}, "mig Allocation": {f"b {_MIG}": 1}},
    ),
]

# HAMi.

FINISHED = [
    *ENDINGS,
    *on("n1", card("GPU-1"), *(span for who in "abc" for span in vgpu(exported(who, "done"), "GPU-1", 12, 30))),
]
REPEATED_IDS = [
    *on("n1", card("DCU-0", "Z100", 16), *vgpu(honored("a", "p"), "DCU-0", 8, 10)),
    *on("n2", card("DCU-0", "K100", 64)),
    # The scheduler moves, and its job adds its own node to every series.
    *(
        span
        for node, minutes in (("s1", FIRST_HALF), ("s2", SECOND_HALF))
        for span in on(
            node, *vgpu({**exported("b", "p", instance=node), "exported_node": "n2"}, "DCU-0", 8, 10, minutes)
        )
    ),
]
CORE_LIMITS = [
    span
    for who, uuid, model, limit in (
        ("a", "mt-0", "Mthreads", 16),
        ("b", "GPU-2", A100, 200),
        ("c", "die-1", "Ascend310P", 8),
    )
    for span in on(
        "n1",
        card(uuid, model),
        held("hami_gpu_core_limit_ratio", limit, device_uuid=uuid, device_type=model, **target()),
        *vgpu(honored(who, "p"), uuid, 1, 8),
    )
]
TWO_SPELLINGS_OF_MIG = on(
    "n1",
    card("GPU-1"),
    *vgpu(exported("a", "p"), "GPU-1[1-0]", 10, 14, (0, 45)),
    *vgpu(exported("a", "p", instance="2"), "GPU-1", 10, 14, SECOND_HALF),
)
FORGOTTEN = [
    *on("n1", card("GPU-1"), *vgpu(honored("a", "p"), "GPU-1", 8, 10, FIRST_HALF)),
    *running(honored("a", "p"), "nvidia_com_gpu"),
]
UNLISTED = [*on("n1", card("GPU-1")), *running(exported("a", "p"), "nvidia_com_gpumem", "unlisted")]
NOT_HAMIS = [
    *on("n1", card("GPU-1")),
    *harmless("nvidia_com_gpumem"),
    *running(honored("a", "whole"), "nvidia_com_gpu", "plain"),
]


def scheduled(
    method: str,
    labels: str,
    finished: float,
    repeated: dict[str, float],
    limits: dict[str, float],
    instance: float,
    forgotten: float,
) -> list[Case]:
    """The bills are in the order of the cases. A single number is that of one pod."""
    return [
        Case("finished pods", FINISHED, {method: ended(finished, labels)}),
        Case("one id on two nodes", REPEATED_IDS, {method: repeated}),
        Case("cores that do not count to 100", CORE_LIMITS, {method: limits}),
        Case("2.9 and 2.10 name one instance", TWO_SPELLINGS_OF_MIG, {method: {f"a {labels}": instance}}),
        Case(
            "the scheduler forgets a pod",
            FORGOTTEN,
            {method: {f"a {labels}": forgotten}},
            partial(method),
            {method: 'namespace="a", node="n1", workload_pod="p"'},
        ),
        Case("a pod on a node that is not listed", UNLISTED, {method: {}}, partial(method)),
        Case("no gap", NOT_HAMIS, {method: {}}),
    ]


HAMI = scheduled(
    "hami MemoryAllocation",
    A100,
    12,
    {"a Z100": 8, "b K100": 8},
    {"a Mthreads": 1, f"b {A100}": 1, "c Ascend310P": 1},
    10,
    4,
)
HAMI_CARD = scheduled(
    "hami-card Allocation",
    A100,
    0.3,
    {"a Z100": 0.5, "b K100": 0.125},
    {"a Mthreads": 0.5, f"b {A100}": 0.08, "c Ascend310P": 0.08},
    0.14,
    0.05,
)

_A100 = f"{A100} nvidia"
_USED = ("vgpu-core Usage", "vgpu-memory Used")


def monitor(uuid: str, instance: str, minutes: Minutes = HOUR) -> Span:
    return held("hami_host_gpu_memory_used_bytes", 0, minutes, device_uuid=uuid, instance=instance)


VGPU = [
    *scheduled(
        "vgpu-core Request",
        _A100,
        30,
        {"a Z100": 10, "b K100": 10},
        {"a Mthreads": 50, f"b {_A100}": 8, "c Ascend310P ascend": 8},
        14,
        5,
    ),
    Case(
        "monitors on two nodes whose cards have one id",
        [
            *REPEATED_IDS,
            *monitored(honored("a", "p"), "DCU-0", GIB, 60),
            *monitored(honored("b", "p", instance="2"), "DCU-0", GIB, 40),
        ],
        {
            "vgpu-core Usage": {"a Z100": 60, "b K100": 40},
            "vgpu-memory Used": {"a Z100": 1, "b K100": 1},
            "vgpu-memory Request": {"a Z100": 8, "b K100": 8},
        },
    ),
    Case(
        "a monitor stops, and an older scheduler keeps a deleted pod",
        [
            monitor("GPU-1", "1"),
            monitor("GPU-2", "2", FIRST_HALF),
            held("nodeGPUOverview", 0, nodeid="n2", deviceuuid="GPU-2", devicetype=A100, **target()),
            *(
                held("vGPUPodsDeviceAllocated", GIB, nodename="n2", **legacy("a", pod, "GPU-2"))
                for pod in ("p", "deleted")
            ),
            *running(honored("a", "p"), "nvidia_com_gpumem", "n2"),
        ],
        {"vgpu-memory Request": {f"a {_A100}": 2}, **{method: {} for method in _USED}},
        partial("vgpu-memory Request", *_USED),
        {"vgpu-memory Request": 'workload_pod="deleted"', "vgpu-memory Used": 'node="n2"'},
    ),
    Case(
        "a monitor is down, and there is no kube-state-metrics",
        [monitor("GPU-1", "1"), monitor("GPU-3", "m3", (0, 20)), *up("m3", (20, 30)), neighbour("m3")],
        {method: {} for method in _USED},
        partial(*_USED),
        dict.fromkeys(_USED, 'instance="m3"'),
    ),
    Case(
        "no gap: one of two jobs cannot scrape a monitor",
        [
            monitor("GPU-1", "m1"),
            held("hami_host_gpu_memory_used_bytes", 0, (0, 20), device_uuid="GPU-1", instance="m1", job="second"),
            held("up", 1, instance="m1"),
            held("up", 0, (20, 58), instance="m1", job="second"),
        ],
        {method: {} for method in _USED},
    ),
    Case(
        "no gap: a pod that never touches its card",
        [
            monitor("GPU-1", "1"),
            *on("n1", card("GPU-1"), *vgpu(honored("a", "p"), "GPU-1", 8, 10)),
            *running(honored("a", "p"), "nvidia_com_gpumem"),
        ],
        {"vgpu-memory Request": {f"a {_A100}": 8}, **{method: {} for method in _USED}},
    ),
]

# The other sources.


def dra_card(uuid: str, model: str) -> Span:
    return held("hami_dra_gpu_memory_limit_bytes", 24 * GIB, device_uuid=uuid, device_type=model)


HAMI_DRA = [
    Case(
        "finished pods, under new and old names",
        [
            *ENDINGS,
            dra_card("GPU-1", "NVIDIA A30"),
            *(span for who in "ac" for span in dra_new(exported(who, "done"), "GPU-1", 6, 0.06)),
            *dra_old(legacy("b", "done", "GPU-1"), 6144, 6),
        ],
        {"hami-dra-memory Allocation": ended(6, "NVIDIA A30"), "hami-dra-core Allocation": ended(6, "NVIDIA A30")},
    ),
    Case(
        "one id on two nodes",
        [span for who in "ab" for span in on(who, dra_card("0", who.upper()), *dra_new(honored(who, "p"), "0", 2, 1))],
        {"hami-dra-memory Allocation": {"a A": 2, "b B": 2}, "hami-dra-core Allocation": {"a A": 100, "b B": 100}},
    ),
]

VOLCANO = [
    Case(
        "finished pods",
        [
            *ENDINGS,
            held("volcano_vgpu_device_memory_limit", 40960, devID="GPU-a", NodeName="a"),
            *(span for who in "abc" for span in (*volcano("done", who, 3072, 6), pod_info(honored(who, "done"), who))),
        ],
        {"volcano-memory Allocation": ended(6), "volcano-core Allocation": ended(6)},
    )
]

_CHIPS, _ASCEND = held("machine_npu_nums", 8, instance="e1"), "huawei_com_Ascend310P"


def stopped(pod: str, minutes: Minutes) -> Span:
    return held("kube_pod_container_status_running", 0, minutes, uid="1", **honored("b", pod))


NPU = [
    Case("finished pods", [*ENDINGS, *(chip(who, who, "done") for who in "abc")], {"npu Request": ended(1, "310P3")}),
    Case(
        "one die id on two nodes",
        [chip("0", who, "p", instance=who) for who in "ab"],
        {"npu Request": {"a 310P3": 1, "b 310P3": 1}},
    ),
    Case(
        "a node's exporter stops while its pod runs on",
        [_CHIPS, unmarked(chip("1", "a", "p", (0, 29))), *running(honored("a", "p"), _ASCEND, "n2")],
        {"npu Request": {"a 310P3": 0.5}},
        partial("npu Request"),
        {"npu Request": 'node="n2", pod_name="p"'},
    ),
    Case(
        "an exporter is down, and there is no kube-state-metrics",
        [_CHIPS, held("machine_npu_nums", 8, (0, 20), instance="e2"), *up("e2", (20, 30)), neighbour("e2")],
        {"npu Request": {}},
        partial("npu Request"),
        {"npu Request": 'instance="e2"'},
    ),
    Case(
        "no gap: a container that waits to be restarted, and HAMi's pod",
        [
            _CHIPS,
            *harmless(_ASCEND),
            chip("1", "b", "crashes", FIRST_HALF),
            *running(honored("b", "crashes"), _ASCEND),
            stopped("crashes", SECOND_HALF),
            *_HAMI_NODE,
            *running(honored("c", "p"), _ASCEND, "shared"),
        ],
        {"npu Request": {"b 310P3": 0.5}},
    ),
]

FIELD_CASES = {
    "gpu": GPU,
    "hami": HAMI,
    "hami-card": HAMI_CARD,
    "hami-dra": HAMI_DRA,
    "npu": NPU,
    "vgpu": VGPU,
    "volcano": VOLCANO,
}
