from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from zoneinfo import ZoneInfo, available_timezones

import pytest

from serpmart.base.errors import UsageError
from serpmart.config import load_settings
from serpmart.orchestration.run_days import (
    RunDay,
    first_picked_day,
    label_moment,
    last_picked_day,
    next_nightly_day,
    run_day,
)

TOKYO, LOS_ANGELES = ZoneInfo("Asia/Tokyo"), ZoneInfo("America/Los_Angeles")
ZONES = [ZoneInfo(name) for name in sorted(available_timezones())]
# Winter, summer, and the days on which clocks change in the US, Chile (at midnight) and Europe.
DAYS = [date(2026, 12, 1), date(2026, 7, 1), date(2026, 3, 8), date(2026, 9, 6), date(2026, 10, 25)]


def utc(text):
    return datetime.fromisoformat(text).astimezone(UTC)


def as_the_form_sends(day, browser):
    ends = (time(), time(23, 59), time(23, 59, 59, 999_000))
    return [datetime.combine(day, clock, browser).astimezone(UTC) for clock in ends]


def is_supported(browser, day):
    return -10 <= datetime.combine(day, time(12), browser).utcoffset() / timedelta(hours=1) < 14


@pytest.mark.parametrize("name", ["UTC", "Asia/Tokyo", "America/Los_Angeles", "Pacific/Auckland", "Asia/Kathmandu"])
def test_the_day_picked_is_the_day_built_in_any_browser(name):
    workspace = ZoneInfo(name)
    for browser, day in product(ZONES, DAYS):
        if is_supported(browser, day):
            start, *ends = as_the_form_sends(day, browser)
            assert first_picked_day(start, workspace) == day, browser
            assert {last_picked_day(end, workspace) for end in (start, *ends)} == {day}, browser
            assert label_moment(day).astimezone(browser).date() == day


def test_a_browser_in_the_workspace_zone_is_right_even_beside_the_date_line():
    for zone, day in product(ZONES, DAYS):
        start, *ends = as_the_form_sends(day, zone)
        assert {first_picked_day(start, zone), *(last_picked_day(end, zone) for end in ends)} == {day}, zone


def test_a_time_that_is_no_midnight_is_read_on_the_workspace_clock():
    moment = utc("2026-12-01T20:07:00Z")
    assert first_picked_day(moment, TOKYO) == last_picked_day(moment, TOKYO) == date(2026, 12, 2)


@pytest.mark.parametrize(
    ("kind", "logical_date", "zone", "day", "restates"),
    [
        ("scheduled", "2026-12-09T00:00+09:00", TOKYO, 9, True),
        ("backfill", "2026-12-03T00:00+09:00", TOKYO, 3, False),
        ("backfill", "2026-12-03T00:00+09:00", LOS_ANGELES, 3, False),  # made before the zone was changed
        ("manual", None, TOKYO, 9, True),
        ("manual", None, LOS_ANGELES, 8, True),
        ("manual", "2026-12-09T17:00Z", TOKYO, 9, True),
        ("manual", "2026-12-03T00:00Z", LOS_ANGELES, 3, False),
        ("manual", "2026-12-03T16:00Z", TOKYO, 4, False),
        ("manual", "2026-12-03T12:00Z", ZoneInfo("UTC"), 3, False),
    ],
)
def test_the_day_of_a_run_begun_at_2_in_tokyo_on_the_10th(kind, logical_date, zone, day, restates):
    found = run_day(kind, logical_date and utc(logical_date), utc("2026-12-10T02:00+09:00"), zone)
    assert found == RunDay(date(2026, 12, day), restates)


@pytest.mark.parametrize(
    ("now", "last_day", "expected"),
    [("10T01:59", None, 8), ("10T02:00", None, 9), ("10T01:59", 8, 9), ("10T23:00", 9, 10), ("10T09:00", 2, 9)],
)
def test_the_next_nightly_day(now, last_day, expected):
    found = next_nightly_day(utc(f"2026-12-{now}+09:00"), time(2), TOKYO, last_day and date(2026, 12, last_day))
    assert found == date(2026, 12, expected)


def test_a_time_that_yaml_takes_for_a_number_is_refused(tmp_path):
    settings = tmp_path / "serpmart.yml"
    settings.write_text("schedule: {at: '5:30'}")
    assert load_settings(settings).schedule.at == time(5, 30)
    settings.write_text("schedule:\n  at: 5:30")
    with pytest.raises(UsageError, match="in quotes"):
        load_settings(settings)
