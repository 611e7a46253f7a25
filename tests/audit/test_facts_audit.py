import subprocess
import sys

import pytest

from serpmart import audit
from serpmart.engines import open_engine
from serpmart.storage.ledger import Snapshot
from tests.audit.chunks import NO_HISTORY, Facts, day, english_in, failures, history

UNCREDIT = "update fct_interaction set serp_id = null, search_date = null, is_counted = false, is_shown = false"


def uncredited(facts, where, **columns):
    facts.sql(UNCREDIT + "".join(f", {name} = {value}" for name, value in columns.items()) + f" where {where}")


def test_importing_the_audit_is_light():
    code = "import sys, serpmart.audit; print({'great_expectations', 'pandas', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_sound_facts_pass_quietly_and_leave_no_files(shop, capfd):
    facts = Facts(shop).derive()
    results = facts.check(history(shop.workspace, [day(-2), day(-1), day(0)], searches=200, clicks=100))
    assert {result.day for result in results} == set(facts.days)
    assert [result for result in results if not result.passed] == []
    assert capfd.readouterr() == ("", "")
    left = [path for path in shop.root.rglob("*") if path.is_file() and shop.workspace.state not in path.parents]
    assert {path.suffix for path in left} == {".yml", ".parquet"}


def test_each_broken_day_is_blocked_alone(shop):
    facts = Facts(shop, days=9).derive()
    facts.sql("""
        update fct_impression set position = 2 where serp_id = 0 and position = 3;
        update fct_impression set position = position - 3 where search_date = '2026-12-02';
        delete from fct_impression where serp_id = 400 and position = 3;
        update fct_impression set serp_id = -1 where serp_id = 600;
        update fct_interaction set event_key = 800 where event_key = 802;
        update run_row_count set rows_stored = 201 where metric_date = '2026-12-06' and input = 'searches';
        update fct_search set clicks = 2 where first_serp_id = 1200;
        update fct_search set first_serp_id = null where first_serp_id = 1400""")
    results = facts.check()
    blocked = failures(results)
    assert set(blocked) == {
        (1, "keys_are_unique"),
        (2, "positions_start_at_one"),
        (3, "facts_agree"),
        (4, "facts_agree"),
        (5, "keys_are_unique"),
        (6, "facts_match_raw_counts"),
        (7, "facts_agree"),
        (8, "keys_are_present"),
    }
    assert "fct_impression" in blocked[1, "keys_are_unique"]
    assert blocked[2, "positions_start_at_one"].startswith("600 impressions")
    assert "201 searches stored against 200 kept" in blocked[6, "facts_match_raw_counts"]
    in_japanese = failures(results, text="message_ja")
    assert "取り込み201行に対して採用200行" in in_japanese[6, "facts_match_raw_counts"]
    assert english_in(in_japanese.values()) == []


def test_the_key_of_long_pages_is_proved_exactly(shop):
    facts = Facts(shop, days=2, searches=4, items=200).derive()
    facts.sql("update fct_impression set position = 63 where serp_id = 5 and position = 125")
    assert set(failures(facts.check())) == {(2, "keys_are_unique")}


def test_a_repeated_page_is_found(shop):
    facts = Facts(shop, days=2, searches=4).derive()
    facts.sql("insert into fct_serp select * replace (false as is_counted) from fct_serp where serp_id = 5")
    assert failures(facts.check())[2, "keys_are_unique"] == "1 rows repeat another's key, in fct_serp."


def test_odd_logged_values_and_traffic_only_warn(shop):
    facts = Facts(shop, days=1)
    uncredited(facts, "event_key < 60", seconds_from_serp="null")
    facts.sql("""
        update fct_serp set latency_ms = -1, total_hits = -1 where serp_id = 1;
        update fct_serp set is_bot = true, is_counted = false where serp_id % 2 = 1;
        update fct_interaction set dwell_seconds = 1e9, position = 0 where event_key = 100""")
    results = facts.derive().check(history(shop.workspace, [day(-2), day(-1), day(0)], searches=900, clicks=450))
    assert failures(results) == {}
    assert {check for _, check in failures(results, "warn")} == {
        "latency_is_plausible",
        "hits_are_not_negative",
        "dwell_is_plausible",
        "positions_start_at_one",
        "few_bots",
        "few_orphan_clicks",
        "volume_is_near_usual",
    }


