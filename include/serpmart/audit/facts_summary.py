"""`facts_by_day`: each day's facts, counted in several ways that must agree."""

from collections.abc import Sequence

from serpmart.audit import declared
from serpmart.audit.chance import REQUEST_DISPERSION, Forecast, share_beyond_chance
from serpmart.audit.clicks import CLICK_COLUMNS, add_click_figures, add_possible_clicks
from serpmart.audit.currencies import CURRENCY_COLUMNS, add_currency_figures
from serpmart.audit.feeds import FEED_COLUMNS, add_feed_figures
from serpmart.audit.summary import Figures, Summary
from serpmart.audit.usual import Usual
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.storage.ledger import Snapshot
from serpmart.workspace import Workspace

FACTS_BY_DAY = Table(
    "facts_by_day",
    "A day's facts in one row.",
    (
        METRIC_DATE,
        Column("serps", "bigint", "Pages served."),
        Column("searches", "bigint", "Counted searches."),
        Column("impressions", "bigint", "Items shown, on any page."),
        Column("events", "bigint", "Events made on the day."),
        *declared.KEY_COLUMNS,
        Column("raw_count_gap", "bigint", "Stored rows that are neither kept nor repeats, or are counted twice."),
        Column("raw_count_gap_in", "string", "The counts that differ."),
        Column("fact_count_gap", "bigint", "By how much the facts differ where they count the same thing."),
        Column("fact_count_gap_in", "string", "The counts that differ."),
        *CLICK_COLUMNS,
        *FEED_COLUMNS,
        *CURRENCY_COLUMNS,
        Column("conflicts", "bigint", "Repeats whose other fields differ."),
        Column("rejected", "bigint", "Rows that ingest couldn't read."),
        Column("unknown_events", "bigint", "Events whose name is of no known kind."),
        Column("bot_share", "double", "Bots' share of the pages. NULL if high by chance, like the next."),
        Column("failed_share", "double", "Failed requests' share of the pages."),
        Column("usual_requests", "double", "The median of the distinct requests on the 14 latest earlier days."),
        Column("volume_ratio", "double", "Searches logged ÷ that. NULL if high or low by chance."),
    ),
)

# The limits of the checks `few_bots`, `few_failures` and `volume_is_near_usual`.
_FEW_BOTS, _FEW_FAILURES, _USUAL_VOLUME = 0.3, 0.05, (0.4, 2.5)

_COUNTS = (
    """select search_date as metric_date, count(*) as serps, sum(shown_items) as shown_items,
        count(*) filter (where is_bot) as bot_serps, count(*) filter (where is_failed) as failed_serps,
        count(*) filter (where is_counted) as counted_serps,
        count(*) filter (where not is_bot and not is_failed) as human_serps,
        count(shown_items) filter (where not is_bot and not is_failed) as listed_serps,
        sum(shown_items) filter (where is_counted) as counted_shown_items
    from fct_serp group by search_date""",
    """select search_date as metric_date, count(*) as searches, count(*) + sum(pagings) as search_pages,
        sum(impressions) as search_impressions, coalesce(sum(clicks), 0) + coalesce(sum(actions), 0) as search_acts,
        sum(conversions) as search_conversions
    from fct_search group by search_date""",
    "select metric_date, count(*) as counted_acts from fct_interaction where is_counted group by metric_date",
    "select metric_date, count(*) as counted_conversions from fct_conversion where is_counted group by metric_date",
    "select metric_date, count(*) as requests from run_request group by metric_date",
    """select metric_date, sum(events) as events, sum(events) filter (where kind is null) as unknown_events
    from run_event_type group by metric_date""",
)

# One pass over the impressions counts them, checks their key, and compares each page's length with fct_serp's.
# Each run of 32 positions is a set of bits, so a repeat is a row that sets no new one. Grouping by the whole key would
# need a hash table of every impression.
_PAGES = """
    with runs as (
        select search_date, serp_id, count(*) as items,
            count(position) - bit_count(bit_or(cast(1 as bigint) << (position & 31))) as repeats
        from fct_impression group by search_date, serp_id, position >> 5
    ),
    pages as (
        select search_date, serp_id, sum(items) as items, sum(repeats) as repeats
        from runs group by search_date, serp_id
    )
    select pages.search_date as metric_date, sum(items) as impressions, sum(repeats) as repeated_positions,
        count(*) filter (where items is distinct from shown_items) as miscounted_pages
    from pages
    left join fct_serp as serps on serps.serp_id = pages.serp_id and serps.search_date = pages.search_date
    group by pages.search_date"""

