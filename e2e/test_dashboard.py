"""The dashboard in headless Chromium. The tests only read, so they share one operator for each kind of ledger."""

import csv
import io
from collections import defaultdict
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from lab import objects
from lab.browser import ENTER, TAB, Browser, absence
from lab.clock import DAY, HOUR, hours_ago, rfc3339
from lab.gateway import Gateway, cut
from lab.history import rows
from lab.ledger import BACK_ENDS
from lab.objects import billing_item, cost_model, method, price
from lab.operator import command
from lab.samples import Series, card
from lab.scenario import Lab
from lab.wait import wait_for

pytestmark = pytest.mark.skipif(bool(absence()), reason=absence())

START = hours_ago(0) // DAY * DAY - DAY - 3 * HOUR
"""Three hours before a midnight. There is usage for six hours, and none in the seventh."""
FIRST_DAY, SECOND_DAY = rfc3339(START)[:10], rfc3339(START + DAY)[:10]
ZONE = "Etc/GMT+4"
"""Of the second model. There, all seven hours are in the first day."""
TEAMS = [f"team-{n}" for n in range(10)]
HOSTILE = [
    '<img src=x onerror="document.title=1">',
    "=SUM(A1)",
    'a,"b" &c=d#+%20\'',
    "__proto__",
    "{0}$&",
    "显卡//../;?",
]


def described(number):
    pod = {"namespace": TEAMS[number], "pod": f"train-{number}"}
    return [
        Series("kube_pod_info", node=f"node-{number % 2}", **pod),
        Series("kube_pod_owner", owner_kind="StatefulSet", owner_name=f"train-{number // 2}", **pod),
        Series("kube_pod_labels", label_owner=HOSTILE[number], **pod),
    ]


def load_usage(lab):
    end = START + 6 * HOUR
    lab.prometheus.load(
        *(
            card("train", t, label_modelName=f"A{n % 3}", holder=f"train-{n}").between(START, end, n + 0.1)
            for n, t in enumerate(TEAMS)
        ),
        *(series.between(START, end) for n in range(4) for series in described(n)),
        *(card(name, name, label_modelName=name).during(START, 0.7) for name in HOSTILE),
        card("brief", "team-1").during(START, 6, (0, 2)),
        # Its sum has more digits than a float.
        Series("disks", resource="data", namespace="team-0").between(START, end, 123456789012.345),
    )


@pytest.fixture(scope="module", params=BACK_ENDS)
def billed(request, shared_cluster, tmp_path_factory):
    """Cards are billed in USD on this cluster, and disks in CNY on another."""
    shared_cluster.reset()
    with Lab(shared_cluster, tmp_path_factory.mktemp("dashboard")) as lab:
        if request.param == "postgresql":
            server = request.getfixturevalue("shared_postgresql")
            server.ensure_running()
            lab.ledger = server.new_ledger()
        lab.api.apply(*(objects.namespace(team, f"project-{n % 2}") for n, team in enumerate(TEAMS)))
        load_usage(lab)
        clock = lab.clock_at(START + 7 * HOUR + 60)
        lab.start_operator(clock.environment)
        cards = price("cards", "1.234567", overrides=[{"namespaces": ["team-1"], "price": "0.5"}])
        far = [{"name": "far", "prometheus": {"url": lab.prometheus.url}}]
        disks = cost_model(START, price("disks", "1.000003"), name="far", currency="CNY", clusters=far, timeZone=ZONE)
        with_minimum = billing_item(
            "cards", method("cards", meter={"minimumDuration": "5m", "mappers": {"pod": "holder"}})
        )
        owner = {"name": "owner", "sources": [{"podLabel": "owner"}]}
        lab.api.apply(with_minimum, billing_item("disks"), cost_model(START, cards, dimensions=[owner]), disks)
        for model in ("gpu", "far"):
            lab.wait_billed_through(START + 7 * HOUR, objects.Ref("CostModel", model))
        yield lab


@pytest.fixture(scope="module")
def browser(billed, tmp_path_factory):
    """One for each ledger, so that no test finds what its twin has downloaded."""
    with Browser(tmp_path_factory.mktemp("browser")) as started:
        yield started


