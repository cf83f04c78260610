"""What the dashboard says of a Budget that cannot do its job."""

import pytest

from lab.browser import Browser, absence
from lab.budgets import budget, budget_ref
from lab.clock import hours_ago
from lab.dashboard import Page
from lab.invoices import item
from lab.objects import cost_model, price

pytestmark = pytest.mark.skipif(bool(absence()), reason=absence())


def test_a_budget_that_matches_nothing_says_why(lab):
    operator = lab.start_operator()
    slip = budget_ref("slip")
    lab.api.apply(item(), cost_model(hours_ago(1), price("cards", 1)), budget(slip, 1, where={"project": ["vsion"]}))
    lab.wait_condition(slip, "WithinBudget", True, "NoMatch")

    page = Page(lab.enter_context(Browser(lab.folder)), operator.url)
    page.load("?tab=budgets")
    page.sign_in(lab.cluster.person_token)
    assert page.texts("#budgetList .badge:not(.mark)") == ["Matches no charges"]
    assert "spec.where.project matches no charge" in page.texts("#budgetList")[0]
