"""The dashboard in headless Chromium. The tests share one operator, whose clock stands on 1 March of last year."""

import os
import signal
from collections import defaultdict
from decimal import Decimal

import pytest

from lab import invoices, objects, tenants
from lab.api import Ref
from lab.browser import END, ENTER, TAB, Browser, absence
from lab.budgets import budget, budget_ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.dashboard import AXE, Page
from lab.gateway import Gateway, cut, fail, hang
from lab.history import LAST_YEAR, correction, rows
from lab.objects import billing_item, cost_model, method, price
from lab.operator import command
from lab.samples import Series, card
from lab.scenario import Lab
from lab.wait import PATIENCE, wait_equal, wait_for

pytestmark = pytest.mark.skipif(bool(absence()), reason=absence())

FEBRUARY, MARCH = invoices.month(2), invoices.month(3)
START, USED_UNTIL, NOW = (invoices.first_hour(3) + hours * HOUR for hours in (-3, 8, 10))
"""Cards are billed in USD from three hours before March. The last two hours have no data."""
FIRST_DAY, SECOND_DAY = rfc3339(START)[:10], rfc3339(NOW)[:10]
ZONE = "Etc/GMT+4"
FAR, FAR_START = Ref("CostModel", "far"), invoices.first_hour(2, ZONE)
"""Disks are billed in CNY on another cluster, from the start of February in that zone."""
TEAMS = [f"team-{n}" for n in range(10)]
HOSTILE = ['<img src=x onerror="document.title=1">', 'a,"b" &c=d#+%20\'', "__proto__", "{0}$&|", "显卡//../;?"]
WORDS = {"": "(none)", "__idle__": "Idle capacity", "__unattributed__": "Unattributed", "cards": "Cards"}
BUDGETS = {
    budget_ref("all"): (10**6, {}),
    budget_ref("even"): (1000, {"project": ["project-0"]}),
    budget_ref("own", "team-1"): (1, {}),
}
VIEWS = [
    ("overview", {}),
    ("statistics", {"by": "pod", "measure": "cost:USD", "item": "cards"}),
    ("statistics", {"by": "name"}),
    ("details", {"sort": "-amount"}),
    ("idle", {}),
    ("invoices", {"month": FEBRUARY}),
    ("invoices", {"month": FEBRUARY, "payer": "project-0"}),
    ("budgets", {}),
]
TIMES, DASH = "\N{MULTIPLICATION SIGN}", "\N{EN DASH}"


def held(resource, namespace, pod, number):
    """On one of two nodes, which has one card model."""
    place = {"host": f"node-{number % 2}", "label_modelName": f"A{number % 2}"}
    return card(resource, namespace, holder=pod, gpu=f"GPU-00000002-5c87-89ac-b1a6-7b53aa24b0e{number}", **place)