class Page:
    """Each action returns when the page has shown its outcome."""

    def __init__(self, browser, lab):
        self.browser, self.url, self.texts = browser, lab.operators[0].url, browser.texts

    def settle(self):
        wait_for("the page to load", lambda: self.texts("#results[aria-busy=false]"))

    def open(self, **view):
        self.browser.open(f"{self.url}/?{urlencode({'from': '', **view})}")
        self.settle()

    def sign_in(self, token):
        if self.texts("#sign-out:not([hidden])"):
            self.browser.click("#sign-out")
        self.browser.paste("#token", token)
        self.browser.type("#token", ENTER)
        self.settle()

    def click(self, selector):
        self.browser.click(selector)
        self.settle()

    def choose(self, selector, text):
        self.browser.choose(selector, text)
        self.settle()

    def table(self, selector):
        """The exact value of each figure, and the text of other cells."""
        script = """return [...document.querySelectorAll(arguments[0])].map(row =>
            [...row.cells].map(cell => cell.querySelector("data")?.value ?? cell.firstChild.textContent))"""
        return self.browser.run(script, f"{selector} tr")

    def groups(self):
        return {row[0]: Decimal(row[-1]) for row in self.table("#groups tbody")}

    def totals(self):
        script = """return [...document.querySelectorAll("[data-total]")].map(tile =>
            [tile.dataset.total, tile.querySelector("data").value])"""
        return {unit: Decimal(value) for unit, value in self.browser.run(script)}


@pytest.fixture
def page(browser, billed):
    """Signed in to see everything. Ends in an error if a script failed or broke the security policy."""
    browser.resize(1280, 900)
    opened = Page(browser, billed)
    opened.open()
    opened.sign_in(billed.cluster.person_token)
    yield opened
    assert [error for error in browser.errors() if "/api/v1/" not in error] == []


def summed(found, column, figure="amount"):
    totals = defaultdict(Decimal)
    for row in found:
        totals[row[column] or "(none)"] += Decimal(row[figure])
    return totals


def token_of(lab, account, may_list_bills):
    def create(*words):
        return lab.cluster.kubectl("create", "-n", "team-1", *words)

    create("serviceaccount", account)
    if may_list_bills:
        rule = {"apiGroups": ["cost.slark.io"], "resources": ["bills"], "verbs": ["list"]}
        lab.api.apply(objects.Ref("Role", account, "team-1").new(rules=[rule]))
        create("rolebinding", account, f"--role={account}", f"--serviceaccount=team-1:{account}")
    return create("token", account)


def test_every_grouping_equals_the_report_and_keeps_currencies_apart(page, billed):
    assert page.totals() == summed(rows(billed), "currency")
    assert Decimal(str(float(page.totals()["CNY"]))) != page.totals()["CNY"]
    assert "100.0% of the total in CNY" in page.texts(".tile p")
    page.choose("#measure", "Cost (USD)")

    for word in (
        "Cluster",
        "Project",
        "Namespace",
        "Item",
        "Card model",
        "Workload",
        "Pod",
        "Node",
        "Resource",
        "owner",
    ):
        column = {"Card model": "label:modelName", "Resource": "name", "owner": "dim:owner"}.get(word, word.lower())
        page.choose("#by", word)
        assert page.groups() == summed(rows(billed, "--by", column, "--where", "model=gpu"), column)


@pytest.mark.parametrize("step", ["day", "month"])
def test_the_largest_groups_and_other_add_up_to_each_period(page, billed, step):
    page.open(measure="cost:USD", step=step)

    table = page.table("#periods tbody")

    expected = summed(rows(billed, "--by", step, "--where", "model=gpu"), step)
    assert {row[0]: Decimal(row[1]) for row in table if row[0] in expected} == expected
    assert {row[0]: sum(map(Decimal, row[2:])) for row in table if row[0] in expected} == expected
    assert page.texts(".legend .series") == [*TEAMS[:2:-1], "Other (9)"]
    wait_for("a bar for each figure", lambda: len(page.texts(".bar")) == 8 * len(expected))


def test_usage_is_that_of_one_method_even_if_another_has_the_same_unit(page, billed):
    page.choose("#measure", "cards / Use (card-hours)")

    expected = rows(billed, "--by", "namespace,method", "--where", "item=cards")
    assert page.groups() == summed(expected, "namespace", "quantity")


