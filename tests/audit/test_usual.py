import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from serpmart import pipeline
from serpmart.audit.usual import Usual, history
from serpmart.engines import open_engine
from serpmart.ingest.removal.expiry import drop_rows
from serpmart.storage.ledger import Ledger
from tests.audit.chunks import Facts, day
from tests.support import at, event, search


def ingested(shop):
    assert not pipeline.ingest_logs(shop.workspace)["refused"]
    return Ledger(shop.workspace).snapshot()


def usual(shop, days):
    with open_engine(shop.workspace.settings, shop.root) as engine:
        found = Usual(shop.workspace, ingested(shop), engine)
        return {feed: history(found.volumes(feed), days) for feed in ("searches", "clicks")}


def test_a_normal_day_passes_after_days_of_heavy_redelivery(shop):
    """Every day has 200 searches and 8 clicks. Before, the searches came three times and the clicks forty."""
    times = [at("12:00", day=number, seconds=n) for number in (-2, -1, 0) for n in range(200)]
    shop.deliver("searches", [search(when, when) for when in times] * 3)
    clicks = [event("click", when, search_id=when) for when in times[::25]]
    shop.deliver("events", clicks * 39)
    shop.deliver("events", clicks)
    facts = Facts(shop, days=1)
    facts.sql("delete from fct_interaction where event_key >= 16")

    results = facts.derive().check(ingested(shop))

    assert [result.message for result in results if not result.passed] == []
    assert [result.observed for result in results if result.check == "volume_is_near_usual"] == [1]


def test_volumes_are_the_distinct_rows_of_each_local_day_however_they_came(shop):
    chance, zone = random.Random(2), ZoneInfo("Asia/Kathmandu")
    shop.configure(timezone=zone.key)
    moments = [datetime(2026, 12, 1, tzinfo=zone) + timedelta(minutes=m) for m in chance.sample(range(20 * 1440), 900)]
    moments += [datetime(2026, 12, 11, tzinfo=zone) + timedelta(microseconds=step) for step in (-1, 0)]
    stamps = {m: chance.choice([m.astimezone(UTC), m.replace(tzinfo=None)]).isoformat() for m in moments}
    # Every fourth day has events, but no click.
    clicked = {moment for moment in moments[::2] if moment.day % 4}
    logs = {
        "searches": [search(stamp, stamp) for stamp in stamps.values()],
        "events": [
            event("click" if moment in clicked else "hover", stamp, event_id=chance.choice([stamp, None]))
            for moment, stamp in stamps.items()
        ],
    }
    for share in (300, 300, len(moments)):
        for log, rows in logs.items():
            shop.deliver(log, chance.sample(rows, share) + chance.choices(rows, k=200))
        found = usual(shop, [day(21)])

    searches, clicks = (Counter(moment.date() for moment in each) for each in (moments, clicked))
    assert found["clicks"] == {each: clicks[each] for each in sorted(clicks)[-14:]}
    assert found["searches"] == {each: searches[each] for each in sorted(searches)[-14:]}

    drop_rows(shop.workspace, day(30), 2**62, day(30))
    assert usual(shop, [day(21)]) == found


def test_rows_that_only_share_an_id_all_count(shop):
    users = [f"u{n}" for n in range(5)]
    pages = [search("s", at("09:00"), user) for user in users] + [search("s", at("09:00"), filters="red")]
    shop.deliver("searches", pages * 2)
    shop.deliver("events", [event("click", at("09:01"), user=user, event_id="e") for user in users[:2]] * 2)
    assert usual(shop, [day(2)]) == {"searches": {day(1): 6}, "clicks": {day(1): 2}}


def days_that_expect(shop, feed, name, days_with_it):
    days = range(1, 29)
    shop.deliver("searches", [search(f"s{number}", at("09:00", number)) for number in days])
    shop.deliver("events", [event(name, at("10:00", number)) for number in days_with_it])
    with open_engine(shop.workspace.settings, shop.root) as engine:
        forecasts = Usual(shop.workspace, ingested(shop), engine).forecasts(feed, {day(number): 1 for number in days})
    return [each.day for each in forecasts]


@pytest.mark.parametrize(
    ("feed", "name", "days_with_it", "expected"),
    [
        ("actions", "share", [5], []),
        ("actions", "share", [1], []),
        ("clicks", "click", [5], []),
        # Day 22 is the first on which only 7 of the 14 earlier days had any.
        ("conversions", "purchase", range(1, 15), range(3, 22)),
        ("clicks", "click", range(1, 15), range(2, 29)),
    ],
)
def test_a_feed_is_expected_only_if_most_earlier_days_had_it(shop, feed, name, days_with_it, expected):
    assert days_that_expect(shop, feed, name, days_with_it) == list(expected)


def test_nothing_is_predicted_for_a_weekday_that_never_has_orders(shop):
    days = range(1, 21)
    shop.deliver("searches", [search(f"s{number}", at("09:00", number)) for number in days])
    shop.deliver("events", [event("purchase", at("10:00", number)) for number in days if number % 7])
    with open_engine(shop.workspace.settings, shop.root) as engine:
        forecasts = Usual(shop.workspace, ingested(shop), engine).forecasts("conversions", {day(20): 1, day(21): 1})
    assert {each: forecast.mean for each, forecast in forecasts.items()} == {day(20): 1}
