"""Prometheus as people run it: behind paths, credentials and gateways, and not always giving a whole answer."""

import base64
import json
from decimal import Decimal

import pytest

from lab import objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE
from lab.gateway import Gateway, cut, fail, hang, rewrite
from lab.history import querying
from lab.objects import MODEL, OPERATOR_NAMESPACE, billing_item, cost_model, item_ref, price
from lab.pki import Authority
from lab.process import Process, free_address
from lab.samples import Series, card
from lab.web import fetch

SECRET = Ref("Secret", "east", OPERATOR_NAMESPACE)
URL_ANNOTATION = "cost.slark.io/prometheus-url"


@pytest.fixture(autouse=True)
def usage(lab, hour):
    lab.prometheus.load(card("a").between(hour, hour + 2 * HOUR, 3))


def front(lab, **options):
    return lab.enter_context(Gateway(lab.prometheus.url, **options))


def start(lab, hour, url, clusters=None, **flags):
    operator = lab.start_operator(prometheus_url=url, retry_interval="1s", **flags)
    spec = {"clusters": clusters} if clusters else {}
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 2), **spec))
    return operator


def expect_billed(lab, hour):
    assert Decimal(lab.wait_hour(hour)["amount"]) == 6


def expect_failed(lab, hour, cause):
    entry = lab.wait_hour(hour, "Failed")
    assert cause in entry["message"]
    assert not entry.get("amount")
    assert lab.report("name", hour) == []
    lab.wait_condition(MODEL, "Billing", False)


def write(file, text):
    """Whole or not at all, as a kubelet updates a volume."""
    draft = file.with_suffix(".draft")
    draft.write_text(text)
    draft.replace(file)
    return file


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def secret(url, data):
    thing = SECRET.new(data={key: encoded(value) for key, value in data.items()})
    thing["metadata"]["annotations"] = {URL_ANNOTATION: url} if url else {}
    return thing


def east(url, **fields):
    return {"name": "east", "prometheus": {"url": url, **fields}}


def test_a_missing_tenant_header_is_a_condition_and_adding_it_bills_the_hour(lab, hour):
    """Mimir lives under a sub-path and answers 401 without a tenant, which crashed another tool.

    https://github.com/opencost/opencost-helm-chart/issues/340
    """
    mimir = front(lab, prefix="/prometheus", demands={"X-Scope-OrgID": "east"})
    operator = start(lab, hour, mimir.url)
    expect_failed(lab, hour, "tenant header")
    assert operator.stop() == 0

    start(lab, hour, mimir.url, prometheus_header="X-Scope-OrgID=east")

    expect_billed(lab, hour)


def test_a_url_without_its_sub_path_says_to_check_the_url(lab, hour):
    start(lab, hour, front(lab, prefix="/prometheus").url.removesuffix("/prometheus"))

    expect_failed(lab, hour, "check the URL")


@pytest.mark.parametrize("slash", ["", "/"])
def test_range_queries_are_all_that_billing_needs(lab, hour, slash):
    """Another tool took a working VictoriaMetrics for broken because it had no `up` series.

    https://github.com/opencost/opencost-helm-chart/issues/201
    """
    vmselect = front(lab, prefix="/select/0/prometheus")
    vmselect.inject(fail(400, "unsupported path"), lambda request: not request.path.endswith("/api/v1/query_range"))
    assert lab.prometheus.query_range("up", hour, hour + 2 * HOUR, 60) == []

    start(lab, hour, vmselect.url + slash)

    expect_billed(lab, hour)
    lab.wait_condition(MODEL, "Billing")


def test_basic_authentication(lab, hour):
    gateway = front(lab, demands={"Authorization": f"Basic {encoded('meter:pä ss:word')}"})
    password = write(lab.folder / "password", "pä ss:word\n")

    start(lab, hour, gateway.url, prometheus_username="meter", prometheus_password_file=password)

    expect_billed(lab, hour)


def test_a_rotated_token_needs_no_restart_and_loses_no_hour(lab, hour):
    """Another tool read its token once, and lost Prometheus when that one expired.

    https://github.com/kiali/kiali/issues/9488
    """
    gateway = front(lab, demands={"Authorization": "Bearer first"})
    token = write(lab.folder / "token", "first\n")
    clock = lab.clock_at(hour + HOUR + 60)
    start(lab, hour, gateway.url, prometheus_token_file=token, environment=clock.environment)
    expect_billed(lab, hour)

    gateway.demands = {"Authorization": "Bearer second"}
    clock.set(hour + 2 * HOUR)
    expect_failed(lab, hour + HOUR, "401")
    write(token, "second\n")

    expect_billed(lab, hour + HOUR)


@pytest.mark.parametrize("flag", ["prometheus_ca_file", "prometheus_insecure"])
def test_a_private_authority_is_trusted_only_when_asked(lab, hour, flag):
    authority = Authority(lab.folder / "private")
    gateway = front(lab, tls=authority.server("prometheus"))
    operator = start(lab, hour, gateway.url)
    expect_failed(lab, hour, "certificate")
    assert gateway.requests == []
    operator.stop()

    start(lab, hour, gateway.url, **{flag: authority.certificate if flag == "prometheus_ca_file" else "true"})

    expect_billed(lab, hour)


