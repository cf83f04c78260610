"""`preview`: what a changed CostModel would have cost, which must be what a correction then bills."""

import json
import shutil
from decimal import Decimal

import pytest

from lab import objects
from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.history import correction, load_ramp, querying, start_at, wait_correction
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import card

AWKWARD = "@all|<b>"


@pytest.fixture
def first(lab):
    """The first of two hours, over which vision was billed 40 + 4 and the awkward namespace 1 + 0.1."""
    first = hours_ago(3)
    lab.api.apply(objects.namespace("vision", "research"))
    lab.prometheus.load(
        card("train", "vision", label_modelName="A100").during(first, 2, (0, 120)),
        card("probe", AWKWARD).during(first, 1, (0, 6)),
    )
    start_at(lab, first + 2 * HOUR + MINUTE)
    other = billing_item("other", querying("Other", "cards"))
    lab.api.apply(billing_item("cards"), other, cost_model(first, price("cards", 10), price("other", 1, "Other")))
    lab.wait_billed_through(first + 2 * HOUR)
    return first


def run(lab, things, *flags, status=0):
    file = objects.dump(lab.folder / "model.yaml", *things)
    return command("preview", "-f", file, "--ledger", lab.ledger, *flags, status=status)


def preview(lab, things, *flags):
    return json.loads(run(lab, things, *flags, "-o", "json").stdout)


def totals(result):
    return {row["currency"]: (row["billed"], row["preview"], row["difference"]) for row in result["totals"]}


def warned(result, words):
    return any(words in warning for warning in result["warnings"])


def test_a_correction_bills_exactly_what_was_previewed(lab, first):
    dearer = {"labels": {"modelName": ["A100"]}, "price": "3.333333333333"}
    prices = price("cards", "0.0000035", overrides=[dearer])
    later = price("cards", "7.77", overrides=[], **{"from": rfc3339(first + HOUR)})
    item = billing_item("cards", objects.method("cards", divisor=7, meter={"minimumDuration": "25m"}))
    model = cost_model(first, prices, later)
    before = lab.amounts("project,namespace")

    result = preview(lab, [model, item])

    def column(name):
        return {f"{row['project']}/{row['namespace']}": Decimal(row[name]) for row in result["rows"]}

    assert column("billed") == before == lab.amounts("project,namespace")
    assert column("preview") != before
    assert warned(result, "other/Other has no price")
    lab.apply_ready(item)
    lab.api.apply(cost_model(first, prices, later, corrections=[correction("new", first, 2)]))
    assert Decimal(wait_correction(lab, "new")["delta"]) == Decimal(result["totals"][0]["difference"])
    assert lab.amounts("project,namespace") == column("preview")


def test_what_the_amounts_cannot_show_is_said(lab, first):
    now, other = price("cards", 10), price("other", 1, "Other")
    same, doubled = {"USD": ("45.1", "45.1", "0")}, {"USD": ("45.1", "86.1", "41")}

    unchanged = preview(lab, [cost_model(first, now, other)], "--to", rfc3339(first + 2 * HOUR))
    assert (totals(unchanged), unchanged["warnings"]) == (same, [])

    future = cost_model(first, now, other, price("cards", 20, **{"from": rfc3339(first + 48 * HOUR)}))
    assert totals(preview(lab, [future])) == same
    assert "affects no stored hour" in run(lab, [future]).stderr
    assert totals(preview(lab, [future], "--latest")) == doubled
    assert totals(preview(lab, [future], "--latest", "--where", "name=probe")) == {"USD": ("1.1", "2.1", "1")}
    assert totals(preview(lab, [future], "--latest", "--from", rfc3339(first + HOUR))) == {"USD": ("22", "42", "20")}

    typo = price("cards", 10, overrides=[{"labels": {"modelName": ["a100"]}, "price": 1}])
    in_euros = {"EUR": ("0", "45.1", "45.1"), "USD": ("45.1", "0", "-45.1")}
    requeried = billing_item("cards", {**querying("Use", "cards * 2"), "divisor": 2})
    summing = billing_item("cards", objects.method("cards", meter={"combine": "Sum"}))
    remapped = billing_item("cards", objects.method("cards", mappers={"name": "resource", "namespace": "team"}))
    relabelled = billing_item("cards", objects.method("cards", labels={"query": "card_models"}))
    for things, expected, words in [
        *(([cost_model(first, now, other), item], same, "remeasure") for item in (summing, remapped, relabelled)),
        ([cost_model(first, now, other, price("disks", 5))], same, "(disks/Use) has no stored usage"),
        ([cost_model(first, typo, other)], same, "modelName in (a100)"),
        ([cost_model(first, now, other, currency="EUR")], in_euros, "nothing is converted"),
        ([cost_model(first, price("cards", 20), other, name="new")], doubled, "what gpu billed"),
        ([cost_model(first, now, clusters=[{"name": "edge"}])], {}, "cluster local, billed by gpu"),
        ([cost_model(first, price("cards", 20), other), requeried], same, "changed its unit along with its query"),
        ([cost_model(first, now, other)], same, "incomplete"),
    ]:
        result = preview(lab, things)
        assert totals(result) == expected, words
        assert warned(result, words), result["warnings"]

    renamed = cost_model(first, price("gpus", 20), other), billing_item("gpus", objects.method("cards"))
    assert totals(preview(lab, renamed)) == doubled
    far = cost_model(first, now, name="far", clusters=[{"name": "edge"}])
    assert totals(preview(lab, [far, cost_model(first, price("cards", 20), other)])) == doubled
    assert "both have cluster local" in run(lab, [future, cost_model(first, now, name="rival")], status=1).stderr


