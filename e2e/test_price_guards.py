"""A slip in a price is caught before it is applied, pointed out when it is, and mended no wider than it went."""

import pytest

from lab import objects
from lab.clock import HOUR, MINUTE
from lab.history import correction, querying, start_at, wait_correction
from lab.objects import billing_item, cost_model, price
from lab.operator import command
from lab.samples import card


@pytest.fixture
def model(lab, hour):
    """Makes the model with other prices. An hour is billed at 2 for each of two methods on two clusters."""
    clusters = [
        {"name": name, "prometheus": {"url": lab.prometheus.url, "selector": f'cluster="{name}"'}} for name in "ab"
    ]

    def at(use, other=2, **spec):
        return cost_model(hour, price("cards", use), price("cards", other, "Other"), clusters=clusters, **spec)

    lab.prometheus.load(*(card("c", cluster=name).during(hour) for name in "ab"))
    start_at(lab, hour + HOUR + MINUTE)
    lab.api.apply(billing_item("cards", querying("Use", "cards"), querying("Other", "cards")), at(2))
    lab.wait_hour(hour)
    return at


def test_a_preview_fails_on_a_large_move_and_still_prints_it(lab, model):
    def preview(use, percent, status):
        file = objects.dump(lab.folder / "model.yaml", model(use))
        return command("preview", "-f", file, "--ledger", lab.ledger, f"--fail-above={percent}", status=status)

    preview("2.8", "20", 0)
    preview("1.2", "20%", 0)
    preview("1.1", "20", 1)
    refused = preview("20", "20", 1)
    assert "TOTAL" in refused.stdout
    assert "the total in USD goes from 8 to 44, which is more than 20%" in refused.stderr
    assert all("--fail-above" in preview("2", typed, 2).stderr for typed in ("2,5", "", "-1"))


def test_an_edit_by_a_factor_of_ten_gives_a_warning(lab, model):
    lab.apply_ready(model(2, 19))
    lab.apply_ready(model(200, 19))

    (event,) = lab.wait_for("a Warning Event", lambda: lab.api.find("Event", fields="type=Warning,reason=PriceJump"))
    assert "cards/Use goes from 2 to 200 USD" in event["message"]


def test_a_correction_changes_only_its_methods_on_its_clusters(lab, hour, model):
    narrow = correction("narrow", hour, methods=["Use"], clusters=["b"])
    lab.api.apply(model(5, 7, corrections=[narrow, correction("typo", hour, clusters=["c"])]))

    assert wait_correction(lab, "narrow")["delta"] == "3"
    assert "clusters name c" in wait_correction(lab, "typo", "Failed")["message"]
    assert lab.amounts("cluster,method") == {"a/Use": 2, "a/Other": 2, "b/Use": 5, "b/Other": 2}
