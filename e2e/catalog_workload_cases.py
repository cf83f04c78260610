"""Pods and volumes as kube-state-metrics and the kubelets show them, and what compute, storage and extended bill.

See catalog_cases.py. A case that ends with a repository and a number is the fault of that public report.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

from catalog_cases import FIRST_HALF, GIB, SECOND_HALF, Case, held, idle_then_dead, unmarked
from catalog_field_cases import HOUR, Minutes, neighbour, partial, phases, up
from lab.clock import MINUTE
from lab.samples import Span

REQUEST, USAGE, EFFECTIVE = (
    [f"{item} {method}" for item in ("cpu", "memory")] for method in ("Request", "Usage", "Effective")
)
COMPUTE_METHODS = [*REQUEST, *USAGE, *EFFECTIVE]


@dataclass(frozen=True)
class Scrape:
    """A target: the labels that it adds, and whether it lets a series keep its own."""

    target: dict[str, str]
    honors: bool = True

    def __call__(self, *spans: Span) -> list[Span]:
        return [replace(span, labels=self._labels(dict(span.labels))) for span in spans]

    def _labels(self, own: dict[str, str]) -> tuple[tuple[str, str], ...]:
        moved = {f"exported_{name}": own[name] for name in own.keys() & self.target.keys()}
        labels = {**self.target, **own} if self.honors else {**own, **moved, **self.target}
        return tuple(sorted((name, value) for name, value in labels.items() if value))


def state_metrics(instance: str, honors: bool = True, **labels: str) -> Scrape:
    return Scrape(
        {"instance": instance, "namespace": "monitoring", "pod": instance, "container": "ksm", **labels}, honors
    )


def kubelet(node: str = "n1", honors: bool = True, **labels: str) -> Scrape:
    return Scrape({"instance": f"{node}:10250", "node": node, "namespace": "kube-system", **labels}, honors)


KSM, KSM_2, KUBELET = state_metrics("k1"), state_metrics("k2"), kubelet()
KSM_FORMS = {
    "stack": state_metrics("stack"),
    "own-chart": state_metrics("own-chart", False),
    "prometheus-chart": Scrape({"instance": "chart", "namespace": "monitoring", "node": "elsewhere"}),
    "with-node": state_metrics("with-node", False, node="elsewhere"),
}
OPENCOST = state_metrics("opencost", False, job="opencost")


@dataclass(frozen=True)
class Counter(Span):
    """It grows by its value each second, and is scraped twice a minute, with no mark at its end."""

    def samples(self) -> Iterator[tuple[int, bytes]]:
        for moment in range(self.start + 15, self.end, MINUTE // 2):
            yield moment, struct.pack("<d", self.value * (moment - self.start))


@dataclass(frozen=True)
class MarkedCounter(Counter):
    def samples(self) -> Iterator[tuple[int, bytes]]:
        *_, (_, stale) = Span.samples(self)
        yield from (*super().samples(), (self.end + 15, stale))


@dataclass(frozen=True)
class Pod:
    """What it requests and uses is the same number of cores and of GiB."""

    namespace: str
    name: str = "p"
    uid: str = "1"
    node: str = "n1"
    minutes: Minutes = HOUR

    @property
    def who(self) -> dict[str, str]:
        return {"namespace": self.namespace, "pod": self.name}

    def series(self, metric: str, value: float = 1, **labels: str) -> Span:
        return held(f"kube_pod_{metric}", value, self.minutes, **self.who, uid=self.uid, **labels)

    def listed(self, **minutes: Minutes) -> list[Span]:
        return [
            self.series("info", node=self.node),
            *phases(self.who, self.uid, **minutes or {"Running": self.minutes}),
        ]

    def asks(self, resource: str, value: float, container: str = "main", kind: str = "container") -> Span:
        return self.series(f"{kind}_resource_requests", value, resource=resource, container=container, node=self.node)

    def requests(self, value: float, container: str = "main", kind: str = "container") -> list[Span]:
        return [self.asks("cpu", value, container, kind), self.asks("memory", value * GIB, container, kind)]

    def running(self, value: float, **minutes: Minutes) -> list[Span]:
        return [*self.listed(**minutes), *self.requests(value)]

    def init(self, value: float, container: str, policy: str = "") -> list[Span]:
        info = self.series("init_container_info", container=container, restart_policy=policy)
        return [info, *self.requests(value, container, "init_container")]

    def overhead(self, value: float) -> list[Span]:
        return [self.series("overhead_cpu_cores", value), self.series("overhead_memory_bytes", value * GIB)]

    def uses(
        self, value: float, minutes: Minutes | None = None, container: str = "main", marked: bool = True, **labels: str
    ) -> list[Span]:
        labels = {**self.who, "container": container, "id": f"/{container}/{minutes}", **labels}
        cpu = held("container_cpu_usage_seconds_total", value, minutes or self.minutes, cpu="total", **labels)
        memory = held("container_memory_working_set_bytes", value * GIB, minutes or self.minutes, **labels)
        counter = (MarkedCounter if marked else Counter)(cpu.labels, cpu.value, cpu.start, cpu.end)
        return [counter, memory if marked else unmarked(memory)]


def allocatable(node: str, value: float, minutes: Minutes = HOUR) -> list[Span]:
    return [
        held("kube_node_status_allocatable", amount, minutes, node=node, resource=resource)
        for resource, amount in (("cpu", value), ("memory", value * GIB))
    ]


def bills(methods: list[str], **quantities: float) -> dict[str, dict[str, float]]:
    return {method: {name.replace("_", "-"): value for name, value in quantities.items()} for method in methods}


def everything(namespace: str) -> list[Span]:
    """2.25 for the hour, and two pods that pay nothing."""
    pod, done, waits = Pod(namespace), Pod(namespace, "done"), Pod(namespace, "waits", node="")
    return [
        *(*pod.running(1), *pod.requests(0.5, "second"), *pod.init(0.5, "proxy", "Always"), *pod.overhead(0.25)),
        *pod.init(1.5, "fetch"),
        *done.running(8, Succeeded=HOUR),
        *(*waits.running(64, Pending=HOUR), *waits.overhead(1)),
    ]


A, B, C = Pod("a"), Pod("b"), Pod("c")
NODE = KSM(*allocatable("n1", 8))
_EARLY, _LATE = Pod("a", minutes=FIRST_HALF), Pod("a", uid="2", node="n2", minutes=SECOND_HALF)
_ROOT = KUBELET(*Pod("", "").uses(9, container=""))

COMPUTE = [
    Case(
        "every scrape form, each alone and all at once, and kube-system",
        [
            *(span for name, form in KSM_FORMS.items() for span in form(*everything(name), *everything("all"))),
            *KSM(*Pod("kube-system").running(1)),
        ],
        bills(REQUEST, **dict.fromkeys([*KSM_FORMS, "all"], 2.25), kube_system=1),
    ),
    Case(
        "a sidecar (opencost 3956), an image pull (opencost 2960) and an init container (kubecost 2231)",
        KSM(
            *(*A.running(1), *A.init(0.5, "proxy", "Always")),
            *B.running(2, Pending=FIRST_HALF, Failed=SECOND_HALF),
            *(*C.running(1), *C.init(4, "unpack"), *C.init(3, "fetch")),
        ),
        bills(REQUEST, a=1.5, b=1, c=4),
    ),
    Case(
        "OpenCost's copies, also without uid (opencost 1465), and a namesake of a finished pod",
        [
            *KSM(*A.running(1), *A.init(0.5, "proxy", "Always"), *B.running(2, Succeeded=HOUR)),
            *OPENCOST(*A.requests(1), *phases(A.who, Running=HOUR), *Pod("b", uid="").requests(2)),
            *KSM(*C.running(8, Failed=HOUR), *Pod("c", uid="2").running(1)),
        ],
        bills(REQUEST, a=1.5, c=1),
    ),
    Case(
        "shards, and a pod that returns on another node while a replica lags",
        [
            *NODE,
            *KSM(*_EARLY.running(2), *_LATE.running(2)),
            *KSM_2(*Pod("a", minutes=(0, 40)).running(2)),
            *state_metrics("k3")(*B.running(1)),
        ],
        bills(REQUEST, a=2, b=1),
    ),
    Case(
        "no container_name (opencost 1702), rows of the pod and its sandbox, gVisor, and no request",
        [
            *KSM(*A.running(2), *B.listed(), *C.running(1)),
            *_ROOT,
            *KUBELET(*A.uses(0.5, FIRST_HALF), *A.uses(3.5, SECOND_HALF), *A.uses(0.5, container="second")),
            *KUBELET(*A.uses(5, container=""), *A.uses(1, container="POD"), *A.uses(1, container="", image="pause")),
            *KUBELET(*B.uses(0), *B.uses(3, container=""), *B.uses(1, container="", image="pause")),
            *KUBELET(*C.uses(0.25)),
        ],
        {**bills(USAGE, a=2.5, b=3, c=0.25), **bills(EFFECTIVE, a=3, b=3, c=1)},
    ),
    Case(
        "two kubelet Services (kubernetes-mixin 392), and the kubelet's other scrape forms",
        [
            *KSM(*A.running(1), *B.running(1), *C.running(1)),
            *(span for service in ("old", "new") for span in kubelet(service=service)(*A.uses(2))),
            *Scrape({"instance": "n1"})(*A.uses(2), *B.uses(2)),
            *kubelet(honors=False)(*A.uses(2), *C.uses(2), *C.uses(4, container="")),
            *kubelet(honors=False, pod="agent", container="agent")(*C.uses(2), *C.uses(4, container="")),
        ],
        bills([*USAGE, *EFFECTIVE], a=2, b=2, c=2),
    ),
    Case(
        "unmarked ends: a restart (cadvisor 2844), a pod that finishes and one that is deleted",
        [
            *KSM(*A.running(1), *B.running(1, Running=FIRST_HALF, Succeeded=SECOND_HALF)),
            *KSM(*Pod("c", minutes=FIRST_HALF).running(1)),
            *KUBELET(*A.uses(2, FIRST_HALF, marked=False), *A.uses(2, SECOND_HALF)),
            *KUBELET(*B.uses(2, FIRST_HALF, marked=False), *C.uses(2, FIRST_HALF, marked=False)),
        ],
        bills([*USAGE, *EFFECTIVE], a=2, b=1, c=1),
    ),
    *idle_then_dead(COMPUTE_METHODS, *NODE, *_ROOT),
]

_ON_N2 = Pod("b", node="n2")
_CRASHES = Pod("c", "crashes")

COMPUTE_FIELD = [
    Case(
        "a missed scrape does not take Effective below the request (kubecost 2184)",
        [*KSM(*A.running(2)), *_ROOT, *KUBELET(*A.uses(1, (0, 20)), *A.uses(1, (21, 60)))],
        bills(EFFECTIVE, a=2),
    ),
    Case(
        "a shard is down",
        [*KSM(*A.running(1)), *KSM_2(*Pod("b", minutes=(0, 30)).running(1)), *up("k2", SECOND_HALF), *_ROOT],
        bills([*REQUEST, *EFFECTIVE], a=1, b=0.5),
        partial(*REQUEST, *EFFECTIVE),
        dict.fromkeys(REQUEST, 'instance="k2"'),
    ),
    Case(
        "a shard is no target at all, which does not hold up Usage",
        [*KSM(*A.running(1)), *KUBELET(*A.uses(1)), *kubelet(honors=False)(*B.uses(1))],
        {**bills(REQUEST, a=1), **bills([*USAGE, *EFFECTIVE], a=1, b=1)},
        partial(*REQUEST, *EFFECTIVE),
        dict.fromkeys(REQUEST, 'namespace="b"'),
    ),
    Case(
        "only OpenCost's copies are left",
        [*KSM(*_EARLY.running(1)), *up("k1", SECOND_HALF), *OPENCOST(*A.requests(1), *phases(A.who, Running=HOUR))],
        bills(REQUEST, a=1),
        partial(*REQUEST),
    ),
    Case("phases are not scraped", [*NODE, *KSM(*A.requests(1))], bills(REQUEST, a=1), partial(*REQUEST)),
    Case(
        "a kubelet is silent, which does not hold up Request",
        [*KSM(*A.running(1), *_ON_N2.running(1)), *KUBELET(*A.uses(1)), *kubelet("n2")(*B.uses(3, FIRST_HALF))],
        {**bills(REQUEST, a=1, b=1), **bills(USAGE, a=1, b=1.5), **bills(EFFECTIVE, a=1, b=2)},
        partial(*USAGE, *EFFECTIVE),
        dict.fromkeys(USAGE, 'namespace="b"'),
    ),
    Case(
        "a kubelet is down, and there is no kube-state-metrics",
        [
            *KUBELET(*A.uses(1)),
            *kubelet("n2")(*B.uses(2, FIRST_HALF)),
            *up("n2:10250", (30, 50)),
            neighbour("n2:10250"),
        ],
        {**bills(REQUEST), **bills(USAGE, a=1, b=1)},
        {**partial(*USAGE), **dict.fromkeys(REQUEST, "NoData")},
        dict.fromkeys(USAGE, 'instance="n2:10250"'),
    ),
    Case(
        "no gap: a replica and a second Service are down, a node is removed, a pod crashes, and a static pod",
        [
            *KSM(*A.running(1), *Pod("b", node="n3", minutes=(0, 45)).running(4), *_CRASHES.running(1)),
            *KSM(_CRASHES.series("container_status_running", 0, container="main"), *Pod("x", minutes=(5, 7)).listed()),
            *(*KSM_2(*_EARLY.running(1), *Pod("b", node="n3", minutes=FIRST_HALF).running(4)), *up("k2", SECOND_HALF)),
            *KUBELET(*A.uses(1), *Pod("kube-system", "static").uses(1)),
            *(*kubelet(instance="old")(*_EARLY.uses(1)), *up("old", SECOND_HALF)),
            *kubelet("n3")(*B.uses(4, (0, 45))),
        ],
        {
            **bills(REQUEST, a=1, b=3, c=1),
            **bills(USAGE, a=1, b=3, kube_system=1),
            **bills(EFFECTIVE, a=1, b=3, c=1, kube_system=1),
        },
    ),
]

# Volumes.


def claim(namespace: str, volume: str, storage_class: str = "ssd", minutes: Minutes = HOUR) -> list[Span]:
    """Without a volume, it is Pending."""
    who, metric = {"namespace": namespace, "persistentvolumeclaim": f"of-{volume}"}, "kube_persistentvolumeclaim"
    return [
        held(f"{metric}_info", 1, minutes, **who, storageclass=storage_class, volumename=volume),
        held(f"{metric}_resource_requests_storage_bytes", GIB, minutes, **who),
        held(f"{metric}_status_phase", int(bool(volume)), minutes, **who, phase="Bound"),
        held(f"{metric}_status_phase", int(not volume), minutes, **who, phase="Pending"),
    ]


def volume(name: str, gib: float, minutes: Minutes = HOUR, phase: str = "Bound") -> list[Span]:
    return [
        held("kube_persistentvolume_capacity_bytes", gib * GIB, minutes, persistentvolume=name),
        held("kube_persistentvolume_status_phase", 1, minutes, persistentvolume=name, phase=phase),
    ]


def bound(namespace: str, name: str, gib: float, storage_class: str = "ssd", minutes: Minutes = HOUR) -> list[Span]:
    return [*claim(namespace, name, storage_class, minutes), *volume(name, gib, minutes)]


def mounts(pod: Pod, name: str) -> list[Span]:
    return [*pod.listed(), pod.series("spec_volumes_persistentvolumeclaims_info", persistentvolumeclaim=f"of-{name}")]


def volume_stats(node: str, name: str, gib: float) -> list[Span]:
    who = {"namespace": "a", "persistentvolumeclaim": f"of-{name}"}
    return kubelet(node)(
        *(held(f"kubelet_volume_stats_{kind}_bytes", gib * GIB, **who) for kind in ("used", "capacity"))
    )


VOLUME = "volume Capacity"

STORAGE = [
    Case(
        "every scrape form, each alone and all at once, OpenCost's copies, and kube-system",
        [
            *(s for name, form in KSM_FORMS.items() for s in form(*bound(name, name, 10), *bound("all", "all", 10))),
            *OPENCOST(claim("all", "all")[0], volume("all", 10)[0]),
            *KSM(*bound("kube-system", "own", 1)),
        ],
        {VOLUME: {**{f"{name} ssd": 10 for name in (*KSM_FORMS, "all")}, "kube-system ssd": 1}},
    ),
    Case(
        "a claim of several pods (opencost 528, 2129) on several nodes (koku 2986)",
        [
            *KSM(*bound("a", "v", 10), *mounts(A, "v"), *mounts(Pod("a", "q", node="n2", minutes=FIRST_HALF), "v")),
            *(*volume_stats("n1", "v", 10), *volume_stats("n2", "v", 10)),
        ],
        {VOLUME: {"a ssd": 10}},
    ),
    Case(
        "a block volume (kubernetes-mixin 636), directories (openebs 117, kubesphere 2921), a host path "
        "(local-path-provisioner 44), and a nominal size under its own class (aaw 1384)",
        [
            *KSM(*bound("a", "block", 10, "block"), *bound("a", "dir", 2, "nfs"), *bound("a", "path", 3, "local")),
            *KSM(*bound("a", "blob", 10240, "blob")),
            *(*volume_stats("n1", "block", 0), *volume_stats("n1", "dir", 900)),
        ],
        {VOLUME: {"a block": 10, "a nfs": 2, "a local": 3, "a blob": 10240}},
    ),
    Case(
        "shards, a volume that grows, no class, a claim that waits, and a released volume",
        [
            *KSM(*claim("a", "v"), *bound("b", "old", 1, "<none>"), *bound("b", "new", 2, ""), *claim("c", "")),
            *KSM_2(*volume("v", 10, FIRST_HALF), *volume("v", 30, SECOND_HALF)),
            *KSM(*bound("d", "kept", 8, minutes=FIRST_HALF), *volume("kept", 8, SECOND_HALF, "Released")),
        ],
        {VOLUME: {"a ssd": 20, "b": 3, "d ssd": 4}},
    ),
    *idle_then_dead([VOLUME], *NODE),
]


def volume_gap(name: str, spans: list[Span], bill: dict[str, float], words: str) -> Case:
    return Case(name, spans, {VOLUME: bill}, partial(VOLUME), {VOLUME: words})


STORAGE_FIELD = [
    volume_gap("the volume's shard is missing", KSM(*claim("a", "v1")), {}, 'persistentvolumeclaim="of-v1"'),
    volume_gap("the claim's shard is missing", KSM(*volume("v2", 1)), {}, 'persistentvolume="v2"'),
    volume_gap("volumes are not collected", KSM(*mounts(A, "v3")), {}, 'persistentvolumeclaim="of-v3"'),
    volume_gap(
        "the shard of both is down",
        [*NODE, *KSM_2(*bound("a", "v5", 2, minutes=FIRST_HALF)), *up("k2", SECOND_HALF)],
        {"a ssd": 1},
        'instance="k2"',
    ),
    Case("phases are not scraped", KSM(claim("a", "v4")[0], *volume("v4", 1)), {VOLUME: {}}, {VOLUME: "NoData"}),
    Case(
        "no gap: a replica is down",
        [*KSM(*bound("a", "v", 2)), *KSM_2(*bound("a", "v", 2, minutes=FIRST_HALF)), *up("k2", SECOND_HALF)],
        {VOLUME: {"a ssd": 2}},
    ),
]

# Extended resources.

AMD, DEVICES = "amd_com_gpu", "extended Request"


def devices(namespace: str) -> list[Span]:
    """Two cards for the hour, and two pods that pay nothing."""
    pod, done, waits = Pod(namespace), Pod(namespace, "done"), Pod(namespace, "waits", node="")
    return [
        *(*pod.running(1), pod.asks(AMD, 1), pod.asks(AMD, 1, "second")),
        *(*done.listed(Succeeded=HOUR), done.asks(AMD, 8), *waits.listed(Pending=HOUR), waits.asks(AMD, 8)),
    ]


EXTENDED = [
    Case(
        "every scrape form, each alone and all at once",
        [span for name, form in KSM_FORMS.items() for span in form(*devices(name), *devices("all"))],
        {DEVICES: {f"{name} {AMD}": 2 for name in (*KSM_FORMS, "all")}},
    ),
    Case(
        "each maker, two resources in a pod, a sidecar and an init container",
        KSM(
            *(*A.listed(), A.asks("aws_amazon_com_neuroncore", 2), A.asks("habana_ai_gaudi", 1)),
            *(A.asks("amd_com_cpx_nps4", 3), A.asks("aws_amazon_com_neuron", 1), A.asks("nvidia_com_gpu", 1)),
            *(*B.listed(), B.asks(AMD, 1), *B.init(0, "side", "Always"), B.asks(AMD, 1, "side", "init_container")),
            *(*C.listed(), C.asks(AMD, 1), C.asks(AMD, 4, "warm", "init_container")),
        ),
        {
            DEVICES: {
                "a aws_amazon_com_neuroncore": 2,
                "a aws_amazon_com_neuron": 1,
                "a habana_ai_gaudi": 1,
                "a amd_com_cpx_nps4": 3,
                f"b {AMD}": 2,
                f"c {AMD}": 4,
            }
        },
    ),
    Case(
        "a shard is down",
        [*NODE, *KSM_2(*_EARLY.listed(), _EARLY.asks(AMD, 2)), *up("k2", SECOND_HALF)],
        {DEVICES: {f"a {AMD}": 1}},
        partial(DEVICES),
        {DEVICES: 'instance="k2"'},
    ),
    Case(
        "a shard is no target at all",
        [*KSM(*A.listed()), *KUBELET(*B.uses(1))],
        {DEVICES: {}},
        partial(DEVICES),
        {DEVICES: 'namespace="b"'},
    ),
    *idle_then_dead([DEVICES], *NODE),
]

WORKLOAD_CASES = {"compute": COMPUTE, "extended": EXTENDED, "storage": STORAGE}
WORKLOAD_FIELD_CASES = {"compute": COMPUTE_FIELD, "storage": STORAGE_FIELD}
