"""`mart_data_quality_daily`: how many rows were kept or left out, and each check's result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from serpmart.audit.results import CheckResult
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.engines import Engine
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.ledger import Snapshot

if TYPE_CHECKING:
    import pandas as pd

QUALITY_TABLE = Table(
    "mart_data_quality_daily",
    "What became of each input's rows, the events by name, and each expectation's result. Blocked days are here too.",
    (
        METRIC_DATE,
        Column("check_type", "string", "One of rows, event_type and expectation."),
        Column("table_name", "string", "The input, or the table that was checked."),
        Column("check_name", "string", "row_count, the event's name, or the expectation's."),
        Column("severity", "string", "What a failure does: block, warn or info."),
        Column("passed", "boolean", "For rows, that they add up; for an event name, that it is of a known kind."),
        Column("observed", "double", "The figure that was judged, or how many rows fail."),
        Column("message", "string", "What is wrong, or what an info check reports."),
        Column("message_ja", "string", "The same in Japanese. NULL for a check of your own that has no such text."),
        Column("rows_read", "bigint", "Kept + duplicate + rejected."),
        Column("rows_kept", "bigint", "Rows that reached the facts."),
        Column("rows_duplicate", "bigint", "Rows that repeat another."),
        Column("rows_rejected", "bigint", "Rows that couldn't be read."),
        Column(
            "rows_failed", "bigint", "The day's pages in fct_serp that failed. Only for searches, like the next two."
        ),
        Column("rows_bot", "bigint", "Those that went to a bot, and didn't fail."),
        Column("rows_typing", "bigint", "Those that a person was still typing. All the others are counted."),
        Column("rows_unreadable", "bigint", "Rows with a cell that couldn't be read, and is unknown."),
        Column("rows_conflicting", "bigint", "The duplicates whose other fields differ."),
        Column("rows_unattributed", "bigint", "The kept clicks, actions and conversions credited to no search."),
        Column("event_kind", "string", "An event name's kind, or unknown."),
        Column("events", "bigint", "Events kept with this name."),
        Column("unattributed_events", "bigint", "Those credited to no search."),
    ),
    key=("metric_date", "check_type", "table_name", "check_name"),
)

_Row = dict[str, Any]


def quality_rows(engine: Engine, chunk: Chunk, results: Sequence[CheckResult], snapshot: Snapshot) -> "pd.DataFrame":
    import pandas as pd

    for name in ("run_row_count", "run_event_type", "fct_serp"):
        engine.attach(fact_tables()[name], chunk.files(fact_tables()[name]))
    counts = engine.frame(_ROW_COUNTS).to_dict("records")
    events = engine.frame(_EVENT_TYPES).to_dict("records")
    rows = [*_input_rows(counts, snapshot), *events, *map(_expectation_row, results)]
    frame = pd.DataFrame([row for row in rows if row["metric_date"] in chunk.days], columns=QUALITY_TABLE.column_names)
    dtypes = {"bigint": "Int64", "double": "Float64", "boolean": "boolean", "string": "string", "date": "object"}
    return frame.astype({column.name: dtypes[column.type] for column in QUALITY_TABLE.columns})


# A page that is left out for several reasons counts under the first, so that the reasons add up.
_ROW_COUNTS = """
    select counts.*,
        case when input = 'searches' then coalesce(pages.failed, 0) end as rows_failed,
        case when input = 'searches' then coalesce(pages.bot, 0) end as rows_bot,
        case when input = 'searches' then coalesce(pages.typing, 0) end as rows_typing,
        case when input = 'events' then coalesce(events.unattributed, 0) end as rows_unattributed
    from run_row_count as counts
    left join (
        select search_date, count(*) filter (where is_failed) as failed,
            count(*) filter (where is_bot and not is_failed) as bot,
            count(*) filter (where is_superseded and not is_bot and not is_failed) as typing
        from fct_serp where not is_counted group by search_date
    ) as pages on pages.search_date = counts.metric_date
    left join (
        select metric_date, sum(unattributed) as unattributed
        from run_event_type where kind in ('click', 'action', 'conversion') group by metric_date
    ) as events on events.metric_date = counts.metric_date"""

_EVENT_TYPES = """
    select metric_date, 'event_type' as check_type, 'events' as table_name, type as check_name, 'info' as severity,
        kind is not null as passed, events as observed, coalesce(kind, 'unknown') as event_kind, events,
        unattributed as unattributed_events,
        case when kind is null then 'どの指標にも使われていません。serpmart.yml の events に追加してください。' end
            as message_ja,
        case when kind is null then 'No metric counts this name. List it under `events` in serpmart.yml.' end as message
    from run_event_type"""


def _input_rows(counts: list[Any], snapshot: Snapshot) -> list[_Row]:
    nothing = dict.fromkeys(("rows_stored", "rows_kept", "rows_duplicate", "rows_conflicting"), 0)
    inputs = dict.fromkeys(snapshot.rejected, nothing) | {(row["metric_date"], row["input"]): row for row in counts}
    rows = []
    for (day, name), count in inputs.items():
        rejected = snapshot.rejected.get((day, name), 0)
        read = count["rows_stored"] + rejected
        rows.append(
            {
                **count,
                "metric_date": day,
                "check_type": "rows",
                "table_name": name,
                "check_name": "row_count",
                "severity": "info",
                "passed": count["rows_stored"] == count["rows_kept"] + count["rows_duplicate"],
                "observed": read,
                "rows_read": read,
                "rows_rejected": rejected,
            }
        )
    return rows


def _expectation_row(result: CheckResult) -> _Row:
    return {
        "metric_date": result.day,
        "check_type": "expectation",
        "table_name": result.table,
        "check_name": result.check,
        "severity": result.severity,
        "passed": result.passed,
        "observed": result.observed,
        "message": result.message or None,
        "message_ja": result.message_ja or None,
    }