def test_it_names_the_models_and_the_hours_that_were_compared_not_those_asked_for(lab, first):
    now, other = price("cards", 10), price("other", 1, "Other")
    near, far = cost_model(first, now, other), cost_model(first, now, name="far", clusters=[{"name": "edge"}])
    start, middle, end = (rfc3339(first + hours * HOUR) for hours in range(3))
    wide = "--from", rfc3339(first - 9 * HOUR), "--to", rfc3339(first + 9 * HOUR)

    def heading(things, *flags):
        return run(lab, things, *flags, "-o", "markdown").stdout.partition("\n\n| Project")[0]

    def subject(things, *flags):
        result = preview(lab, things, *flags)
        return [result.get(key) for key in ("models", "hours", "from", "to")]

    assert heading([near, far], *wide) == f"### Preview of `gpu`, `far` over 2 stored hours, from {start} to {end}"
    assert heading([near], "--from", middle) == f"### Preview of `gpu` over 1 stored hour, from {middle} to {end}"
    assert heading([far]) == "### Preview of `far` over 0 stored hours"
    assert subject([near, far], *wide) == [["gpu", "far"], 2, start, end]
    assert subject([far]) == [["far"], 0, None, None]


def test_a_back_dated_price_says_which_hours_were_never_metered(lab):
    first = load_ramp(lab, 4)
    start_at(lab, first + 4 * HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 1, **{"from": rfc3339(first + 2 * HOUR)})))
    lab.wait_billed_through(first + 4 * HOUR)
    end = "--to", rfc3339(first + 4 * HOUR)

    def unmetered(start, *flags):
        model = cost_model(first, price("cards", 1, **{"from": rfc3339(first + start * HOUR)}))
        result = preview(lab, [model, billing_item("cards")], *end, *flags)
        return [warning.partition(" of ")[0] for warning in result["warnings"]]

    assert unmetered(0) == unmetered(-5) == unmetered(2, "--latest") == ["gpu: cards/Use was not metered in 2"]
    assert unmetered(1) == unmetered(0, "--from", rfc3339(first + MINUTE)) == ["gpu: cards/Use was not metered in 1"]
    assert unmetered(2) == unmetered(0, "--where", f"hour={rfc3339(first + 3 * HOUR)}") == []


def test_names_stay_text_in_each_format_and_the_ledger_is_untouched(lab, first):
    lab.operators[0].finish()
    copy = shutil.copy(lab.ledger, lab.folder / "before.db")
    model = [cost_model(first, price("cards", 5), price("other", 1, "Other"))]

    assert run(lab, model, "-o", "markdown").stdout.splitlines()[4:7] == [
        r"|  | `@all\|<b>` | 1.1 | 0.6 | -0.5 | -45.5 | USD |",
        "| `research` | `vision` | 44.0 | 24.0 | -20.0 | -45.5 | USD |",
        "| **TOTAL** |  | **45.1** | **24.6** | **-20.5** | **-45.5** | **USD** |",
    ]
    assert run(lab, model, "-o", "csv").stdout.splitlines()[1:] == [
        f",'{AWKWARD},1.1,0.6,-0.5,-45.5,USD",
        "research,vision,44,24,-20,-45.5,USD",
    ]
    assert run(lab, model).stdout.splitlines()[-1].split() == ["TOTAL", "-", "45.1", "24.6", "-20.5", "-45.5", "USD"]
    assert lab.ledger.read_bytes() == copy.read_bytes()


def test_an_invalid_model_is_refused_with_its_file_and_line(tmp_path):
    file = objects.dump(tmp_path / "model.yaml", cost_model(None, price("cards", "cheap")))
    line = 1 + file.read_text().splitlines().index("    price: cheap")

    done = command("preview", "-f", file, "--ledger", tmp_path / "ledger.db", status=1)

    assert f"{file}:{line}: CostModel gpu: spec.prices[0].price" in done.stderr
    assert not done.stdout
    assert not (tmp_path / "ledger.db").exists()
