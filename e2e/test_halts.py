"""What one hour or one edit must not do to billing as a whole, on a ledger that is strict and can go away."""

from lab.clock import HOUR, MINUTE
from lab.history import load_ramp, start_at
from lab.objects import MODEL, billing_item, cost_model, method, price


def test_a_message_that_cuts_a_character_stops_nothing(lab, postgresql):
    lab.ledger = postgresql.new_ledger()
    first = load_ramp(lab)
    start_at(lab, first + HOUR + MINUTE, prometheus_selector=f'site="{"东" * 40}"')
    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 10)))

    assert 'only series with {site="东东' in lab.wait_method_hour("cards", "Use", first, "NoData")["message"]
    assert not lab.has_logged("billing has stopped")


def test_a_query_that_is_mended_during_an_outage_is_tried_as_that_ends(lab, postgresql):
    lab.ledger = postgresql.new_ledger()
    first = load_ramp(lab)
    start_at(lab, first + HOUR + MINUTE, retry_interval="1h")
    broken = method("cards")
    broken["usage"]["query"] = "no_such_function(cards)"
    lab.api.apply(billing_item("cards", broken), cost_model(first, price("cards", 10)))
    lab.wait_hour(first, "Failed")

    postgresql.crash()
    lab.api.apply(billing_item("cards"))
    lab.wait_condition(MODEL, "Billing", False, "LedgerUnavailable")
    postgresql.ensure_running()

    lab.wait_hour(first)
