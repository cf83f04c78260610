"""From points to a quantity, and from a quantity to an amount."""

import itertools
import math
import random
from decimal import Decimal

import pytest

from lab import oracle
from lab.clock import HOUR, MINUTE
from lab.objects import billing_item, cost_model, method, price
from lab.samples import card

pytestmark = pytest.mark.on_newest


def bill(lab, hour, spans, unit_price="1", **method_fields):
    """Bills the spans, and returns each resource's (quantity, amount)."""
    lab.prometheus.load(*spans)
    lab.start_operator()
    item = billing_item("cards", method("cards", **method_fields))
    lab.api.apply(item, cost_model(hour, price("cards", unit_price)))
    lab.wait_hour(hour)
    return lab.charges(hour)


def exactly(**charges):
    return {name: (Decimal(quantity), Decimal(amount)) for name, (quantity, amount) in charges.items()}


def test_a_gauge_is_billed_by_level_and_time(lab, hour):
    spans = [
        card("always").during(hour, 4),
        card("blink").during(hour, 1, (17, 18)),
        card("grown").during(hour, 1, (0, 20)),
        card("grown").during(hour, 4, (20, 60)),
        card("paused").during(hour, 2, (0, 6)),
        card("paused").during(hour, 2, (51, 60)),
        card("fraction").during(hour, 0.1),
    ]
    assert bill(lab, hour, spans, "2.5") == exactly(
        always=("4", "10"),
        blink=("0.016666667", "0.041667"),
        grown=("3", "7.5"),
        paused=("0.5", "1.25"),
        fraction=("0.1", "0.25"),
    )


def test_each_minute_belongs_to_one_hour(lab, hour):
    spans = [card("before").during(hour, 60, (-5, 0)), card("across").during(hour, 60, (59, 62))]
    spans += [card("first").during(hour, 60, (0, 1)), card("after").during(hour, 60, (60, 61))]

    assert bill(lab, hour, spans) == exactly(first=("1", "1"), across=("1", "1"))
    lab.wait_hour(hour + HOUR)
    assert lab.charges(hour + HOUR) == exactly(across=("2", "2"), after=("1", "1"))


def test_a_coarse_step_sees_only_its_own_points(lab, hour):
    spans = [card("seen").during(hour, 1, (14, 16)), card("between").during(hour, 1, (16, 29))]

    assert bill(lab, hour, spans, meter={"step": "15m"}) == exactly(seen=("0.25", "0.25"))


def test_the_minimum_duration_stretches_the_mean(lab, hour):
    spans = [card("brief").during(hour, 2, (3, 4)), card("brief").during(hour, 4, (4, 5))]
    spans += [card("exact").during(hour, 1, (0, 12)), card("long").during(hour, 1, (0, 18))]

    assert bill(lab, hour, spans, meter={"minimumDuration": "12m"}) == exactly(
        brief=("0.6", "0.6"), exact=("0.2", "0.2"), long=("0.3", "0.3")
    )


@pytest.mark.parametrize(("combine", "quantity"), [("Max", "2.25"), ("Sum", "2.5")])
def test_series_of_one_resource_are_combined_point_by_point(lab, hour, combine, quantity):
    spans = [card("pod", part="x").during(hour, 1, (0, 30)), card("pod", part="y").during(hour, 4, (15, 45))]

    assert bill(lab, hour, spans, meter={"combine": combine}) == exactly(pod=(quantity, quantity))


def test_points_that_are_not_amounts_are_left_out(lab, hour):
    values = [3, math.nan, math.inf, -math.inf, -7, 3]
    spans = [card("erratic").during(hour, value, (10 * n, 10 * n + 10)) for n, value in enumerate(values)]
    spans += [card("twin", replica="sound").during(hour, 2), card("twin", replica="broken").during(hour, math.nan)]
    spans += [card("void").during(hour, math.nan)]

    assert bill(lab, hour, spans, meter={"combine": "Sum"}) == exactly(erratic=("1", "1"), twin=("2", "2"))


def test_an_increase_is_summed_whatever_the_time(lab, hour):
    spans = [card("chat").during(hour, 250_000, (0, 20))]
    charges = bill(lab, hour, spans, "0.6", divisor=1_000_000, meter={"type": "Increase", "step": "5m"})

    assert charges == exactly(chat=("1", "0.6"))


def test_quantities_round_half_to_even(lab, hour):
    spans = [card("down").during(hour, 5), card("up").during(hour, 7)]

    assert bill(lab, hour, spans, "1000000", divisor=2 * 10**9) == exactly(
        down=("0.000000002", "0.002"), up=("0.000000004", "0.004")
    )


def test_amounts_round_half_to_even_from_a_price_typed_as_a_number(lab, hour):
    spans = [card("down").during(hour, 9), card("up").during(hour, 11), card("nothing").during(hour, 1)]

    assert bill(lab, hour, spans, 0.0000005) == exactly(down=("9", "0.000004"), up=("11", "0.000006"), nothing=(1, 0))


def test_no_digit_is_lost_beyond_the_reach_of_a_double(lab, hour):
    charges = bill(lab, hour, [card("vast").during(hour, 2**40 + 1)], "98765.432109876543")

    assert charges == exactly(vast=("1099511627777", "108593741027229141.312440"))
    assert Decimal(lab.wait_hour(hour)["amount"]) == charges["vast"][1]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_usage_matches_exact_arithmetic_and_totals_match_their_lines(lab, hour, seed):
    chance = random.Random(seed)
    divisor, minimum = chance.choice([1, 1000, 2**30]), chance.randrange(0, 15) * MINUTE
    unit_price = f"{chance.randrange(100)}.{chance.randrange(10**12):012d}"
    spans, expected = [], {}
    for name in map(str, range(200)):
        cuts = sorted(chance.sample(range(61), chance.randint(2, 5)))
        pieces = [(chance.randrange(1, 2**36), minutes) for minutes in itertools.pairwise(cuts)]
        spans += [card(name, f"team-{name[-1]}").during(hour, *piece) for piece in pieces]
        points = [value for value, (first, last) in pieces for _ in range(first, last)]
        quantity = oracle.gauge_quantity(points, minimum=minimum, divisor=divisor)
        expected[name] = (quantity, oracle.amount(quantity, unit_price))

    assert bill(lab, hour, spans, unit_price, divisor=divisor, meter={"minimumDuration": f"{minimum}s"}) == expected

    quantities, amounts = zip(*expected.values(), strict=True)
    assert Decimal(lab.wait_hour(hour)["amount"]) == sum(amounts)
    assert sum(lab.amounts("namespace", hour).values()) == sum(amounts)
    usage = lab.wait_method_hour("cards", "Use", hour)
    assert (Decimal(usage["quantity"]), usage["resources"]) == (sum(quantities), len(expected))
