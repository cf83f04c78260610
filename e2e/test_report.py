"""`report`: the ledger as a table, CSV and JSON."""

import csv
import io
import json
from decimal import Decimal

import pytest

from lab import objects
from lab.clock import HOUR, rfc3339
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import card

AWKWARD_NAMES = ["=SUM(A1)", "+1", "-1", "@here", 'a,"b"\nc', "显卡"]


@pytest.fixture
def report(lab, hour):
    """Runs `report` beside the operator, on two billed hours in which vision owes 2.5 and 1.25, and search 5."""
    lab.api.apply(objects.namespace("vision", "research"))
    lab.prometheus.load(
        card("train", "vision", label_modelName="A100").during(hour, 2, (0, 90)),
        *(
            card(name, "search").during(hour, value)
            for name, value in zip(AWKWARD_NAMES, [1, 1, 0.5, 0.5, 0.5, 0.5], strict=True)
        ),
    )
    lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", "1.25")))
    lab.wait_billed_through(hour + 2 * HOUR)
    return lambda *arguments, **options: command("report", "--ledger", lab.ledger, *arguments, **options)


def test_json_has_every_column_as_a_string(report, hour):
    columns = "month,day,hour,model,cluster,project,namespace,item,method,name,price,label:modelName,label:absent"

    rows = json.loads(report("--by", columns, "--to", rfc3339(hour + HOUR), "-o", "json").stdout)

    assert all(isinstance(value, str) for row in rows for value in row.values())
    (row,) = (row for row in rows if row["name"] == "train")
    numbers = {key: Decimal(row.pop(key)) for key in ("price", "quantity", "amount")}
    assert numbers == {"price": Decimal("1.25"), "quantity": 2, "amount": Decimal("2.5")}
    assert row == {
        "month": rfc3339(hour)[:7],
        "day": rfc3339(hour)[:10],
        "hour": rfc3339(hour),
        "model": "gpu",
        "cluster": "local",
        "project": "research",
        "namespace": "vision",
        "item": "cards",
        "method": "Use",
        "name": "train",
        "label:modelName": "A100",
        "label:absent": "",
        "unit": "card-hours",
        "currency": "USD",
    }


def test_rows_are_sums_over_the_range_whose_end_is_exclusive(lab, report, hour):
    assert lab.amounts("namespace") == {"vision": Decimal("3.75"), "search": 5}
    assert lab.amounts("namespace", hour) == {"vision": Decimal("2.5"), "search": 5}
    assert lab.amounts("namespace", hour + HOUR) == {"vision": Decimal("1.25")}
    assert lab.report("namespace", hour - HOUR) == []
    assert lab.report("namespace")[0].keys() == {"namespace", "currency", "amount"}


def test_csv_has_a_header_and_nothing_that_a_spreadsheet_would_run(report):
    text = report("--by", "name", "-o", "csv").stdout

    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))

    assert {row["name"] for row in rows} == {"train", "'=SUM(A1)", "'+1", "'-1", "'@here", 'a,"b"\nc', "显卡"}
    assert sum(Decimal(row["amount"]) for row in rows) == Decimal("8.75")


def test_the_default_is_a_table(report):
    header, *lines = (line.split() for line in report("--by", "namespace").stdout.splitlines())

    rows = {line[0]: dict(zip(map(str.lower, header), line, strict=False)) for line in lines if line}

    assert (Decimal(rows["vision"]["amount"]), rows["vision"]["currency"]) == (Decimal("3.75"), "USD")
    assert Decimal(rows["search"]["amount"]) == 5


def test_incomplete_hours_are_warned_of_beside_the_result(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 1)))
    lab.wait_billed_through(hour + 2 * HOUR)
    arguments = ("report", "--ledger", lab.ledger, "-o", "json")

    whole, holed = command(*arguments, "--to", rfc3339(hour + HOUR)), command(*arguments)

    assert whole.stderr == ""
    assert "incomplete" in holed.stderr
    assert json.loads(holed.stdout) == json.loads(whole.stdout)


def test_a_missing_ledger_is_an_error_and_is_not_created(tmp_path):
    ledger = tmp_path / "misspelt.db"

    assert str(ledger) in command("report", "--ledger", ledger, status=1).stderr
    assert not ledger.exists()


def test_a_file_that_is_no_ledger_is_an_error_and_is_left_alone(tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("Not a ledger.\n" * 100)

    assert str(file) in command("report", "--ledger", file, status=1).stderr
    assert file.read_text() == "Not a ledger.\n" * 100
