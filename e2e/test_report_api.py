"""The report API: what it answers, to whom, and how it bears with clients that misbehave."""

import http.client
import json
import shutil
import socket
import ssl
from decimal import Decimal
from urllib.parse import urlencode, urlsplit

import pytest

from lab import objects, tenants
from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.history import correction, start_at, wait_correction
from lab.objects import billing_item, cost_model, price
from lab.operator import command, flag_words
from lab.pki import Authority
from lab.process import ROOT, free_address, run
from lab.samples import card
from lab.wait import PATIENCE
from lab.web import fetch

pytestmark = pytest.mark.usefixtures("each_ledger")

AWKWARD = ["a=b", "a&b", "a+b", "a b", "a;b", "a/b", "100%", "%41", "/../x//y/.", "a?b#c", "显卡", '"<i>', "a"]
FIRST = hours_ago(4)
EXPORT = "/api/v1/report?lines=true"


class Client:
    """A script that holds a token."""

    def __init__(self, lab, token):
        self.lab = lab
        parts = urlsplit(lab.operators[-1].url)
        self.address = (parts.hostname, parts.port)
        self.headers = {"Authorization": f"Bearer {token}"}

    def connect(self):
        connection = http.client.HTTPConnection(*self.address, timeout=PATIENCE)
        self.lab.callback(connection.close)
        return connection

    def open(self, target, method="GET", **headers):
        """Returns once the headers have come, with the body unread."""
        connection = self.connect()
        connection.request(method, target, headers=self.headers | headers)
        response = connection.getresponse()
        self.lab.callback(response.close)
        return response

    def ask(self, path="report", **parameters):
        return self.open(f"/api/v1/{path}?{urlencode(parameters, doseq=True)}")

    def text(self, path="report", **parameters):
        response = self.ask(path, **parameters)
        body = response.read().decode()
        assert response.status == 200, body
        return body

    def rows(self, path="report", **parameters):
        return json.loads(self.text(path, **parameters))

    def pages(self, **parameters):
        query = f"?{urlencode(parameters, doseq=True)}"
        while query:
            response = self.open(f"/api/v1/report{query}")
            yield json.load(response)
            query = response.getheader("Link", "").partition(">")[0].removeprefix("<")

    def send(self, text):
        """Returns the socket, on which the text has been sent as it is."""
        raw = self.lab.enter_context(socket.create_connection(self.address, PATIENCE))
        raw.sendall(text.encode())
        return raw


def printed(lab, *arguments):
    return command("report", "--ledger", lab.ledger, *arguments).stdout


def model(lab, *overrides, **spec):
    clusters = [{"name": "local"}, {"name": "secret-cluster", "prometheus": {"url": lab.prometheus.url}}]
    return cost_model(FIRST, price("cards", 2, overrides=list(overrides)), clusters=clusters, **spec)


@pytest.fixture
def finance(lab):
    """Two hours of vision, of another tenant, and of a namespace vision on another cluster."""
    lab.api.apply(objects.namespace("vision"), objects.namespace("secret-team", "secret-project"))
    cards = [card(name, "vision", cluster="local") for name in AWKWARD]
    cards += [card("secret-pod", "secret-team", cluster="local", label_owner="secret-owner")]
    cards += [card("secret-twin", "vision", cluster="secret-cluster"), card("secret-idle", "", cluster="local")]
    lab.prometheus.load(*(series.between(FIRST, FIRST + 2 * HOUR) for series in cards))
    start_at(lab, FIRST + 2 * HOUR + MINUTE)
    mappers = {"name": "resource", "namespace": "namespace", "cluster": "cluster"}
    lab.api.apply(billing_item("cards", objects.method("cards", mappers=mappers)), model(lab))
    lab.wait_billed_through(FIRST + 2 * HOUR)
    return Client(lab, tenants.finance(lab))


@pytest.fixture
def idle(lab):
    """An operator that has billed nothing."""
    lab.start_operator()
    return Client(lab, tenants.finance(lab))


@pytest.fixture
def bulky(lab):
    """An hour whose lines come to megabytes. Returns the client and the operator's clock."""
    lab.prometheus.load(*(card(f"{n:04}{'x' * 1000}").during(FIRST, 1, (0, 10)) for n in range(2500)))
    lab.prometheus.load(card("later").during(FIRST + HOUR))
    clock, _ = start_at(lab, FIRST + HOUR + MINUTE)
    lab.api.apply(billing_item("cards"), cost_model(FIRST, price("cards", 6)))
    lab.wait_billed_through(FIRST + HOUR)
    return Client(lab, tenants.finance(lab)), clock