def test_a_stopped_feed_is_judged_by_earlier_days_of_the_ledger(shop):
    facts = Facts(shop)
    # Day 2 has no clicks. Day 3 has two of its own, and thirty that spilled over from the night before.
    facts.sql("delete from fct_interaction where event_key >= 200 and event_key not in (400, 402)")
    facts.derive().sql("""
        update run_event_type set events = 32 where metric_date = '2026-12-03';
        update run_row_count set rows_stored = 32, rows_kept = 32 where metric_date = '2026-12-03' and input = 'events'
        """)
    stopped = {(2, "click_feed_is_running"), (3, "click_feed_is_running")}
    assert set(failures(facts.check(history(shop.workspace, [day(1)], 200, 100)))) == stopped
    assert set(failures(facts.check(history(shop.workspace, [day(-300)], 200, 100)))) == stopped
    assert failures(facts.check(history(shop.workspace, [day(4)], 200, 100))) == {}, "only later days have clicks"
    assert failures(facts.check(history(shop.workspace, [day(1)], 200, 10))) == {}, "too few to rule out chance"


def test_a_small_day_with_no_events_at_all_is_blocked(shop):
    """14 clicks are usual. With a variance of three times the mean, 0 has a chance of 3 ** -7, or 1 in 2,187."""
    facts = Facts(shop, days=2, searches=50)
    facts.sql("delete from fct_interaction where event_key > 0; update fct_interaction set kind = 'action'")
    results = facts.derive().check(history(shop.workspace, [day(-n) for n in range(7)], 50, 14))
    assert set(failures(results)) == {(2, "click_feed_is_running")}
    assert failures(facts.check(history(shop.workspace, [day(-n) for n in range(7)], 50, 12))) == {}, "1 in 729"


@pytest.mark.parametrize(
    ("change", "is_blocked"),
    [
        ("user_id = 'u' || serp_id % 10", False),
        ("user_id = 'u' || serp_id % 11", True),
        ("user_id = null", True),
        ("user_id = 'kiosk', searched_at = searched_at + to_hours(serp_id % 11)", True),
    ],
)
def test_a_day_with_no_events_needs_enough_visits_to_be_blocked(shop, change, is_blocked):
    """Half of the visits have no click, and 2 ** 11 is the first power over 2,000."""
    facts = Facts(shop, days=1, searches=50)
    facts.sql(f"delete from fct_interaction; update fct_serp set {change}")
    assert bool(failures(facts.derive().check(history(shop.workspace, [day(0)], 50, 40)))) == is_blocked


def test_typing_does_not_hide_a_stopped_feed(shop):
    """Each search takes six requests. The usual is 100 clicks, so day 2 has 8% of it."""
    facts = Facts(shop, days=2, searches=1200)
    facts.sql("""
        update fct_serp set is_counted = serp_id % 6 = 0, is_superseded = serp_id % 6 > 0;
        delete from fct_interaction where event_key % 12 > 0 or event_key >= 1200 + 8 * 12""")

    results = facts.derive().check(history(shop.workspace, [day(0)], 1200, 100))

    assert set(failures(results)) == {(2, "click_feed_is_running")}
    assert [result.observed for result in results if result.check == "click_feed_is_running"] == [1, 0.08]


def test_a_floor_on_the_clicks_is_a_setting(shop):
    facts = Facts(shop, days=1, searches=100)
    facts.sql("delete from fct_interaction")
    usual = history(shop.workspace, [day(0)], 100, 40)
    assert set(failures(facts.derive().check(usual))) == {(1, "click_feed_is_running")}
    shop.configure(audit={"min_clicks": 50})
    assert failures(facts.check(usual)) == {}


def test_small_days_warn_only_beyond_chance(shop):
    """60 pages are usual. Day 1 has one failure in 5 pages, and day 2 has 30 in 60."""
    facts = Facts(shop, days=2, searches=60)
    facts.sql("""
        delete from fct_serp where serp_id between 5 and 59;
        delete from fct_impression where serp_id between 5 and 59;
        delete from fct_interaction where serp_id between 5 and 59;
        update fct_serp set is_failed = true, is_counted = false where serp_id % 2 = 1 and serp_id > 1""")
    results = facts.derive().check(history(shop.workspace, [day(-2), day(-1), day(0)], 60, 30))
    assert set(failures(results, "warn")) == {(1, "volume_is_near_usual"), (2, "few_failures")}


