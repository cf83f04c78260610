"""The catalog's pods, devices and nodes, what it leaves idle, and how much of an allocation it finds used."""

import pytest

from catalog_bills import EVERY_CASE, series_of
from catalog_cases import A100, FIRST_HALF, GIB, T4, card, chip, exported, held, honored, monitored, target, vgpu
from catalog_field_cases import on
from catalog_workload_cases import KSM, KSM_FORMS, KUBELET, A, B, Pod, Scrape, allocatable, kubelet
from lab.clock import HOUR, hours_ago, rfc3339
from lab.exporters import catalog_items, generated_records, replay, shifted, whole_catalog
from lab.objects import cost_model, price
from lab.operator import report_rows

pytestmark = pytest.mark.on_newest

COLUMNS = ("namespace", "pod", "node", "device", "label:modelName")
IDLE = "__idle__"
EXPORTER = {"pod": "dcgm-exporter"}


def busy(uuid, percent, who=None, minutes=(0, 60), gauge="DEV_GPU_UTIL", **labels):
    who = exported(*who, **EXPORTER) if who else target(**EXPORTER)
    return held(
        f"DCGM_FI_{gauge}", percent, minutes, **{"UUID": uuid, "modelName": "L4", "Hostname": "n1", **who, **labels}
    )


GPU = [
    *(busy("half", 40, ("a", "p"), FIRST_HALF), busy("half", 0, minutes=(30, 60))),
    *(busy("free", 0), busy("free", 0, job="second", node="n1")),
    *(busy("shared", 60, ("b", pod), vgpu=pod) for pod in "pq"),
    *(busy("apart", 70), busy("apart", 50, ("c", "p"), vgpu="0"), busy("apart", 20, ("c", "q"), vgpu="1")),
    busy("profiled", 0.25, ("d", "p"), gauge="PROF_GR_ENGINE_ACTIVE"),
    busy("unread", 1410, ("e", "p"), gauge="DEV_SM_CLOCK"),
    *(busy("twin", 10, ("f", "p")), busy("twin", 0, Hostname="n2")),
    busy("mig", 0, GPU_I_ID="1"),
    *(busy("hami", 90), card("hami")),
]
GPU_LINES = {
    "a p n1 half L4": (0.5, 0.2),
    f"{IDLE} n1 half L4": (0.5, None),
    f"{IDLE} n1 free L4": (1, None),
    "b p n1 shared L4": (0.5, 0.3),
    "b q n1 shared L4": (0.5, 0.3),
    "c p n1 apart L4": (0.5, 0.5),
    "c q n1 apart L4": (0.5, 0.2),
    "d p n1 profiled L4": (1, 0.25),
    "e p n1 unread L4": (1, None),
    "f p n1 twin L4": (1, 0.1),
    f"{IDLE} n2 twin L4": (1, None),
}

HAMI = [
    *on("n1", card("GPU-1"), card("GPU-1", instance="2"), *vgpu(exported("a", "p"), "GPU-1", 20, 50)),
    *on("n1", *vgpu(honored("b", "p"), "GPU-1[1-0]", 10, 0)),
    *on("n2", card("GPU-1", T4, 16, FIRST_HALF)),
    *on("n3", card("die", "Ascend310P", 24), *(s for pod in "pq" for s in vgpu(honored("c", pod), "die", 18, 0))),
    *monitored(exported("a", "p"), "GPU-1", 4 * GIB, 10, exported_container="main"),
    *monitored(exported("a", "p"), "GPU-1", 6 * GIB, 20, exported_container="second"),
    *monitored(honored("a", "p"), "GPU-1", 10 * GIB, 30),
    *monitored(honored("c", "p"), "die", 12 * GIB, 60),
    *monitored(honored("c", "q"), "die", 1.8e19, 60),
]
HAMI_LINES = {
    f"a p n1 GPU-1 {A100}": (20, 10),
    f"b p n1 GPU-1[1-0] {A100}": (10, None),
    f"{IDLE} n1 GPU-1 {A100}": (50, None),
    f"{IDLE} n2 GPU-1 {T4}": (8, None),
    "c p n3 die Ascend310P": (18, 12),
    "c q n3 die Ascend310P": (18, None),
}
HAMI_CARD_LINES = {
    f"a p n1 GPU-1 {A100}": (0.5, 0.3),
    f"b p n1 GPU-1[1-0] {A100}": (0.125, None),
    f"{IDLE} n1 GPU-1 {A100}": (0.375, None),
    f"{IDLE} n2 GPU-1 {T4}": (0.5, None),
    "c p n3 die Ascend310P": (0.75, 0.5),
    "c q n3 die Ascend310P": (0.75, 0.3),
}


def npu(metric, value, **labels):
    return held(f"npu_chip_info_{metric}", value, model_name="310P3", node="n1", **labels)


