"""Two weeks of hours, with everything changing: the bills are right, and the operator does not grow."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

from lab import objects, oracle
from lab.api import Ref
from lab.clock import HOUR, MINUTE, hours_ago, rfc3339
from lab.gateway import Gateway, cut, fail
from lab.history import querying, start_at
from lab.objects import MODEL, SLARK_NAMESPACE, billing_item, cost_model, item_ref, price
from lab.operator import SANITIZED
from lab.samples import card
from lab.slark import AGENT
from lab.web import fetch

ROUNDS, HOURS_A_ROUND, PODS_AN_HOUR = 36, 9, 5
NOISE = {"descriptors": 16, "threads": 1, "metrics": 10} | ({} if SANITIZED else {"kilobytes": 1536})
"""Pools of connections and malloc's caches fill late. One descriptor, thread or metric a round is past this."""
REPORTS = ("by=project,namespace", "lines=true&limit=100", "lines=true&format=csv")
FAULTS = {3: fail(503), 7: cut}
"""What Prometheus does to measurements, by the last digit of the round."""


def pods_of(hour):
    """The name, cards and minutes of the pods that live in the nth hour alone."""
    return [(f"pod-{hour}-{n}", 1 + (hour + n) % 8, 1 + (7 * hour + 13 * n) % 60) for n in range(PODS_AN_HOUR)]


def team(round_):
    return Ref("Namespace", f"team-{round_}")


def price_in(round_):
    return f"{1 + round_}.37"


class Soak:
    """Each round has its own namespace, price, endpoint and passing item, and then its hours go by."""

    def __init__(self, lab):
        self.lab = lab
        self.first = hours_ago(ROUNDS * HOURS_A_ROUND + 1)
        lab.prometheus.load(
            *(
                card(name, team(hour // HOURS_A_ROUND).name).during(self.first + hour * HOUR, cards, (0, minutes))
                for hour in range(ROUNDS * HOURS_A_ROUND)
                for name, cards, minutes in pods_of(hour)
            )
        )
        self.gateway = lab.enter_context(Gateway(lab.prometheus.url))
        lab.start_slark({AGENT: 1})
        lab.api.apply(objects.namespace(team(0).name, "project-0"))
        self.clock, self.operator = start_at(lab, self.first + MINUTE)

    def edit(self, round_):
        """Its terms hold from the round's second hour, since the first is open already."""
        passing = billing_item(f"extra-{round_}", querying(f"X{round_}", "held"), records={"held": "cards"})
        cluster = {"name": "local", "prometheus": {"url": self.gateway.url, "queryParams": {"round": str(round_)}}}
        prices = price("cards", price_in(round_)), price(f"extra-{round_}", 1, f"X{round_}")
        self.lab.api.apply(billing_item("cards", displayName={"en": f"Cards {round_}"}), passing)
        self.lab.api.apply(cost_model(self.first, *prices, clusters=[cluster]))
        self.lab.wait_condition(MODEL, "Ready")
        if round_:
            self.lab.api.delete(item_ref(f"extra-{round_ - 1}"))
        for pod in self.lab.api.find("Pod", SLARK_NAMESPACE)[:1]:
            self.lab.api.purge(Ref.of(pod))

    def pass_hours(self, round_):
        end = self.first + (round_ + 1) * HOURS_A_ROUND * HOUR
        self.gateway.heal()
        if fault := FAULTS.get(round_ % 10):
            self.gateway.inject(fault, lambda request: request.is_measurement)
        self.clock.set(end + MINUTE)
        # A new namespace also wakes the operator, which would look at the clock within a second.
        self.lab.api.apply(objects.namespace(team(round_ + 1).name, f"project-{round_ + 1}"))
        if fault:
            self.lab.wait_hour(end - HOUR, "Failed")
        else:
            self.lab.wait_billed_through(end)

    def remove_team(self, round_):
        """After a fault, its hours are still to be billed."""
        self.lab.api.purge(team(round_))
        for bill in self.lab.api.find("Bill", team(round_).name):
            self.lab.api.purge(Ref.of(bill))

    def ask(self, path, token):
        return fetch(f"{self.operator.url}/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})

    def read_reports(self, round_):
        token = self.lab.cluster.person_token
        self.ask(f"report?{REPORTS[round_ % len(REPORTS)]}", token).check()
        assert self.ask(f"report?by=unknown{round_}", token).status == 400
        assert self.ask(f"path{round_}", f"wrong-{round_}").status in (401, 404)

    def vitals(self):
        folder = Path(f"/proc/{self.operator.pid}")
        metrics = fetch(f"{self.operator.url}/metrics").check().text
        return {
            "kilobytes": int(re.search(r"RssAnon:\s+(\d+)", (folder / "status").read_text())[1]),
            "descriptors": len(list((folder / "fd").iterdir())),
            "threads": len(list((folder / "task").iterdir())),
            "metrics": sum("_bucket{" not in line for line in metrics.splitlines()),
        }


def expected_amounts(first):
    amounts = Counter()
    for hour in range(ROUNDS * HOURS_A_ROUND):
        terms = max(hour - 1, 0) // HOURS_A_ROUND
        for _, cards, minutes in pods_of(hour):
            quantity = oracle.gauge_quantity([cards] * minutes)
            for item, each in (("cards", price_in(terms)), (f"extra-{terms}", 1)):
                key = f"{rfc3339(first + hour * HOUR)}/project-{hour // HOURS_A_ROUND}/{item}"
                amounts[key] += oracle.amount(quantity, Decimal(each))
    return dict(amounts)


def test_hundreds_of_hours_of_churn_are_billed_right_and_leave_nothing_behind(lab):
    soak = Soak(lab)
    vitals = []

    for round_ in range(ROUNDS):
        soak.edit(round_)
        soak.pass_hours(round_)
        vitals.append(soak.vitals())
        soak.remove_team(round_)
        soak.read_reports(round_)

    assert lab.amounts("hour,project,item") == expected_amounts(soak.first)
    # Work under way adds to each figure, so the least of many rounds is what stays. The first third warms up.
    early, late = vitals[ROUNDS // 3 : ROUNDS // 2], vitals[-ROUNDS // 6 :]
    for what, noise in NOISE.items():
        assert min(each[what] for each in late) <= min(each[what] for each in early) + noise, f"{what}: {vitals}"