def test_figures_are_rounded_half_to_even_with_the_exact_value_at_hand(page):
    total = page.totals()["CNY"]
    assert page.texts("[data-total=CNY] data") == [f"{total:,.2f}"]
    page.click("#figures")
    assert page.texts("[data-total=CNY] data") == [f"{total:,}"]

    script = """return Promise.all([import("./figures.js"), import("./decimal.js")]).then(([{figure}, {parse}]) =>
        arguments[0].map(text => figure(parse(text)).firstChild.textContent))"""
    cases = {"0": "0.00", "0.004": "<0.01", "0.125": "0.12", "0.135": "0.14", "999.995": "1,000.00", "100": "100.00"}
    assert page.browser.run(script, list(cases)) == list(cases.values())


def test_incomplete_hours_are_marked_at_the_totals_that_they_touch(page):
    page.open(through=SECOND_DAY, cluster="local")
    page.click("#incomplete summary")
    assert page.texts("#incomplete li")[-1] == f"{SECOND_DAY} 03:00 UTC · No data"
    assert page.texts("#periods tbody th") == [FIRST_DAY, f"{SECOND_DAY}Incomplete"]
    assert len(page.texts("[data-total] .mark, tfoot .mark, .legend .mark")) == 4
    page.click("#details")
    assert len(page.texts("[data-total] .mark")) == 1

    page.open(through=FIRST_DAY, cluster="local")
    assert page.totals()
    assert page.texts("#incomplete, .mark, .gap") == []


def test_an_hour_that_is_incomplete_in_two_zones_marks_its_day_in_each(page):
    for measure in ("cost:USD", "cost:CNY"):
        page.open(through=SECOND_DAY, measure=measure)

        assert page.texts("#periods tbody th") == [f"{FIRST_DAY}Incomplete", f"{SECOND_DAY}Incomplete"]


@pytest.mark.parametrize("tab", ["statistics", "details"])
def test_the_totals_say_which_hour_billing_has_reached(page, tab):
    def shown(**view):
        page.open(tab=tab, **view)
        return page.texts(".tile:has(time) :is(h2, .value)")

    assert shown() == ["Billed until", f"{SECOND_DAY} 03:00 UTC"]
    assert shown(through=FIRST_DAY, cluster="local", lang="zh") == ["计费截至", f"{SECOND_DAY} 00:00 UTC"]
    # This namespace's own usage ended after the first hour.
    assert shown(namespace=HOSTILE[1]) == shown()


def test_too_many_lines_are_refused_with_the_means_to_narrow_them(page):
    page.browser.run("""const real = fetch;
        window.fetch = (url, options) => real(String(url).replace("offset=500000", "offset=20"), options)""")

    page.choose("#by", "Resource")
    assert "Choose fewer days" in page.texts("#tooLarge p")[0]
    page.choose("#namespace", "team-1")
    assert list(page.groups()) == ["train", "brief"]
    page.click("#clear")
    page.click("#tooLarge a")
    assert "team-0" in page.groups()

    page.click("#details")
    page.click("#download")
    wait_for("the refusal", lambda: "Nothing was saved: There are too many lines" in page.texts(".failure")[0])


def test_a_slow_report_says_so_and_one_that_the_api_finds_too_large_says_what_to_do(page):
    page.browser.run("""const real = fetch, answer = new Promise(resolve => window.answer = resolve);
        window.fetch = (url, options) => /by=day/.test(url) ? answer : real(url, options)""")

    page.browser.choose("#by", "Project")
    wait_for("a word on the wait", lambda: "A shorter period" in page.texts("#slow")[0])
    page.browser.run("answer(new Response('{}', {status: 422}))")
    page.settle()

    assert page.texts("#results h2, #slow") == ["Too much to show at once", ""]


def test_the_pages_hold_every_line_once(page, billed):
    page.click("#details")
    first = page.table("#lines tbody")
    page.click("#next")

    shown = [(row[1], row[2], row[-1]) for row in first + page.table("#lines tbody")]

    assert shown == [(line["name"], line["namespace"], line["amount"]) for line in rows(billed, "--lines")]
    assert page.texts("#range") == [f"Lines 51\N{EN DASH}{len(shown)}"]
    assert page.texts("#next:disabled")
    page.choose("#namespace", "team-2")
    assert len(page.table("#lines tbody")) == 6


