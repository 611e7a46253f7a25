"""The pipeline against a second, plain reading of the definitions."""

import json
import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from unittest import mock
from zoneinfo import ZoneInfo

import pytest

from serpmart.engines import lanes
from tests.oracle.facts import Facts, metric_date
from tests.oracle.logs import group
from tests.oracle.mart import search_daily
from tests.oracle.random_logs import BOT_SERPS_PER_DAY, SETTINGS, TIMEZONE, random_logs
from tests.support import Shop
from tests.warehouses import is_same

pytestmark = pytest.mark.slow

# Rows are matched by what was logged, as the oracle knows nothing of the pipeline's own ids.
SERP_NAMES = """
    with names as (select serp_id, concat_ws(' ', search_id, epoch_ms(searched_at), user_id) as name from fct_serp)
"""


def millis(row):
    return (row.at - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)


def name(serp):
    return serp and " ".join(filter(None, [serp.search_id, str(millis(serp)), serp.user]))


def event_name(event):
    parts = [event.event_id, event.type, event.item_id, str(millis(event)), event.user]
    return " ".join(filter(None, [*parts, event.kind == "conversion" and str(round(event.revenue))]))


def run_random_logs(root, seed, groups=300):
    logs = random_logs(seed, groups)
    shop = Shop(root, **SETTINGS)
    for folder, rows in logs.items():
        shop.deliver(folder, rows)
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop, Facts(logs, TIMEZONE, BOT_SERPS_PER_DAY)


def run_late_files(root, seed, groups=60):
    """A run for each night, where every other day lacks some rows of each kind. Those come later, in random order."""
    logs, chance = random_logs(seed, groups), random.Random(seed)
    shop = Shop(root, **SETTINGS)
    shop.deliver("items", logs["items"])
    served = {row["search_id"]: row["searched_at"] for row in reversed(logs["searches"])}
    deliveries = defaultdict(lambda: defaultdict(list))
    for folder in ("searches", "events", "impressions"):
        for row in logs[folder]:
            logged = row.get("searched_at") or row.get("occurred_at") or served[row["search_id"]]
            day = min(datetime.fromisoformat(logged).astimezone(ZoneInfo(TIMEZONE)).date(), date(2026, 3, 31))
            deliveries[day.day % 2 == seed % 2 and chance.random() < 0.1, day][folder].append(row)
    late = [key for key in sorted(deliveries) if key[0]]
    chance.shuffle(late)
    for key in [*sorted(deliveries.keys() - late), *late]:
        for folder, rows in deliveries[key].items():
            shop.deliver(folder, rows)
        report = shop.run()
    assert report.is_ok, report.summary()
    return shop, Facts(logs, TIMEZONE, BOT_SERPS_PER_DAY)


@pytest.fixture(scope="module", params=["random logs", "a day at a time", "late files", "fortnight"])
def case(request, tmp_path_factory):
    if request.param == "late files":
        return run_late_files(tmp_path_factory.mktemp("late"), seed=1)
    if request.param == "random logs":
        return run_random_logs(tmp_path_factory.mktemp("oracle"), seed=0)
    if request.param == "a day at a time":
        with mock.patch.object(lanes, "_LARGEST_BATCH", 0):  # as large days are built
            return run_random_logs(tmp_path_factory.mktemp("days"), seed=2, groups=150)
    shop = request.getfixturevalue("fortnight")
    logs = {
        folder: json.loads(shop.simulation.frame(folder).convert_dtypes().to_json(orient="records", date_format="iso"))
        for folder in ("searches", "events", "impressions", "items")
    }
    return shop, Facts(logs, shop.scenario.timezone)


def assert_same(rows, expected, columns):
    """Each row begins with its key, and `expected` has the rest of it by that key."""
    found = {key: values for key, *values in rows}
    assert len(found) == len(rows), "a key is repeated"
    faults = [f"{key} is missing" for key in expected.keys() - found.keys()]
    faults += [f"{key} is not expected" for key in found.keys() - expected.keys()]
    faults += [
        f"{key}: {column} is {value!r}, not {wanted!r}"
        for key in found.keys() & expected.keys()
        for column, value, wanted in zip(columns, found[key], expected[key], strict=True)
        if not is_same(value, wanted)
    ]
    assert not faults, f"{len(faults)} differences in {len(expected)} rows:\n" + "\n".join(sorted(faults)[:25])