def usage():
    for n, team in enumerate(TEAMS):
        # Two namespaces each have a pod of this name.
        pod = {"namespace": team, "pod": f"train-{n // 2}"}
        yield held("train", team, pod["pod"], n).between(START, USED_UNTIL, n + 0.1)
        yield Series("busy", resource="train", namespace=team).between(START, USED_UNTIL, n / 4)
        yield Series("kube_pod_owner", owner_kind="Job", owner_name=f"job-{n // 4}", **pod).between(START, NOW)
        yield Series("kube_pod_labels", label_owner=HOSTILE[n // 2], **pod).between(START, NOW)
    for n in range(2):
        yield Series("stock", host=f"node-{n}", label_modelName=f"A{n}").between(START, USED_UNTIL, 40)
    for n in range(4):
        yield held(f"slice-{n}", "team-2", "Wide-Model", n).during(START, n + 1)
    for name in HOSTILE:
        yield card(name, name, label_modelName=name, host="node-0").during(START, 0.7)
    yield held("brief", "team-1", "brief", 1).during(START, 6, (0, 2))
    # The sums have more digits than a float. Only a part of February's first day is compared with March.
    yield Series("disks", resource="data", namespace="team-0").between(FAR_START, FAR_START + 9 * HOUR, 23456789012.345)
    yield Series("disks", resource="old", namespace="team-3").during(FAR_START, 5000)
    yield Series("disks", resource="data", namespace="team-0").between(START, NOW, 123456789012.345)


def far_model(lab, each="1000.003", **spec):
    clusters = [{"name": "far", "prometheus": {"url": lab.prometheus.url}}]
    settings = {"currency": "CNY", "clusters": clusters, "timeZone": ZONE, "invoicing": {"closeThrough": MARCH}}
    return cost_model(FAR_START, price("disks", each), name=FAR.name, **settings, **spec)


def resources(lab):
    meter = {
        "minimumDuration": "5m",
        "mappers": {"pod": "holder", "device": "gpu", "node": "host"},
        "capacity": {"query": "stock", "by": "host"},
        "used": "busy",
    }
    names = {"displayName": {"en": "Use", "zh": "使用"}, "unit": {"en": "card-hours", "zh": "卡·时"}}
    yield billing_item("cards", method("cards", meter=meter, **names), displayName={"en": "Cards", "zh": "加速卡"})
    disks = method("disks", meter={"coverage": "vector(1)"}, divisor=1000, unit={"en": "kB-hours"})
    yield billing_item("disks", disks)
    cheaper = [{"namespaces": ["team-1"], "labels": {"modelName": ["A1"]}, "price": "0.5"}]
    yield invoices.contract("deal", "project-0", discounts=[{"name": "partner", "percent": 10}])
    yield cost_model(
        START,
        price("cards", "1.234567", overrides=cheaper, idle=True, efficiency=True),
        dimensions=[{"name": "owner", "sources": [{"podLabel": "owner"}]}],
        invoicing={"closeThrough": FEBRUARY},
    )
    yield far_model(lab)
    yield from (budget(ref, amount, where=where) for ref, (amount, where) in BUDGETS.items())


def wait_drafts(lab):
    """March's drafts are the last to follow the ledger. Each Usage line is rounded by itself."""

    def gap():
        drafts = invoices.stored(lab.ledger, "--month", MARCH)
        lines = [line for draft in drafts for line in draft["lines"] if line["type"] == "Usage"]
        return abs(sum(Decimal(line["amount"]) for line in lines) - sum(summed(lab, "model", month=MARCH).values()))

    lab.wait_for("the drafts", gap, lambda amount: amount < Decimal("0.1"))


@pytest.fixture(scope="module")
def billed(shared_cluster, tmp_path_factory):
    shared_cluster.reset()
    with Lab(shared_cluster, tmp_path_factory.mktemp("dashboard")) as lab:
        lab.api.apply(*(objects.namespace(team, f"project-{n % 2}") for n, team in enumerate(TEAMS)))
        lab.prometheus.load(*usage())
        lab.start_operator(lab.clock_at(NOW + MINUTE).environment, retry_interval="1h")
        lab.api.apply(*resources(lab))
        wait_for(
            "a month of disks", lambda: lab.status(FAR).get("billedThrough") == rfc3339(NOW), patience=10 * PATIENCE
        )
        lab.wait_billed_through(NOW)
        invoices.wait_open(lab, MARCH)
        invoices.wait_held(lab, "MonthNotOver", MARCH, FAR)
        wait_drafts(lab)
        for ref in BUDGETS:
            lab.wait_status(ref, "the last hours", lambda status: status.get("incompleteHours") == 2)
        yield lab


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture(scope="module")
def gateway(billed):
    """Between the browser and the operator, which it puts under a path prefix."""
    with Gateway(billed.operators[0].url, prefix="/finance/costs") as started:
        yield started


@pytest.fixture(scope="module")
def opened(browser, gateway):
    return Page(browser, gateway.url)


@pytest.fixture
def page(opened, browser, billed, gateway):
    """On the first page, signed in to see everything. Ends in an error if a script failed or broke the policy."""
    browser.resize(1280, 900)
    opened.reset()
    opened.browser.run("document.querySelector('#sign-out:not([hidden])')?.click()")
    gateway.requests.clear()
    opened.sign_in(billed.cluster.person_token)
    yield opened
    gateway.heal()
    assert [error for error in browser.errors() if "Failed to load resource" not in error] == []
    assert all(request.path.startswith(gateway.prefix) for request in gateway.requests)
    assert not any(billed.cluster.person_token in request.target for request in gateway.requests)


def summed(lab, by, *flags, figure="amount", **where):
    """What `report` gives, under the names that the page shows."""
    columns = [] if by == "currency" else by.split(",")
    conditions = [word for column, value in where.items() for word in ("--where", f"{column}={value}")]
    totals = defaultdict(Decimal)
    for row in rows(lab, "--by", ",".join(dict.fromkeys([*columns, "item", "method"])), *conditions, *flags):
        if row[figure]:
            totals["/".join(WORDS.get(row[column], row[column]) for column in by.split(","))] += Decimal(row[figure])
    return dict(totals)


def asks_for(text):
    return lambda request: text in request.target


def test_the_overview_has_the_month_its_course_and_what_needs_attention(page, billed, gateway):
    spent = summed(billed, "currency", month=MARCH)
    assert page.amounts() == spent
    assert Decimal(str(float(spent["CNY"]))) != spent["CNY"]
    assert page.texts("#scope > *") == [
        f"March {LAST_YEAR}",
        f"Days in each model's zone: {ZONE}, UTC",
        f"Billed until {SECOND_DAY} 10:00 UTC",
    ]
    assert page.amounts("#idleCost") == summed(billed, "currency", month=MARCH, namespace="__idle__")
    assert page.amounts("#forecast")["USD"] == Decimal(billed.status(budget_ref("all"))["forecast"])
    assert not any("pod" in request.target or "lines" in request.target for request in gateway.requests)

    same_hours = "--to", f"{FEBRUARY}-01T10:00:00Z"
    before = summed(billed, "namespace", *same_hours, month=FEBRUARY)
    assert sum(before.values()) < summed(billed, "currency", month=FEBRUARY)["CNY"]
    assert page.amounts("#change") == {"CNY": spent["CNY"] - sum(before.values()), "USD": spent["USD"]}
    assert page.texts("#movers li a") == ["team-0", "team-3"]
    assert page.figures("#movers") == [spent["CNY"] - before["team-0"], -before["team-3"]]

    assert page.texts("#atRisk :is(b, .badge:not(.mark))") == ["own", "Spent in full", "even", "Will overrun"]
    assert page.texts("#closing p") == ["The month is not over.", "Its closing is not due yet."]
    page.click("#incomplete summary")
    assert "2 hours on local are incomplete" in page.texts("#incomplete summary")[0]
    (gap,) = page.texts("#incomplete li")
    assert gap.startswith(f"local · Cards · Use {SECOND_DAY} 08:00 {DASH} 10:00 UTC · 2 hours · No data")
    assert len(page.texts(".tile .mark")) == 4

    page.click("#earlierMonth")
    assert page.amounts() == summed(billed, "currency", month=FEBRUARY)
    assert page.texts("#forecast, #incomplete, .tile .mark") == []


def test_statistics_equal_the_report_for_every_grouping_step_and_measure(page, billed):
    page.go("statistics")
    assert page.amounts() == summed(billed, "currency")
    page.choose("#measure", "Cost (USD)")
    for word, by in {
        "Cluster": "cluster",
        "Project": "project",
        "Item": "item",
        "Card model": "label:modelName",
        "Cost model": "model",
        "Method": "item,method",
        "owner": "dim:owner",
        "Workload": "cluster,namespace,workload",
        "Pod": "cluster,namespace,pod",
        "Node": "cluster,node",
        "Device": "cluster,node,device",
        "Resource": "cluster,namespace,name",
        "Namespace": "namespace",
    }.items():
        page.choose("#by", word)
        expected = summed(billed, by, model="gpu")
        assert page.groups() == expected, word
        assert page.texts("#range") == [f"{len(expected)} row{'s' * (len(expected) > 1)}"]
        assert sum(page.figures(".legend li:not(.sum)")) == page.figures(".legend .sum")[0] == sum(expected.values())

    for by, step in (("namespace", "day"), ("pod", "month")):
        page.go("statistics", measure="cost:USD", by=by, step=step)
        table, expected = page.table("#periods"), list(summed(billed, step, model="gpu").values())
        assert [Decimal(row[1]) for row in table] == [sum(map(Decimal, row[2:])) for row in table] == expected
        assert page.texts("#periods thead .series") == page.texts(".legend li:not(.sum) .series")
        assert ["Incomplete" in row[0] for row in table] == [False, True]
        page.choose("#measure", "Cards · Use (card-hours)")
        columns = "namespace" if by == "namespace" else "cluster,namespace,pod"
        assert page.groups() == summed(billed, columns, figure="quantity", item="cards")
        page.click(f"#groups-by-{by}")
        names = [row[0] for row in page.table("#groups") if row[0].startswith(("team", "train"))]
        assert names == sorted(names)

    total = page.amounts()["CNY"]
    assert page.texts("[data-total] data")[0] == f"{total:,.2f}"
    page.click("#figures")
    assert page.texts("[data-total] data")[0] == f"{total.normalize():,}"
    script = """return Promise.all([import("./parts/figures.js"), import("./data/decimal.js")])
        .then(([{figure}, {parse}]) => arguments[0].map(text => figure(parse(text)).firstChild.textContent))"""
    cases = {"0": "0.00", "0.004": "<0.01", "0.125": "0.12", "0.135": "0.14", "999.995": "1,000.00"}
    cases["-0.135"] = "\N{MINUS SIGN}0.14"
    assert page.browser.run(script, list(cases)) == list(cases.values())


def test_the_keyboard_finds_a_pod_its_cards_and_a_lines_arithmetic(page, billed):
    page.click("#earlierMonth")
    page.type("#search", "DE-mod" + ENTER)
    assert page.browser.run("return document.activeElement.id") == "search"
    assert page.groups() == summed(billed, "cluster,namespace,pod", pod="Wide-Model")

    page.type(".opener", ENTER)
    cards = summed(billed, "device", pod="Wide-Model")
    assert [(row[0], Decimal(row[4])) for row in page.table(".opened table")] == sorted(cards.items(), reverse=True)
    page.type(".opened a", ENTER)
    assert [row[1] for row in page.table("#lines")] == ["slice-3"]

    page.go("details", pod="brie")
    page.click("#empty a")
    page.type(".opener", ENTER)
    assert page.texts(".steps dd") == [
        "6 card on average, for 2 min of the hour",
        f"6 card {TIMES} 5 min ÷ 60 min = 0.5 card-hours\nThe minimum of 5 min is billed",
        "0.5 USD / card-hours\n"
        "A special price, because Card model is A1, Namespace is team-1 (rule 1 of the price list)",
        f"0.5 {TIMES} 0.5 = 0.25 USD\nRounded half to even, to 6 decimals",
    ]
    page.go("details", name="old")
    page.click(".opener")
    assert page.texts(".steps dd")[0].endswith("of the hour\nThe metric read 5,000, and 1,000 of that make 1 kB")

    page.go("statistics", by="project", measure="cost:USD")
    for name in ("project-1", "team-9", "Job/job-2"):
        page.click(f"#groups tr:nth-child({[row[0] for row in page.table('#groups')].index(name) + 1}) th a")
    assert page.groups() == summed(billed, "cluster,namespace,pod", namespace="team-9")
    page.click("#groups .action a")
    page.click(".opener")
    assert f"{HOSTILE[4]}\nFrom the pod's label owner" in page.texts(".facts dd")


def test_the_pages_hold_every_line_once_in_any_order(page, billed):
    expected = [(line["name"], line["amount"]) for line in rows(billed, "--lines", "--where", "item=cards")]
    page.go("details", item="cards")
    shown = page.table("#lines")
    while page.texts("#next"):
        page.click("#next")
        shown += page.table("#lines")
    assert [(row[1], row[-1]) for row in shown] == expected
    assert page.texts("#range") == [f"Rows 101{DASH}{len(expected)} of {len(expected)}"]

    amounts = sorted(Decimal(amount) for _, amount in expected)
    for order in (amounts[::-1], amounts):
        page.type("#lines-by-amount", ENTER)
        assert [Decimal(row[-1]) for row in page.table("#lines")] == order[:50]
        assert page.browser.run("return document.activeElement.id") == "lines-by-amount"


def test_idle_and_efficiency_equal_the_report(page, billed):
    page.go("idle")
    idle = {"item": "cards", "namespace": "__idle__"}
    assert page.amounts("#idleCost") == summed(billed, "currency", **idle)
    assert page.amounts("#wastedCost") == summed(billed, "currency", "--efficiency", figure="wasted")
    assert page.amounts("#allocatedCost")["USD"] + page.amounts("#idleCost")["USD"] == summed(billed, "currency")["USD"]

    for table, by in (("#cards", "label:modelName"), ("#places", "node")):
        shown = {row[0]: row for row in page.table(table)}
        unheld, cost = summed(billed, by, figure="quantity", **idle), summed(billed, by, **idle)
        expected = rows(billed, "--by", f"{by},method", "--where", "item=cards", "--efficiency")
        assert set(shown) == {row[by] for row in expected}
        for row in (row for row in expected if row["used"]):
            allocated, used, free, efficiency, idle_cost, wasted = shown[row[by]][2:]
            assert (used, wasted, efficiency) == (row["used"], row["wasted"], f"{Decimal(row['efficiency']):.1%}")
            assert (Decimal(free), Decimal(idle_cost)) == (unheld[row[by]], cost[row[by]])
            assert Decimal(allocated) + Decimal(free) == Decimal(row["quantity"])

    wasted = summed(billed, "namespace,workload", "--efficiency", figure="wasted")
    shown = [(f"{row[1]}/{row[0]}", Decimal(row[-1])) for row in page.table("#wasters")]
    assert shown == sorted(wasted.items(), key=lambda pair: -pair[1])

    page.go("idle", by="device")
    wasted = summed(billed, "device", "--efficiency", figure="wasted", item="cards")
    shown = {row[0]: Decimal(row[-1]) for row in page.table("#places") if row[0].startswith("GPU-") and row[-1] != DASH}
    assert shown == wasted != {}

    page.go("idle", project="project-0")
    assert page.amounts("#allocatedCost") == summed(billed, "currency", project="project-0", item="cards")
    page.go("idle", item="disks")
    assert page.texts("#notMetered")


def test_invoices_and_budgets_equal_the_command_and_the_statuses(page, billed):
    for month, phase in ((MARCH, "Draft"), (FEBRUARY, "Issued")):
        page.go("invoices", month=month)
        stored = invoices.stored(billed.ledger, "--month", month)
        expected = {
            (WORDS.get(one["payer"], one["payer"]), one.get("number", ""), one["model"], Decimal(one["total"]))
            for one in stored
        }
        assert {(*row[:3], Decimal(row[-1])) for row in page.table("#invoiceList")} == expected
        assert page.amounts(f"#{phase}") == {
            currency: sum(Decimal(one["total"]) for one in stored if one["currency"] == currency)
            for currency in ("CNY", "USD")
        }

    page.click("#invoiceList a[href*='model=gpu'][href*='payer=project-0']")
    selected = "--month", FEBRUARY, "--model", "gpu", "--payer", "project-0"
    (invoice,) = invoices.stored(billed.ledger, *selected)
    assert page.figures(".invoice") == [
        *(Decimal(line["amount"]) for line in invoice["lines"]),
        Decimal(invoice["total"]),
    ]
    assert page.texts(".invoice code") == [invoice["lines"][-1]["formula"]]
    for button, form in (("#download", "csv"), ("#downloadHtml", "html")):
        page.click(button)
        assert page.downloaded(f"invoices_{FEBRUARY}_project-0.{form}") == invoices.printed(
            billed.ledger, *selected, "-o", form
        )
    page.browser.devtools("Emulation.setEmulatedMedia", media="print")
    printed = page.texts("body")[0]
    page.browser.devtools("Emulation.setEmulatedMedia", media="")
    assert printed.startswith(f"Invoice {invoice['number']}")
    (invoice,) = invoices.stored(billed.ledger, "--month", FEBRUARY, "--model", "gpu", "--payer", "project-1")
    assert [line["type"] for line in invoice["lines"]] == ["Usage"] * 2
    for number, line in enumerate(invoice["lines"], 1):
        page.go("invoices", month=FEBRUARY, model="gpu", payer="project-1")
        page.click(f".invoice tr:nth-child({number}) small a")
        assert round(page.amounts()["USD"], 2) == Decimal(line["amount"])

    page.click("#budgets")
    shown = {row[0]: row[-3:] for row in page.table("#budgetList")}
    for ref in BUDGETS:
        expected = [billed.status(ref)[key] for key in ("spent", "forecast", "amount")]
        assert shown[ref.name] == expected
        page.click(f"#budgetList a[href$='{ref.name}']")
        assert page.figures(".legend") == [*map(Decimal, expected)]
        page.browser.type(".plot", END)
        assert page.figures(".legend") == [*map(Decimal, expected[1:])]


def test_hostile_names_stay_text_and_work_as_filters(page):
    page.go("statistics")
    page.click("#unfold")
    page.choose("[id='dim:owner']", HOSTILE[1])
    assert list(page.groups()) == ["team-3", "team-2"]
    for name in HOSTILE:
        page.click("#clear")
        page.choose("#namespace", name)
        assert page.groups() == {name: Decimal("0.864197")}
        assert page.texts(".legend .series bdi, .chip bdi") == [name, name]
        page.click("#groups .action a")
        page.click(".opener")
        assert page.table("#lines")[0][1] == name
        assert name in page.texts(".facts dd")
        assert page.texts("main img") == []
        page.click("#statistics")


def test_links_keep_their_meaning(page, billed):
    page.load(f"?by=project&from={SECOND_DAY}&measure=cost:USD")
    assert page.texts("#title") == ["Statistics"]
    assert page.groups() == summed(billed, "project", "--from", SECOND_DAY, model="gpu")
    page.load(f"?tab=details&from=&through={FIRST_DAY}&card=A1&name=brief&offset=0")
    assert [row[1] for row in page.table("#lines")] == ["brief"]

    page.choose("#period", "This month")
    assert (page.address()["from"], page.address()["through"]) == (f"{MARCH}-01", f"{MARCH}-31")
    page.choose("#theme", "Dark")
    page.choose("#lang", "中文")
    page.go("details", name="brief", lang="zh", theme="dark")
    assert page.texts("#lines tr:first-child > td:is(:nth-child(5), :nth-child(6))") == ["加速卡\n使用", "0.50\n卡·时"]
    assert page.browser.run("return getComputedStyle(document.body).colorScheme") == "dark"
    page.choose("#lang", "English")
    page.click("#overview")
    links = page.browser.run("return [...document.querySelectorAll('a[href^=\"?\"]')].map(a => a.search)")
    assert len(links) > 10
    assert [link for link in links if "lang=en&theme=dark" not in link] == []
    assert page.browser.run("return [localStorage.length, document.cookie]") == [0, ""]
    page.browser.back()
    wait_equal("the title", lambda: page.texts("#title"), ["Details"])


def test_a_typed_day_survives_loading_and_a_wrong_one_is_named(page, billed):
    page.go("statistics")
    page.meddle("""const real = fetch, released = new Promise(release => window.release = release);
        window.fetch = async (url, options) => (/report/.test(url) && await released, real(url, options))""")
    page.browser.choose("#by", "Project")
    page.browser.type("#through", "1")
    page.browser.run("release()")
    page.settle()
    page.browser.press(f"224{LAST_YEAR}{ENTER}")
    assert page.address()["through"] == f"{LAST_YEAR}-12-24"

    page.type("#from", f"1131{LAST_YEAR}{TAB}{TAB}")
    assert page.texts("#from-complaint") == ["No such day. It is not applied."]
    assert page.address()["from"] == ""

    page.go("statistics", **{"from": SECOND_DAY, "through": FIRST_DAY})
    assert page.texts("#results p, #from-complaint") == [
        "",
        f"The last day, {FIRST_DAY}, is before the first, {SECOND_DAY}.",
    ]
    page.go("statistics", through=f"{LAST_YEAR}-11-31")
    assert "11-31" in page.texts("#error p")[0]


def test_a_download_is_of_the_present_selection_and_whole_or_says_why_not(page, billed, gateway):
    def printed(*flags):
        return command("report", "--ledger", billed.ledger, "--lines", *flags).stdout

    page.go("details", item="cards")
    for button, form, stem in (("#download", "csv", "details"), ("#downloadFocus", "focus", "focus")):
        page.click(button)
        assert page.downloaded(f"{stem}_cards_incomplete.csv") == printed("--where", "item=cards", "-o", form)

    # The search is not even applied until the button takes the focus, and its view never loads.
    gateway.inject(hang, asks_for("limit="))
    page.browser.type("#search", "brief")
    page.browser.click("#download")
    assert page.downloaded("details_cards_brief_incomplete.csv") == printed("--where", "name=brief", "-o", "csv")

    gateway.heal()
    gateway.inject(cut, asks_for("format=csv"))
    page.go("details", name="old", item="disks")
    page.click("#download")
    wait_for("the failure", lambda: "Nothing was saved: The operator did not answer" in page.texts("#transfer")[0])
    gateway.heal()
    page.click("#downloadAgain")
    assert page.downloaded("details_disks_old.csv") == printed("--where", "name=old", "-o", "csv")

    gateway.inject(fail(401), asks_for("format=csv"))
    page.click("#download")
    wait_for("the next step", lambda: "Sign in again, and then press Download" in page.texts("#transfer")[0])
    assert "expired" in page.texts("#refusal")[0]
    gateway.heal()
    page.sign_in(billed.cluster.person_token)
    assert [row[1] for row in page.table("#lines")] == ["old"]

    page.choose("#theme", "Dark")
    page.meddle("""const real = fetch;
        window.fetch = (url, given) => (/format/.test(url) && (window.saving = given.signal), real(url, given))""")
    gateway.inject(hang, asks_for("format=csv"))
    page.click("#download")
    page.click("#sign-out")
    assert page.browser.run("return [saving.aborted, sessionStorage.length]") == [True, 0]
    assert page.address() == {"theme": "dark"}
    assert page.texts("#results *, #filters *, #transfer *, #user *") == []


def test_a_correction_refreshes_the_page_or_marks_it_and_so_does_a_silent_operator(page, billed, gateway):
    def corrected(number):
        corrections = [correction(f"fix-{n}", NOW - n * HOUR) for n in range(1, number + 1)]
        billed.api.apply(far_model(billed, number, corrections=corrections))
        billed.wait_status(
            FAR, "it", lambda status: [c["phase"] for c in status.get("corrections", [])] == ["Done"] * number
        )
        return summed(billed, "currency")

    page.go("details")
    before, expected = page.amounts(), corrected(1)
    assert before != expected
    page.come_back()
    wait_equal("the totals", lambda: sorted(page.figures("[data-total]")), sorted(expected.values()))

    page.click(".opener")
    expected = corrected(2)
    page.come_back()
    wait_for("the notice", lambda: "These figures are out of date" in page.texts("#stale")[0])
    assert page.texts(".explanation")
    page.click("#refresh")
    assert (page.amounts(), page.texts("#stale *")) == (expected, [])
    wait_drafts(billed)

    gateway.inject(fail(503, {"error": "the ledger is away"}), asks_for("/api/"))
    wait_for("the notice", lambda: page.come_back() or "out of date. the ledger is away" in page.texts("#stale")[0])
    gateway.heal()

    operator = billed.operators[0]
    page.meddle("window.slowly = setTimeout; window.setTimeout = (call, ms, ...rest) => slowly(call, ms / 20, ...rest)")
    os.kill(operator.pid, signal.SIGSTOP)
    try:
        page.click("#statistics")
    finally:
        os.kill(operator.pid, signal.SIGCONT)
    assert page.texts("#results p") == ["The operator has stopped answering."]
    page.browser.run("window.setTimeout = slowly")
    page.click("#retry")
    assert page.amounts() == expected


def test_a_late_answer_never_shows_and_a_late_or_failed_part_holds_up_no_other(page, billed, gateway):
    page.meddle("""const real = fetch, released = new Promise(release => window.release = release);
        window.fetch = async (url, options) => {
            if (!/report.*team-2/.test(url)) return real(url, options);
            const response = await real(url, {headers: options.headers});
            window.held = true;
            return released.then(() => response);
        }""")
    page.go("statistics")
    page.click("#unfold")
    wait_for("the namespaces", lambda: page.texts("#namespace option"))
    page.browser.choose("#namespace", "team-2")
    wait_for("a word on the wait", lambda: page.browser.run("return window.held") and page.texts("#slow p"))
    page.choose("#namespace", "team-4")
    page.browser.run("release(); return new Promise(done => setTimeout(done, 100))")
    assert list(page.groups()) == ["team-4"]

    gateway.inject(fail(503, {"error": "no forecast"}), asks_for("forecast"))
    page.go("overview")
    assert page.texts(".failed p") == ["no forecast"]
    assert page.amounts() == summed(billed, "currency", month=MARCH)

    def with_dropped_hours(exchange):
        with gateway.ask_upstream(exchange.asked) as response:
            exchange.reply(200, {**dict(response.getheaders()), "X-Dropped-Hours": "7"}, response.read())

    gateway.inject(with_dropped_hours, asks_for("limit="))
    for tab, search in (("details", ""), ("statistics", ""), ("statistics", "long gone")):
        page.go(tab, by="pod", search=search)
        assert "(7) are no longer kept" in page.texts(".dropped")[0]


def test_each_caller_sees_their_own_or_is_told_why_not(page, billed, gateway):
    for token in ("wrong", "令牌"):
        page.sign_in(token)
        assert "does not accept" in page.texts("#refusal")[0]
        assert page.texts("#results *, #filters *") == []

    page.sign_in(tenants.viewer(billed, "tenant", "team-1"))
    assert page.amounts() == summed(billed, "currency", month=MARCH, namespace="team-1")
    assert page.amounts("#forecast") == {"USD": Decimal(billed.status(budget_ref("own", "team-1"))["forecast"])}
    assert page.texts("#atRisk b, #closing b, #idleCost") == ["own", "gpu"]
    assert all(request.parameters == [("rights", "false")] for request in gateway.requests if "whoami" in request.path)
    page.go("details", namespace="team-2")
    assert page.texts("#results h2") == ["No access to this namespace"]
    page.go("statistics")
    wait_equal("the namespaces", lambda: page.texts("#namespace option"), ["All", "team-1"])

    billed.api.purge(Ref("RoleBinding", "tenant", "team-1"))
    wait_for("the loss of the right to show", lambda: page.come_back() or page.texts("#noAccess"))
    for tab in ("overview", "details", "idle", "invoices", "budgets"):
        page.click(f"#{tab}")
        assert "system:serviceaccount:default:tenant" in page.texts("#noAccess")[0]

    def signed_on(exchange):
        exchange.asked.headers["authorization"] = f"Bearer {billed.cluster.person_token}"
        exchange.relay()

    page.click("#sign-out")
    gateway.inject(signed_on)
    page.load()
    assert page.texts("#user bdi, #leave:not([hidden])") == ["person", "Sign out"]
    assert page.texts("#sign-in:not([hidden]), #sign-out:not([hidden])") == []
    gateway.heal()
    # Not a click: the check that follows a load may be refused first, and take the link away.
    page.come_back()
    wait_for("the page to load again", lambda: page.texts("#sign-in:not([hidden])"))


def test_every_view_fits_from_320_pixels_and_a_chart_answers_to_touch_and_keys(page, billed):
    for tab, view in VIEWS:
        page.go(tab, **view)
        if page.texts(".opener"):
            page.click(".opener")
        for width in (320, 390, 768, 820, 1024, 1280):
            page.browser.resize(width, 900)
            assert page.cut_off() == [], (tab, view, width)

    page.go("statistics", measure="cost:USD", through=FIRST_DAY)
    page.browser.tap(".plot")
    wait_equal(
        "the legend", lambda: page.texts(".caption a"), [f"{FIRST_DAY} \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"]
    )
    page.go("statistics", measure="cost:USD")
    page.browser.type(".plot", END)
    expected = summed(billed, "day", model="gpu")[SECOND_DAY]
    assert page.figures(".legend .sum") == [expected]
    assert page.browser.run("return document.activeElement.ariaValueText").endswith(f"{expected:,.2f}")
    page.type(".plot", ENTER)
    assert (page.address()["from"], page.address()["through"]) == (SECOND_DAY, SECOND_DAY)


@pytest.mark.skipif(not AXE.exists(), reason="`scripts/install-tools.sh axe` installs axe-core")
def test_axe_finds_nothing_in_any_view_or_state(page, billed, gateway):
    found = {}
    for width, style in ((1280, {"lang": "en", "theme": "light"}), (320, {"lang": "zh", "theme": "dark"})):
        page.browser.resize(width, 900)
        for tab, view in [*VIEWS, ("details", {"search": "nothing"}), ("details", {"through": "never"})]:
            # Three lines do as well as fifty, which take axe seconds.
            page.go(
                tab,
                **view,
                **style,
                **({"node": "node-1", "offset": "0", "namespace": "team-1"} if tab == "details" else {}),
            )
            for closed in (".opener", "#incomplete summary", "#unfold[aria-expanded=false]"):
                if page.texts(closed):
                    page.click(closed)
            found[tab, *view, width] = page.violations()

    page.sign_in(tenants.account(billed, "stranger"))
    found["no rights"] = page.violations()
    page.click("#sign-out")
    found["signed out"] = page.violations()
    assert not any(found.values()), "\n".join(f"{view}: {each}" for view, all in found.items() for each in all)
