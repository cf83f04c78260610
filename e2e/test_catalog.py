"""Each file of the catalog, applied alone, bills its cases. And the two example items bill what they say."""

import re
from dataclasses import dataclass
from decimal import Decimal

import pytest
import yaml

from catalog_bills import (
    EVERY_CASE,
    EVERY_FIELD_CASE,
    expect_bills,
    expect_bills_both_ways,
    methods_of,
    series_of,
)
from catalog_cases import FIRST_HALF, GIB, card, chip, dcgm, exported, held, vgpu
from catalog_workload_cases import KSM, KUBELET, A, B, Pod, kubelet
from lab import objects
from lab.clock import MINUTE, hours_ago
from lab.exporters import CATALOG, catalog_items, shifted, whole_catalog
from lab.objects import cost_model, item_ref, price
from lab.operator import command
from lab.samples import Series, Span

pytestmark = pytest.mark.on_newest

EXAMPLES = CATALOG.parent / "examples"


@pytest.mark.parametrize("file", sorted(file.stem for file in CATALOG.glob("*.yaml")))
def test_a_file_bills_its_cases_from_recorded_series_and_from_the_exporter(lab, file):
    cases, items = EVERY_CASE[file], catalog_items(file, memoryFactor="2")

    expect_bills_both_ways(lab, items, cases)

    billed = {method for case in cases for method, bill in case.bills.items() if bill}
    assert billed == {" ".join(method) for method in methods_of(items)}, "a method has no case"


@pytest.mark.parametrize("file", EVERY_FIELD_CASE)
def test_a_file_bills_what_goes_wrong_in_the_field_or_says_that_it_cannot(lab, file):
    expect_bills_both_ways(lab, catalog_items(file, memoryFactor="2"), EVERY_FIELD_CASE[file])


@pytest.mark.parametrize("file", ["compute", "gpu", "npu", "vgpu"])
def test_it_does_the_same_on_victoriametrics(lab, file):
    cases, victoria = EVERY_FIELD_CASE[file], lab.start_victoria("-search.minStalenessInterval=5m")
    start = hours_ago(len(cases) + 1)
    victoria.load(*series_of(cases, start))

    expect_bills(lab, catalog_items(file), cases, {"expanded": start}, prometheus_url=victoria.url)


@dataclass(frozen=True)
class Seldom(Span):
    """Scraped every 3 minutes, but for one scrape of which there is no trace."""

    def samples(self):
        return (sample for n, sample in enumerate(super().samples()) if n % 3 == 0 and n != 30)


@pytest.mark.parametrize(("file", "window"), [("hami", {}), ("gpu", {}), ("npu", {"window": "7m30s"})])
def test_a_bridge_outlasts_a_lost_scrape_at_three_minutes(lab, file, window):
    who = exported("a", "p")
    spans = [card("GPU-1"), *vgpu(who, "GPU-1", 1, 0), dcgm("GPU-1", who), chip("1", "a", "p", instance="1")]
    spans = [Seldom(s.labels, s.value, s.start, s.end) for s in (*spans, held("up", 1, instance="1"))]
    item, hour = catalog_items(file, **window)[0], hours_ago(3)
    method = item["spec"]["methods"][0]["name"]
    lab.prometheus.load(*shifted(spans, hour))
    lab.start_operator()
    lab.apply_ready(item, cost_model(hour, price(file, 1, method)))
    assert Decimal(lab.wait_method_hour(file, method, hour, "Partial")["quantity"]) < 1

    item["spec"]["rules"]["bridge"] = "7m30s"
    lab.api.apply(item)

    assert Decimal(lab.wait_method_hour(file, method, hour)["quantity"]) == 1


@dataclass(frozen=True)
class Scraped(Span):
    """Only in these minutes of its hour."""

    minutes: frozenset[int] = frozenset()

    def samples(self):
        return (sample for n, sample in enumerate(super().samples()) if n in self.minutes)


@pytest.mark.parametrize(
    ("minutes", "window", "phase"),
    [
        (range(0, 60, 3), "95s", "Partial"),
        (range(0, 60, 2), "80s", "Partial"),
        (range(0, 60, 2), "95s", "Billed"),
        (range(0, 60, 3), "200s", "Billed"),
        ([*range(30), *range(31, 60)], "95s", "Billed"),
    ],
    ids=["seldom", "holes on steps", "holes between steps", "seldom in a long window", "one lost scrape"],
)
def test_npu_notices_a_node_that_is_scraped_too_seldom_while_another_gives_coverage(lab, minutes, window, phase):
    hour = hours_ago(3)
    slow = [chip("1", "a", "p", instance="slow"), held("up", 1, instance="slow")]
    slow = [Scraped(s.labels, s.value, s.start + hour, s.end + hour, frozenset(minutes)) for s in slow]
    lab.prometheus.load(*slow, *shifted([held("machine_npu_nums", 8, instance="other")], hour))
    lab.start_operator()
    lab.apply_ready(*catalog_items("npu", window=window), cost_model(hour, price("npu", 1, "Request")))

    found = lab.wait_method_hour("npu", "Request", hour, phase)

    assert ('instance="slow"' in found.get("message", "")) == (phase == "Partial")
    assert (Decimal(found["quantity"]) == 1) == (phase == "Billed")


