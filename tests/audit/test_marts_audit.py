from serpmart.base.days import day_start
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.service.search_daily import marts
from serpmart.storage.reference import REFERENCE_TABLES
from tests.audit.chunks import Facts, day, failures

ITEMS = Table("mart_item_daily", "", (METRIC_DATE, Column("item_id", "string"), Column("impressions", "bigint")))


def test_marts_are_held_to_their_declarations_and_the_facts(shop):
    shop.configure(metrics={"mine": {"numerator": "clicks"}})
    table = marts(shop.workspace.settings)[0].table
    facts = Facts(shop, days=8).derive()
    totals = "200 as searches, 600 as impressions, 100 as item_views"
    facts.add(table, f"select distinct search_date as metric_date, surface, {totals} from fct_serp")
    facts.sql("""
        insert into mart_search_daily (metric_date, surface) values ('2026-12-01', 'search'), ('2026-12-02', null);
        update mart_search_daily set mean_hits = 'nan' where metric_date = '2026-12-03';
        update mart_search_daily set item_views = 99 where metric_date = '2026-12-04';
        update mart_search_daily set ctr = 1.5 where metric_date = '2026-12-05';
        update mart_search_daily set mine = 'inf' where metric_date = '2026-12-06';
        update mart_search_daily set mine = 7, mean_hits = 7 where metric_date = '2026-12-07'""")
    results = facts.check(tables=[table])
    blocked = failures(results)
    assert set(blocked) == {
        (1, "keys_are_unique"),
        (3, "values_are_numbers"),
        (4, "marts_match_facts"),
        (5, "ctr_is_a_share"),
    }
    assert "mart_search_daily.mean_hits" in blocked[3, "values_are_numbers"]
    warned = {(2, "keys_are_present"), (5, "ratios_are_in_range"), (6, "ratios_are_in_range")}
    assert set(failures(results, "warn")) == warned


def test_matches_with_the_catalogue_and_blocklist_are_reported_and_lost_zeros_named(shop):
    facts = Facts(shop, days=2, searches=2)
    shown = "unnest(['007', '0042', 'a5', '900']) as item_id, 1 as impressions"
    facts.add(ITEMS, f"select metric_date, {shown} from (select distinct search_date as metric_date from fct_serp)")
    second = day_start(day(2), shop.workspace.settings.zone)
    for table, ids, start in (("ref_items", ["007", "0042", "a5"], 0), ("ref_blocked_items", ["7", "a5"], second)):
        rows = f"select unnest({ids}) as item_id, {start} as valid_from_us, {2**62} as valid_to_us"
        facts.add(REFERENCE_TABLES[table], rows)
    results = facts.check(tables=[ITEMS])
    observed = {(result.day.day, result.check): result.observed for result in results}
    assert [observed[n, "shown_items_in_catalogue"] for n in (1, 2)] == [3, 3]
    assert [observed[n, "shown_items_on_blocklist"] for n in (1, 2)] == [None, 1]
    assert observed[2, "blocked_ids_are_in_catalogue"] == 1
    warned = failures(results, "warn")
    assert set(warned) == {(n, "catalogue_covers_shown_items") for n in (1, 2)} | {(2, "blocklist_ids_keep_zeros")}
    assert "leading zeros (7 is listed and 007 was shown)" in warned[2, "blocklist_ids_keep_zeros"]
    assert "（登録は 7、表示は 007）" in failures(results, "warn", "message_ja")[2, "blocklist_ids_keep_zeros"]
    assert failures(results) == {}

    facts.sql("update ref_blocked_items set item_id = 'A5'")
    assert (
        "A5 is listed and a5 was shown" in failures(facts.check(tables=[ITEMS]), "warn")[2, "blocklist_ids_keep_zeros"]
    )