def test_a_client_certificate(lab, hour):
    authority = Authority(lab.folder / "private")
    gateway = front(lab, tls=authority.server("prometheus"), client_authority=authority.certificate)
    operator = start(lab, hour, gateway.url, prometheus_ca_file=authority.certificate)
    expect_failed(lab, hour, gateway.url)
    operator.stop()

    client = authority.client("meter", "billing")
    files = {"prometheus_cert_file": client.certificate, "prometheus_key_file": client.key}
    start(lab, hour, gateway.url, prometheus_ca_file=authority.certificate, **files)

    expect_billed(lab, hour)


def test_every_query_asks_for_exact_data_unless_a_parameter_says_otherwise(lab, hour):
    gateway = front(lab)
    start(lab, hour, gateway.url, prometheus_query_param="dedup=no & never")
    expect_billed(lab, hour)

    queries = [request for request in gateway.requests if request.path.endswith("/query_range")]
    exact = {"partial_response": "false", "max_source_resolution": "0s", "deny_partial_response": "1", "nocache": "1"}
    assert queries
    for query in queries:
        assert exact.items() <= set(query.parameters)
        assert [value for name, value in query.parameters if name == "dedup"] == ["no & never"]
        assert query.headers["cache-control"] == "no-store"


def test_another_cluster_is_reached_with_its_secret_headers_and_parameters(lab, hour):
    authority = Authority(lab.folder / "private")
    client = authority.client("meter", "billing")
    demands = {"Authorization": f"Basic {encoded('meter:word')}", "X-Scope-OrgID": "east"}
    tls = {"tls": authority.server("mimir"), "client_authority": authority.certificate}
    mimir = front(lab, prefix="/prometheus", demands=demands, **tls)
    files = {"ca.crt": authority.certificate, "tls.crt": client.certificate, "tls.key": client.key}
    pems = {key: file.read_text() for key, file in files.items()}
    lab.api.apply(secret(mimir.url, {"username": "meter", "password": "word", **pems}))

    fields = {"secretRef": {"name": SECRET.name}, "headers": {"X-Scope-OrgID": "east"}, "queryParams": {"zone": "a"}}
    start(lab, hour, lab.prometheus.url, [east(mimir.url, **fields)])

    expect_billed(lab, hour)
    assert lab.amounts("cluster", hour) == {"east": 6}
    assert {dict(request.parameters).get("zone") for request in mimir.requests} == {"a"}


@pytest.mark.parametrize("annotation", ["", "{url}/other", "{origin}"], ids=["absent", "longer", "shorter"])
def test_a_secret_goes_only_to_the_url_that_it_names(lab, hour, annotation):
    mimir = front(lab, prefix="/prometheus", demands={"Authorization": "Bearer of-east"})
    named = annotation.format(url=mimir.url, origin=mimir.url.removesuffix("/prometheus"))
    lab.api.apply(secret(named, {"token": "of-east"}))
    start(lab, hour, lab.prometheus.url, [east(mimir.url, secretRef={"name": SECRET.name})])
    expect_failed(lab, hour, URL_ANNOTATION)
    assert mimir.requests == []

    lab.api.apply(secret(mimir.url, {"token": "of-east\n"}))

    expect_billed(lab, hour)


def test_the_operators_own_credentials_go_nowhere_else(lab, hour):
    own, other = front(lab, demands={"Authorization": "Bearer own-token", "X-Scope-OrgID": "own-tenant"}), front(lab)
    flags = {
        "prometheus_token_file": write(lab.folder / "token", "own-token"),
        "prometheus_header": "X-Scope-OrgID=own-tenant",
        "prometheus_query_param": "key=own-key",
    }
    start(lab, hour, own.url, [{"name": "local"}, east(other.url)], **flags)

    lab.wait_hour(hour)
    assert lab.amounts("cluster", hour) == {"local": 6, "east": 6}
    assert other.requests
    assert "own-" not in repr(other.requests)
    assert not lab.has_logged("own-token")


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(lab, hour, status):
    gateway, elsewhere = front(lab), front(lab)
    gateway.inject(fail(status, headers={"Location": f"{elsewhere.url}/api/v1/query_range"}))

    start(lab, hour, gateway.url)

    expect_failed(lab, hour, "redirects are not followed")
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, "PRIVATE page"), (500, "PRIVATE page"), (200, {"key": "PRIVATE"}), (403, {"error": "PRIVATE"})],
)
def test_a_reply_that_is_not_prometheuss_is_not_quoted(lab, hour, status, body):
    gateway = front(lab)
    gateway.inject(fail(status, body))

    start(lab, hour, gateway.url, [{"name": "local"}, east(gateway.url, selector='cluster="east"')])

    expect_failed(lab, hour, "query")
    lab.wait_method_hour("cards", "Use", hour, "Failed")
    assert "PRIVATE" not in json.dumps([lab.status(MODEL), lab.status(item_ref("cards")), lab.api.find("Event")])