def test_the_keyboard_finds_a_line_and_opens_its_explanation(page):
    page.click("#details")
    page.browser.type("#name", "brief" + ENTER)
    wait_for("one line", lambda: len(page.texts(".line")) == 1)
    assert page.browser.run("return document.activeElement.id") == "name"

    page.browser.type(".opener", ENTER)

    (text,) = page.texts(".explanation")
    assert "A mean of 6 over 2 min" in text
    assert "6 \N{MULTIPLICATION SIGN} 5 min ÷ 60 min = 0.5 card-hours" in text
    assert "overrides[0]: namespace=team-1" in text
    assert "0.5 \N{MULTIPLICATION SIGN} 0.5 = 0.25 USD" in text


def test_an_explanation_groups_the_digits_of_large_figures(page):
    page.open(tab="details", item="disks")

    page.click(".opener")

    assert "A mean of 123,456,789,012.345 over 60 min" in page.texts(".explanation")[0]


def test_part_of_a_name_leads_to_the_resources_and_on_to_their_lines(page):
    page.open(tab="details", name="brie", namespace="team-1")
    assert "exactly this name" in page.texts("#empty p")[0]

    page.click("#empty a")
    assert list(page.groups()) == ["train", "brief"]
    page.click("#groups tr:nth-child(2) a")

    assert [row[1] for row in page.table("#lines tbody")] == ["brief"]


def test_a_dimension_is_a_filter_that_the_url_holds_and_a_line_shows(page):
    page.choose("[id='dim:owner']", HOSTILE[2])
    assert list(page.groups()) == ["team-2"]
    page.click("#clear")
    assert set(page.totals()) == {"CNY", "USD"}

    page.open(tab="details", **{"dim:owner": HOSTILE[0]})
    page.click(".opener")

    explained = page.texts(".explanation")[0]
    for text in (f"owner={HOSTILE[0]}", "sources[0] podLabel owner", "StatefulSet/train-0", "node-0"):
        assert text in explained


def test_a_workload_leads_to_its_lines_and_a_typed_node_narrows_them(page):
    page.open(by="workload", item="cards")
    page.click("#groups a[href*='train-1']")
    assert {row[2] for row in page.table("#lines tbody")} == {"team-2", "team-3"}

    page.browser.type("#node", "node-1" + ENTER)

    wait_for("the node's lines", lambda: {row[2] for row in page.table("#lines tbody")} == {"team-3"})


def test_a_long_breakdown_ends_in_the_sum_of_the_rest(page):
    page.browser.run("""return Promise.all([import("./statistics.js"), import("./view.js")]).then(([tab, view]) => {
        const row = {day: "2026-01-01", item: "i", method: "m", quantity: "1", unit: "u", amount: "2", currency: "USD"};
        const rows = Array.from({length: 510}, (_, name) => ({...row, name: String(name)}));
        const content = tab.render({...view.currentView(), by: "name"}, {rows, gaps: []});
        document.getElementById("results").replaceChildren(...content);
    })""")

    groups = page.groups()

    assert (len(groups), groups["Other (10)"], sum(groups.values())) == (501, 20, 1020)


def test_a_legend_keeps_the_pod_of_a_long_name_in_sight(page):
    script = """return import("./figures.js").then(({seriesName}) =>
        arguments[0].map(name => seriesName({name}, 0).lastChild).map(node => [node.textContent, node.title]))"""
    long = "GPU-00000002-5c87-89ac-b1a6-7b53aa24b0ec/vision/train"

    assert page.browser.run(script, [long, "vision/train"]) == [["…/vision/train", long], ["vision/train"] * 2]


def test_days_in_the_wrong_order_are_named_as_they_were_typed(page):
    page.open(**{"from": SECOND_DAY, "through": FIRST_DAY})

    assert page.texts("#results p") == [f"The last day, {FIRST_DAY}, is before the first, {SECOND_DAY}."]


def test_a_typed_day_applies_when_it_is_whole(page, billed):
    year, month, day = FIRST_DAY.split("-")

    page.browser.type("#through", month + day + year + TAB + TAB)

    expected = summed(rows(billed, "--to", SECOND_DAY), "currency")
    wait_for("the first day's totals", page.totals, lambda totals: totals == expected)


