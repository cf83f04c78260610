"""slark's usual layout on two API servers: its agent in each cluster, its server in the global one, and one ledger."""

from decimal import Decimal

from lab import ledger
from lab.budgets import budget, budget_ref, wait_spent
from lab.clock import HOUR, rfc3339
from lab.objects import MODEL, billing_item, collection_ref, cost_model, display_ref, namespace, price, rule_ref
from lab.samples import card
from lab.slark import AGENT, SERVER


def test_each_cluster_gets_its_own_objects_and_one_report_covers_both(lab, remote, hour):
    item = billing_item("cards", records={"held": "cards"})
    refs = rule_ref("cards"), collection_ref("cards"), display_ref("cards")
    slarks = [side.start_slark({AGENT: 1, SERVER: 1}) for side in (lab, remote)]
    for side, project, cards in ((lab, "platform", 1), (remote, "research", 8)):
        side.prometheus.load(card("a").between(hour, hour + 2 * HOUR, cards))
        side.api.apply(namespace("team", project))
    lab.start_operator(cluster_name="global", roles="server,billing", retry_interval="1s", leader_elect="true")
    first = remote.start_operator(cluster_name="gpu", roles="agent,billing", retry_interval="1s", leader_elect="true")

    lab.apply_ready(item, cost_model(hour, price("cards", 10)))
    everything = budget_ref("everything")
    lab.api.apply(budget(everything, 1000, **{"from": rfc3339(hour), "to": rfc3339(hour + HOUR)}))
    wait_spent(lab, everything, 10)
    remote.apply_ready(item, cost_model(hour, price("cards", 10)))

    assert [bool(remote.api.get(ref)) for ref in refs] == [True, True, False]
    assert [bool(lab.api.get(ref)) for ref in refs] == [False, False, True]
    lab.wait_equal("evictions", lambda: [slark.evictions() for slark in slarks], [{SERVER: 1}, {AGENT: 1}])
    assert [Decimal(side.wait_hour(hour)["amount"]) for side in (lab, remote)] == [10, 80]
    assert lab.amounts("cluster,project", hour) == {"global/platform": 10, "gpu/research": 80}
    wait_spent(lab, everything, 90)

    # The same model in both clusters shows the sum in each, and each still meters only itself.
    both = cost_model(hour, price("cards", 10), clusters=[{"name": "global"}, {"name": "gpu"}])
    for side in (lab, remote):
        side.api.apply(both)
        side.wait_equal("the hour's amount", lambda side=side: Decimal(side.wait_hour(hour)["amount"]), 90)

    # A name that is already another cluster's must not bill into its hours.
    first.stop()
    remote.start_operator(cluster_name="global", roles="agent,billing")
    remote.wait_condition(MODEL, "Billing", False, "LedgerMismatch")
    lab.wait_condition(MODEL, "Billing")
    assert lab.amounts("cluster", hour) == {"global": 10, "gpu": 80}
    ledger.verify(lab.ledger)
