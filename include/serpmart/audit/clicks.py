"""Figures that show whether a day's clicks match its searches, and the likely cause when they don't."""

from serpmart.audit.chance import share_beyond_chance
from serpmart.audit.summary import Figures, Summary
from serpmart.base.days import HOUR, day_start
from serpmart.base.tables import Column
from serpmart.config import Settings
from serpmart.marts.known import UNKNOWN_ITEMS

CLICK_COLUMNS = (
    Column("clicks", "bigint", "Clicks credited to the day's searches, and the day's clicks that match none."),
    Column("logged_clicks", "bigint", "Clicks made on the day, whichever day they are credited to."),
    Column("unmatched_clicks", "bigint", "Those that match no search."),
    Column("unmatched_click_share", "double", "Their share. NULL before the day's logs, or if high by chance."),
    Column("orphan_click_share", "double", "The same, for the lower limit of the warning."),
    Column("unknown_item_surfaces", "bigint", "Surfaces whose clicked items are almost never in their lists."),
    Column("unknown_item_surfaces_in", "string", "Their names."),
    Column("unlisted_click_share", "double", "The share of credited clicks on items that their page didn't list."),
    Column("click_delay_hours", "double", "The time-zone offset by which nearly all clicks follow their searches."),
    Column("possible_clicks", "bigint", "Events of unknown names. NULL without searches, or if clicks are logged."),
    Column("possible_click_names", "string", "The commonest of those names."),
    Column("likely_cause", "string", "Why clicks match no search, or come late."),
)

# Every zone is a whole number of quarter hours from UTC.
_ZONE_STEP = 900
_LEAST_OFFSET = 1800
_MOST_OFFSET = 26 * 3600
# An events file that runs this far past midnight is still the previous day's.
_SPILL = 6 * HOUR
# The limits of the checks `few_orphan_clicks` and `clicked_items_were_shown`.
_FEW_ORPHANS, _FEW_UNLISTED = 0.1, 0.5
# Up to this share of clicks can really come half an hour after their search.
_FEW_LATE = 0.2

_CLICKS = """
    select
        metric_date,
        count(*) as clicks,
        count(serp_id) as credited_clicks,
        count(seconds_from_serp) as timed_clicks,
        count(*) filter (where serp_id is null and search_id is null) as unnamed_clicks,
        count(*) filter (where serp_id is null and seconds_from_serp is not null) as mistimed_clicks,
        count(*) filter (where is_shown) as listed_clicks,
        max(unix_micros(occurred_at)) as last_click_us,
        percentile_cont(0.1) within group (order by seconds_from_serp) as quick_click_seconds,
        percentile_cont(0.5) within group (order by seconds_from_serp) as median_click_seconds
    from fct_interaction
    where kind = 'click'
    group by metric_date"""

_LOGGED_CLICKS = """
    select metric_date, sum(events) as logged_clicks, sum(unattributed) as unmatched_clicks
    from run_event_type where kind = 'click' group by metric_date"""

_UNKNOWN_NAMES = "select metric_date, type from run_event_type where kind is null order by events desc, type"
_NAMES_QUOTED = 5


def add_click_figures(summary: Summary, settings: Settings) -> None:
    """Add the figures of `CLICK_COLUMNS`. The summary must already have `serps`, `searches` and `impressions`."""
    summary.add(_CLICKS)
    summary.add(_LOGGED_CLICKS)
    for row in summary.rows(f"select search_date as metric_date, surface from ({UNKNOWN_ITEMS}) as days order by 2"):
        summary.note(row["metric_date"], "unknown_item_surfaces", 1, row["surface"])
    least, limit = settings.audit.min_clicks, settings.audit.unmatched_click_share
    for day, figures in summary.days.items():
        logged, unmatched = figures["logged_clicks"], figures["unmatched_clicks"]
        credited, timed = figures.get("credited_clicks", 0), figures.get("timed_clicks", 0)
        ends_early = figures.get("last_click_us", 0) < day_start(day, settings.zone) + _SPILL
        is_spill = ends_early and figures["serps"] * 10 < unmatched
        if logged >= least and not is_spill:
            figures["unmatched_click_share"] = share_beyond_chance(unmatched, logged, limit)
            figures["orphan_click_share"] = share_beyond_chance(unmatched, logged, _FEW_ORPHANS)
        if credited >= least and figures["impressions"] and not figures["unknown_item_surfaces"]:
            unlisted = credited - figures["listed_clicks"]
            figures["unlisted_click_share"] = share_beyond_chance(unlisted, credited, _FEW_UNLISTED)
        offset = _offset_hours(figures)
        # An offset means that nine clicks in ten are at least that late.
        if timed >= least and (offset <= 0 or share_beyond_chance(0.9 * timed, timed, _FEW_LATE)):
            figures["click_delay_hours"] = max(offset, 0)
        cause = _zone_cause(offset, settings) if offset else _other_cause(figures)
        figures["likely_cause"], figures["likely_cause_ja"] = cause


