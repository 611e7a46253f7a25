"""How many shown items are in the catalogue and the blocklist. Ids that never match would hide blocked items."""

import pandas as pd

from serpmart.audit.summary import Summary
from serpmart.base.days import day_end, day_start
from serpmart.base.tables import Column
from serpmart.config import Settings

MATCH_COLUMNS = (
    Column("shown_items", "bigint", "Distinct items shown. 0 without a catalogue or a blocklist."),
    Column("catalogue_matches", "double", "Those in the day's catalogue. NULL without one, like the next two."),
    Column("catalogue_match_share", "double", "Their share."),
    Column("catalogue_near_misses", "double", "Shown items that the catalogue has but for zeros or case."),
    Column("catalogue_example", "string", "One of them."),
    Column("blocklist_matches", "double", "Shown items on the day's blocklist. NULL without one, like the next."),
    Column("blocklist_near_misses", "double", "Shown items that the blocklist has but for zeros or case."),
    Column("blocklist_example", "string", "One of them."),
    Column("unknown_blocked_ids", "double", "Blocklist ids that the catalogue lacks. NULL without both."),
    Column("unknown_blocked_example", "string", "One of them."),
)

_SHOWN = "select distinct metric_date, item_id from mart_item_daily where impressions > 0"


def add_item_matches(summary: Summary, settings: Settings) -> None:
    engine, zone = summary.engine, settings.zone
    lists = {"catalogue": "ref_items", "blocklist": "ref_blocked_items"}
    lists = {name: table for name, table in lists.items() if len(engine.frame(f"select 1 from {table} limit 1"))}
    if not lists:
        return
    bounds = [(day, day_start(day, zone), day_end(day, zone)) for day in summary.days]
    engine.put("audited_days", pd.DataFrame(bounds, columns=["metric_date", "start_us", "end_us"]))
    engine.cache("audited_items", _SHOWN)
    summary.add("select metric_date, count(*) as shown_items from audited_items group by metric_date")
    for name, table in lists.items():
        summary.add(_matches(name, table))
    if len(lists) == 2:
        summary.add(_unknown_blocked_ids())
    for figures in summary.days.values():
        if figures["catalogue_matches"] is not None:
            figures["catalogue_match_share"] = figures["catalogue_matches"] / figures["shown_items"]


def _in_force(table: str) -> str:
    return f"{table}.valid_from_us < days.end_us and {table}.valid_to_us > days.start_us"


def _days_with(table: str) -> str:
    return f"select * from audited_days as days where exists (select 1 from {table} where {_in_force(table)})"


def _bare(item_id: str) -> str:
    return f"trim(leading '0' from lower({item_id}))"


def _matches(name: str, table: str) -> str:
    return f"""
        with shown as (
            select days.*, items.item_id
            from audited_items as items join ({_days_with(table)}) as days on days.metric_date = items.metric_date
        ),
        compared as (
            select days.metric_date, days.item_id, min({table}.item_id) as listed_id,
                count(*) filter (where {table}.item_id = days.item_id) > 0 as is_match
            from shown as days
            left join {table} on {_bare(f"{table}.item_id")} = {_bare("days.item_id")} and {_in_force(table)}
            group by days.metric_date, days.item_id
        )
        select metric_date, count(*) filter (where is_match) as {name}_matches,
            count(listed_id) filter (where not is_match) as {name}_near_misses,
            min('登録は ' || listed_id || '、表示は ' || item_id) filter (where not is_match) as {name}_example_ja,
            min(listed_id || ' is listed and ' || item_id || ' was shown') filter (where not is_match) as {name}_example
        from compared group by metric_date"""


def _unknown_blocked_ids() -> str:
    return f"""
        select days.metric_date, count(distinct blocked.item_id) as unknown_blocked_ids,
            min(blocked.item_id) as unknown_blocked_example
        from ({_days_with("ref_items")}) as days
        join ref_blocked_items as blocked on {_in_force("blocked")}
        left join ref_items as items on items.item_id = blocked.item_id and {_in_force("items")}
        where items.item_id is null
        group by days.metric_date"""
