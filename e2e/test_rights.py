"""Who sees what on every route of the API, and how many reviews it takes to find out."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from lab import focus, objects, tenants
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import Gateway, fail
from lab.history import correction, start_at, wait_correction
from lab.invoices import first_hour, held, item, month, own_cluster, wait_open
from lab.objects import OPERATOR_NAMESPACE, cost_model, price
from lab.operator import BINARY
from lab.process import ROOT
from lab.web import UnixConnection, fetch

JANUARY, FEBRUARY = month(1), month(2)
END = first_hour(2)
FIRST = END - HOUR

# Each costs a power of two in every hour, so that a sum tells which charges are in it.
V1, V2, V1_FAR, QUOTA_FAR, SPEECH, POOL = 1, 2, 4, 8, 16, 32
ALL = 63
NONE = "__unattributed__"
CHARGES = {
    V1: ("local", "vision", "v1"),
    V2: ("local", "vision", "v2"),
    V1_FAR: ("far", "vision", "v1"),
    QUOTA_FAR: ("far", "vision", NONE),
    SPEECH: ("local", "speech", "vision"),
    POOL: ("local", "ops", "platform"),
}
VISION = V1 + V2 + V1_FAR + QUOTA_FAR
TEAMS = [{"namespaces": ["v1", "vision"], "value": "red"}, {"namespaces": ["v2"], "value": "blue"}]
BUDGETS = {
    "all": (OPERATOR_NAMESPACE, {}),
    "local": (OPERATOR_NAMESPACE, {"cluster": ["local"]}),
    "vision": (OPERATOR_NAMESPACE, {"project": ["vision"]}),
    "both": (OPERATOR_NAMESPACE, {"project": ["vision", "speech"]}),
    "red": (OPERATOR_NAMESPACE, {"dim:team": ["red"]}),
    "v1": ("v1", {}),
    "intruder": ("platform", {"project": ["vision"]}),
}


@dataclass(frozen=True)
class Caller:
    sees: int
    invoices: str = ""
    budgets: str = ""
    names: tuple[str, ...] = ()
    bills: tuple[str, ...] = ()
    sight: str = "namespaces"
    lists_models: bool = False


EVERYTHING = Caller(ALL, "speech vision", " ".join(BUDGETS), sight="everything")
CALLERS = {
    "finance": replace(EVERYTHING, lists_models=True),
    "all-charges": EVERYTHING,
    "auditor": Caller(V1 + V2 + SPEECH + POOL, "", "local v1 intruder", sight="cluster"),
    "accountant": Caller(0, "speech vision"),
    "nobody": Caller(0),
    "by-role-binding": Caller(0),
    "empty-values": Caller(0),
    "tenant": Caller(V1, "", "v1", bills=("v1",)),
    "project": Caller(VISION, "vision", "vision v1", ("project=vision",)),
    "namespace": Caller(V1 + V1_FAR, "", "v1", ("namespace=v1",)),
    "namesake": Caller(SPEECH, "speech", "", ("namespace=vision",)),
    "team": Caller(V1 + V1_FAR + SPEECH, "speech", "red v1", ("dim:team=red",)),
    "two": Caller(VISION + SPEECH, "speech vision", "vision both red v1", ("project=speech", "project=vision")),
    "mixed": Caller(V2 + SPEECH + POOL, "speech", "intruder", ("dim:team=blue", "project=speech"), ("platform",)),
}


class Client:
    def __init__(self, lab, token):
        self.url, self.headers = lab.operators[-1].url, {"Authorization": f"Bearer {token}"}

    def get(self, route, **parameters):
        return fetch(f"{self.url}/api/v1/{route}?{urlencode(parameters, doseq=True)}", headers=self.headers).check()

    def total(self, **parameters):
        return total(self.get("report", **parameters).json())


def total(rows, column="amount"):
    return sum(Decimal(row[column]) for row in rows)


def check_report(client, caller):
    for view in ({"by": "cluster,project,namespace,dim:team,name"}, {"lines": ""}, {"revisions": ""}):
        assert client.total(month=JANUARY, **view) == caller.sees, view
    assert total(focus.parse(client.get("report", month=FEBRUARY, format="focus").text), "BilledCost") == caller.sees
    closed = focus.parse(client.get("report", month=JANUARY, format="focus").text)
    assert total(closed, "BilledCost") == caller.sees
    assert any(row["x_LineType"] == "Share" for row in closed) == (caller.sees == ALL)

    for where, selected in [
        (["project=vision"], VISION),
        (["project=vision", "project=ops", "project="], VISION + POOL),
        (["namespace=v1"], V1 + V1_FAR),
        ([f"namespace={NONE}", "namespace=vision"], QUOTA_FAR + SPEECH),
        (["dim:team=red", "project=vision"], V1 + V1_FAR),
        (["dim:team="], QUOTA_FAR + POOL),
        (["cluster=far"], V1_FAR + QUOTA_FAR),
        (["name=r2"], V2),
        (["project~IS"], VISION),
        (["namespace=v2", "namespace~1"], V1 + V2 + V1_FAR),
    ]:
        assert client.total(month=JANUARY, where=where) == caller.sees & selected, where
    values = client.get("report", by="cluster,project,namespace").json()
    expected = {place for amount, place in CHARGES.items() if amount & caller.sees}
    assert {(row["cluster"], row["project"], row["namespace"]) for row in values} == expected
    clusters = {row["cluster"] for row in client.get("report", revisions="").json()}
    assert clusters == {cluster for cluster, _, _ in expected}
    for order in ("", "-amount"):
        page = client.get("report", lines="", limit=1, offset=2 * len(expected), search="r", sort=order)
        assert (page.json(), page.headers["X-Total-Rows"]) == ([], str(2 * len(expected)))


def check_values(client, caller):
    values = client.get("values").json()
    places = [place for amount, place in CHARGES.items() if amount & caller.sees]
    for index, column in enumerate(("cluster", "project", "namespace")):
        assert values[column] == sorted({place[index] for place in places})
    assert ("blue" in values.get("dim:team", [])) == bool(caller.sees & V2)


def reaches_other_clusters(caller):
    return caller.sees == ALL or bool(caller.names)


def check_incomplete(client, caller):
    gaps = [rfc3339(END)] if reaches_other_clusters(caller) else []
    assert [gap["hour"] for gap in client.get("incomplete").json()] == gaps
    # No charge is in this selection, because its hour failed.
    gaps = gaps if caller.sees & (V1_FAR + QUOTA_FAR) else []
    assert [gap["hour"] for gap in client.get("incomplete", where="cluster=down").json()] == gaps


def check_hours(client, caller):
    hours = client.get("hours").json()
    gaps = [("down", "cards", rfc3339(END), rfc3339(END + HOUR))] if reaches_other_clusters(caller) else []
    assert [(gap["cluster"], gap["item"], gap["from"], gap["to"]) for gap in hours["gaps"]] == gaps
    assert any("message" in gap for gap in hours["gaps"]) == caller.lists_models
    assert hours.get("billedUntil") == (rfc3339(END + HOUR) if caller.sees else None)


def check_forecast(client, caller):
    rows = client.get("forecast").json()
    assert (total(rows, "spent"), total(rows, "forecast")) == (caller.sees, caller.sees * (first_hour(3) - END) // HOUR)


def check_catalog(client, caller):
    reply = client.get("catalog")
    models = {"gpu", "down"} if reaches_other_clusters(caller) or caller.invoices else {"gpu"} if caller.sees else set()
    assert {model["name"] for model in reply.json()["models"]} == models
    assert [each["name"] for each in reply.json()["items"]] == ["cards"] * bool(models)
    periods = [(period["month"], period["by"], period["closed"]) for period in reply.json()["periods"]]
    assert periods == [(JANUARY, "project", True), (FEBRUARY, "project", False)] * bool(models)
    assert ('"message"' in reply.text) == caller.lists_models
    assert reply.json()["sees"] == (caller.sight if caller.sees else "nothing")
    assert reply.json()["granted"] == bool(caller.names)


def check_invoices(client, caller):
    found = client.get("invoices", month=JANUARY).json()
    assert [invoice["payer"] for invoice in found] == caller.invoices.split()
    for payer, owed in (("speech", "32.52"), ("vision", "30.48")):
        named = client.get("invoices", month=JANUARY, payer=payer).json()
        assert [invoice["total"] for invoice in named] == [owed] * (payer in caller.invoices)
    whole = bool(found) and not caller.names
    for form in ("json", "csv", "table", "html"):
        text = client.get("invoices", month=JANUARY, format=form).text
        assert ("÷ 31" in text, "32.52" in text or "16.52" in text) == (whole, "speech" in caller.invoices), form


def check_budgets(client, caller):
    assert {budget["name"] for budget in client.get("budgets").json()} == set(caller.budgets.split())


def check_metrics(client, caller):
    text = client.get("metrics").text
    for name in ("slark_cost_month", "slark_cost_last_hour"):
        assert sum(map(Decimal, re.findall(rf"^{name}{{.*}} (\S+)$", text, re.MULTILINE))) == caller.sees
    assert set(re.findall(r'budget="(\w+)"', text)) == set(caller.budgets.split())
    assert ('cluster="down"' in text) == reaches_other_clusters(caller)


def check_whoami(client, caller):
    answer = client.get("whoami").json()
    assert (answer["sees"], answer["namespaces"], answer["charges"]) == (caller.sight, [*caller.bills], [*caller.names])
    brief = client.get("whoami", rights="false").json()
    assert brief == {key: answer[key] for key in ("user", "knownBy", "cluster", "sees")}


ROUTES = {
    "report": check_report,
    "incomplete": check_incomplete,
    "hours": check_hours,
    "forecast": check_forecast,
    "catalog": check_catalog,
    "invoices": check_invoices,
    "budgets": check_budgets,
    "metrics": check_metrics,
    "values": check_values,
    "whoami": check_whoami,
}


def test_the_table_has_every_route():
    (api,) = objects.load(ROOT / "docs/openapi.yaml")
    built = {path.decode() for path in re.findall(rb"(?<=\0)/api/v\d+/[!-~]+(?=\0)", BINARY.read_bytes())}
    prometheus = {path for path in built if re.match(r"/api/v1/(query|series|label|rules|status|targets)", path)}
    assert built - prometheus == set(api["paths"]) == {f"/api/v1/{route}" for route in ROUTES}


def sign_up(lab, name, caller):
    subject = tenants.service_account(name)
    if caller.names or name == "all-charges":
        tenants.grant(lab, subject, *caller.names)
    elif name == "by-role-binding":
        tenants.grant(lab, subject, "project=vision", "namespace=default", namespace="default")
    elif name == "empty-values":
        tenants.grant(lab, subject, "namespace=", "dim:team=", "project=*")
    if name in ("finance", "accountant"):
        return tenants.finance(lab, name, "costmodels" if name == "finance" else "invoices")
    return tenants.viewer(lab, name, *caller.bills) if caller.bills or name == "auditor" else tenants.account(lab, name)


@pytest.mark.on_sanitizers
@pytest.mark.usefixtures("each_ledger")
def test_every_caller_on_every_route(lab):
    def model(each, by, **spec):
        shares = [{"name": "platform", "namespaces": ["platform"]}]
        return cost_model(
            FIRST,
            price("cards", each),
            clusters=own_cluster(lab, "local") + own_cluster(lab, "far"),
            dimensions=[{"name": "team", "sources": TEAMS}],
            invoicing={"by": by, "closeThrough": JANUARY, "shares": shares},
            **spec,
        )

    for amount, (cluster, project, namespace) in CHARGES.items():
        series = held(project, namespace.replace(NONE, ""), resource=f"r{amount}", cluster=cluster)
        lab.prometheus.load(series.between(FIRST, END + HOUR, amount))
        if namespace != NONE:
            lab.api.apply(objects.namespace(namespace, project))
    down = lab.enter_context(Gateway(lab.prometheus.url))
    down.inject(fail(500))
    start_at(lab, END + HOUR + MINUTE, retry_interval="1h")
    unreachable = [{"name": "down", "prometheus": {"url": down.url}}]
    lab.api.apply(item(), model(1, "project"), cost_model(END, price("cards", 1), name="down", clusters=unreachable))
    budgets = [Ref("Budget", name, namespace) for name, (namespace, _) in BUDGETS.items()]
    lab.api.apply(*(ref.new(spec={"model": "gpu", "amount": 1000, "where": BUDGETS[ref.name][1]}) for ref in budgets))
    clients = {name: Client(lab, sign_up(lab, name, caller)) for name, caller in CALLERS.items()}
    lab.wait_billed_through(END + HOUR)
    wait_open(lab, FEBRUARY)
    lab.wait_hour(END, "Failed", Ref("CostModel", "down"))
    lab.wait_for(
        "the operator to have seen every Budget's figures",
        lambda: [one.get("status", {}).get("spent") for one in clients["finance"].get("budgets").json()],
        lambda spent: len(spent) == len(BUDGETS) and all(spent),
    )

    for name, caller in CALLERS.items():
        for route, check in ROUTES.items():
            try:
                check(clients[name], caller)
            except AssertionError as error:
                raise AssertionError(f"{name} on {route}: {error}") from error

    for route in ROUTES.keys() - {"whoami"}:
        refusal = fetch(f"{clients['finance'].url}/api/v1/{route}?project=vision", headers=clients["finance"].headers)
        assert (refusal.status, 'no parameter \\"project' in refusal.text) == (400, True), route

    # February's "vision" is now the namespace, with a Correction for the project's January.
    lab.api.apply(model(2, "namespace", corrections=[correction("secret", FIRST, reason="secret")]))
    wait_correction(lab, "secret")

    def february(name):
        found = clients[name].get("invoices", month=FEBRUARY).json()
        return {one["payer"]: {line["type"] for line in one["lines"]} - {"Share"} for one in found}

    usage, corrected = {"Usage"}, {"Correction"}
    drafts = {"v1": usage, "v2": usage, "vision": usage | corrected, "speech": corrected}
    lab.wait_equal("the drafts", lambda: february("finance"), drafts | {NONE: usage})
    assert "secret" in clients["finance"].get("invoices").text
    assert february("namesake") == {}
    assert february("project") == {"v1": usage, "v2": usage}
    assert february("two")["vision"] == usage | corrected
    for route, parameters in (("invoices", {}), ("report", {"revisions": ""})):
        assert "secret" not in clients["two"].get(route, **parameters).text


def test_a_request_asks_only_about_what_it_names_or_else_what_has_charges(lab, short_folder):
    """Of 100 namespaces in two projects, 60 have charges, and ten of those only in the hour before."""
    places = {f"n{n}": f"p{n % 2}" for n in range(100)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lab.api.apply, (objects.namespace(*place) for place in places.items())))
    lab.prometheus.load(*(held(places[f"n{n}"], f"n{n}").during(END if n < 50 else FIRST) for n in range(60)))
    start_at(lab, END + HOUR + MINUTE, proxy_socket=short_folder / "proxy.sock")
    teams = [{"name": "team", "sources": [{"projects": ["p0"], "value": "even"}]}]
    lab.api.apply(item(), cost_model(FIRST, price("cards", 1), dimensions=teams))
    lab.wait_billed_through(END + HOUR)
    connection = UnixConnection(short_folder / "proxy.sock")
    lab.callback(connection.close)

    def by_token(number, right):
        name = f"caller-{number}"
        if "=" in right:
            tenants.grant(lab, tenants.service_account(name), right)
        return Client(lab, tenants.account(lab, name) if "=" in right else tenants.viewer(lab, name, right)).total

    def by_proxy(number, right):
        def ask(**parameters):
            target = f"/api/v1/report?{urlencode(parameters, doseq=True)}"
            connection.request("GET", target, headers={"X-Forwarded-User": f"caller-{number}"})
            return total(json.load(connection.getresponse()))

        tenants.grant(lab, {"kind": "User", "name": f"sso:caller-{number}"}, right)
        return ask

    def reviews():
        """The API server logs a request after it has answered it, so one of ours marks the end."""
        lab.cluster.api_as(lab.cluster.person_token).request("GET", "/api/v1/namespaces/default")
        lab.wait_for("the mark", lambda: any(request.user == "person" for request in lab.cluster.audit.requests()))
        return sum(request.resource.endswith("reviews") for request in lab.cluster.audit.requests())

    ten = [f"namespace=n{n}" for n in range(10)]
    for number, (caller, right, where, amount, most) in enumerate(
        [
            (by_token, "n2", ["namespace=n2"], 1, 20),
            (by_token, "n2", ["namespace=n3"], 0, 20),
            (by_token, "n2", ten, 1, 20),
            (by_token, "project=p0", ["project=p0"], 25, 20),
            (by_token, "project=p0", ten, 5, 20),
            (by_proxy, "project=p0", ["project=p0"], 25, 20),
            (by_proxy, "project=p0", ["namespace=n2"], 1, 20),
            (by_proxy, "project=p0", ["dim:team=even"], 25, 20),
            (by_proxy, "dim:team=even", ["project=p0"], 25, 20),
            (by_token, "namespace=n2", ["namespace=n2"], 1, 20),
            # Only a review for each of the project's namespaces can tell which are theirs.
            (by_token, "n2", ["project=p0"], 1, 25 + 10),
            (by_proxy, "namespace=n2", ["project=p0"], 1, 2 * 25 + 10),
            (by_token, "n2", [], 1, 50 + 10),
            (by_token, "namespace=n2", [], 1, 50 + 10),
            (by_proxy, "project=p0", [], 25, 2 * 25 + 10),
        ]
    ):
        ask = caller(number, right)
        lab.cluster.audit.clear()
        assert ask(month=FEBRUARY, where=where) == amount, number
        assert 0 < reviews() <= most, number