def test_reports_equal_the_commands_and_pages_join_up(lab, finance):
    for form in ("json", "csv", "table"):
        assert finance.text(format=form, by="cluster,name") == printed(lab, "--by=cluster,name", "-o", form).replace(
            "\n", "\r\n" if form == "csv" else "\n"
        )
    for view, flag in (
        ({"by": "hour,name"}, "--by=hour,name"),
        ({"lines": ""}, "--lines"),
        ({"revisions": ""}, "--revisions"),
    ):
        whole = json.loads(printed(lab, flag, "-o", "json"))
        pages = list(finance.pages(**view, limit=3))
        assert len(pages) == -(-len(whole) // 3) > 1
        assert [row for page in pages for row in page] == finance.rows(**view) == whole
    assert len(list(finance.pages(by="hour", limit=2))) == 1
    assert finance.rows(offset=1000) == []
    assert json.load(finance.open("/api/v1/report?&by=name&")) == finance.rows(by="name")

    for name in AWKWARD:
        assert finance.rows(where=f"name={name}", by="name") == [{"name": name, "amount": "4", "currency": "USD"}]
    pages = finance.pages(where=[f"name={name}" for name in AWKWARD], by="name", limit=5)
    assert {row["name"] for page in pages for row in page} == set(AWKWARD)


@pytest.mark.on_sanitizers
def test_a_tenant_gets_nothing_of_another_namespace_or_cluster(lab, finance):
    deal = {"namespaces": ["secret-team", "vision"], "price": 1}
    lab.api.apply(model(lab, deal, corrections=[correction("secret-deal", FIRST, reason="secret-reason")]))
    wait_correction(lab, "secret-deal")
    tenant = Client(lab, tenants.viewer(lab, "ada", "vision"))
    own = ["namespace=vision", "cluster=local"]
    everything = "hour,model,cluster,project,namespace,item,method,name,price,label:owner"
    views = [{"by": everything}, {"lines": ""}, {"revisions": ""}, {"lines": "", "revisions": ""}]

    assert tenant.rows("whoami")["namespaces"] == ["vision"]
    assert Decimal(tenant.rows(by="model")[0]["amount"]) == 3 * len(AWKWARD)
    for view in views:
        assert "secret" in finance.text(**view)
        for form in served("/api/v1/report")["format"]["schema"]["enum"]:
            assert "secret" not in tenant.ask(**view, format=form).read().decode()
        rows = [row for page in tenant.pages(**view, limit=7) for row in page]
        assert [row | {"reason": ""} for row in rows] == [r | {"reason": ""} for r in finance.rows(**view, where=own)]
        assert tenant.rows(**view, offset=len(rows)) == []
        for column in ("namespace=secret-team", "namespace=", "cluster=secret-cluster", "name=secret-pod"):
            assert tenant.rows(**view, where=column) == []
        assert Client(lab, tenants.account(lab, "nobody")).rows(**view) == []

    auditor = Client(lab, tenants.viewer(lab, "auditor"))
    assert auditor.rows(by=everything) == finance.rows(by=everything, where="cluster=local")
    lab.api.delete(objects.Ref("RoleBinding", "ada", "vision"))
    lab.wait_equal("the former tenant's report", tenant.rows, [])


def served(path):
    """The parameters that the OpenAPI file gives the path, by name."""
    (api,) = objects.load(ROOT / "docs/openapi.yaml")
    shared = {f"#/components/parameters/{name}": entry for name, entry in api["components"]["parameters"].items()}
    parameters = [shared.get(entry.get("$ref"), entry) for entry in api["paths"][path]["get"].get("parameters", [])]
    return {parameter["name"]: parameter for parameter in parameters}


def test_what_the_openapi_file_describes_is_served_and_only_with_a_token(lab, idle):
    (api,) = objects.load(ROOT / "docs/openapi.yaml")
    for path in api["paths"]:
        assert idle.open(path).status == 200
        for name, parameter in served(path).items():
            schema = parameter["schema"].get("items", parameter["schema"])
            for value in schema.get("enum") or [schema.get("example", schema.get("default", schema.get("maximum")))]:
                value = json.dumps(value) if isinstance(value, bool) else value
                assert idle.open(f"{path}?{urlencode({name: value})}").status == 200, (path, name, value)
        for header in ("", "Bearer ", "Bearer wrong", "Basic YTpi", f"Bearer {'x' * 20_000}", "Bearer \xff"):
            refusal = idle.open(path, Authorization=header)
            assert (refusal.status, refusal.getheader("WWW-Authenticate")) == (401, "Bearer"), header[:20]
    assert idle.open("/api/v1/other").status == 404
    assert idle.open("/api/v1/report", "DELETE").status == 405

    request = {"spec": {"audiences": [lab.cluster.url, "x" * 15_000]}}
    reply = lab.api.request("POST", f"{objects.Ref('ServiceAccount', 'finance', 'default').path}/token", request)
    token = reply.json()["status"]["token"]
    assert len(token) > 20_000
    assert Client(lab, token).rows("whoami")["sees"] == "everything"


def test_requests_past_a_limit_are_refused_with_the_cause(lab, idle):
    names = [f"name={n}" for n in range(1000)]
    assert idle.rows(where=names[:64]) == []
    for parameters, cause in [
        ({"where": names[:65]}, "more than 64 parameters"),
        ({"limit": 10_001}, "from 1 to 10000"),
        ({"by": ",".join(f"label:l{n}" for n in range(33))}, "more than 32 columns"),
        ({"namespace": "vision"}, "use where="),
        ({"month": ["2026-01", "2026-02"]}, "given twice"),
        ({"from": "yesterday"}, "from"),
    ]:
        refusal = idle.ask(**parameters)
        assert (refusal.status, cause in json.load(refusal)["error"]) == (400, True), cause

    url = f"{lab.operators[0].url}/api/v1/report?"
    for query in (urlencode({"where": names}, doseq=True), f"where=name={'x' * 33_000}", "where=name=a%00b", "by=%zz"):
        refusal = fetch(url + query, headers=idle.headers)
        assert not refusal.ok
        assert "timed out" not in refusal.text
    # libwebsockets ends the URL at a line break, even an encoded one, which would drop the parameters after it.
    for encoded in ("%0A", "%0D", "%0D%0A"):
        assert not fetch(f"{url}where=name%3Da{encoded}b&by=day", headers=idle.headers).ok


def test_head_keep_alive_pipelining_and_an_offer_of_http_2(lab, idle):
    connection = idle.connect()
    sockets = set()
    for method, path in [("GET", "/api/v1/report"), ("HEAD", "/api/v1/whoami"), ("HEAD", "/"), ("GET", "/healthz")] * 2:
        connection.request(method, path, headers=idle.headers)
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (200, method == "GET")
        sockets.add(connection.sock)
    assert len(sockets) == 1

    start = f"HTTP/1.1\r\nHost: lab\r\nAuthorization: {idle.headers['Authorization']}\r\n"
    paths = ("/api/v1/whoami", "/healthz", "/api/v1/report?limit=0")
    raw = idle.send(
        "".join(f"GET {path} {start}\r\n" for path in paths) + f"GET /none {start}Connection: close\r\n\r\n"
    )
    answers = raw.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == [b"200", b"200", b"400", b"404"]

    # Java's HttpClient makes this offer unasked.
    curl = ["curl", "-fsS", "--http2", "-m", str(PATIENCE), "-H", f"Authorization: {idle.headers['Authorization']}"]
    url = f"{lab.operators[0].url}/api/v1/report?format=csv&by=day"
    assert run([*curl, url, url]).stdout.count("day,amount,currency") == 2


def test_tls_with_a_certificate_that_is_replaced_file_by_file(lab):
    authority = Authority(lab.folder / "web-authority")
    old, new = authority.server("old"), authority.server("new")
    files = {"tls_cert_file": old.certificate, "tls_key_file": old.key}
    for wrong, cause in [(new.key, "is not the key of"), (lab.folder / "none", "No such file")]:
        words = flag_words(lab.default_flags() | files | {"tls_key_file": wrong, "listen": free_address()})
        assert cause in command("run", *words, status=1).stderr
    operator = lab.spawn_operator(**files)
    trust = ssl.create_default_context(cafile=authority.certificate)
    url = operator.url.replace("http:", "https:")
    lab.wait_for("readiness", lambda: fetch(f"{url}/readyz", tls=trust).ok)
    client = Client(lab, tenants.finance(lab))

    def subject():
        with trust.wrap_socket(socket.create_connection(client.address), server_hostname="localhost") as secured:
            return secured.getpeercert()["subject"][0][0][1]

    assert not fetch(f"{operator.url}/api/v1/report", headers=client.headers).ok
    shutil.copy(new.certificate, old.certificate)
    assert subject() == "old"
    shutil.copy(new.key, old.key)
    assert subject() == "new"
    assert fetch(f"{url}/api/v1/report", headers=client.headers, tls=trust).json() == []


@pytest.mark.on_sanitizers
def test_an_export_arrives_whole_or_visibly_cut_off(lab, bulky):
    client, _ = bulky
    whole = printed(lab, "--lines", "-o", "json")
    assert len(whole) > 3_000_000
    export = client.open(EXPORT)
    assert export.chunked
    assert export.read().decode() == client.text(lines="true", limit=10_000) == whole
    assert client.open(EXPORT, "HEAD").status == 200

    export = client.open(EXPORT)
    assert lab.operators[0].stop() == 0
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        export.read()


def test_clients_that_read_nothing_or_say_nothing_hold_up_no_probe_and_no_bill(lab, bulky):
    client, clock = bulky
    others = [Client(lab, tenants.finance(lab, f"finance-{n}")) for n in range(4)]
    stalled = [client.open(EXPORT + paged) for paged in ("", "&limit=10000") * 4]
    assert [export.status for export in stalled] == [200] * 8
    refusal = client.ask()
    assert (refusal.status, refusal.getheader("Retry-After")) == (429, "5")
    assert [other.open(EXPORT).status for other in others[:3] for _ in range(8)] == [200] * 24
    assert others[3].ask().status == 429
    for n in range(300):
        client.send("GET /hea" if n % 2 else "")

    clock.set(FIRST + 2 * HOUR + MINUTE)
    assert [lab.operators[0].probe(path) for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3
    assert {row["hour"] for row in json.load(stalled[0])} == {rfc3339(FIRST)}
    assert Decimal(lab.wait_hour(FIRST + HOUR)["amount"]) == 6
    lab.wait_equal(
        "the answer once a place is free", lambda: others[3].ask().read(), printed(lab, "-o", "json").encode()
    )
