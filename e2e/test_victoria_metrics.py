"""The same samples give the same bill and conditions on Prometheus and on VictoriaMetrics."""

from decimal import Decimal

import pytest

from lab import hami, ledger, objects
from lab.clock import HOUR, MINUTE, hours_ago, now, rfc3339
from lab.doctor import doctor, line
from lab.hami import A100, ASCEND, T4, Job
from lab.objects import billing_item, cost_model, item_ref, price
from lab.samples import Series, card

pytestmark = pytest.mark.on_newest


@pytest.fixture
def victoria(lab, request):
    return lab.start_victoria(*getattr(request, "param", []))


@pytest.fixture
def hour():
    """The first of three hours that are over, well clear of the newest points, which VictoriaMetrics adjusts."""
    return hours_ago(4)


def load(lab, victoria, *spans, **options):
    for server in (lab.prometheus, victoria):
        server.load(*spans, **options)


def expect_same_bill(lab, victoria, hour, items, *prices):
    """Meters each server as a cluster of one model."""
    lab.start_operator(prometheus_url=victoria.url, cluster_name="victoria")
    clusters = [{"name": "victoria"}, {"name": "prometheus", "prometheus": {"url": lab.prometheus.url}}]
    lab.api.apply(*items, cost_model(hour, *prices, clusters=clusters))
    lab.wait_billed_through(hour + 3 * HOUR)

    def lines(cluster):
        found = ledger.history(lab.ledger, f"--where=cluster={cluster}", f"--to={rfc3339(hour + 3 * HOUR)}")
        return [{**row, "cluster": ""} for row in found["lines"]]

    assert lines("prometheus")
    assert lines("victoria") == lines("prometheus")


def test_churn_a_hole_and_short_lives(lab, victoria, hour):
    hole, end = (hour + HOUR + 20 * MINUTE, hour + HOUR + 40 * MINUTE), hour + 3 * HOUR
    steady = (card("steady"), Series("exporter_info"))
    load(
        lab,
        victoria,
        *(series.between(*span, 3) for series in steady for span in ((hour, hole[0]), (hole[1], end))),
        *(card(f"churn{n}").during(hour, n + 0.5, minutes=(3 * n, 3 * n + 7)) for n in range(20)),
        *(card(f"blink{n}").during(hour + 2 * HOUR, 6, minutes=(n, n + 1)) for n in (0, 17, 59)),
        *(card("flicker").during(hour, 6, minutes=(n, n + 2)) for n in (5, 8, 30)),
        card("resized").during(hour, 1, minutes=(0, 30)),
        card("resized").during(hour, 8, minutes=(30, 45)),
    )
    item = billing_item("cards", objects.method("cards", meter={"coverage": "count(exporter_info)"}))

    expect_same_bill(lab, victoria, hour, [item], price("cards", 1))

    lab.wait_hour(hour + HOUR, "Partial")
    assert lab.amounts("cluster,name", hour, 3)["victoria/steady"] == 8
    assert lab.amounts("cluster,name", hour, 3)["victoria/blink17"] == Decimal("0.1")


def test_the_hami_item_of_the_catalog(lab, victoria, hour):
    jobs = [
        Job("vision", "train", A100, 20, hour + 10 * MINUTE, minutes=140),
        Job("vision", "notebook", T4, 4, hour + 15 * MINUTE, minutes=15),
        Job("speech", "smoke-test", A100, 10, hour + 59 * MINUTE, minutes=2),
        Job("speech", "blink", T4, 6, hour + 90 * MINUTE, minutes=1),
        Job("search", "embed", ASCEND, 12, hour + 50 * MINUTE, minutes=30),
    ]
    load(lab, victoria, *hami.exported(jobs, hour - HOUR, hour + 3 * HOUR))
    rate = price(
        "hami", "0.04", "MemoryAllocation", overrides=[{"labels": {"modelName": [A100.model]}, "price": "0.25"}]
    )

    expect_same_bill(lab, victoria, hour, objects.load(objects.HAMI_CATALOG), rate)

    expected = hami.expected_bill(jobs, rate, hour, hour + 3 * HOUR)
    assert lab.amounts("cluster", hour, 3)["victoria"] == sum(expected.values())


@pytest.mark.parametrize("victoria", [["-search.minStalenessInterval=5m"]], indirect=True, ids=["5m"])
def test_a_series_that_ends_without_a_stale_marker(lab, victoria, hour):
    """Prometheus carries it on for five minutes. VictoriaMetrics needs this flag for that; no query can ask."""
    load(lab, victoria, card("a").during(hour, 6), until=hour + 20 * MINUTE)

    expect_same_bill(lab, victoria, hour, [billing_item("cards")], price("cards", 1))


@pytest.mark.parametrize("victoria", [["-search.maxPointsPerTimeseries=20"]], indirect=True, ids=["20 points"])
def test_a_query_that_it_finds_too_large_is_split(lab, victoria, hour):
    load(lab, victoria, card("a").between(hour, hour + 3 * HOUR, 6))

    expect_same_bill(lab, victoria, hour, [billing_item("cards")], price("cards", 1))


def test_the_probes_see_the_present_and_bridge_a_missed_scrape(lab, victoria):
    victoria.load(card("a").between(now() - 10 * MINUTE, now()), until=now() - 2 * MINUTE)
    lab.start_operator(prometheus_url=victoria.url, slark="false")
    lab.apply_ready(billing_item("cards"), cost_model(None, price("cards", 1)))

    lab.wait_condition(item_ref("cards"), "MetricsFound")
    assert line(doctor(lab, f"--prometheus-url={victoria.url}", "--slark=false"), "ok usage")
