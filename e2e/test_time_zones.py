"""Days and months are those of the model's zone. One card at a price of 1 makes each amount a count of hours."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from lab.clock import HOUR, MINUTE, rfc3339
from lab.history import LAST_YEAR, rows, start_at
from lab.objects import MODEL, billing_item, cost_model, price
from lab.samples import card

DAY = timedelta(days=1)


def first_hour_of(day, zone):
    """The first UTC hour that starts in the day."""
    midnight = int(datetime.combine(day, time(), ZoneInfo(zone)).timestamp())
    return -(-midnight // HOUR) * HOUR


def turn_of(month):
    """The clocks must not change on those days, in any year."""
    day = date(LAST_YEAR, month, 1)
    return {day - DAY: 24, day: 24}


def around_sunday(month, earliest, hours):
    """The first Sunday from the `earliest` day of the month, and its neighbours."""
    day = date(LAST_YEAR, month, earliest)
    day += (6 - day.weekday()) * DAY
    return {day - DAY: 24, day: hours, day + DAY: 24}


@pytest.mark.parametrize(
    ("zone", "days"),
    [
        pytest.param("Asia/Shanghai", turn_of(1), id="Shanghai"),
        pytest.param("Asia/Kolkata", turn_of(3), id="Kolkata"),
        pytest.param("America/New_York", turn_of(10), id="New York"),
        pytest.param("America/New_York", around_sunday(3, 8, hours=23), id="New York, spring"),
        pytest.param("America/New_York", around_sunday(11, 1, hours=25), id="New York, autumn"),
    ],
)
def test_each_hour_is_whole_and_in_exactly_one_day_and_month(lab, zone, days):
    """A zone west of Greenwich must not empty a report, and no hour may lose its first step, or a day comes short.

    https://github.com/kubecost/kubecost/issues/2364
    https://github.com/opencost/opencost/issues/4046
    """
    start, end = first_hour_of(min(days), zone), first_hour_of(max(days) + DAY, zone)
    months = Counter()
    for day, hours in days.items():
        months[f"{day:%Y-%m}"] += hours
    lab.prometheus.load(card("a").between(start - 2 * HOUR, end))
    start_at(lab, end + MINUTE)

    lab.api.apply(billing_item("cards"), cost_model(None, price("cards", 1), timeZone=zone, billFrom=str(min(days))))
    lab.wait_billed_through(end)

    every_hour = [rfc3339(hour) for hour in range(start, end, HOUR)]
    assert lab.amounts("hour") == dict.fromkeys(every_hour, 1)
    assert lab.amounts("day") == {str(day): hours for day, hours in days.items()}
    assert lab.amounts("month") == months
    assert [row["hour"] for month in months for row in rows(lab, "--month", month, "--by", "hour")] == every_hour
    listed = {month["month"]: Decimal(month.get("amount") or 0) for month in lab.status(MODEL)["months"]}
    assert {month: amount for month, amount in listed.items() if amount} == months
    for day in days:
        hours = range(first_hour_of(day, zone), first_hour_of(day + DAY, zone), HOUR)
        found = rows(lab, "--from", str(day), "--to", str(day + DAY), "--by", "hour")
        assert [row["hour"] for row in found] == [rfc3339(hour) for hour in hours]


@pytest.mark.parametrize(
    ("zone", "sunday"),
    [
        pytest.param("America/New_York", around_sunday(3, 8, 23), id="an hour is skipped"),
        pytest.param("America/New_York", around_sunday(11, 1, 25), id="an hour comes twice"),
        pytest.param("Asia/Kolkata", around_sunday(5, 1, 24), id="half an hour off"),
        pytest.param("Australia/Lord_Howe", around_sunday(10, 1, 24), id="by half an hour"),
    ],
)
def test_days_and_hours_test_the_start_of_each_hour_on_the_wall_clock(lab, zone, sunday):
    first, end = first_hour_of(min(sunday), zone), first_hour_of(max(sunday) + DAY, zone)
    lab.prometheus.load(card("a").between(first, end))
    start_at(lab, end + MINUTE)
    overrides = [
        {"days": ["Sun"], "hours": "01-03", "price": 1},
        {"hours": "22-06", "price": 2},
        {"days": ["Sat", "Sun"], "price": 3},
    ]

    lab.api.apply(billing_item("cards"), cost_model(first, price("cards", 4, overrides=overrides), timeZone=zone))

    def expected(hour):
        local = datetime.fromtimestamp(hour, ZoneInfo(zone))
        if local.weekday() == 6 and 1 <= local.hour < 3:
            return 1
        return 2 if not 6 <= local.hour < 22 else 3 if local.weekday() >= 5 else 4

    lab.wait_billed_through(end)
    assert lab.amounts("hour") == {rfc3339(hour): expected(hour) for hour in range(first, end, HOUR)}