def test_unmatched_clicks_name_their_cause(shop):
    facts = Facts(shop, days=8)
    uncredited(facts, "metric_date = '2026-12-01'", seconds_from_serp=5 - 5.5 * 3600)
    facts.sql("update fct_interaction set seconds_from_serp = 5 + 8 * 3600 where metric_date = '2026-12-02'")
    uncredited(
        facts, "metric_date in ('2026-12-03', '2026-12-05', '2026-12-06', '2026-12-07')", seconds_from_serp="null"
    )
    uncredited(facts, "metric_date = '2026-12-04'", seconds_from_serp="null", search_id="null")
    facts.sql("""
        delete from fct_serp where search_date in ('2026-12-05', '2026-12-06');
        delete from fct_impression where search_date in ('2026-12-05', '2026-12-06');
        update fct_interaction set occurred_at = occurred_at - interval 11 hour where metric_date = '2026-12-06';
        delete from fct_interaction where metric_date = '2026-12-07' and event_key % 20 > 0;
        update fct_interaction set seconds_from_serp = 1800 + event_key % 200 * 100 where metric_date = '2026-12-08'""")
    results = facts.derive().check()
    blocked = {number: message for (number, _), message in failures(results).items()}
    # Day 6 has only the hour after midnight, day 7 too few clicks, and day 8 clicks that are slow but not in step.
    assert set(blocked) == {1, 2, 3, 4, 5}
    assert "5.5-hour time-zone offset" in blocked[1] and "before their searches" in blocked[1]
    assert "8-hour time-zone offset" in blocked[2] and "after their searches" in blocked[2]
    assert "ids differ" in blocked[3]
    assert "no search_id" in blocked[4]
    assert "searches file is missing" in blocked[5]
    in_japanese = failures(results, text="message_ja")
    assert "検索の5.5時間前" in in_japanese[1, "clicks_match_searches"]
    assert english_in(in_japanese.values()) == []


@pytest.mark.parametrize(("share", "is_blocked"), [(0.5, True), (0.9, False)])
def test_the_unmatched_limit_is_a_setting(shop, share, is_blocked):
    shop.configure(audit={"unmatched_click_share": share})
    facts = Facts(shop, days=1)
    uncredited(facts, "event_key < 160", seconds_from_serp="null")
    assert bool(failures(facts.derive().check())) == is_blocked


def test_clicks_under_an_unknown_name_are_pointed_out(shop):
    facts = Facts(shop, days=3, searches=10)
    facts.sql("delete from fct_interaction where search_date > '2026-12-01'")
    facts.derive().sql("""
        insert into run_event_type values
            ('2026-12-01', 'hover', null, 1, 1),
            ('2026-12-02', 'hover', null, 1, 1), ('2026-12-02', 'hit', null, 4, 4)""")
    ((check, message),) = failures(facts.check(), "warn").items()
    assert check == (2, "clicks_have_a_known_name")
    assert "named hit, hover." in message


def test_a_few_busy_users_do_not_excuse_a_missing_events_file(shop):
    facts = Facts(shop, days=1, searches=600)
    facts.sql("delete from fct_interaction; update fct_serp set user_id = 'u' || serp_id % 2")
    assert "click_feed_is_running" in str(failures(facts.derive().check(history(shop.workspace, [day(0)], 600, 250))))


def test_quality_rows_account_for_every_row(shop):
    facts = Facts(shop, days=1)
    uncredited(facts, "event_key < 8")
    facts.derive().sql("""
        insert into run_event_type values ('2026-12-01', 'hover', null, 7, 7);
        update run_row_count set rows_stored = 112, rows_kept = 107, rows_duplicate = 5, rows_conflicting = 2
        where input = 'events'""")
    snapshot = Snapshot(1, [], {(day(1), "events"): 3, (day(1), "ubi"): 1, (day(2), "events"): 9})
    results = facts.check(snapshot)
    with open_engine(shop.workspace.settings, shop.root) as engine:
        rows = audit.quality_rows(engine, facts.chunk(), results, snapshot)
    assert not rows.duplicated(list(audit.QUALITY_TABLE.key)).any()
    inputs = rows[rows.check_type == "rows"].set_index("table_name")
    fates = ["rows_read", "rows_kept", "rows_duplicate", "rows_rejected", "rows_conflicting", "rows_unattributed"]
    assert inputs.loc["events", fates].tolist() == [115, 107, 5, 3, 2, 4]
    assert inputs.rows_read.to_dict() == {"events": 115, "searches": 200, "ubi": 1}
    assert rows[rows.event_kind == "unknown"][["check_name", "events"]].to_numpy().tolist() == [["hover", 7]]
    checks = rows[rows.check_type == "expectation"]
    assert len(checks) == len(results)
    assert checks[~checks.passed][["check_name", "observed"]].to_numpy().tolist() == [["repeats_agree", 2]]


def test_a_page_that_is_left_out_is_counted_under_one_reason(shop):
    """Ten pages have each of the eight mixes of the three flags."""
    facts = Facts(shop, days=1, searches=80)
    facts.sql("""
        update fct_serp set is_failed = serp_id & 1 > 0, is_bot = serp_id & 2 > 0, is_superseded = serp_id & 4 > 0,
            is_counted = serp_id & 7 = 0""")
    with open_engine(shop.workspace.settings, shop.root) as engine:
        rows = audit.quality_rows(engine, facts.derive().chunk(), [], NO_HISTORY)
    reasons = rows[rows.check_type == "rows"].set_index("table_name")[["rows_failed", "rows_bot", "rows_typing"]]
    assert reasons.loc["searches"].tolist() == [40, 20, 10]
    assert reasons.loc["events"].isna().all()