@pytest.mark.parametrize(
    ("button", "output", "prefix"), [("#download", "csv", "details"), ("#downloadFocus", "focus", "focus")]
)
def test_the_download_is_the_whole_report_and_not_the_page(page, billed, button, output, prefix):
    page.open(tab="details", item="cards")
    page.click(button)

    file = page.browser.downloads / f"{prefix}_cards_incomplete.csv"
    wait_for("the download", lambda: file.exists() and file.stat().st_size)
    printed = command("report", "--ledger", billed.ledger, "--lines", "--where", "item=cards", "-o", output).stdout
    assert file.read_text(encoding="utf-8") == printed
    assert len(list(csv.reader(io.StringIO(printed)))) > 51


@pytest.mark.parametrize("fault", ["cut", "gap"])
def test_a_download_is_judged_by_its_own_reply_and_not_by_the_page(page, billed, fault):
    def with_a_new_gap(exchange):
        with exchange.server.gateway.ask_upstream(exchange.asked) as response:
            exchange.reply(200, {"X-Incomplete-Hours": "1"}, response.read())

    with Gateway(page.url) as gateway:
        gateway.inject(cut if fault == "cut" else with_a_new_gap, lambda request: "format=csv" in request.target)
        page.url = gateway.url
        page.open(through=FIRST_DAY, cluster="local")
        page.sign_in(billed.cluster.person_token)
        assert page.texts(".mark") == []

        page.click("#download")

        if fault == "cut":
            wait_for("the failure", lambda: "Nothing was saved" in page.texts(".failure")[0])
        else:
            wait_for("the download", (page.browser.downloads / f"statistics_{FIRST_DAY}_local_incomplete.csv").exists)
        assert not (page.browser.downloads / f"statistics_{FIRST_DAY}_local.csv").exists()


def test_hostile_names_stay_text_and_work_as_filters(page):
    for name in HOSTILE:
        page.choose("#namespace", name)
        assert page.groups() == {name: Decimal("0.864197")}
        assert page.texts(".legend .series") == [name]
        page.click("#groups a")
        page.click(".opener")
        assert page.table("#lines tbody")[0][1:3] == [name, name]
        assert f"modelName={name}" in page.texts(".explanation")[0]
        assert page.texts("main img") == []
        page.click("#statistics")


def test_the_url_holds_the_view_and_never_the_token(page, billed):
    page.choose("#by", "Project")
    page.choose("#theme", "Dark")
    page.choose("#lang", "中文")
    address = page.browser.run("return location.href")

    page.browser.open(address)
    page.settle()

    assert address == f"{page.url}/?by=project&from=&lang=zh&theme=dark"
    assert page.texts("#groups thead th")[0] == "项目"
    assert page.browser.run("return getComputedStyle(document.body).colorScheme") == "dark"
    assert page.browser.run("return [localStorage.length, document.cookie]") == [0, ""]
    page.browser.back()
    wait_for("English", lambda: page.texts("#groups thead th")[:1] == ["Project"])


def test_it_works_behind_a_path_prefix(page, billed):
    expected = page.totals()
    with Gateway(page.url, prefix="/finance/costs") as gateway:
        page.url = gateway.url
        page.open()
        page.sign_in(billed.cluster.person_token)

        assert page.totals() == expected
        assert all(request.path.startswith("/finance/costs/") for request in gateway.requests)
        assert not any(billed.cluster.person_token in request.target for request in gateway.requests)


def test_a_caller_whom_a_proxy_knows_is_asked_for_no_token_until_the_session_ends(page, billed):
    def with_a_token(exchange):
        exchange.asked.headers["authorization"] = f"Bearer {billed.cluster.person_token}"
        exchange.relay()

    expected, user = page.totals(), page.texts("#user bdi")
    with Gateway(page.url) as gateway:
        gateway.inject(with_a_token)
        page.url = gateway.url
        page.open()

        assert (page.totals(), page.texts("#user bdi")) == (expected, user)
        assert page.texts("#sign-in:not([hidden]), #sign-out:not([hidden])") == []
        assert page.texts("a[href='/oauth2/sign_out']:not([hidden])") == ["Sign out"]
        gateway.heal()
        page.browser.choose("#by", "Item")
        wait_for("the form", lambda: page.texts("#sign-in:not([hidden])"))


