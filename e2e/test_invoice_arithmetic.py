"""Seeded usage, shares and Contracts, whose invoices are held against a second calculation. $SEED tries others."""

import json
import os
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest

from lab import focus, invoices, ledger, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import correction, start_at
from lab.invoices import contract, first_hour, held, lines_of, month
from lab.objects import cost_model, price
from lab.operator import command
from lab.rating import DECIMALS, IDLE, Books, Month, exact, total

pytestmark = pytest.mark.usefixtures("each_ledger")

ZONES = {"JPY": "Asia/Shanghai", "USD": "America/New_York", "KWD": "Asia/Kolkata", "CLF": "UTC"}
ITEMS = ("cards", "disks")
PAYERS = [f"p{n:02}" for n in range(16)]
TYPES = ["Usage", "Reservation", "Covered", "Tier", "Discount", "Share", "Fee", "Minimum", "Adjustment", "Correction"]
HOURS = 4
"""Of usage, on either side of the end of January."""


def in_order(by_payer):
    """Reservations and what they cover are one step, in which the order is free."""
    return {
        payer: sorted(lines, key=lambda line: [*TYPES, "Credit"].index(line.type)) for payer, lines in by_payer.items()
    }


def without_credits(*months):
    sums = Counter()
    for payer, lines in (entry for by_payer in months for entry in by_payer.items()):
        sums[payer] += total(line for line in lines if line.type != "Credit")
    return sums


class Tenancy:
    """A model of its own currency, zone and cluster, with random usage and terms."""

    def __init__(self, lab, currency, seed):
        self.lab, self.currency, self.zone, self.name = lab, currency, ZONES[currency], currency.lower()
        self.ref = Ref("CostModel", self.name)
        self.chance = random.Random(f"{seed} {currency}")
        self.turn = first_hour(2, self.zone)
        self.first = self.turn - HOURS * HOUR
        self.prices, self.shares, self.contracts, self.corrections = self.random_prices(), [], [], []
        self.books = Books()
        for payer in [*PAYERS[2:], "", IDLE]:
            lab.prometheus.load(*self.random_usage(payer, self.first, self.turn + HOURS * HOUR))

    def figure(self, most, decimals=5):
        """Often round, so that halves and ties occur."""
        places = self.chance.choice([0, min(1, decimals), decimals])
        return f"{self.chance.randint(1, most * 10**places) / 10**places:.{places}f}"

    def some(self, make, most=2):
        return [{"name": f"c{n}", **make()} for n in range(self.chance.randint(0, most))]

    def maybe(self, **fields):
        return fields if self.chance.random() < 0.4 else {}

    def random_usage(self, payer, start, end, batch="r"):
        for n in range(self.chance.randint(1, 4)):
            namespace = self.chance.choice(["team", "team", "team", "platform", "tools"])
            labels = {"resource": f"{batch}{payer}{n}", "label_model": self.chance.choice("ab"), "cluster": self.name}
            series = held(payer, namespace, self.chance.choice(ITEMS), **labels)
            for hour in range(start, end, HOUR):
                if self.chance.random() < 0.7:
                    yield series.during(hour, self.chance.randint(1, 8), (0, self.chance.choice([7, 30, 60])))

    def random_prices(self):
        dearer = {"labels": {"model": ["a"]}}
        return [price(item, self.figure(9), overrides=[{**dearer, "price": self.figure(20)}]) for item in ITEMS]

    def random_terms(self):
        chance = self.chance

        def items():
            return self.maybe(items=[chance.choice(ITEMS)])

        def match():
            return {
                "item": chance.choice(ITEMS),
                "method": "Use",
                **self.maybe(labels={"model": [chance.choice("ab")]}),
            }

        def reservation():
            span = {"from": rfc3339(self.turn - chance.randint(1, 6) * HOUR), "to": rfc3339(self.turn + 2 * HOUR)}
            return {**match(), "quantity": self.figure(6), "price": self.figure(3), **chance.choice([span, span, {}])}

        def tier():
            bands = [{"upTo": top, "percentOff": self.figure(100)} for top in sorted(chance.sample(range(1, 15), 2))]
            return {**match(), "bands": bands + [{"percentOff": self.figure(100)}] * chance.randint(0, 1)}

        def adjustment():
            return {"month": month(chance.randint(1, 2)), "amount": chance.choice(["", "-"]) + self.figure(90)}

        def credit():
            span = chance.choice([{}, {}, {"from": month(2)}, {"to": month(2)}])
            return {"amount": self.figure(300, DECIMALS[self.currency]), **span}

        def clauses():
            return {
                "reservations": self.some(reservation),
                "tiers": self.some(tier),
                "discounts": self.some(lambda: {"percent": self.figure(100), **items()}),
                "fees": self.some(lambda: {chance.choice(["amount", "percent"]): self.figure(20)}, 3),
                **self.maybe(minimum=self.figure(400)),
                "credits": self.some(credit),
            }

        def split():
            weights = {payer: chance.randint(1, 3) for payer in chance.sample(PAYERS, 3)}
            return chance.choice([{"split": "Usage"}, {"split": "Even"}, {"weights": weights}])

        pools = {"one": ["platform"], "both": ["platform", "tools"]}
        self.shares = [{"name": name, "namespaces": pool, **items(), **split()} for name, pool in pools.items()]
        parties = [[payer] for payer in PAYERS[1:10]] + [PAYERS[10:12]]
        self.contracts = [
            contract(f"{self.name}-{n}", *payers, model=self.name, adjustments=self.some(adjustment), **clauses())
            for n, payers in enumerate(parties)
        ] + [contract(f"{self.name}-rest", model=self.name, **clauses())]

    def model(self, **closing):
        spec = {"currency": self.currency, "timeZone": self.zone, "corrections": self.corrections}
        spec |= {"clusters": invoices.own_cluster(self.lab, self.name), "invoicing": {"shares": self.shares, **closing}}
        return cost_model(self.first, *self.prices, name=self.name, **spec)

    def terms(self, number):
        span = first_hour(number, self.zone), first_hour(number + 1, self.zone)
        specs = [thing["spec"] for thing in self.contracts]
        return Month(month(number), *span, DECIMALS[self.currency], self.shares, specs)

    def charges(self):
        return invoices.charges(self.lab, self.name)

    def stored(self, number):
        return invoices.stored(self.lab.ledger, "--model", self.name, "--month", month(number))

    def wait_drafts(self, number, expected):
        def differences():
            found = in_order(lines_of(self.stored(number)))
            pairs = {payer: (found.get(payer), wanted.get(payer)) for payer in {*found, *wanted}}
            return {payer: pair for payer, pair in pairs.items() if pair[0] != pair[1]}

        wanted = in_order(expected)
        self.lab.wait_equal(f"how the drafts of {self.name} differ", differences, {})

    def check_closed(self, number):
        """Returns the month's lines by payer."""
        invoices.wait_open(self.lab, month(number + 1), self.ref)
        found = self.stored(number)
        lines = lines_of(found)
        assert in_order(lines) == in_order(self.books.close(self.terms(number), self.charges()))
        for invoice in found:
            assert Fraction(invoice["total"]) == total(lines[invoice["payer"]])
            assert len(invoice["total"].partition(".")[2]) == DECIMALS[self.currency]
        focus.check(self.export(number), found)
        return lines

    def export(self, number):
        return focus.export(self.lab, "--month", month(number), "--where", f"model={self.name}")


