"""A record that was not yet being recorded is missed, also where a pattern stands for its name."""

import pytest

from lab.clock import HOUR, MINUTE
from lab.history import querying, start_at
from lab.objects import billing_item, cost_model, price
from lab.samples import Series, card

pytestmark = pytest.mark.on_newest


@pytest.mark.parametrize("pattern", ["held_(cards|slices)", "held_.*"])
def test_a_record_named_by_a_pattern_is_not_billed_as_nothing(lab, hour, pattern):
    lab.prometheus.load(
        card("a").between(hour - HOUR, hour + 2 * HOUR),
        Series("held_cards", resource="a", namespace="team").between(hour + HOUR, hour + 2 * HOUR),
    )
    start_at(lab, hour + 2 * HOUR + MINUTE)
    method = querying("Use", f'{{__name__=~"{pattern}"}}', coverage="count(cards)")
    item = billing_item("cards", method, records={"held_cards": "max by (resource, namespace) (cards)"})
    lab.api.apply(item, cost_model(hour, price("cards", 1)))

    assert "held_cards was not recorded" in lab.wait_method_hour("cards", "Use", hour, "Partial")["message"]
    lab.wait_method_hour("cards", "Use", hour + HOUR, "Billed")
