"""Whichever request fails, and whenever the operator dies, the ledger ends up as that of an undisturbed run."""

import itertools
import random
import threading
import time

import pytest

from lab import ledger, objects
from lab.clock import HOUR, hours_ago, rfc3339
from lab.gateway import Exchange, Gateway, cut, fail
from lab.objects import MODEL, billing_item, cost_model, price
from lab.samples import Series, card
from lab.wait import PATIENCE

FAULTS = {"fail": fail(500, "injected"), "cut": cut}


class Runs:
    """Bills the same hours again and again, each time on a clean cluster and into a new ledger.

    A lost reply could hide in the result: the project comes from the API server, and the price from the labels query.
    """

    def __init__(self, lab, hours, resources):
        self.lab = lab
        self.end = hours_ago(0)
        self.start = self.end - hours * HOUR
        cards = (card(f"r{n}", label_model="big" if n % 2 else "small") for n in range(resources))
        spans = (series.between(self.start + 60 * n, self.end, n + 1) for n, series in enumerate(cards))
        lab.prometheus.load(Series("exporter_info").between(self.start, self.end), *spans)
        self._numbers = itertools.count()
        self.reset()
        self.expected = self.finish(self.spawn())
        assert len(self.expected["revisions"]) == hours
        assert {(line["project"], line["price"]) for line in self.expected["lines"]} == {("lab", "1"), ("lab", "5")}

    def reset(self):
        self.lab.ledger = self.lab.folder / f"ledger-{next(self._numbers)}.db"
        self.lab.cluster.reset()
        self.lab.api.apply(
            objects.namespace("team", "lab"),
            billing_item("cards", objects.method("cards", meter={"coverage": "exporter_info"})),
            cost_model(self.start, price("cards", 1, overrides=[{"labels": {"model": ["big"]}, "price": 5}])),
        )

    def spawn(self, **flags):
        return self.lab.spawn_operator(roles="billing", retry_interval="1s", **flags)

    def finish(self, operator):
        operator.wait_ready()
        self.lab.wait_billed_through(self.end)
        assert operator.stop() == 0
        ledger.verify(self.lab.ledger)
        return ledger.history(self.lab.ledger, f"--to={rfc3339(self.end)}")

    def spoil_each_request(self, action, open_gateway, flags_for):
        """Spoils the first request of a run, then the second of the next, until a run ends before its turn."""
        for nth in range(1, 200):
            self.reset()
            with open_gateway() as gateway:
                fault = gateway.inject(action, nth=nth)
                found = self.finish(self.spawn(**flags_for(gateway)))
            assert found == self.expected, f"after request {nth}: {gateway.requests[nth - 1 : nth]}"
            if not fault.struck:
                return nth - 1
        raise AssertionError("a run takes ever more requests")


@pytest.mark.parametrize("fault", FAULTS)
def test_any_request_to_prometheus_may_fail(lab, fault):
    runs = Runs(lab, hours=2, resources=3)

    spoiled = runs.spoil_each_request(
        FAULTS[fault], lambda: Gateway(lab.prometheus.url), lambda gateway: {"prometheus_url": gateway.url}
    )

    assert spoiled >= 4, "each hour takes a usage and a coverage query"


@pytest.mark.parametrize("fault", FAULTS)
def test_any_request_to_the_api_server_may_fail(lab, fault):
    runs = Runs(lab, hours=2, resources=3)

    spoiled = runs.spoil_each_request(
        FAULTS[fault],
        lab.cluster.gateway,
        lambda gateway: {"kubeconfig": lab.cluster.kubeconfig_through(gateway, lab.folder)},
    )

    assert spoiled >= 7, "three kinds are listed and watched, and a status is written"


def on_arrival(arrived):
    def action(exchange):
        arrived.set()
        Exchange.relay(exchange)

    return action


@pytest.mark.parametrize("seed", range(2))
def test_the_operator_may_be_killed_at_any_point(lab, seed):
    """Each life ends a random few milliseconds after a random query, so deaths fall in the work on any machine."""
    runs, chance = Runs(lab, hours=48, resources=20), random.Random(seed)
    runs.reset()
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    deaths = 0
    while deaths < 12 and lab.status(MODEL).get("billedThrough", "") < rfc3339(runs.end):
        arrived = threading.Event()
        gateway.inject(on_arrival(arrived), lambda request: request.is_measurement, nth=chance.randint(1, 12))
        operator = runs.spawn(prometheus_url=gateway.url)
        deadline = time.monotonic() + PATIENCE
        while not arrived.wait(0.1) and lab.status(MODEL).get("billedThrough", "") < rfc3339(runs.end):
            assert time.monotonic() < deadline, "billing has stopped"
        time.sleep(chance.uniform(0, 0.02))
        operator.check_alive()
        operator.kill()
        gateway.heal()
        deaths += 1
        ledger.verify(lab.ledger)

    assert deaths > 1
    assert runs.finish(runs.spawn()) == runs.expected