def shift(reply):
    for series in reply["data"]["result"]:
        series["values"] = [[moment - 7, value] for moment, value in series["values"]]


SPOILED = {
    "warning": (rewrite(lambda reply: reply.update(warnings=["store 3 is down"])), "store 3 is down"),
    "omitted": (rewrite(lambda reply: reply.update(warnings=["2 more annotations omitted"])), "annotations omitted"),
    "isPartial": (rewrite(lambda reply: reply.update(isPartial=True)), "partial"),
    "shifted": (rewrite(shift), "not asked for"),
    "cut": (cut, "query"),
    "hung": (hang, "time"),
}


@pytest.mark.parametrize("kind", SPOILED)
def test_an_answer_that_is_not_whole_does_not_close_the_hour(lab, hour, kind):
    """Thanos can answer 200 with some of the data missing; billing that as the hour would undercharge for good.

    https://github.com/thanos-io/thanos/issues/7364
    """
    action, cause = SPOILED[kind]
    gateway = front(lab)
    gateway.inject(action)
    start(lab, hour, gateway.url, prometheus_timeout="1s" if action is hang else None)
    expect_failed(lab, hour, cause)

    gateway.heal()

    expect_billed(lab, hour)


def test_advice_on_style_does_not_fail_the_hour(lab, hour):
    gateway = front(lab)
    advice = [
        "PromQL info: metric might not be a counter",
        "PromQL warning: sort is ineffective for range queries since results are always ordered by labels (1:1)",
    ]
    gateway.inject(rewrite(lambda reply: reply.update(warnings=advice, infos=advice, isPartial=False)))

    start(lab, hour, gateway.url)

    expect_billed(lab, hour)


def frugal_prometheus(lab, samples):
    """Serves the data of the lab's Prometheus in its place, loading no more than `samples` for a query."""
    lab.prometheus.stop()
    folder, address = lab.prometheus.log_file.parent, free_address()
    flags = [f"--config.file={folder}/config.yaml", f"--storage.tsdb.path={folder}/data"]
    limited = [f"--web.listen-address={address}", f"--query.max-samples={samples}"]
    server = Process(["prometheus", *flags, *limited], folder / "frugal.log")
    lab.callback(server.kill)
    server.wait_until("to be ready", lambda: fetch(f"http://{address}/-/ready").ok)
    return f"http://{address}"


@pytest.mark.on_newest
def test_a_query_that_is_too_large_is_split_and_gives_the_same_bill(lab, hour):
    lab.prometheus.load(*(card(f"r{n}").during(hour, 6, minutes=(n, 2 * n + 1)) for n in range(30)))
    url = frugal_prometheus(lab, 100)
    whole = fetch(f"{url}/api/v1/query_range?query=cards&start={hour + 60}&end={hour + HOUR}&step=60")
    assert "too many samples" in whole.text

    lab.start_operator(prometheus_url=url)
    item = billing_item("cards", objects.method("cards", meter={"minimumDuration": "5m"}))
    lab.api.apply(item, cost_model(hour, price("cards", 2)))

    lab.wait_hour(hour)
    assert lab.amounts("name", hour) == {"a": 6, **{f"r{n}": Decimal("0.2") * max(n + 1, 5) for n in range(30)}}


def test_a_query_that_is_too_large_for_one_step_fails_in_prometheuss_words(lab, hour):
    lab.prometheus.load(*(card(f"r{n}").during(hour) for n in range(30)))

    start(lab, hour, frugal_prometheus(lab, 10))

    expect_failed(lab, hour, "too many samples")
    message = lab.wait_hour(hour, "Failed")["message"]
    assert "raise Prometheus's --query.max-samples" in message
    assert "BillingItem" not in message


@pytest.mark.on_newest
def test_an_error_that_only_quotes_a_limit_is_not_taken_for_a_query_that_is_too_large(lab, hour):
    twins = (Series("memory_limit_bytes", resource="a", error="query timed out in a", twin=twin) for twin in "12")
    lab.prometheus.load(*(series.between(hour, hour + 2 * HOUR) for series in twins))
    gateway = front(lab)
    lab.start_operator(prometheus_url=gateway.url)
    clash = querying("Use", "cards * on (resource) memory_limit_bytes")

    lab.api.apply(billing_item("cards", clash), cost_model(hour, price("cards", 2)))

    expect_failed(lab, hour, "query timed out in a")
    asked = [dict(request.parameters) for request in gateway.requests]
    assert {int(query["end"]) for query in asked if query.get("start") == str(hour + MINUTE)} == {hour + HOUR}


def test_a_login_page_is_blamed_on_the_server_and_not_on_the_item(lab, hour):
    gateway = front(lab)
    gateway.inject(fail(200, "<html>Sign in</html>"))

    start(lab, hour, gateway.url)

    message = lab.wait_hour(hour, "Failed")["message"]
    assert gateway.url in message
    assert "BillingItem" not in message