def begin(lab, currencies, seed):
    tenancies = [Tenancy(lab, currency, os.environ.get("SEED", seed)) for currency in currencies]
    end = max(tenancy.turn for tenancy in tenancies) + HOURS * HOUR
    clock, _ = start_at(lab, end + MINUTE)
    lab.api.apply(*map(invoices.item, ITEMS), *(tenancy.model() for tenancy in tenancies))
    for tenancy in tenancies:
        lab.wait_billed_through(end, tenancy.ref)
    return clock, tenancies


@pytest.mark.on_sanitizers
def test_in_every_currency_invoices_sum_to_the_ledger_and_follow_their_terms(lab):
    _, tenancies = begin(lab, DECIMALS, seed=14)
    for tenancy in tenancies:
        tenancy.random_terms()
        lab.api.apply(tenancy.model())
    for tenancy in tenancies:
        terms, unit = replace(tenancy.terms(1), contracts=[]), Fraction(1, 10 ** DECIMALS[tenancy.currency])
        january = [charge for charge in tenancy.charges() if charge.hour < tenancy.turn]
        tenancy.wait_drafts(1, terms.rate(january))
        lines = [line for lines in lines_of(tenancy.stored(1)).values() for line in lines]
        roundings = sum(line.type == "Usage" for line in lines) + len(terms.shares)
        assert abs(total(lines) - sum(charge.amount for charge in january)) <= roundings * unit / 2
        for share in terms.shares:
            pool = [c for c in january if c.namespace in share["namespaces"] and c.item in share.get("items", ITEMS)]
            january = [charge for charge in january if charge not in pool]
            parts = (line for line in lines if line[:2] == ("Share", share["name"]))
            assert total(parts) == terms.rounded(sum(charge.amount for charge in pool))

    for tenancy in tenancies:
        lab.api.apply(*tenancy.contracts, tenancy.model(closeThrough=month(1)))
    seen = set()
    for tenancy in tenancies:
        seen |= {line.type for lines in tenancy.check_closed(1).values() for line in lines}
        tenancy.wait_drafts(2, tenancy.books.close(tenancy.terms(2), tenancy.charges()))
    assert seen == {*TYPES, "Credit"} - {"Correction"}
    ledger.verify(lab.ledger)