def test_a_bridge_spans_a_failed_scrape_but_not_the_end_of_a_pod(lab, hour):
    def scraped(minutes):
        return [card("GPU-1", minutes=minutes), *vgpu(exported("a", "p"), "GPU-1", 1, 0, minutes)]

    spans = [*scraped((0, 40)), *scraped((42, 60)), *vgpu(exported("b", "p"), "GPU-1", 1, 0, FIRST_HALF)]
    spans += (held("up", up, minutes, instance="1") for up, minutes in ((1, (0, 40)), (0, (40, 42)), (1, (42, 60))))
    lab.prometheus.load(*shifted(spans, hour))
    (item,) = catalog_items("hami")
    item["spec"]["rules"]["bridge"] = "3m"
    lab.start_operator()
    lab.apply_ready(item, cost_model(hour, price("hami", 1, "MemoryAllocation")))

    lab.wait_hour(hour)
    assert lab.amounts("namespace", hour) == {"a": 1, "b": Decimal("0.5")}


def test_a_bridge_spans_a_failed_scrape_of_kube_state_metrics(lab, hour):
    spans = [span for minutes in ((0, 40), (42, 60)) for span in KSM(*Pod("a", minutes=minutes).running(2))]
    spans += (held("up", up, minutes, instance="k1") for up, minutes in ((1, (0, 40)), (0, (40, 42)), (1, (42, 60))))
    lab.prometheus.load(*shifted([*spans, *KUBELET(*A.uses(1), held("up", 1))], hour))
    items = catalog_items("compute")
    for item in items:
        item["spec"]["rules"]["bridge"] = "3m"
    lab.start_operator()
    lab.apply_ready(*items, cost_model(hour, price("cpu", 1, "Effective"), price("cpu", 1, "Usage")))

    lab.wait_hour(hour)
    assert lab.amounts("method", hour) == {"Effective": 2, "Usage": 1}


@pytest.mark.parametrize(("window", "phase"), [("95s", "Partial"), ("200s", "Billed")])
def test_memory_notices_a_kubelet_that_is_scraped_too_seldom(lab, hour, window, phase):
    slow = kubelet("slow")(B.uses(1)[1], held("up", 1))
    slow = [Scraped(s.labels, s.value, s.start + hour, s.end + hour, frozenset(range(0, 60, 3))) for s in slow]
    lab.prometheus.load(*slow, *shifted(KUBELET(*A.uses(1)), hour))
    lab.start_operator()
    lab.apply_ready(*catalog_items("compute", window=window), cost_model(hour, price("memory", 1, "Usage")))

    found = lab.wait_method_hour("memory", "Usage", hour, phase)

    assert ("too seldom" in found.get("message", "")) == (phase == "Partial")
    assert (Decimal(found["quantity"]) == 2) == (phase == "Billed")


def written_out(query, records):
    def expand(word):
        return f"({written_out(records[word[0]], records)})" if word[0] in records else word[0]

    return re.sub(r"[\w:]+", expand, query)


def test_every_query_can_be_written_out_within_the_limit_of_victoriametrics():
    items = whole_catalog()
    rendered = objects.parse(command("render", "-f", "-", stdin=yaml.safe_dump_all(items)).stdout)
    records = dict(pair for thing in rendered for pair in objects.records_of(thing))
    for expr in records.values():
        assert not records.keys() & set(re.findall(r"([\w:]+)\s*(?:[{\[@]|offset\b)", expr)), expr
        assert "__name__" not in expr
    for item in items:
        for method in item["spec"]["methods"]:
            meter = method["meter"]
            optional = (meter.get("gaps"), meter.get("used"), meter.get("capacity", {}).get("query"))
            for query in (method["usage"]["query"], meter["coverage"], *filter(None, optional)):
                assert query.removesuffix(" > 0") in records
                assert len(written_out(query, records)) < 14_000, query


def test_kai_is_not_ready_until_it_is_told_the_leaf_queues(lab):
    lab.start_operator()
    lab.cluster.kubectl("apply", "-f", CATALOG / "kai.yaml")

    assert "queues" in lab.wait_condition(item_ref("kai"), "Ready", False, "InvalidSpec")["message"]


def test_the_example_items_bill_volumes_and_tokens(lab, hour):
    claim = {"namespace": "a", "persistentvolumeclaim": "data"}
    lab.prometheus.load(
        Series("kube_namespace_status_phase").during(hour),
        Series("kube_persistentvolumeclaim_resource_requests_storage_bytes", **claim).during(hour, 50 * GIB, (0, 30)),
        Series("kube_persistentvolumeclaim_info", storageclass="ssd", **claim).during(hour),
        *(
            Series(f"vllm:{kind}_tokens_total", namespace="a", pod=pod, job=job, model_name="qwen").between(
                hour + minute * MINUTE, hour + (minute + 1) * MINUTE, (minute + 100) * each_minute
            )
            for kind, each_minute in (("prompt", 50_000), ("generation", 10_000))
            for pod in "pq"
            for job in ("first", "second")
            for minute in range(-5, 65)
        ),
    )
    lab.start_operator()
    lab.cluster.kubectl("apply", "-f", EXAMPLES / "volume-gauge.yaml", "-f", EXAMPLES / "llm-tokens.yaml")
    prices = [
        price("volume-request", 1, "Request", overrides=[{"labels": {"storageClass": ["ssd"]}, "price": 2}]),
        price("llm-tokens", 1, "Input"),
        price("llm-tokens", 1, "Output", overrides=[{"labels": {"model": ["qwen"]}, "price": 10}]),
    ]
    lab.api.apply(cost_model(hour, *prices))

    lab.wait_hour(hour)
    assert lab.amounts("method,namespace", hour) == {"Request/a": 50, "Input/a": 6, "Output/a": 12}
