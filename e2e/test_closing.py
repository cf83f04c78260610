"""Closing a month: what it waits for, and that it happens once, whatever befalls the operator or the ledger."""

import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from lab import focus, invoices, ledger, objects
from lab.api import Ref
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import hang
from lab.history import correction, start_at, wait_correction
from lab.invoices import contract, first_hour, held, issued, item, month, totals, wait_held, wait_open, wait_shown
from lab.january import END, FEBRUARY, FIRST, JANUARY, MARCH, OWED, begin, close, model, numbered
from lab.objects import MODEL, cost_model, price
from lab.operator import command
from lab.samples import Series

both_ledgers = pytest.mark.usefixtures("each_ledger")


def expect_january(lab):
    wait_open(lab, FEBRUARY)
    assert numbered(lab) == [(f"gpu-{n + 1:06}", *owed) for n, owed in enumerate(OWED.items())]
    ledger.verify(lab.ledger)


def end_february(lab, clock, ref=MODEL):
    clock.set(first_hour(3) + MINUTE)
    for moment in range(first_hour(3), END, -100 * HOUR)[::-1]:
        lab.wait_billed_through(moment, ref)


def lines(lab, name):
    return invoices.lines_of(invoices.stored(lab.ledger, "--month", name))


class Stall:
    """Holds a closing in the middle of its transaction, by triggers in the ledger."""

    STEPS = (
        ("periods", "NEW.closed > 0"),
        ("invoiced_results", f"NEW.start = {END - HOUR}"),
        ("invoices", "NEW.number = 1"),
        ("invoices", "NEW.number = 3"),
    )

    def __init__(self, lab, request):
        self.lab = lab
        self.server = request.getfixturevalue("postgresql") if isinstance(lab.ledger, str) else None
        if self.server:
            self.execute(
                "CREATE SEQUENCE stalled MINVALUE 0;"
                "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                " WHILE (SELECT last_value FROM stalled) = 1 LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN NEW; END $$"
            )

    def execute(self, sql):
        return (self.server.execute if self.server else ledger.execute)(self.lab.ledger, sql)

    def at(self, table, condition):
        self.table = table
        forever = "WITH RECURSIVE ever(n) AS (SELECT 1 UNION ALL SELECT n FROM ever) SELECT count(*) FROM ever"
        action = "EXECUTE FUNCTION stall(); SELECT setval('stalled', 1)"
        action = action if self.server else f"BEGIN SELECT ({forever}); END"
        self.execute(f"CREATE TRIGGER stall AFTER INSERT ON {table} FOR EACH ROW WHEN ({condition}) {action}")

    def count_waiting(self, condition):
        return int(
            self.execute(f"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND {condition}")
        )

    def has_struck(self):
        if self.server:
            return self.count_waiting("wait_event = 'PgSleep'")
        with closing(sqlite3.connect(self.lab.ledger, timeout=0.5)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    def lift(self):
        if self.server:
            self.execute("SELECT setval('stalled', 0)")
        self.execute(f"DROP TRIGGER stall ON {self.table}" if self.server else "DROP TRIGGER stall")


@both_ledgers
def test_the_operator_may_be_killed_at_every_step_of_a_closing(lab, request):
    clock, operator = begin(lab)
    operator.kill()
    stall = Stall(lab, request)
    close(lab)
    for step in Stall.STEPS:
        stall.at(*step)
        operator = lab.start_operator(clock.environment)
        lab.wait_for(f"the closing to come to {step}", stall.has_struck)
        operator.kill()
        stall.lift()
        assert (issued(lab.ledger), totals(lab, JANUARY)) == ([], OWED)
        ledger.verify(lab.ledger)

    # The month is closed in the ledger, and only some of its objects say so.
    gateway = lab.enter_context(lab.cluster.gateway())
    fault = gateway.inject(hang, lambda request: b'"gpu-000002"' in request.body)
    operator = lab.start_operator(clock.environment, kubeconfig=lab.cluster.kubeconfig_through(gateway, lab.folder))
    lab.wait_for("the second Invoice to be written", lambda: fault.struck)
    operator.kill()
    first_issued = issued(lab.ledger)

    lab.start_operator(clock.environment)
    expect_january(lab)
    wait_shown(lab)
    assert issued(lab.ledger) == first_issued


def test_two_operators_that_close_at_once_give_one_set_of_invoices(lab, postgresql, request):
    lab.ledger = postgresql.new_ledger()
    clock, one = begin(lab)
    two = lab.start_operator(clock.environment, retry_interval="1s")
    stall = Stall(lab, request)
    stall.at("invoices", "NEW.number = 2")

    close(lab)
    lab.wait_for("one to be closing", stall.has_struck)
    lab.wait_for("the other to wait for its turn", lambda: stall.count_waiting("wait_event_type = 'Lock'"))
    stall.lift()

    expect_january(lab)
    lab.api.apply(contract("deal", "a", "d", fees=[{"name": "support", "amount": 7}], **{"from": FEBRUARY}))
    close(lab, FEBRUARY)
    end_february(lab, clock)
    wait_open(lab, MARCH)
    assert numbered(lab)[3:] == [("gpu-000004", "a", "7.00"), ("gpu-000005", "d", "7.00")]
    wait_shown(lab)
    lab.wait_equal("the closings that were logged", lambda: (one.log() + two.log()).count(" is closed, with "), 2)
    ledger.verify(lab.ledger)


@both_ledgers
def test_a_month_ends_in_the_zone_of_its_model(lab):
    """In March, New York has an hour less. Kolkata's last hour starts at 23:30."""
    zones = {"shanghai": "Asia/Shanghai", "kolkata": "Asia/Kolkata", "new-york": "America/New_York"}
    ends = {name: first_hour(4, zone) for name, zone in zones.items()}
    clock, _ = start_at(lab, min(ends.values()) - 10 * MINUTE)
    for name, end in ends.items():
        lab.prometheus.load(*(held("a", cluster=name).during(end + n * HOUR, 10 ** (n + 2)) for n in (-2, -1, 0)))
        spec = {"timeZone": zones[name], "clusters": invoices.own_cluster(lab, name)}
        thing = cost_model(end - 2 * HOUR, price("cards", 1), name=name, invoicing={"closeThrough": MARCH}, **spec)
        reserved = {"name": "base", "item": "cards", "method": "Use", "quantity": 1, "price": 1}
        lab.api.apply(item(), thing, contract(name, "b", model=name, reservations=[reserved]))

    for name, end in ends.items():
        ref = Ref("CostModel", name)
        clock.set(end - 10 * MINUTE)
        lab.wait_billed_through(end - HOUR, ref)
        wait_held(lab, "MonthNotOver", rfc3339(end), ref)
        clock.set(end + MINUTE)
        wait_open(lab, month(4), ref)
    clock.set(end + HOUR + MINUTE)

    def found():
        return {(one["model"], one["month"], one["payer"]): one["total"] for one in invoices.stored(lab.ledger)}

    expected = {}
    for name in zones:
        expected |= {(name, MARCH, "a"): "11.00", (name, MARCH, "b"): "743.00" if name == "new-york" else "744.00"}
        expected |= {(name, month(4), "a"): "100.00", (name, month(4), "b"): "720.00"}
    lab.wait_equal("the totals", found, expected)


def test_closing_says_what_it_waits_for(lab):
    """Each obstacle is in place before the last one goes."""
    lab.prometheus.load(held("a").between(FIRST, END), Series("exporter_info").between(FIRST, END - HOUR // 2))
    clock, _ = start_at(lab, END + MINUTE, settle_delay="5m")
    lab.api.apply(item(coverage="exporter_info"), model())
    assert "closeThrough" in lab.wait_condition(MODEL, "Invoicing", True, "Drafting")["message"]

    lab.api.apply(model(closeThrough=JANUARY))
    wait_held(lab, "HoursUnfinished", rfc3339(END - HOUR))

    lab.apply_ready(item(coverage="no_such_function(exporter_info)"))
    clock.set(END + 6 * MINUTE)
    lab.wait_hour(END - HOUR, "Failed")
    lab.stays_equal("the issued invoices", lambda: issued(lab.ledger), [])
    wait_held(lab, "HoursUnfinished", "Failed")

    lab.api.apply(model(price("absent", 1), closeThrough=JANUARY), item(coverage="exporter_info"))
    wait_held(lab, "NotReady", "absent")

    lab.api.apply(model(closeThrough=JANUARY, cluster="elsewhere"))
    wait_held(lab, "NoIssuer", "elsewhere")

    lab.api.apply(model(closeThrough=JANUARY, shares=[{"name": "pool", "namespaces": ["a"], "items": ["absent"]}]))
    wait_held(lab, "InvalidSpec", "spec.invoicing.shares[0].items[0]")

    recount = correction("recount", FIRST, remeasure=True)
    lab.api.apply(item(coverage="no_such_function(exporter_info)"), model(corrections=[recount], closeThrough=JANUARY))
    wait_correction(lab, "recount", "Failed")
    wait_held(lab, "CorrectionPending")

    # The hour counts from the first draft, a minute after the month's end.
    lab.api.apply(model(corrections=[recount], closeAfter="1h"), item(coverage="exporter_info"))
    wait_correction(lab, "recount")
    assert rfc3339(END + HOUR + MINUTE)[:16] in lab.wait_condition(MODEL, "Invoicing", True, "Drafting")["message"]
    clock.set(END + HOUR + 2 * MINUTE)
    wait_held(lab, "HoursUnfinished", "tried again")
    assert issued(lab.ledger) == []

    close(lab)
    wait_open(lab, FEBRUARY)
    assert [(invoice["total"], invoice["incompleteHours"]) for invoice in issued(lab.ledger)] == [("20.00", 1)]

    lab.prometheus.load(held("late").during(END - HOUR, 5), Series("exporter_info", again="1").during(END - HOUR))
    lab.wait_equal("February", lambda: lines(lab, FEBRUARY), {"late": [("Correction", JANUARY, 50)]})
    assert "late data" in invoices.stored(lab.ledger, "--month", FEBRUARY)[0]["lines"][0]["reason"]


def test_close_after_counts_from_the_first_draft_across_a_restart(lab):
    lab.prometheus.load(*(held(payer).between(FIRST, END, n + 1) for n, payer in enumerate(OWED)))
    clock, operator = start_at(lab, END + 5 * HOUR + MINUTE)
    lab.api.apply(item(), model(closeAfter="2h"))
    lab.wait_equal("the drafts", lambda: totals(lab, JANUARY), OWED)
    operator.stop()
    clock.set(END + 7 * HOUR - MINUTE)
    lab.start_operator(clock.environment, retry_interval="1s")
    lab.stays_equal("the issued invoices", lambda: issued(lab.ledger), [], seconds=3)

    clock.set(END + 7 * HOUR + 2 * MINUTE)

    expect_january(lab)


def test_an_invalid_contract_holds_up_closing_and_not_billing(lab):
    use = {"name": "clause", "item": "cards", "method": "Use"}
    bands = [{"upTo": 10, "percentOff": 5}, {"upTo": 5, "percentOff": 10}]
    faults = {
        "spec.tiers[0].bands[1].upTo": {"tiers": [{**use, "bands": bands}]},
        "spec.reservations[0].item": {"reservations": [{**use, "item": "absent", "quantity": 1, "price": 1}]},
        "spec.tiers[0].method": {"tiers": [{**use, "method": "Absent", "bands": bands[:1]}]},
        "spec.discounts[0].percent": {"discounts": [{"name": "clause", "percent": 101}]},
        "spec.discounts[0].items[1]": {"discounts": [{"name": "clause", "percent": 1, "items": ["cards", "absent"]}]},
        "spec.payers[1]": {"payers": ["b", "a"]},
    }
    clock, _ = begin(lab)
    lab.prometheus.load(held("d").during(END))
    sound = contract("first", "a", discounts=[{"name": "partner", "percent": 50}])
    lab.apply_ready(sound)
    for field, spec in faults.items():
        faulty = contract("second", "b", **spec)
        file = objects.dump(lab.folder / "objects.yaml", item(), model(), sound, faulty)
        assert field in command("render", "-f", file, status=1).stderr
        lab.api.apply(faulty)
        close(lab)
        reason = "Conflict" if "payers" in spec else "InvalidSpec"
        assert field in lab.wait_condition(Ref.of(faulty), "Ready", False, reason)["message"]
        wait_held(lab, "InvalidContract", field)

    clock.set(END + HOUR + MINUTE)
    lab.wait_equal("February", lambda: totals(lab, FEBRUARY).get("d"), "10.00")
    lab.wait_condition(MODEL, "Billing")
    lab.stays_equal("the issued invoices", lambda: issued(lab.ledger), [])
    assert all("second" in draft["message"] for draft in invoices.stored(lab.ledger))

    lab.api.apply(contract("second", "b", model="absent"))
    lab.wait_condition(Ref("Contract", "second"), "Ready", False, "NotInvoiced")
    wait_open(lab, FEBRUARY)
    assert totals(lab, JANUARY) == {**OWED, "a": "10.00"}
    assert not any("message" in invoice for invoice in issued(lab.ledger))


@both_ledgers
def test_the_ledger_keeps_invoices_and_one_from_before_a_closing_stops(lab, postgresql):
    def backup(name):
        command("ledger", "backup", "--ledger", lab.ledger, lab.folder / name)
        return lab.folder / name

    clock, operator = begin(lab)
    before = backup("before.db")
    close(lab)
    expect_january(lab)
    shown = wait_shown(lab)
    operator.stop()

    after, copy = backup("after.db"), postgresql.new_ledger()
    command("ledger", "copy", "--ledger", lab.ledger, copy)
    for other in (after, copy):
        assert invoices.stored(other) == invoices.stored(lab.ledger)
        ledger.verify(other)
    for n, damage in enumerate(
        [
            "UPDATE invoices SET body = replace(body, '40.00', '4.00')",
            "UPDATE invoices SET number = 7 WHERE payer = 'b'",
            "UPDATE invoices SET payer = 'bb' WHERE payer = 'b'",
            "DELETE FROM invoices WHERE payer = 'b'",
            "DELETE FROM invoices WHERE payer = 'c'",
            "DELETE FROM invoices",
            f"DELETE FROM invoiced_results WHERE start = {FIRST}",
            "DELETE FROM periods",
        ]
    ):
        damaged = shutil.copy(after, lab.folder / f"damaged-{n}.db")
        ledger.execute(damaged, damage)
        done = command("ledger", "verify", "--ledger", damaged, status=1)
        assert "invoices of " in done.stderr, damage

    if isinstance(lab.ledger, str):
        lab.ledger = postgresql.new_ledger()
        command("ledger", "copy", "--ledger", before, lab.ledger)
    else:
        lab.ledger = before
    lab.start_operator(clock.environment, retry_interval="1s")
    token = ledger.wait_token(lab, "LedgerBehind")
    lab.stays_equal("the invoices", lambda: (issued(lab.ledger), lab.api.find("Invoice")), ([], shown), seconds=3)

    ledger.accept(lab, token)
    lab.wait_for("the month to close again", lambda: issued(lab.ledger))
    expect_january(lab)
    wait_shown(lab)


@both_ledgers
@pytest.mark.on_sanitizers
def test_a_renamed_model_goes_on_with_its_numbers_credits_adjustments_and_corrections(lab):
    def deal(model_name, *adjustments):
        reserved = {"name": "base", "item": "cards", "method": "Use", "quantity": 4, "price": 1, "to": rfc3339(END)}
        return contract(
            "deal",
            "c",
            model=model_name,
            reservations=[{**reserved, "from": rfc3339(FIRST)}],
            adjustments=[{"name": name, "month": JANUARY, "amount": amount} for name, amount in adjustments],
            credits=[{"name": "grant", "amount": 25}],
        )

    def wait_credit(drawn, balance, drafted):
        expected = [{"name": "grant", "payer": "c", "drawn": drawn, "balance": balance, "drafted": drafted}]
        lab.wait_equal("the credit", lambda: lab.status(Ref("Contract", "deal")).get("credits"), expected)

    clock, _ = begin(lab)
    lab.api.apply(deal("gpu", ("setup", 2)))
    wait_credit("0", "25", "10")
    close(lab)
    wait_open(lab, FEBRUARY)
    wait_credit("10", "15", "0")
    used = {"name": "base", "payer": "c", "month": JANUARY, "reserved": "8", "used": "6", "percentUsed": "75"}
    assert lab.status(Ref("Contract", "deal"))["reservations"] == [used]
    january = issued(lab.ledger)

    renamed = Ref("CostModel", "cards")
    lab.api.delete(MODEL)
    lab.api.apply(model(name=renamed.name, closeThrough=JANUARY))
    wait_held(lab, "InvalidContract", "spec.model", renamed)
    dearer = correction("dearer", FIRST)
    lab.api.apply(
        deal(renamed.name, ("setup", 2), ("late", 100)),
        model(each=11, name=renamed.name, corrections=[dearer], closeThrough=FEBRUARY),
    )
    end_february(lab, clock, renamed)
    wait_open(lab, MARCH, renamed)

    assert issued(lab.ledger)[:3] == january
    for name in (MODEL.name, renamed.name):
        focus.check(focus.export(lab, "--where", f"model={name}"), issued(lab.ledger))
    assert [number for number, _, _ in numbered(lab)] == [f"gpu-{n + 1:06}" for n in range(6)]
    assert lines(lab, FEBRUARY) == {
        "a": [("Correction", JANUARY, 1)],
        "b": [("Correction", JANUARY, 2)],
        "c": [("Adjustment", "late", 100), ("Credit", "grant", -15)],
    }
    wait_credit("25", "0", "0")
    assert lines(lab, MARCH) == {"c": []}
    wait_shown(lab)
    ledger.verify(lab.ledger)


def test_a_closed_month_is_corrected_for_the_payers_and_items_that_it_was_closed_with(lab):
    """An edit of `by`, a renamed item and a deleted Contract must not move what has been invoiced."""

    def paying(by, *prices, **spec):
        dimensions = [{"name": "team", "sources": [{"projects": ["a", "b"], "value": "research"}]}]
        return cost_model(FIRST, *prices, dimensions=dimensions, invoicing={"by": by, "closeThrough": JANUARY}, **spec)

    def february():
        return {payer: [(line.type, line.amount) for line in found] for payer, found in lines(lab, FEBRUARY).items()}

    lab.prometheus.load(
        *(held(payer).between(FIRST, END, n + 1) for n, payer in enumerate(OWED)),
        held("a", metric="disks").during(FIRST, 7),
        held("a").during(END),
    )
    start_at(lab, END + HOUR + MINUTE)
    deal = contract("deal", discounts=[{"name": "partner", "percent": 50, "items": ["cards"]}])
    lab.api.apply(item(), deal, paying("dim:team", price("cards", 10)))
    wait_open(lab, FEBRUARY)
    assert totals(lab, JANUARY) == {"__unattributed__": "60.00", "research": "30.00"}

    lab.api.delete(Ref.of(deal))
    lab.api.delete(Ref.of(item()))
    lab.api.apply(Ref("BillingItem", "gpus").new(spec=item()["spec"]), paying("namespace", price("gpus", 10)))
    usage = {"team": [("Usage", 10)]}
    lab.wait_equal("February", february, usage)

    dearer = correction("dearer", FIRST, 2)
    prices = price("gpus", 20), price("disks", 1, **{"from": rfc3339(FIRST)})
    lab.api.apply(item("disks"), paying("namespace", *prices, corrections=[dearer]))
    carried = {"__unattributed__": [("Correction", 60)], "research": [("Correction", 30 + 7)]}
    lab.wait_equal("February", february, usage | carried)

    lab.api.apply(paying("namespace", price("gpus", 10), prices[1], corrections=[dearer, correction("back", FIRST, 2)]))
    lab.wait_equal("February", february, usage | {"research": [("Correction", 7)]})
    wait_shown(lab)
    ledger.verify(lab.ledger)


def test_closing_waits_for_a_cluster_that_nobody_has_metered(lab):
    lab.prometheus.load(held("a").between(FIRST, END))
    start_at(lab, END + MINUTE)
    both = model(closeThrough=JANUARY)
    both["spec"]["clusters"] = [{"name": "local"}, {"name": "remote"}]

    lab.api.apply(item(), both)

    wait_held(lab, "HoursUnfinished", "remote")
    lab.stays_equal("the issued invoices", lambda: issued(lab.ledger), [])


def test_an_invoiced_hour_that_another_model_corrects_is_owed_once(lab):
    def owed():
        return sum(Decimal(invoice["total"]) for invoice in invoices.stored(lab.ledger))

    begin(lab)
    close(lab)
    expect_january(lab)
    exported = focus.export(lab, "--where", "model=gpu")
    lab.api.patch(MODEL, {"spec": {"clusters": invoices.own_cluster(lab, "remote")}})
    lab.wait_condition(MODEL, "Ready")

    lab.api.apply(model(each=11, name="heir", corrections=[correction("dearer", FIRST, 2)]))

    lab.wait_equal("the ledger", lambda: lab.amounts("model"), {"heir": 132})
    lab.wait_equal("what is owed", owed, 132)
    assert focus.export(lab, "--where", "model=gpu") == focus.export(lab) == exported

    lab.api.delete(Ref("CostModel", "heir"))
    euros = model(each=9, name="euros", corrections=[correction("euros", FIRST)])
    euros["spec"]["currency"] = "EUR"
    lab.api.apply(euros)
    lab.wait_equal("the hour in euros", lambda: lab.amounts("model").get("euros"), 54)
    lab.wait_equal("what is owed", owed, 60 + 66)
    assert focus.export(lab) == exported
    ledger.verify(lab.ledger)