def test_a_late_answer_does_not_overwrite_a_newer_one(page):
    page.browser.run("""
        const real = fetch, released = new Promise(release => window.release = release);
        window.held = 0;
        window.fetch = async (url, {headers}) => {
            const response = await real(url, {headers});
            if (!/report.*team-2/.test(url)) return response;
            const rows = await response.json();
            held++;
            return Object.assign(response, {json: () => released.then(() => rows)});
        }""")
    page.browser.choose("#namespace", "team-2")
    wait_for("the answer to be held", lambda: page.browser.run("return held"))
    page.choose("#namespace", "team-3")

    page.browser.run("release(); return new Promise(done => setTimeout(done))")

    assert page.groups().keys() == {"team-3"}


def test_a_tenant_sees_its_own_namespace_and_a_stranger_is_told_why_not(page, billed):
    page.sign_in(token_of(billed, "tenant", may_list_bills=True))
    assert page.groups() == summed(rows(billed, "--where", "namespace=team-1"), "namespace")
    assert page.texts("#namespace option") == ["All", "team-1"]
    assert page.texts(".tile time") == [f"{SECOND_DAY} 03:00"]
    page.open(tab="details", namespace="team-2")
    assert page.texts("#results h2") == ["No access to this namespace"]

    page.sign_in(token_of(billed, "stranger", may_list_bills=False))
    assert "system:serviceaccount:team-1:stranger" in page.texts("#noAccess")[0]


@pytest.mark.parametrize("token", ["wrong", "令牌"])
def test_a_bad_token_leaves_one_signed_out(page, token):
    page.sign_in(token)

    assert "does not accept" in page.texts("#refusal")[0]
    assert page.texts("#results *, #filters *") == []
    assert page.browser.run("return sessionStorage.length") == 0


def test_an_error_gives_its_cause_in_place_of_the_figures(page):
    for day in ("yesterday", "2026-11-31"):
        page.open(through=day)
        assert day in page.texts("#error p")[0]

    page.open()
    page.browser.devtools("Network.enable")
    page.browser.devtools("Network.setBlockedURLs", urls=["*/api/*"])
    page.choose("#by", "Item")
    page.browser.devtools("Network.setBlockedURLs", urls=[])
    assert "did not answer" in page.texts("#error p")[0]
    assert page.totals() == {}
    page.click("#retry")
    assert page.totals()


@pytest.mark.parametrize("tab", ["statistics", "details"])
def test_a_narrow_window_needs_no_sideways_scrolling(page, tab):
    page.browser.resize(380, 800)
    page.open(tab=tab)

    assert page.browser.run("return document.documentElement.scrollWidth") <= 380
    if tab == "details":
        assert page.browser.run("const f = document.querySelector('.frame'); return f.scrollWidth <= f.clientWidth")


def test_long_names_and_figures_neither_hide_an_amount_nor_break_a_total(page):
    assert page.browser.run("return document.querySelector('[data-total=CNY] .rounded').getClientRects().length") == 1

    page.click("#details")

    script = """const edge = selector => document.querySelector(selector).getBoundingClientRect().right;
        return edge(".line td:last-child data") - edge(".frame")"""
    assert page.browser.run(script) < 0


def test_periods_follow_the_calendar_of_the_reader_and_not_utc(page):
    script = """return import("./calendar.js").then(({presets}) => {
        const Real = Date;
        Date = class extends Real { constructor(moment = "2027-12-31T16:30:00Z") { super(moment); } };
        try { return presets(); } finally { Date = Real; }
    })"""
    page.browser.devtools("Emulation.setTimezoneOverride", timezoneId="Asia/Shanghai")
    periods = page.browser.run(script)
    page.browser.devtools("Emulation.setTimezoneOverride", timezoneId="")

    assert periods["thisMonth"] == periods["thisYear"] == {"from": "2028-01-01", "through": ""}
    assert periods["lastMonth"] == {"from": "2027-12-01", "through": "2027-12-31"}
    assert periods["thirtyDays"]["from"] == "2027-12-03"
