"""Finding things: searches, orders, pages and their counts, each held against the plain report."""

import json
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from lab import objects, tenants
from lab.clock import HOUR, MINUTE, hours_ago
from lab.history import rows, start_at
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import Series
from lab.web import fetch

HOURS, PODS = 10, 2500
"""More lines than fit in a block, and enough subtotals for a report to learn which accounts it wants."""
ODD = ["Chat-X", "chat_y", "100%", "a\\b", "视觉-ÄI", "[.*]"]


def pod(number):
    return ODD[number] if number < len(ODD) else f"train-{number}"


@pytest.fixture
def ask(lab, each_ledger):
    first = hours_ago(HOURS)
    series = (
        Series("cards", resource=f"GPU-{n}", namespace=f"n{n % 500}", pod=pod(n), label_model="AB"[n % 3 % 2])
        for n in range(PODS)
    )
    lab.prometheus.load(*(one.between(first, first + MINUTE, n % 97 + 0.5) for n, one in enumerate(series)))
    _, operator = start_at(lab, first + HOURS * HOUR + MINUTE)
    method = objects.method("last_over_time(cards[1d])", item="cards", meter={"step": "1h", "mappers": {"pod": "pod"}})
    lab.api.apply(billing_item("cards", method), cost_model(first, price("cards", 1)))
    lab.wait_billed_through(first + HOURS * HOUR)
    headers = {"Authorization": f"Bearer {tenants.finance(lab)}"}
    return lambda route="report", **given: fetch(
        f"{operator.url}/api/v1/{route}?{urlencode(given, doseq=True)}", headers=headers
    )


def contains(text, *columns):
    return lambda row: any(text.encode().lower() in row[column].encode().lower() for column in columns)


def ordered(found, order):
    column = order.lstrip("-")
    figure = column in ("amount", "quantity", "price")
    key = lambda row: Decimal(row[column]) if figure else row[column].encode()  # noqa: E731
    return sorted(found, key=key, reverse=order.startswith("-")) if order else found


def test_searches_orders_and_pages_give_what_the_whole_report_has(lab, ask):
    lines = rows(lab, "--lines")
    assert len(lines) == HOURS * PODS
    selections = [
        ({}, lambda _: True),
        *(({"where": f"pod~{text}"}, contains(text, "pod")) for text in ("CHAT", "t_", "%", "\\", "觉-Äi", "äi", ".*")),
        ({"search": "-12"}, contains("-12", "name", "pod")),
        ({"where": ["pod~chat", "pod=100%"]}, lambda row: row["pod"] in ODD[:3]),
        ({"where": ["name~U-7", "namespace~N7"]}, lambda row: row["name"][4] == row["namespace"][1] == "7"),
        ({"where": "namespace=n499"}, lambda row: row["namespace"] == "n499"),
        ({"where": ["label:model=B", "namespace~n12"]}, lambda row: "B" in row["labels"] and "n12" in row["namespace"]),
    ]
    orders = ["", "-amount", "amount", "-hour", "namespace", "-name", "-quantity"]
    for number, (given, selects) in enumerate(selections):
        selected = [row for row in lines if selects(row)]
        for order in orders if number in (0, 7, 10) else orders[:2]:
            for offset in (0, 11):
                page = ask(lines="", limit=7, offset=offset, sort=order, **given).check()
                assert page.json() == ordered(selected, order)[offset : offset + 7], (given, order)
                assert page.headers["X-Total-Rows"] == str(len(selected))
                assert ("X-Next-Offset" in page.headers) == (len(selected) > offset + 7)

    for by, order in (("pod", "-amount"), ("hour,namespace", "amount"), ("item,method,price", "-price")):
        sums = ordered(rows(lab, "--by", by), order)
        assert rows(lab, "--by", by, f"--sort={order}") == sums
        assert rows(lab, "--by", by, "--sort", order, "--limit", "3") == sums[:3]
        assert ask(by=by, sort=order, limit=1).headers["X-Total-Rows"] == str(len(sums))
    table = command("report", "--ledger", lab.ledger, "--by", "pod", "--search", "chat", "--sort=-amount").stdout
    assert [line.split()[:2] for line in table.splitlines()[1:]] == [
        ["chat_y", "15"],
        ["Chat-X", "5"],
        ["TOTAL", "20"],
    ]

    values = ask("values").json()
    assert (len(values["namespace"]), values["label:model"], values["item"]) == (500, ["A", "B"], ["cards"])
    assert ask("values", where="pod~chat").json()["namespace"] == ["n0", "n1"]
    refused = ask(by="pod", sort="name")
    assert (refused.status, json.loads(refused.text)["error"]) == (
        400,
        'sort: these rows have no column "name"; they have pod, amount, currency',
    )
    assert "--sort" in command("report", "--ledger", lab.ledger, "-o", "focus", "--sort", "amount", status=2).stderr