def assert_table(shop, source, key, expected, columns):
    """`columns` maps an SQL expression to the function that gives it from an oracle's row."""
    rows = shop.rows(f"{SERP_NAMES} select {key}, {', '.join(columns)} from {source}")
    assert_same(rows, {key: [read(row) for read in columns.values()] for key, row in expected.items()}, columns)


def test_serps(case):
    shop, facts = case
    source = "fct_serp as s join names using (serp_id) left join names as firsts on firsts.serp_id = s.first_serp_id"
    columns = {
        "search_date": lambda serp: serp.search_date,
        "firsts.name": lambda serp: name(serp.first),
        "user_id": lambda serp: serp.user,
        "query": lambda serp: serp.query,
        "page": lambda serp: serp.page,
        "shown_items": lambda serp: serp.length,
        "is_zero_hit": lambda serp: serp.is_zero_hit,
        "is_bot": lambda serp: serp.is_bot,
        "is_superseded": lambda serp: serp.is_superseded,
        "is_failed": lambda serp: serp.is_failed,
    }
    assert_table(shop, source, "names.name", {name(serp): serp for serp in facts.serps}, columns)


def test_sessions_hold_the_same_pages(case):
    """A logged id that starts anew keeps its name, so those sessions are compared in the mart alone."""
    shop, facts = case
    sessions = group(facts.serps, lambda serp: serp.session_id or serp.session).values()
    expected = {name(serp): [min(map(name, serps))] for serps in sessions for serp in serps}
    rows = shop.rows(f"""{SERP_NAMES}
        select name, min(name) over (partition by session_id) from fct_serp join names using (serp_id)
        where user_id is not null
    """)
    assert_same(rows, expected, ["the session's least page"])


def test_impressions(case):
    shop, facts = case
    expected = {
        f"{name(serp)} {shown.position}": [serp.search_date, shown.item_id, shown.is_clicked, shown.is_viewed]
        for serp in facts.serps
        for shown in serp.shown or []
    }
    columns = ["search_date", "item_id", "is_clicked", "is_viewed"]
    rows = shop.rows(f"""{SERP_NAMES}
        select concat_ws(' ', name, position), {", ".join(columns)} from fct_impression left join names using (serp_id)
    """)
    assert_same(rows, expected, columns)


EVENT_NAME = "concat_ws(' ', event_id, type, item_id, epoch_ms(occurred_at), user_id)"
CONVERSION_NAME = f"concat_ws(' ', {EVENT_NAME}, cast(round(revenue) as int))"
EVENT_COLUMNS = {
    "metric_date": metric_date,
    "user_id": lambda event: event.user,
    "name": lambda event: name(event.serp),
    "search_date": lambda event: event.serp and event.serp.search_date,
    "attribution": lambda event: event.attribution,
    "is_counted": lambda event: bool(event.serp and event.serp.is_counted),
    "if(serp_id is null, null, position)": lambda event: event.serp and event.position,
}


def test_interactions(case):
    shop, facts = case
    expected = {event_name(event): event for event in facts.of_kind("click", "action")}
    columns = EVENT_COLUMNS | {
        "if(kind = 'click', dwell_seconds, null)": lambda event: event.dwell_seconds,
        "if(kind = 'click', is_short_click, null)": lambda event: event.is_short_click,
    }
    assert_table(shop, "fct_interaction left join names using (serp_id)", EVENT_NAME, expected, columns)


def test_conversions(case):
    shop, facts = case
    expected = {event_name(event): event for event in facts.of_kind("conversion")}
    columns = EVENT_COLUMNS | {
        "conversion_date": lambda event: event.day,
        "order_id": lambda event: event.order_id,
        "revenue": lambda event: event.revenue,
    }
    assert_table(shop, "fct_conversion left join names using (serp_id)", CONVERSION_NAME, expected, columns)


def test_search_daily(case):
    shop, facts = case
    expected = {f"{day} {surface}": row for (day, surface), row in search_daily(facts).items()}
    columns = list(next(iter(expected.values())))
    rows = shop.rows(f"select concat_ws(' ', metric_date, surface), {', '.join(columns)} from mart_search_daily")
    assert_same(rows, {key: [row[column] for column in columns] for key, row in expected.items()}, columns)
