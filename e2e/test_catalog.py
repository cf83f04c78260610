"""Each file of the catalog, applied alone, bills its cases. And the two example items bill what they say."""

import re

import pytest

from catalog_cases import CASES, GIB
from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.exporters import CATALOG, catalog_items, generated_records, replay, shifted, whole_catalog
from lab.objects import cost_model, item_ref, price
from lab.samples import Series

pytestmark = pytest.mark.on_newest

EXAMPLES = CATALOG.parent / "examples"
COLUMNS = ("namespace", "project", "label:modelName", "label:device", "label:profile")


def known_fault(file, release):
    """Why the file does not bill its cases on this release of Prometheus, if it does not."""
    if file == "npu" and release >= (3, 0):
        return "a series that ends with no stale marker is billed for a minute less than on Prometheus 2"
    if file == "vgpu" and (2, 51) <= release < (3, 9):
        return "vgpu:card:model is refused over a range in which a card's model changes its spelling"
    return None


def methods_of(items):
    return [(item["metadata"]["name"], method["name"]) for item in items for method in item["spec"]["methods"]]


def series_of(cases, start):
    return [span for n, case in enumerate(cases) for span in shifted(case.spans, start + n * HOUR)]


def outcomes(lab, items):
    """The phase and the quantities, other than 0, of each hour and "ITEM METHOD"."""
    found = {
        (hour["start"], f"{item['metadata']['name']} {method['name']}"): (hour["phase"], {})
        for item in items
        for method in lab.status(item_ref(item["metadata"]["name"]))["methods"]
        for hour in method["hours"]
    }
    for row in lab.report(",".join(("hour", "item", "method", *COLUMNS))):
        if quantity := round(float(row["quantity"]), 7):
            _, quantities = found[row["hour"], f"{row['item']} {row['method']}"]
            quantities[" ".join(row[column] for column in COLUMNS if row[column])] = quantity
    return found


@pytest.mark.parametrize("file", sorted(file.stem for file in CATALOG.glob("*.yaml")))
def test_a_file_bills_its_cases_from_recorded_series_and_from_the_exporter(lab, file, request):
    """Some hours have only what the rules recorded and others only the exporter's series, so neither helps out."""
    if fault := known_fault(file, lab.prometheus.release()):
        request.applymarker(pytest.mark.xfail(reason=fault, raises=AssertionError))
    cases, items = CASES[file], catalog_items(file, memoryFactor="2")
    length = len(cases) * HOUR
    end = hours_ago(0)
    expanded, recorded, rehearsal = end - length, end - 2 * length, end - 3 * length - HOUR
    lab.prometheus.load(*series_of(cases, rehearsal))
    records = replay(lab.prometheus, generated_records(lab.prometheus, items), rehearsal, rehearsal + length)
    lab.prometheus.load(*shifted(records, recorded - rehearsal), *series_of(cases, expanded))

    lab.start_operator()
    lab.apply_ready(*items, cost_model(recorded, *(price(item, 1, method) for item, method in methods_of(items))))
    lab.wait_billed_through(end)
    for item, method in methods_of(items):
        lab.wait_method_hour(item, method, end - HOUR, "NoData")

    found = outcomes(lab, items)
    for path, start in (("recorded", recorded), ("expanded", expanded)):
        for n, case in enumerate(cases):
            got = {method: found[rfc3339(start + n * HOUR), method] for method in case.bills}
            wanted = {method: (case.phases.get(method, "Billed"), bill) for method, bill in case.bills.items()}
            assert got == wanted, f"{case.name} ({path})"
    billed = {method for case in cases for method, bill in case.bills.items() if bill}
    assert billed == {" ".join(method) for method in methods_of(items)}, "a method has no case"


def written_out(query, records):
    def expand(word):
        return f"({written_out(records[word[0]], records)})" if word[0] in records else word[0]

    return re.sub(r"[\w:]+", expand, query)


def test_every_query_can_be_written_out_within_the_limit_of_victoriametrics():
    for item in whole_catalog():
        records = {entry["record"]: entry["expr"] for entry in item["spec"]["rules"]["records"]}
        for expr in records.values():
            assert not records.keys() & set(re.findall(r"([\w:]+)\s*(?:[{\[@]|offset\b)", expr)), expr
        for method in item["spec"]["methods"]:
            for query in (method["usage"]["query"], method["meter"]["coverage"]):
                assert query in records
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
        price("volume", 1, "Request", overrides=[{"labels": {"storageClass": ["ssd"]}, "price": 2}]),
        price("llm-tokens", 1, "Input"),
        price("llm-tokens", 1, "Output", overrides=[{"labels": {"model": ["qwen"]}, "price": 10}]),
    ]
    lab.api.apply(cost_model(hour, *prices))

    lab.wait_hour(hour)
    assert lab.amounts("method,namespace", hour) == {"Request/a": 50, "Input/a": 6, "Output/a": 12}