def add_possible_clicks(summary: Summary) -> None:
    """For a day with no clicks and none expected, list the unknown event names: one of them may be the click."""
    unknown = summary.rows(_UNKNOWN_NAMES)
    for day, figures in summary.days.items():
        if figures["searches"] and not (figures["expected_clicks"] or figures["clicks"] or figures["logged_clicks"]):
            names = [row["type"][:40] for row in unknown if row["metric_date"] == day]
            figures["possible_clicks"] = figures["unknown_events"]
            figures["possible_click_names"] = ", ".join(names[:_NAMES_QUOTED])


def _offset_hours(figures: Figures) -> float:
    """The time-zone offset between clicks and searches, or 0.

    People click within seconds, so with a wrong zone most delays are close to that offset.
    """
    if figures.get("timed_clicks", 0) * 2 <= figures["clicks"]:
        return 0
    quick = figures["quick_click_seconds"]
    offset = round(quick / _ZONE_STEP) * _ZONE_STEP
    is_bunched = figures["median_click_seconds"] - quick < _ZONE_STEP
    return offset / 3600 if is_bunched and _LEAST_OFFSET <= abs(offset) <= _MOST_OFFSET else 0


def _zone_cause(hours: float, settings: Settings) -> tuple[str, str]:
    return (
        f"Likely cause: a {abs(hours):g}-hour time-zone offset. Clicks are stamped {abs(hours):g} hours "
        f"{'after' if hours > 0 else 'before'} their searches, and times without a zone are being read as "
        f"{settings.timezone}. Set `timezone` in serpmart.yml to the zone that they were logged in.",
        f"タイムゾーンが{abs(hours):g}時間ずれている可能性があります。クリックの時刻が検索の{abs(hours):g}時間"
        f"{'後' if hours > 0 else '前'}になっており、タイムゾーンのない時刻は {settings.timezone} として読んでいます。"
        "serpmart.yml の timezone を、ログを記録したタイムゾーンに合わせてください。",
    )


def _other_cause(figures: Figures) -> tuple[str, str]:
    unmatched = figures["unmatched_clicks"]
    if not figures["serps"]:
        return (
            "Likely cause: the day's searches file is missing. The day is published once it arrives.",
            "この日の検索のファイルが届いていない可能性があります。届けば、この日は公開されます。",
        )
    if figures.get("mistimed_clicks", 0) * 2 > unmatched:
        return (
            "Likely cause: a wrong clock or time zone. Their search_id is known, but they are stamped too far from it, "
            f"typically {figures['median_click_seconds']:.0f} seconds.",
            "時計かタイムゾーンが誤っている可能性があります。search_id は一致しますが、検索との時刻の差が"
            f"大きすぎます（中央値は{figures['median_click_seconds']:.0f}秒）。",
        )
    if figures.get("unnamed_clicks", 0) * 2 > unmatched:
        return (
            "They have no search_id, and their user was not shown the item shortly before. Likely cause: user or item "
            "ids differ between the two logs, or their time zones do. If they are clicks from outside search, raise "
            "audit.unmatched_click_share.",
            "これらのクリックには search_id がなく、直前にそのユーザーへそのアイテムを表示した記録もありません。"
            "ログ間でユーザーID、アイテムID、タイムゾーンのいずれかが異なる可能性があります。"
            "検索以外でのクリックであれば、audit.unmatched_click_share を引き上げてください。",
        )
    return (
        "No search has their search_id. Likely cause: part of the searches is missing, or the ids differ between "
        "the two logs (a prefix, letter case or leading zeros).",
        "同じ search_id の検索がありません。検索ログの一部が欠けているか、ログ間でIDの形式"
        "（接頭辞、大文字と小文字、先頭のゼロ）が異なる可能性があります。",
    )
