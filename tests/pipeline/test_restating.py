from datetime import date

import pytest

from serpmart import pipeline
from serpmart.base.errors import UsageError
from serpmart.pipeline.status import status
from tests.support import at, event, search


def day(number):
    return date(2026, 12, number)


def searches_on(*days):
    return [search(f"s{n}", at("13:00", day=n), user=f"u{n}") for n in days]


def click_on(number):
    return event("click", at("13:01", day=number), user=f"u{number}", search_id=f"s{number}")


def test_a_late_click_restates_its_day_and_only_the_days_near_it(shop):
    shop.deliver("searches", searches_on(*range(1, 15)))
    shop.deliver("events", [click_on(1), click_on(14)])
    shop.run()
    assert shop.rows("select ctr from mart_search_daily where metric_date = '2026-12-07'") == [(0,)]
    assert shop.rows("select max(metric_date) from mart_day_status where is_final") == [(day(12),)]

    shop.deliver("events", [click_on(7)])
    restated = shop.run().published

    assert shop.rows("select ctr from mart_search_daily where metric_date = '2026-12-07'") == [(1,)]
    assert day(7) in restated
    assert set(restated) <= {day(n) for n in range(6, 11)}
    assert shop.run().published == []


def test_dates_build_those_days_alone_and_an_edit_waits_for_a_backfill(shop):
    shop.deliver("searches", searches_on(1, 2, 3))

    report = shop.run(day(2), day(4))

    assert (report.published, report.empty) == ([day(2), day(3)], [day(4)])
    assert shop.rows("select metric_date, ctr from mart_search_daily order by 1") == [(day(2), None), (day(3), None)]
    shop.configure(definitions={"bot_serps_per_day": 5})
    found = status(shop.workspace)
    assert (found.waiting, found.outdated) == ([day(1)], [day(2), day(3)])
    assert "ctr" in found.unfilled["click events"]


def test_a_build_from_older_logs_never_replaces_a_newer_one(shop):
    shop.deliver("searches", searches_on(1))
    pipeline.ingest_logs(shop.workspace)
    (older,) = pipeline.plan(shop.workspace)
    shop.deliver("events", [click_on(1)])
    shop.run()

    pipeline.build_chunk(shop.workspace, older)

    assert shop.rows("select ctr from mart_search_daily") == [(1,)]
    assert list((shop.root / ".serpmart" / "runs").iterdir()) == []


def test_a_change_of_zone_moves_searches_without_doubling_them(shop):
    shop.deliver("searches", [search("s", "2026-12-01T20:00:00Z")])
    shop.run()

    shop.configure(timezone="Asia/Tokyo")
    shop.run()

    assert shop.rows("select metric_date, searches from mart_search_daily") == [(day(2), 1)]
    assert shop.rows("select metric_date from mart_day_status") == [(day(2),)]


def test_rows_that_spill_past_midnight_do_not_stand_for_the_days_logs(shop):
    shop.deliver("searches", searches_on(1, 2))
    shop.deliver("events", [click_on(1), event("click", at("00:01", day=2))])
    pipeline.ingest_logs(shop.workspace)

    assert pipeline.missing_logs(shop.workspace, day(1)) == []
    (missing,) = pipeline.missing_logs(shop.workspace, day(2))
    assert "events" in missing


def test_a_backward_range_is_refused(shop):
    with pytest.raises(UsageError, match="after the last"):
        shop.run(day(2), day(1))


def test_a_day_is_not_final_until_it_is_built_with_the_logs_that_make_it_so(shop):
    shop.deliver("searches", searches_on(1))
    shop.deliver("events", [click_on(1)])
    shop.run()
    shop.deliver("searches", searches_on(2, 3))
    shop.deliver("events", [click_on(2), click_on(3)])
    final_days = "select metric_date from mart_day_status where is_final"

    shop.run(day(3), day(3))
    assert shop.rows(final_days) == []
    shop.run()
    assert shop.rows(final_days) == [(day(1),)]


def test_a_blocked_day_is_tried_again_after_an_edit_to_a_suite_in_a_subfolder(shop):
    suite = shop.workspace.suites / "team" / "fct_serp.yml"
    suite.parent.mkdir(parents=True)
    check = "expectations: [{type: expect_column_values_to_not_be_null, kwargs: {column: ranker}, severity: %s}]"
    suite.write_text(check % "block")
    shop.deliver("searches", searches_on(1))
    assert list(shop.run().blocked) == [day(1)]

    suite.write_text(check % "warn")

    assert shop.run().published == [day(1)]
