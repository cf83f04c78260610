"""Metrics follow the work and name no tenant. Logs parse, filter, and hold no credential."""

import base64
import json
from datetime import datetime

from lab import objects, process
from lab.clock import HOUR, MINUTE
from lab.gateway import Gateway, fail
from lab.history import start_at
from lab.objects import MODEL, billing_item, cost_model, price
from lab.samples import card
from lab.slark import AGENT
from lab.web import fetch


def scrape(operator):
    return fetch(f"{operator.url}/metrics").check().text


def metrics(operator):
    samples = (line.rpartition(" ") for line in scrape(operator).splitlines() if not line.startswith("#"))
    return {series.removeprefix("slark_operator_"): float(value) for series, _, value in samples}


def test_metrics_follow_the_work_and_name_no_tenant(lab, hour):
    lab.start_slark({AGENT: 2})
    lab.prometheus.load(card("private-pod", "private-team").between(hour, hour + 2 * HOUR))
    lab.api.apply(objects.namespace("private-team", "private-project"))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    clock, operator = start_at(lab, hour + HOUR + MINUTE, prometheus_url=gateway.url)
    lag, billed = 'billing_lag_seconds{model="gpu"}', 'periods{model="gpu",phase="Billed"}'
    failed = 'periods{model="gpu",phase="Failed"}'

    def wait_metric(series, value):
        lab.wait_equal(series, lambda: metrics(operator).get(series), value)

    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))
    wait_metric(billed, 1)
    wait_metric('restarts_total{component="agent"}', 2)
    wait_metric('model_condition{model="gpu",condition="Billing"}', 1)
    seen = metrics(operator)
    assert 0 < seen[lag] < HOUR
    assert seen['watch_events_total{resource="billingitems"}'] > 0
    assert seen['reconciles_total{queue="render",result="success"}'] > 0
    assert seen['api_requests_total{method="PATCH",code="200"}'] > 0
    assert seen['prometheus_query_duration_seconds_count{result="success"}'] > 0

    gateway.inject(fail(503))
    clock.set(hour + 2 * HOUR + MINUTE)
    wait_metric(failed, 1)
    assert metrics(operator)[lag] > HOUR
    assert metrics(operator)['prometheus_query_duration_seconds_count{result="error"}'] > 0

    gateway.heal()
    wait_metric(billed, 2)
    wait_metric(failed, 0)
    lab.wait_for("the lag to fall", lambda: metrics(operator)[lag] < HOUR)
    assert "private" not in scrape(operator)

    lab.api.delete(MODEL)
    lab.wait_for("the model's series to go", lambda: scrape(operator), lambda text: 'model="gpu"' not in text)


def test_metrics_pass_promtool(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    operator = lab.start_operator()
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))
    lab.wait_hour(hour)

    assert 'model="gpu"' in scrape(operator)
    process.run(["promtool", "check", "metrics"], stdin=scrape(operator))


def test_json_logs_parse_and_hold_no_credential_even_at_debug_level(lab, hour):
    password = lab.folder / "password"
    password.write_text("hush-password")
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    gateway.inject(fail(422, {"status": "error", "error": 'who "goes"\\\tthere?\n'}))
    lab.prometheus.load(card("a").during(hour))
    operator = lab.start_operator(
        log_level="debug",
        log_format="json",
        retry_interval="1s",
        prometheus_url=gateway.url,
        prometheus_username="slark",
        prometheus_password_file=password,
        prometheus_header="X-Key=hush-header",
        prometheus_query_param="key=hush-parameter",
    )
    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))
    lab.wait_hour(hour, "Failed")
    gateway.heal()
    lab.wait_hour(hour)
    operator.stop()

    entries = [json.loads(line) for line in operator.log_file.read_bytes().splitlines()]
    assert {"info", "warning"} <= {entry["level"] for entry in entries}
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in entries)
    assert any('who "goes"\\' in entry["message"] for entry in entries)
    for secret in ("hush", base64.b64encode(b"slark:hush-password").decode(), lab.cluster.operator_token):
        assert secret not in operator.log()


def test_a_level_hides_those_below_it(lab):
    for level, shown in (("info", {"info", "warning"}), ("warning", {"warning"}), ("error", set())):
        operator = lab.start_operator(log_level=level, prometheus_url=None)
        operator.stop()

        assert {line.split()[1] for line in operator.log().splitlines()} == shown