NPU = [
    *KSM(*A.listed()),
    *(npu("name", 1, vdie_id="die-1"), npu("utilization", 80, vdie_id="die-1"), chip("die-1", "a", "p", FIRST_HALF)),
    *(npu("hbm_total_memory", 32768, vdie_id="die-2", job=job) for job in ("first", "second")),
    npu("utilization", 50, id="3", instance="e1"),
    *(chip("", "b", pod, npuID="3", instance="e1") for pod in "pq"),
]
NPU_LINES = {
    "a p n1 die-1 310P3": (0.5, 0.4),
    f"{IDLE} n1 die-1 310P3": (0.5, None),
    f"{IDLE} n1 die-2 310P3": (1, None),
    "b p e1/3 310P3": (0.5, 0.25),
    "b q e1/3 310P3": (0.5, 0.25),
}

NODES = [*allocatable("n1", 8), *allocatable("n2", 4), *allocatable("n3", 4, FIRST_HALF)]
COMPUTE = [
    *(span for form in KSM_FORMS.values() for span in form(*NODES, *A.running(2), *Pod("b", node="n2").running(1))),
    *KUBELET(*A.uses(0.5)),
    *kubelet(honors=False)(*A.uses(0.5)),
    *Scrape({"instance": "n2"})(*B.uses(5)),
]
EMPTY_NODE = {f"{IDLE} n3": (2, None)}
COMPUTE_LINES = {
    "Request": {"a p n1": (2, 0.5), "b p n2": (1, 5), f"{IDLE} n1": (6, None), f"{IDLE} n2": (3, None), **EMPTY_NODE},
    "Usage": {"a p n1": (0.5, 0.5), "b p n2": (5, 5), f"{IDLE} n1": (7.5, None), **EMPTY_NODE},
    "Effective": {"a p n1": (2, 0.5), "b p n2": (5, 5), f"{IDLE} n1": (6, None), **EMPTY_NODE},
}

FILES = {
    "gpu": (GPU, {("gpu", "Allocation"): GPU_LINES}),
    "hami": (HAMI, {("hami", "MemoryAllocation"): HAMI_LINES}),
    "hami-card": (HAMI, {("hami-card", "Allocation"): HAMI_CARD_LINES}),
    "npu": (NPU, {("npu", "Request"): NPU_LINES}),
    "compute": (COMPUTE, {(item, name): lines for item in ("cpu", "memory") for name, lines in COMPUTE_LINES.items()}),
}
"""The series, and for each method the quantity and the use of each line, by its COLUMNS."""


def lines_of(lab, hour):
    span = ("--from", rfc3339(hour), "--to", rfc3339(hour + HOUR))
    found = {}
    for row in report_rows(lab.ledger, "--by", ",".join(("item", "method", *COLUMNS)), "--efficiency", *span):
        figures = round(float(row["quantity"]), 6), round(float(row["used"]), 6) if row["used"] else None
        found.setdefault((row["item"], row["method"]), {})[" ".join(row[c] for c in COLUMNS if row[c])] = figures
    return found


@pytest.mark.parametrize("file", FILES)
def test_a_file_gives_idle_and_used_from_recorded_series_and_from_the_exporter(lab, file):
    (spans, wanted), items = FILES[file], catalog_items(file)
    rehearsal, recorded, expanded = hours_ago(7), hours_ago(4), hours_ago(2)
    lab.prometheus.load(*shifted(spans, rehearsal))
    records = replay(lab.prometheus, generated_records(lab.prometheus, items), rehearsal, rehearsal + HOUR)
    pods = [span for span in spans if ("__name__", "kube_pod_info") in span.labels]
    lab.prometheus.load(*shifted(records, recorded - rehearsal), *shifted(pods, recorded), *shifted(spans, expanded))
    lab.start_operator()
    prices = (price(item, 1, method, idle=True, efficiency=True) for item, method in wanted)
    lab.apply_ready(*items, cost_model(recorded, *prices))

    for hour in (recorded, expanded):
        lab.wait_hour(hour)
        assert lines_of(lab, hour) == wanted


def test_every_method_of_pods_names_them():
    without = {
        item["metadata"]["name"]
        for item in whole_catalog()
        for method in item["spec"]["methods"]
        if method.get("kind") != "Project" and "pod" not in method["meter"].get("mappers", {})
    }
    assert without == {"kai", "namespace-quota", "volume"}


@pytest.mark.parametrize("file", ["extended", "gpu", "hami-dra", "vgpu", "volcano"])
def test_the_mappers_name_labels_that_the_usage_has(lab, file):
    items, cases = catalog_items(file), EVERY_CASE[file]
    start = hours_ago(len(cases) + 1)
    spans = [span if "node" in dict(span.labels) else on("n1", span)[0] for span in series_of(cases, start)]
    lab.prometheus.load(*spans)
    recorded = replay(lab.prometheus, generated_records(lab.prometheus, items), start, start + len(cases) * HOUR)

    for method in (method for item in items for method in item["spec"]["methods"]):
        usage = [dict(span.labels) for span in recorded if ("__name__", method["usage"]["query"]) in span.labels]
        for label in method["meter"].get("mappers", {}).values():
            assert any(label in labels for labels in usage), (method["item"], label)
