"""Invoices as objects, from the command and the API, and as FOCUS."""

import re
from fractions import Fraction
from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest

from lab import focus, invoices, tenants
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import correction, start_at, wait_correction
from lab.invoices import contract, first_hour, held, issued, item, month, printed, wait_open, wait_shown
from lab.objects import cost_model, price
from lab.operator import command
from lab.web import fetch

pytestmark = pytest.mark.usefixtures("each_ledger")

JANUARY, FEBRUARY = month(1), month(2)
END = first_hour(2)
FIRST = END - HOUR
NAMES = [
    *(
        "vision",
        "Vision",
        "VISION",
        "a b",
        "a-b",
        "a_b",
        "a.b",
        "a--b",
        "-a",
        "a-",
        " a",
        "payer",
        "视觉",
        "语音",
        "🙂",
    ),
    *("<script>alert(1)</script>", '"><img src=x>', "&amp;", "=1+1", "@sum", "+1", 'a,"b"', "two\nlines", "a\\b"),
    *("%s%n", "../..", "x" * 63, "x" * 64, "x" * 300 + "1", "x" * 300 + "2", "x" * 62 + " y", "\x1b[2J", "null", "1e3"),
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *(name for name, _ in attrs)}

    def handle_data(self, data):
        self.texts.append(data)


def as_cell(text):
    return f"'{text}" if text[0] in "=+-@" else text


def test_a_payer_may_have_any_name_and_the_api_gives_what_the_command_prints(lab):
    lab.prometheus.load(*(held(name, resource=f"r{n}").during(FIRST, n + 1) for n, name in enumerate(NAMES)))
    _, operator = start_at(lab, END + MINUTE)
    outage = {"name": "outage", "month": JANUARY, "amount": -1000, "reason": "=<iframe src=x>"}
    lab.api.apply(
        item(),
        contract("deal", "视觉", adjustments=[outage], to=FEBRUARY),
        cost_model(FIRST, price("cards", 1), invoicing={"closeThrough": JANUARY}),
    )
    wait_open(lab, FEBRUARY)

    owed = {name: f"{n + 1 - 1000 * (name == '视觉')}.00" for n, name in enumerate(NAMES)}
    assert invoices.totals(lab, JANUARY) == owed
    shown = wait_shown(lab)
    assert len(lab.api.find("Invoice", labels=f"cost.slark.io/model=gpu,cost.slark.io/month={JANUARY}")) == len(NAMES)
    assert lab.api.get(Ref("Invoice", f"gpu-{JANUARY}-vision"))["status"]["payer"] == "vision"
    lab.api.delete(Ref.of(shown[0]))
    lab.api.try_patch(Ref.of(shown[1]), {"status": {"total": "0.00"}}, "status").check()
    wait_shown(lab)

    rows = focus.parse(printed(lab.ledger, "-o", "csv"))
    assert {row["payer"] for row in rows} == set(map(as_cell, NAMES))
    assert [(row["amount"], row["reason"]) for row in rows if row["reason"]] == [("-1000.00", "'=<iframe src=x>")]
    assert {row["BillingAccountId"] for row in focus.export(lab)} == set(map(as_cell, NAMES))
    assert "\x1b" not in printed(lab.ledger)
    for language in ("en", "zh"):
        page = Page(printed(lab.ledger, "-o", "html", "--language", language, "--issuer", "<object>"))
        assert not page.tags & {"script", "img", "iframe", "object", "link", "src", "href"}
        for text in [*(name for name in NAMES if name.isprintable()), "<object>", outage["reason"]]:
            assert any(text in found for found in page.texts), text

    def ask(token, **parameters):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return fetch(f"{operator.url}/api/v1/invoices?{urlencode(parameters)}", headers=headers)

    finance = tenants.finance(lab)
    assert ask(finance).json() == invoices.stored(lab.ledger)
    assert [one["total"] for one in ask(finance, payer="&amp;", month=JANUARY, model="gpu").json()] == [owed["&amp;"]]
    assert ask(finance, month=FEBRUARY).json() == ask(finance, model="other").json() == []
    assert focus.parse(ask(finance, format="csv").check().text) == rows
    assert ask(finance, format="html", language="zh").text == printed(lab.ledger, "-o", "html", "--language", "zh")
    assert [ask(finance, **{name: "nonsense"}).status for name in ("month", "format", "language")] == [400] * 3


def test_focus_gives_a_closed_month_as_it_was_invoiced(lab):
    def model(each, **spec):
        invoicing = {"closeThrough": JANUARY, "shares": [{"name": "platform", "namespaces": ["platform"]}]}
        return cost_model(
            FIRST, price("cards", each), price("disks", "0.07"), currency="PTS", invoicing=invoicing, **spec
        )

    lab.prometheus.load(
        held("a").during(FIRST, 3),
        held("b").during(FIRST, 1, (0, 7)),
        held("b", metric="disks").during(FIRST, 100),
        held("ops", "platform").during(FIRST),
        held("b").during(END, 1, (0, 7)),
    )
    start_at(lab, END + HOUR + MINUTE)
    span = {"from": rfc3339(FIRST - HOUR), "to": rfc3339(END)}
    reserved = {"name": "base", "item": "cards", "method": "Use", "quantity": 2, "price": 1, **span}
    deal = contract("deal", "a", "absent", reservations=[reserved], to=FEBRUARY)
    lab.api.apply(item(), item("disks", serviceCategory="Storage"), deal, contract("none", "idle"), model("2.113"))
    wait_open(lab, FEBRUARY)

    done = command("report", "--ledger", lab.ledger, "-o", "focus", "--month", JANUARY)
    assert re.search("PTS.*ISO 4217", done.stderr)
    rows = focus.parse(done.stdout)
    focus.check(rows, issued(lab.ledger))
    columns = "ChargeCategory", "CommitmentDiscountStatus", "PricingQuantity", "BilledCost", "EffectiveCost"
    found = {
        (*(row[column] for column in columns[:2]), *(Fraction(row[column]) for column in columns[2:]))
        for row in rows
        if row["BillingAccountId"] == "a" and row["x_LineType"] in ("Usage", "Covered", "Reservation")
    }
    assert found == {
        ("Usage", "", 1, Fraction("2.113"), Fraction("2.113")),
        ("Usage", "Used", 2, 0, 2),
        ("Usage", "Unused", 2, 0, 2),
        ("Purchase", "", 4, 4, 0),
    }
    services = {(row["ServiceName"], row["ServiceCategory"]) for row in rows}
    assert {("cards", "Compute"), ("disks", "Storage")} <= services
    assert len(services) == len(dict(services)), "a service has one category"
    parts = [row for row in rows if row["x_LineType"] == "Share"]
    assert sum(Fraction(row["BilledCost"]) for row in parts) == Fraction("2.11")
    assert all(row["AllocatedResourceId"] and row["AllocatedMethodId"] for row in parts)
    [still_open] = focus.export(lab, "--month", FEBRUARY)
    assert (still_open["InvoiceId"], still_open["BilledCost"], still_open["ListCost"]) == (
        "",
        "0.246517",
        "0.246516667371",
    )

    part = focus.export(lab, "--month", JANUARY, "--where", "project=b")
    lab.prometheus.load(held("late").during(FIRST))
    lab.api.apply(model(5, corrections=[correction("dearer", FIRST, remeasure=True)]))
    wait_correction(lab, "dearer")
    assert focus.export(lab, "--month", JANUARY) == rows
    assert focus.export(lab, "--month", JANUARY, "--where", "project=b") == part
    assert focus.export(lab) == [*rows, still_open]
