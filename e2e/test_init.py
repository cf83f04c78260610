"""`slark-operator init`: the file that it prints for what a real Prometheus holds, and what that file bills."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

import pytest

from catalog_cases import A100, CASES, T4, card, chip, dcgm, exported, held, honored, mig, queue, quota, target, vgpu
from catalog_field_cases import FIELD_CASES
from catalog_workload_cases import KSM, WORKLOAD_CASES, WORKLOAD_FIELD_CASES, Pod
from lab import objects
from lab.api import Ref
from lab.clock import DAY, HOUR, MINUTE, hours_ago, now, rfc3339
from lab.exporters import CATALOG, shifted
from lab.gateway import Gateway, fail, rewrite
from lab.operator import command, flag_words
from lab.process import free_address
from lab.samples import Span
from lab.stores import refuse_name_patterns

MAIN = Ref("CostModel", "main")
RULE_CRD = Ref("CustomResourceDefinition", "prometheusrules.monitoring.coreos.com")
FILES = sorted(file.stem for file in CATALOG.glob("*.yaml"))
# The methods that init may price for the cases of each file, of which it takes one in each row.
HAMI = ["hami MemoryAllocation", "vgpu-memory Request"]
PRICED = {
    "compute": [["cpu Request", "cpu Usage"], ["memory Request", "memory Usage"]],
    "extended": [["extended Request"]],
    "gpu": [["gpu Allocation"], ["mig Allocation"]],
    "hami": [HAMI],
    "hami-card": [HAMI],
    "hami-dra": [["hami-dra-memory Allocation"]],
    "kai": [["kai Allocation"]],
    "namespace-quota": [["namespace-quota Quota"]],
    "npu": [["npu Request"]],
    "storage": [["volume Capacity"]],
    "vgpu": [HAMI],
    "volcano": [["volcano-memory Allocation"]],
}


@dataclass
class Printed:
    text: str
    warnings: str

    def __post_init__(self):
        things = objects.parse(self.text)
        self.models = [thing for thing in things if thing["kind"] == "CostModel"]
        self.items = {thing["metadata"]["name"]: thing["spec"] for thing in things if thing["kind"] == "BillingItem"}
        self.prices = {f"{p['item']} {p['method']}": p for model in self.models for p in model["spec"]["prices"]}
        self.warnings = " ".join(self.warnings.split())

    def kinds(self, method):
        overrides = self.prices[method].get("overrides", [])
        return [" ".join(value for (value,) in override["labels"].values()) for override in overrides]


def init(url, status=0, **flags):
    done = command("init", *flag_words({"prometheus_url": url, **flags}), status=status)
    return Printed(done.stdout, done.stderr)


def labelled(spans, **labels):
    return [replace(span, labels=tuple(sorted({**dict(span.labels), **labels}.items()))) for span in spans]


def since(start, spans):
    """The spans, from `start` to the present."""
    return [replace(span, start=start, end=now() // MINUTE * MINUTE) for span in spans]


def apply(lab, text):
    file = lab.folder / "billing.yaml"
    file.write_text(text)
    command("render", "-f", file)
    lab.cluster.kubectl("apply", "-f", file)


def quantities_billed(lab, text, hour):
    """Of each item and namespace, once an operator has billed the hour from the file."""
    lab.start_operator()
    apply(lab, text)
    lab.wait_hour(hour, model=MAIN)
    rows = lab.report("item,method,namespace", hour)
    return [(row["item"], row["namespace"], Decimal(row["quantity"])) for row in rows]


def test_it_prices_each_case_of_the_catalog_once_with_every_kind_that_is_billed(lab, hour):
    tables = (CASES, WORKLOAD_CASES, FIELD_CASES, WORKLOAD_FIELD_CASES)
    cases = [(file, case) for file in FILES for table in tables for case in table.get(file, [])]
    for n, (_, case) in enumerate(cases):
        lab.prometheus.load(*shifted(labelled(case.spans, case=str(n)), hour))

    for n, (file, case) in enumerate(cases):
        flags = {"prometheus_url": lab.prometheus.url, "prometheus_selector": f'case="{n}"', "history": "1d"}
        done = command("init", *flag_words(flags), status=None)
        printed, name = Printed(done.stdout, done.stderr), f"{file}: {case.name}"
        assert done.returncode == (0 if printed.models else 1), name
        assert printed.models or "nothing to bill" in printed.warnings, name
        assert "could not be read" not in printed.warnings, name
        assert set(printed.items) == {method.split()[0] for method in printed.prices}, name
        for methods in PRICED[file]:
            priced = [method for method in methods if method in printed.prices]
            billed = {method: bill for method, bill in case.bills.items() if method in methods and bill}
            assert (
                len(priced) == 1 if billed or (file == "hami-card" and any(case.bills.values())) else len(priced) < 2
            ), name
            for charge in billed.get(priced[0], []) if priced else []:
                kind = re.sub(r" ?\b(nvidia|ascend)$", "", charge.partition(" ")[2])
                assert not kind or kind in printed.kinds(priced[0]), name


@pytest.mark.on_sanitizers
@pytest.mark.on_newest
def test_its_file_bills_a_store_with_a_cluster_for_each_exporter(lab):
    every = CASES | WORKLOAD_CASES
    clusters = {file: every[file][0] for file in FILES if file != "hami-card"}
    clusters["vgpu"] = next(case for case in CASES["vgpu"] if case.name.startswith("2.5 "))
    hour = hours_ago(1)
    for name, case in clusters.items():
        lab.prometheus.load(*shifted(labelled(case.spans, k8s_cluster=name), hour))
    gateway = lab.enter_context(Gateway(lab.prometheus.url, demands={"x-scope-orgid": "lab"}))
    refusals = refuse_name_patterns(gateway)

    printed = init(gateway.url, prometheus_header="X-Scope-OrgID=lab")
    lab.start_operator()
    apply(lab, printed.text.replace('memoryFactor: "1"', 'memoryFactor: "2"'))

    for model in printed.models:
        assert model["spec"]["billFrom"] == rfc3339(hour)
        lab.wait_billed_through(hour + HOUR, Ref.of(model))
    billed = {}
    for row in lab.report("cluster,item,method,namespace,project", hour):
        if quantity := round(float(row["quantity"]), 7):
            billed[row["cluster"], f"{row['item']} {row['method']}", row["namespace"] or row["project"]] = quantity
    for name, case in clusters.items():
        expected = {}
        for method in (next(m for m in methods if m in case.bills) for methods in PRICED[name]):
            for charge, quantity in case.bills[method].items():
                key = name, method, charge.split()[0]
                expected[key] = round(expected.get(key, 0) + quantity, 7)
        others = ("cpu Request", "memory Request") if name == "extended" else ()
        assert {
            key: quantity for key, quantity in billed.items() if key[0] == name and key[1] not in others
        } == expected
    assert refusals.struck == 0
    assert "--prometheus-selector" in printed.warnings


def test_a_first_bill_with_prices_and_suggested_dimensions(lab):
    start, pod = hours_ago(3), Pod("a")
    labels = [pod.series("labels", label_cost_center="cc-1", label_pod_template_hash="1")]
    spans = [card("GPU-1"), card("GPU-2", T4), *vgpu(exported("a", "p"), "GPU-1", 20, 0), *KSM(*labels)]
    lab.prometheus.load(*since(start - 20 * MINUTE, spans), *since(start + HOUR, KSM(*pod.running(2))))
    lab.api.apply(Ref("Namespace", "a").new(labels={"example.com/team": "vision"}))
    flags = {"kubeconfig": lab.default_flags()["kubeconfig"]}

    printed = init(lab.prometheus.url, **flags)

    assert printed.warnings == ""
    assert printed.models[0]["spec"]["billFrom"] == rfc3339(start)
    assert {method: price.get("from") for method, price in printed.prices.items()} == {
        "hami MemoryAllocation": None,
        "cpu Request": rfc3339(start + HOUR),
        "memory Request": rfc3339(start + HOUR),
    }
    assert printed.kinds("hami MemoryAllocation") == [A100, T4]
    assert "scraped every 1m" in " ".join(printed.text.replace("#", "").split())

    lab.start_operator()
    apply(lab, printed.text)
    lab.wait_billed_through(start + 2 * HOUR, MAIN)
    assert lab.amounts("namespace,item", start, 2) == {"a/hami": 0, "a/cpu": 0, "a/memory": 0}

    edited = re.sub(r"^  # (?=corrections:|  - \{name: first)", "  ", printed.text, flags=re.MULTILINE)
    apply(lab, edited.replace(f'["{A100}"]}}, price: "0"', f'["{A100}"]}}, price: "0.5"'))
    lab.wait_equal("the corrected hours", lambda: lab.amounts("namespace", start, 2), {"a": 20})

    again = init(lab.prometheus.url, **flags)
    assert again.models[0]["metadata"]["name"] == "main-2"
    assert "There is a CostModel already (main)" in again.warnings
    uncommented = re.sub(r"^  # (?=dimensions:|  )(?!  - \{name: first)", "  ", again.text, flags=re.MULTILINE)
    command("render", "-f", "-", stdin=uncommented)
    assert objects.parse(uncommented)[0]["spec"]["dimensions"] == [
        {"name": "team", "sources": [{"namespaceLabel": "example.com/team"}, {"value": "unassigned"}]},
        {"name": "cost-center", "sources": [{"podLabel": "cost_center"}, {"value": "unassigned"}]},
    ]


@dataclass(frozen=True)
class Seldom(Span):
    """Scraped every 3 minutes."""

    def samples(self):
        return (sample for n, sample in enumerate(super().samples()) if n % 3 == 0)


def test_the_parameters_that_it_sets_give_whole_hours_and_free_idle_cards(lab):
    start, own = hours_ago(2), target("1", "monitoring", "gpu-metrics")
    cards = [
        dcgm("GPU-1", exported("a", "p", namespace="monitoring", pod="gpu-metrics"), gauge="DEV_GPU_TEMP"),
        dcgm("GPU-2", own, gauge="DEV_GPU_TEMP"),
        quota("limits.nvidia.com/gpu", 4),
    ]
    chips = since(start - 6 * MINUTE, [chip("1", "b", "p", instance="slow"), held("up", 1, instance="slow")])
    lab.prometheus.load(*since(start, cards), *(Seldom(s.labels, s.value, s.start, s.end) for s in chips))

    printed = init(lab.prometheus.url)
    assert quantities_billed(lab, printed.text, start) == [
        ("gpu", "a", 1),
        ("npu", "b", 1),
    ]
    assert printed.items["gpu"]["parameters"]["quotaResource"] == "limits[.]nvidia[.]com/gpu"
    assert printed.items["npu"]["rules"]["bridge"] == "7m30s"


def test_sources_that_see_one_device_and_data_of_other_times(lab, hour):
    who = exported("a", "p")
    hami = [card("GPU-1"), *vgpu(who, "GPU-1", 20, 0)]
    asks = KSM(*Pod("a").listed(), Pod("a").asks("nvidia_com_gpu", 1))
    table = {
        "dcgm names HAMi's pod": ([*hami, dcgm("GPU-1", who)], ["hami"], ""),
        "and has a card of its own": ([*hami, dcgm("GPU-1", who), dcgm("GPU-2", who)], ["hami", "gpu"], ""),
        "dcgm lists HAMi's card": ([*hami, dcgm("GPU-1", {}), *asks], ["hami"], ""),
        "each has its cards": ([*hami, dcgm("GPU-1", {}), dcgm("GPU-2", who)], ["hami", "gpu"], ""),
        "KAI beside dcgm": ([dcgm("GPU-1", who), *queue("team", 1, 1), *asks], ["gpu"], ""),
        "HAMi's chips": ([card("0", "Ascend310P"), chip("1", "a", "p")], ["hami"], "npu is left out"),
        "no exporter": (asks, ["extended"], ""),
    }
    for name, (spans, _, _) in table.items():
        lab.prometheus.load(*shifted(labelled(spans, case=name), hour))
    for name, (_, items, warning) in table.items():
        printed = init(lab.prometheus.url, prometheus_selector=f'case="{name}"')
        assert (list(printed.items), "left out" in printed.warnings) == (items, bool(warning)), name
        assert warning in printed.warnings

    first = hour - 40 * DAY
    retired = shifted([card("GPU-9", T4), card("GPU-1")], first)
    later = (span for days in (20, 3) for span in shifted([card("GPU-1"), dcgm("GPU-2", who)], hour - days * DAY))
    lab.prometheus.load(*labelled([*(replace(s, end=s.end + 5 * HOUR) for s in retired), *later], case="old"))
    printed = init(lab.prometheus.url, prometheus_selector='case="old"')
    assert printed.models[0]["spec"]["billFrom"] == rfc3339(first)
    assert printed.kinds("hami MemoryAllocation") == [A100, T4]
    assert "Later hours will be NoData" in printed.warnings

    lab.prometheus.load(*labelled(shifted([card("GPU-1")], hour), case="old"))
    printed = init(lab.prometheus.url, prometheus_selector='case="old"', history="30d")
    assert printed.models[0]["spec"]["billFrom"] == rfc3339(hour - 20 * DAY)
    assert "gpu is left out, because its metrics were last seen" in printed.warnings


def test_its_file_bills_each_card_once_and_is_ready_on_a_cluster_without_rules_or_slark(lab):
    start, shared, plain = hours_ago(2), exported("shared", "p"), exported("plain", "p")
    spans = [card("GPU-1"), *vgpu(shared, "GPU-1", 20, 0), dcgm("GPU-1", shared), dcgm("GPU-2", plain)]
    lab.prometheus.load(*since(start, spans))

    def optional():
        printed = init(lab.prometheus.url, kubeconfig=lab.default_flags()["kubeconfig"])
        return printed, {name for name, spec in printed.items.items() if spec["rules"].get("optional")}

    lab.api.purge(Ref("Namespace", objects.SLARK_NAMESPACE))
    assert not optional()[1]
    lab.api.delete(RULE_CRD)
    lab.wait_absent(RULE_CRD)
    printed, _ = lab.wait_for("the CRD to leave discovery", optional, lambda found: found[1] == {"hami", "gpu"})
    assert printed.warnings == ""

    assert quantities_billed(lab, printed.text, start) == [
        ("gpu", "plain", 1),
        ("hami", "shared", 20),
    ]
    for name in printed.items:
        lab.wait_condition(objects.item_ref(name), "Ready")
    lab.api.apply(objects.namespace(objects.SLARK_NAMESPACE))
    assert not optional()[1]


def test_it_warns_of_what_would_be_billed_twice_or_not_at_all(lab, hour):
    who, plain, early = exported("a", "p"), Pod("plain", node="n2"), hour - 2 * DAY
    hami = [*labelled([card("GPU-1")], node="n1"), *vgpu(who, "GPU-1", 20, 0)]
    asks = KSM(*plain.running(1), plain.asks("nvidia_com_gpu", 1))
    table = {
        "hold NVIDIA cards on nodes that HAMi does not list": shifted([*hami, *asks], hour),
        'gpu misses some usage in the namespaces plain, so its hours will be Partial: "no series': shifted(
            [dcgm("GPU-2", {}), *asks], hour
        ),
        "later than kube-state-metrics": [*shifted(asks, early), *shifted([*asks, dcgm("GPU-2", who)], hour)],
        "hami are missing for about 47 hours": [*shifted(hami, early), *shifted(hami, hour)],
        f"hami and gpu both had one device at {rfc3339(early + HOUR)}": [
            *shifted([*hami, dcgm("GPU-1", who)], early),
            *shifted([*hami, dcgm("GPU-2", who)], hour),
        ],
    }
    for n, spans in enumerate(table.values()):
        lab.prometheus.load(*labelled(spans, case=str(n)))
    for n, warning in enumerate(table):
        assert warning in init(lab.prometheus.url, prometheus_selector=f'case="{n}"', history="3d").warnings


def test_what_a_series_or_a_flag_holds_stays_text_and_credentials_stay_out(lab, hour):
    model, cluster = 'A"]}\r- x: # \\ \u2028 \x7f\x85\ufffe 卡', 'arn:aws:eks:cluster/"a\nb'
    spans = [card("GPU-1", model), held("kube_pod_labels", 1, label_team=model, **honored("a", "p"))]
    for name in (cluster, "west"):
        lab.prometheus.load(*shifted(labelled(spans, cluster=name), hour))
    (token := lab.folder / "token").write_text("first-secret")
    demands = {"authorization": "Bearer first-secret", "x-api-key": "second-secret"}
    gateway = lab.enter_context(Gateway(lab.prometheus.url, demands=demands))

    printed = init(gateway.url, prometheus_token_file=token, prometheus_header="X-Api-Key=second-secret")

    command("render", "-f", "-", stdin=printed.text)
    (made,) = printed.models
    assert [each["name"] for each in made["spec"]["clusters"]] == ["-a-b", "west"]
    assert made["spec"]["clusters"][1]["prometheus"] == {
        "url": gateway.url,
        "secretRef": {"name": "prometheus"},
        "selector": 'cluster="west"',
    }
    assert printed.kinds("hami MemoryAllocation") == [model]
    assert "-secret" not in printed.text + printed.warnings
    assert "X-Api-Key" in printed.warnings
    assert "--from-file=token" in printed.warnings


@pytest.mark.on_newest
def test_victoriametrics_and_a_large_store_give_the_same_file(lab):
    start, who = hours_ago(26), exported("a", "p")
    spans = [card("GPU-1"), *vgpu(who, "GPU-1", 20, 0), dcgm("GPU-2", who), mig("1", who), dcgm("GPU-3", target())]
    spans = since(start - 10 * MINUTE, [*spans, *KSM(*Pod("a").running(1))])
    victoria = lab.start_victoria()
    for store in (lab.prometheus, victoria):
        store.load(*spans)
    large = lab.enter_context(Gateway(victoria.url))

    def inflate(reply):
        reply["data"]["result"][0]["values"][0][1] = "100000"

    large.inject(rewrite(inflate), lambda request: request.is_sizing)

    usual = init(lab.prometheus.url)

    assert list(usual.items) == ["hami", "gpu", "mig", "cpu", "memory"]
    assert usual.models[0]["spec"]["billFrom"] == rfc3339(start)
    for url in (victoria.url, large.url):
        printed = init(url)
        assert (printed.models, printed.items, printed.warnings) == (usual.models, usual.items, "")
    for request in large.requests:
        asked = {name: int(value) for name, value in request.parameters if name in ("start", "end", "step")}
        assert asked["start"] % asked["step"] == 0 or asked["start"] == asked["end"]
        assert (asked["end"] - asked["start"]) // asked["step"] <= 60 or "timestamp" in request.query


def test_it_prints_no_file_unless_it_can_tell_what_there_is(lab, hour):
    empty = init(lab.prometheus.url, status=1)
    for word in (
        "nothing to bill",
        "hami_gpu_memory_limit_bytes",
        "DCGM_FI_DEV_SM_CLOCK",
        "kube_node_status_allocatable",
    ):
        assert word in empty.warnings

    lab.prometheus.load(*shifted([card("GPU-1"), dcgm("GPU-2", exported("a", "p"))], hour))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(500), lambda request: "kube_pod_labels" in request.query)
    assert "kube_pod_labels could not be read: HTTP 500" in init(gateway.url).warnings

    gateway.inject(fail(500), lambda request: "label_profile" in request.query)
    broken, away = init(gateway.url, status=1), init(f"http://{(address := free_address())}", status=1)
    assert "looking for the metrics of mig: HTTP 500" in broken.warnings
    assert address in away.warnings
    assert empty.text == broken.text == away.text == ""
    assert "--prometheus-url" in init(None, status=2).warnings
    assert "--history" in init(gateway.url, status=2, history="6m").warnings


def test_it_reads_the_leaf_queues_of_kai_where_it_may(lab, hour):
    parents = {"all": "", "a": "all", "b": "all", "idle": "all"}
    lab.prometheus.load(*shifted([*queue("all", 3, 9), *queue("a", 1, 1), *queue("b", 2, 1)], hour))
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "scheduling.run.ai",
        "scope": "Cluster",
        "names": {"kind": "Queue", "plural": "queues"},
        "versions": [{"name": "v2", "served": True, "storage": True, "schema": schema}],
    }
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    file = objects.dump(lab.folder / "crd.yaml", {**crd, "metadata": {"name": "queues.scheduling.run.ai"}})
    lab.cluster.kubectl("apply", "-f", file)
    lab.callback(lab.cluster.kubectl, "delete", "-f", file)
    queues = (
        {
            "apiVersion": "scheduling.run.ai/v2",
            "kind": "Queue",
            "metadata": {"name": name},
            "spec": {"parentQueue": parent},
        }
        for name, parent in parents.items()
    )
    listed = objects.dump(lab.folder / "queues.yaml", *queues)
    lab.wait_for("Queues to be served", lambda: "queue." in lab.cluster.kubectl("apply", "-f", listed, status=None))

    read = init(lab.prometheus.url, kubeconfig=lab.cluster.kubeconfig)
    guessed = init(lab.prometheus.url, kubeconfig=lab.default_flags()["kubeconfig"])

    assert (read.items["kai"]["parameters"]["queues"], "guess" in read.warnings) == ("a|b|idle", False)
    assert (guessed.items["kai"]["parameters"]["queues"], "all = b + a" in guessed.warnings) == ("a|b", True)
