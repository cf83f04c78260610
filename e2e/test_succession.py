"""Models, Contracts and clusters come and go, and nothing is invoiced twice or left out."""

from lab.api import Ref
from lab.clock import HOUR, MINUTE
from lab.history import start_at
from lab.invoices import contract, held, item, stored, totals, wait_open
from lab.january import END, FEBRUARY, FIRST, JANUARY, begin, close, model, numbered
from lab.objects import MODEL, cost_model, price


def test_a_model_renamed_before_its_first_closing_waits_for_its_contracts(lab):
    begin(lab)
    half = {"discounts": [{"name": "half", "percent": 50}]}
    lab.api.apply(contract("deal", "c", **half))
    lab.api.delete(MODEL)
    renamed = model(name="cards", closeThrough=JANUARY)

    lab.api.apply(renamed)

    lab.wait_condition(Ref.of(renamed), "Invoicing", False, "InvalidContract")
    lab.api.apply(contract("deal", "c", model="cards", **half))
    lab.wait_equal("the invoice", lambda: numbered(lab)[2:], [("cards-000003", "c", "30.00")])


def test_a_contract_that_moves_to_a_new_model_takes_its_past_along(lab):
    begin(lab)
    clauses = {
        "adjustments": [{"name": "setup", "month": JANUARY, "amount": 100}],
        "credits": [{"name": "grant", "amount": 25}],
        "minimum": 7,
    }
    lab.api.apply(contract("deal", "c", **clauses))
    close(lab)
    wait_open(lab, FEBRUARY)
    lab.api.delete(MODEL)

    lab.api.apply(
        cost_model(END, price("cards", 10), name="cards", invoicing={}), contract("deal", "c", model="cards", **clauses)
    )

    def drafts():
        return [(each["model"], each["total"]) for each in stored(lab.ledger, "--month", FEBRUARY)]

    lab.wait_equal("February", drafts, [("cards", "7.00")])


def test_a_model_made_again_without_bill_from_keeps_its_open_months(lab):
    lab.prometheus.load(held("a").between(FIRST, END))
    clock, _ = start_at(lab, FIRST - 10 * MINUTE)
    lab.apply_ready(item(), cost_model(None, price("cards", 10), invoicing={}))
    clock.set(END + MINUTE)
    lab.wait_equal("the draft", lambda: totals(lab, JANUARY), {"a": "20.00"})
    lab.api.delete(MODEL)

    lab.api.apply(cost_model(None, price("cards", 10), invoicing={"closeThrough": JANUARY}))

    lab.wait_equal("the invoice", lambda: numbered(lab), [("gpu-000001", "a", "20.00")])


def test_a_retired_cluster_is_not_waited_for(lab, remote):
    def on(*clusters):
        made = model(cluster="global", closeThrough=JANUARY)
        made["spec"]["clusters"] = [{"name": name} for name in clusters]
        return made

    clocks = []
    for side, name in ((lab, "global"), (remote, "far")):
        side.prometheus.load(held("a").between(FIRST, END))
        clocks.append(start_at(side, END - HOUR + MINUTE, cluster_name=name)[0])
        side.api.apply(item(), on("global", "far"))
    lab.wait_equal("the draft", lambda: totals(lab, JANUARY), {"a": "20.00"})
    remote.operators[0].stop()
    clocks[0].set(END + MINUTE)
    lab.wait_condition(MODEL, "Invoicing", False, "HoursUnfinished")

    lab.api.apply(on("global"))

    lab.wait_equal("the invoice", lambda: numbered(lab), [("gpu-000001", "a", "30.00")])
    assert stored(lab.ledger, "--month", JANUARY)[0]["incompleteHours"] == 1


def test_a_contract_names_what_has_no_usage(lab):
    begin(lab)
    reservation = {"name": "base", "item": "cards", "method": "Use", "quantity": 1, "price": 1}
    typo = contract("deal", "a", "bb", reservations=[{**reservation, "labels": {"model": ["A100"]}}])

    lab.api.apply(typo)

    assert lab.wait_condition(Ref.of(typo), "Ready")["message"].endswith(
        "for spec.payers[1] (bb), spec.reservations[0] (base)"
    )
