"""Two operators of one cluster that run without an election."""

from lab.clock import HOUR, MINUTE, Clock
from lab.gateway import hang
from lab.history import start_at
from lab.invoices import first_hour, held, issued, item, month, wait_open, wait_shown
from lab.objects import cost_model, price

END = first_hour(2)


def test_a_month_that_another_operator_has_closed_is_shown_as_issued(lab):
    lab.prometheus.load(held("a").between(END - HOUR, END, 1))
    start_at(lab, END + MINUTE)
    lab.api.apply(item(), cost_model(END - HOUR, price("cards", 10), invoicing={"closeAfter": "40m"}))
    lab.wait_billed_through(END)
    lab.wait_for("January's draft", lambda: [one for one in wait_shown(lab) if one["status"]["total"] == "10.00"])

    # Only by the other's clock is the month due, and that one never gets to tell the CostModel's status of it.
    gateway = lab.enter_context(lab.cluster.gateway())
    gateway.inject(hang, lambda request: request.path.endswith("/status"))
    kubeconfig = lab.cluster.kubeconfig_through(gateway, lab.folder)
    other = lab.start_operator(Clock(lab.folder / "later", END + 45 * MINUTE).environment, kubeconfig=kubeconfig)
    lab.wait_for("the other to close January", lambda: issued(lab.ledger))
    other.kill()

    wait_open(lab, month(2))
    assert [(one["status"]["phase"], one["status"]["number"]) for one in wait_shown(lab)] == [("Issued", "gpu-000001")]