_FACTS_THAT_AGREE = {
    ("fct_impression's rows against fct_serp's shown_items", "fct_impression と fct_serp の表示数"): (
        "impressions",
        "shown_items",
    ),
    ("fct_search's pages against fct_serp's", "fct_search と fct_serp のページ数"): ("search_pages", "counted_serps"),
    ("fct_search's impressions against fct_serp's", "fct_search と fct_serp の表示数"): (
        "search_impressions",
        "counted_shown_items",
    ),
    (
        "fct_search's clicks and actions against fct_interaction's",
        "fct_search と fct_interaction のクリックとアクションの数",
    ): ("search_acts", "counted_acts"),
    ("fct_search's conversions against fct_conversion's", "fct_search と fct_conversion のコンバージョン数"): (
        "search_conversions",
        "counted_conversions",
    ),
}
_RAW_THAT_AGREE = {
    ("searches kept against requests", "採用した検索とリクエストの数"): ("searches_kept", "requests"),
    ("events kept against events by name", "採用したイベントと名前別のイベントの数"): ("events_kept", "events"),
}


def add_fact_figures(summary: Summary, tables: Sequence[Table], workspace: Workspace, snapshot: Snapshot) -> None:
    """Fill the summary from the facts. `tables` are the facts that have rows."""
    for query in _COUNTS:
        summary.add(query)
    for table in tables:
        if table.key and table.name != "fct_impression":
            declared.note_repeated_keys(summary, table)
            declared.note_faults(summary, table, declared.null_keys(table))
    _add_pages(summary)
    _add_row_counts(summary)
    summary.reconcile("fact_count_gap", _FACTS_THAT_AGREE)
    summary.reconcile("raw_count_gap", _RAW_THAT_AGREE)
    usual = Usual(workspace, snapshot, summary.engine)
    add_click_figures(summary, workspace.settings)
    add_feed_figures(summary, usual, workspace.settings.audit)
    add_possible_clicks(summary)
    add_currency_figures(summary, workspace, usual.volumes("payments"))
    for (day, _), rows in snapshot.rejected.items():
        if day in summary.days:
            summary.days[day]["rejected"] += rows
    usual_requests = usual.requests(list(summary.days))
    for day, figures in summary.days.items():
        _add_traffic(figures, usual_requests.get(day))


def _add_pages(summary: Summary) -> None:
    summary.add(_PAGES)
    for day, figures in summary.days.items():
        summary.note(day, "repeated_keys", figures.get("repeated_positions", 0), "fct_impression")
        pages = figures.get("miscounted_pages", 0)
        place = f"{pages} pages of fct_impression that are not in fct_serp, or have another length there"
        place_ja = f"fct_impression の{pages}ページが、fct_serp にないか表示数が異なる"
        summary.note(day, "fact_count_gap", pages, place, place_ja)


def _add_row_counts(summary: Summary) -> None:
    for row in summary.rows("select * from run_row_count"):
        stored, kept, duplicate = (row.get(f"rows_{fate}", 0) for fate in ("stored", "kept", "duplicate"))
        place = f"{stored} {row['input']} stored against {kept} kept and {duplicate} repeated"
        place_ja = f"{row['input']} の取り込み{stored}行に対して採用{kept}行と重複{duplicate}行"
        summary.note(row["metric_date"], "raw_count_gap", abs(stored - kept - duplicate), place, place_ja)
        figures = summary.days[row["metric_date"]]
        figures[f"{row['input']}_kept"] = kept
        figures["conflicts"] += row.get("rows_conflicting", 0)


def _add_traffic(figures: Figures, usual_requests: float | None) -> None:
    figures["bot_share"] = share_beyond_chance(figures.get("bot_serps", 0), figures["serps"], _FEW_BOTS)
    figures["failed_share"] = share_beyond_chance(figures.get("failed_serps", 0), figures["serps"], _FEW_FAILURES)
    figures["usual_requests"] = usual_requests
    if usual_requests:
        forecast = Forecast(usual_requests, REQUEST_DISPERSION)
        figures["volume_ratio"] = forecast.share(figures.get("requests", 0), *_USUAL_VOLUME)
