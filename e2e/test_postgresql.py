"""What only a ledger in PostgreSQL can meet. The scenarios that use `each_ledger` run on it too."""

import json
import random
import string

import pytest

from lab import ledger
from lab.clock import HOUR, MINUTE, rfc3339
from lab.gateway import Gateway
from lab.history import correction, hourly, load_ramp, start_at, wait_correction
from lab.objects import MODEL, billing_item, cost_model, price
from lab.operator import command
from lab.postgresql import PASSWORD, has_password
from lab.samples import card
from lab.web import fetch


def bill_first_hour(lab, **flags):
    first = load_ramp(lab)
    clock, operator = start_at(lab, first + HOUR + MINUTE, **flags)
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))
    lab.wait_hour(first)
    return first, clock, operator


def unavailable(lab, cause):
    def pick(status):
        conditions = status.get("conditions", [])
        return any(c["reason"] == "LedgerUnavailable" and cause in c["message"] for c in conditions)

    lab.wait_status(MODEL, f"LedgerUnavailable for {cause}", pick)


@pytest.mark.on_newest
def test_a_copy_there_and_back_is_taken_for_the_original(lab, postgresql):
    first, _, operator = bill_first_hour(lab)
    lab.api.apply(cost_model(first, price("cards", 4), corrections=[correction("typo", first, reason="价格 '4'?")]))
    wait_correction(lab, "typo")

    for hours, target in enumerate([postgresql.new_ledger(), lab.folder / "back.db"], start=2):
        assert operator.stop() == 0
        command("ledger", "copy", "--ledger", lab.ledger, target)
        assert ledger.history(target) == ledger.history(lab.ledger)
        assert ledger.verify(target) == ledger.verify(lab.ledger)
        assert "already has hours" in command("ledger", "copy", "--ledger", lab.ledger, target, status=1).stderr

        lab.ledger = target
        _, operator = start_at(lab, first + hours * HOUR + MINUTE)
        lab.wait_billed_through(first + hours * HOUR)

    assert hourly(lab, first, 3) == [4, 20, 12]
    assert not lab.has_logged("billing has stopped")


def test_an_outage_loses_no_hour_and_shows_no_password(lab, postgresql):
    lab.ledger = postgresql.new_ledger()
    first, clock, operator = bill_first_hour(lab, log_level="debug")

    postgresql.crash()
    clock.set(first + 2 * HOUR + MINUTE)
    unavailable(lab, postgresql.address)
    assert lab.status(MODEL)["billedThrough"] == rfc3339(first + HOUR)
    shown = json.dumps([lab.status(MODEL), lab.api.find("Event")]) + fetch(f"{operator.url}/metrics").text

    assert operator.stop() == 0
    start_at(lab, first + 4 * HOUR + MINUTE, log_level="debug")
    postgresql.ensure_running()

    lab.wait_billed_through(first + 4 * HOUR)
    lab.wait_condition(MODEL, "Billing")
    assert hourly(lab, first, 4) == [10, 20, 30, 40]
    assert len(ledger.history(lab.ledger)["revisions"]) == 4
    assert not has_password(shown + "".join(operator.log() for operator in lab.operators))


def test_a_database_emptied_under_the_operator_is_noticed_and_restored(lab, postgresql):
    lab.ledger = postgresql.new_ledger()
    first, clock, _ = bill_first_hour(lab)
    backup = lab.folder / "backup.db"
    command("ledger", "backup", "--ledger", lab.ledger, backup)

    postgresql.execute(lab.ledger, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    clock.set(first + 2 * HOUR + MINUTE)
    ledger.wait_token(lab, "LedgerBehind")
    command("ledger", "copy", "--ledger", backup, lab.ledger)

    lab.wait_billed_through(first + 2 * HOUR)
    assert hourly(lab, first, 2) == [10, 20]

    postgresql.execute(lab.ledger, "UPDATE subtotals SET amount = '1'")
    assert rfc3339(first) in command("ledger", "verify", "--ledger", lab.ledger, status=1).stderr


def test_a_url_may_end_in_a_line_break_or_leave_its_password_to_the_environment(lab, postgresql):
    url = postgresql.new_ledger()
    bare = f"postgres://slark@{url.partition('@')[2]}"

    lab.start_operator({"SLARK_OPERATOR_LEDGER": f"{url}\n"}, ledger=None)

    assert "ok" in command("ledger", "verify", "--ledger", bare, environment={"PGPASSWORD": PASSWORD}).stdout


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://slark:Hush-wrong@{}/postgres", "password authentication failed"),
        ("postgresql://slark@{}/postgres?password=Hush-wrong", "password authentication failed"),
        ("postgresql://slark:Hush%404%2FNow%3F@{}/absent", "does not exist"),
        ("postgresql://slark:4@Hush@{}/postgres", "percent-encode"),
        ("postgresql://slark:Hush/4@{}/postgres", "percent-encode"),
        ("postgresql://slark:Hush%zz@{}/postgres", "percent-encode"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(postgresql, url, cause):
    said = command("report", "--ledger", url.format(postgresql.address), status=1).stderr

    assert cause in said
    assert not has_password(said)


@pytest.mark.usefixtures("each_ledger")
def test_an_error_that_is_not_utf8_fails_only_its_hour(lab, hour):
    lab.prometheus.load(card("a").during(hour))
    gateway = lab.enter_context(Gateway(lab.prometheus.url))
    body = '{"status": "error", "error": "Passerelle défaillante"}'.encode("latin-1")
    gateway.inject(lambda exchange: exchange.reply(422, {}, body))
    lab.start_operator(prometheus_url=gateway.url, retry_interval="1s")

    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))

    assert "Passerelle" in json.dumps(lab.wait_method_hour("cards", "Use", hour, "Failed"))
    gateway.heal()
    lab.wait_hour(hour)
    assert not lab.has_logged("billing has stopped")


@pytest.mark.usefixtures("each_ledger")
def test_the_longest_name_fits_the_index(lab, hour):
    name = "".join(random.Random(0).choices(string.ascii_letters, k=2048))
    lab.prometheus.load(card(name).during(hour), card("a").during(hour + HOUR))
    lab.start_operator()

    lab.api.apply(billing_item("cards"), cost_model(hour, price("cards", 10)))

    lab.wait_hour(hour + HOUR)
    lab.wait_hour(hour)
    assert lab.amounts("name") == {name: 10, "a": 10}