def test_closing_correcting_and_closing_again_comes_to_one_closing_with_the_right_data(lab):
    clock, [tenancy] = begin(lab, ["KWD" if isinstance(lab.ledger, str) else "USD"], seed=2)
    tenancy.random_terms()
    lab.api.apply(*tenancy.contracts, tenancy.model(closeThrough=month(1)))
    january = tenancy.check_closed(1)
    as_issued, as_exported = tenancy.stored(1), tenancy.export(1)

    # Other prices, more usage, a new payer; and other terms, which January must not take.
    earlier = {thing["metadata"]["name"]: thing["spec"] for thing in tenancy.contracts}
    tenancy.random_terms()
    for thing in tenancy.contracts:
        before = earlier[thing["metadata"]["name"]]
        thing["spec"] |= {key: before[key] for key in ("credits", "adjustments") if key in before}
    for payer in [*PAYERS[::3], "newcomer"]:
        lab.prometheus.load(*tenancy.random_usage(payer, tenancy.first, tenancy.turn - HOUR, batch="late"))
    tenancy.prices = tenancy.random_prices()
    tenancy.corrections = [correction("recount", tenancy.first, HOURS, remeasure=True)]
    lab.api.apply(*tenancy.contracts, tenancy.model(closeThrough=month(2)))
    end = first_hour(3, tenancy.zone)
    clock.set(end + MINUTE)
    for moment in range(end, tenancy.turn, -100 * HOUR)[::-1]:
        lab.wait_billed_through(moment, tenancy.ref)
    february = tenancy.check_closed(2)

    right, charges = Books(), tenancy.charges()
    assert without_credits(january, february) == without_credits(
        *(right.close(m, charges) for m in tenancy.books.closed)
    )
    assert (tenancy.stored(1), tenancy.export(1)) == (as_issued, as_exported)
    carried = [line for invoice in tenancy.stored(2) for line in invoice["lines"] if line["type"] == "Correction"]
    assert {(line["month"], "recount" in line["reason"]) for line in carried} == {(month(1), True)}
    for payer, lines in february.items():
        granted = {
            credit["name"]: credit["amount"] for credit in tenancy.terms(2).contract_of(payer).get("credits", [])
        }
        draws = [line for line in january.get(payer, []) + lines if line.type == "Credit"]
        assert all(line.amount < 0 for line in draws)
        assert all(-total(line for line in draws if line.what == name) <= exact(granted[name]) for name in granted)
        assert total(lines) >= 0 or all(line.type != "Credit" for line in lines)
    tenancy.wait_drafts(3, tenancy.books.close(tenancy.terms(3), charges))
    numbers = [invoice["number"] for invoice in invoices.issued(lab.ledger)]
    assert numbers == [f"{tenancy.name}-{n + 1:06}" for n in range(len(january) + len(february))]
    ledger.verify(lab.ledger)


def test_a_preview_gives_the_drafts_that_follow(lab):
    def sums(rows, column):
        return {(row["month"], row["payer"]): Fraction(row[column]) for row in rows if Fraction(row[column])}

    def drafts():
        return sums([one for one in invoices.stored(lab.ledger) if one["phase"] == "Draft"], "total")

    def try_out(*things):
        file = objects.dump(lab.folder / "proposal.yaml", *things)
        done = command("preview", "--ledger", lab.ledger, "-f", file, "-o", "json")
        open_months = {name for name, _ in drafts()}
        rows = [row for row in json.loads(done.stdout)["payers"] if row["month"] in open_months]
        assert sums(rows, "preview") != sums(rows, "billed") == drafts()
        lab.api.apply(*things)
        lab.wait_equal("the drafts", drafts, sums(rows, "preview"))

    _, [tenancy] = begin(lab, ["USD"], seed=3)
    for number in (1, 2):
        tenancy.wait_drafts(number, tenancy.terms(number).rate(tenancy.charges()))
    tenancy.random_terms()
    try_out(*tenancy.contracts)

    tenancy.random_terms()
    tenancy.prices, tenancy.corrections = tenancy.random_prices(), [correction("all", tenancy.first, 24)]
    try_out(*tenancy.contracts[:5], tenancy.model())

    lab.api.apply(tenancy.model(closeThrough=month(1)))
    invoices.wait_open(lab, month(2), tenancy.ref)
    # Neither can go onto the closed month.
    tenancy.contracts[3]["spec"]["adjustments"].append({"name": "late", "month": month(1), "amount": 5000})
    tenancy.contracts[3]["spec"]["credits"].append({"name": "new", "amount": 1})
    try_out(tenancy.contracts[3])
