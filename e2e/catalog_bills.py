"""Bills the catalog's cases, and holds the outcome against them."""

from typing import Any

from catalog_cases import CASES, Case
from catalog_field_cases import FIELD_CASES
from catalog_workload_cases import WORKLOAD_CASES, WORKLOAD_FIELD_CASES
from lab.api import Object, Ref
from lab.clock import HOUR, hours_ago, rfc3339
from lab.exporters import generated_records, replay, shifted
from lab.gateway import Gateway, make_hours_seem_large
from lab.history import rows
from lab.objects import MODEL, cost_model, item_ref, price
from lab.samples import Span
from lab.scenario import Lab
from lab.stores import refuse_name_patterns

COLUMNS = (
    "namespace",
    "project",
    "label:modelName",
    "label:device",
    "label:profile",
    "label:storageClass",
    "label:resource",
)
BILLED = ("item", "method", "project", "namespace", "name", "labels", "minutesSeen", "mean", "quantity", "amount")
EVERY_CASE, EVERY_FIELD_CASE = CASES | WORKLOAD_CASES, FIELD_CASES | WORKLOAD_FIELD_CASES

Outcomes = dict[tuple[str, str], tuple[str, dict[str, float], str]]


def methods_of(items: list[Object]) -> list[tuple[str, str]]:
    return [(item["metadata"]["name"], method["name"]) for item in items for method in item["spec"]["methods"]]


def series_of(cases: list[Case], start: int) -> list[Span]:
    return [span for n, case in enumerate(cases) for span in shifted(case.spans, start + n * HOUR)]


def outcomes(lab: Lab, items: list[Object]) -> Outcomes:
    """The phase, the quantities other than 0, and the message of each hour and "ITEM METHOD"."""
    found: Outcomes = {
        (hour["start"], f"{item['metadata']['name']} {method['name']}"): (hour["phase"], {}, hour.get("message", ""))
        for item in items
        for method in lab.status(item_ref(item["metadata"]["name"])).get("methods", [])
        for hour in method.get("hours", [])
    }
    for row in lab.report(",".join(("hour", "item", "method", *COLUMNS))):
        if quantity := round(float(row["quantity"]), 7):
            # An item's status may lag behind the ledger.
            _, quantities, _ = found.setdefault((row["hour"], f"{row['item']} {row['method']}"), ("Pending", {}, ""))
            quantities[" ".join(row[column] for column in COLUMNS if row[column])] = quantity
    return found


def expect_bills(lab: Lab, items: list[Object], cases: list[Case], starts: dict[str, int], **flags: Any) -> None:
    """The cases lie in the hours from each of the `starts`, by the name of the way that they are measured."""
    last = max(starts.values()) + (len(cases) - 1) * HOUR
    lab.start_operator(**flags)
    prices = (price(item, 1, method) for item, method in methods_of(items))
    lab.apply_ready(*items, cost_model(min(starts.values()), *prices))
    lab.wait_billed_through(last + HOUR)
    keys = [(rfc3339(last), " ".join(method)) for method in methods_of(items)]

    def complete(found: Outcomes) -> bool:
        return all(key in found for key in keys) and all(phase != "Pending" for phase, *_ in found.values())

    found = lab.wait_for("the items' statuses", lambda: outcomes(lab, items), complete)
    for path, start in starts.items():
        for n, case in enumerate(cases):
            got = {method: found[rfc3339(start + n * HOUR), method] for method in case.bills}
            wanted = {method: (case.phases.get(method, "Billed"), bill) for method, bill in case.bills.items()}
            assert {method: outcome[:2] for method, outcome in got.items()} == wanted, f"{case.name} ({path}): {got}"
            for method, words in case.messages.items():
                assert words in got[method][2], f"{case.name} ({path})"


def lines_of(lab: Lab, first: int, hours: int) -> list[list[list[str]]]:
    """Every line of each hour, to the last digit."""
    found: dict[str, list[list[str]]] = {rfc3339(first + n * HOUR): [] for n in range(hours)}
    for row in rows(lab, "--lines"):
        found.get(row["hour"], []).append([row[column] for column in BILLED])
    return [sorted(lines) for lines in found.values()]


def expect_bills_both_ways(lab: Lab, items: list[Object], cases: list[Case]) -> None:
    """Some hours have only what the rules recorded and others only the exporter's series, so neither helps out."""
    length = len(cases) * HOUR
    expanded = hours_ago(len(cases))
    recorded, rehearsal = expanded - length, expanded - 2 * length - HOUR
    lab.prometheus.load(*series_of(cases, rehearsal))
    records = replay(lab.prometheus, generated_records(lab.prometheus, items), rehearsal, rehearsal + length)
    lab.prometheus.load(*shifted(records, recorded - rehearsal), *series_of(cases, expanded))
    expect_bills(lab, items, cases, {"recorded": recorded, "expanded": expanded})
    lines = lines_of(lab, recorded, len(cases))
    assert lines_of(lab, expanded, len(cases)) == lines

    # A large hour's joins are done by the operator, here on a store that takes no pattern of names.
    lab.operators.pop().stop()
    for ref in (MODEL, *map(Ref.of, items)):
        lab.api.delete(ref)
    lab.ledger = lab.folder / "joined.db"
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    refusal = refuse_name_patterns(gateway)
    make_hours_seem_large(gateway)
    expect_bills(lab, items, cases, {"joined": expanded}, prometheus_url=gateway.url)
    assert lines_of(lab, expanded, len(cases)) == lines
    assert not refusal.struck
