"""Facts written straight into a chunk, so that a test can break them in ways that the models never would."""

import re
from datetime import date, timedelta

import duckdb

from serpmart import audit
from serpmart.base.days import day_start
from serpmart.engines.duck import DuckEngine, connect
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.ledger import RawFileSpan, Snapshot

NO_HISTORY = Snapshot(1, [], {})
RUN_TABLES = {
    "run_request": "select search_date as metric_date from fct_serp",
    "run_event_type": """
        select event_date as metric_date, type, kind, count(*) as events, count(*) - count(serp_id) as unattributed
        from fct_interaction group by all""",
    "run_row_count": """
        select search_date as metric_date, 'searches' as input, count(*) as rows_stored, 0 as rows_duplicate,
            count(*) as rows_kept from fct_serp group by all
        union all select event_date, 'events', count(*), 0, count(*) from fct_interaction group by all""",
}


def day(number):
    return date(2026, 12, 1) + timedelta(days=number - 1)


def history(workspace, days, searches, clicks):
    """Stored logs, with only the columns that tell one row from another."""
    pieces = []
    for each in days:
        start = day_start(each, workspace.settings.zone)
        for log, rows, types in (("searches", searches, {}), ("events", clicks, {"click": clicks})):
            path = workspace.root / f"{log}-{each}-{rows}.parquet"
            columns = f"range as serp_id, range as fields_key, 'click' as type, {start} as logged_us, true as has_zone"
            duckdb.sql(f"select {columns} from range({rows})").to_parquet(str(path))
            pieces.append(RawFileSpan(log, path, start, start, rows, event_types=types))
    return Snapshot(1, pieces, {})


class Facts:
    """Each day has `searches` searches of `items` items from 12:00, and a click 5 s after every second one."""

    def __init__(self, shop, days=3, searches=200, items=3):
        self.shop = shop
        self.days = [day(n + 1) for n in range(days)]
        self.tables = dict(fact_tables())
        self.engine = DuckEngine(connect())
        self.chunks = 0
        self.add("fct_serp", f"""
            select date '2026-12-01' + d::int as search_date, d * {searches} + n as serp_id, serp_id as first_serp_id,
                search_date::timestamp + interval 12 hour + to_milliseconds(n) as searched_at, 'search' as surface,
                'u' || n as user_id, 1 as page, {items} as shown_items, true as is_counted, false as is_bot,
                false as is_failed
            from range({days}) days(d), range({searches}) searches(n)""")  # fmt: skip
        self.add("fct_impression", f"""
            select search_date, serp_id, unnest(range(1, {items} + 1)) as position from fct_serp""")  # fmt: skip
        self.add("fct_interaction", """
            select search_date as metric_date, search_date as event_date, search_date, serp_id as event_key, serp_id,
                serp_id::varchar as search_id, searched_at + interval 5 second as occurred_at, 'click' as type,
                'click' as kind, true as is_counted, true as is_shown, 5 as seconds_from_serp
            from fct_serp where serp_id % 2 = 0""")  # fmt: skip

    def add(self, table, query):
        table = self.tables.setdefault(table.name, table) if hasattr(table, "name") else self.tables[table]
        self.sql(f"create or replace table {table.name} as {self.engine.no_rows(table)}")
        self.sql(f"insert into {table.name} by name {query}")

    def sql(self, statement):
        self.engine.db.execute(statement)

    def derive(self):
        """The tables that must agree with the three above."""
        self.add("fct_search", """
            select search_date, first_serp_id, surface, 0 as pagings, shown_items as impressions,
                (select count(*) from fct_interaction i where i.serp_id = s.serp_id) as clicks,
                0 as clicked_impressions
            from fct_serp s where is_counted""")  # fmt: skip
        for name, query in RUN_TABLES.items():
            self.add(name, query)
        return self

    def chunk(self, days=None):
        self.chunks += 1
        chunk = Chunk(self.shop.root / f"chunk-{self.chunks}", days or self.days, 0)
        listed = ", ".join(f"'{each}'" for each in chunk.days)
        for (name,) in self.engine.db.execute("show tables").fetchall():
            table = self.tables[name]
            where = f"where {table.day_column} in ({listed})" if table.day_column else ""
            self.engine.write(table, f"select * from {name} {where}", chunk.table_folder(table), chunk.days)
        return chunk

    def check(self, snapshot=NO_HISTORY, days=None, tables=None):
        return audit.check(self.shop.workspace, self.chunk(days), tables or list(fact_tables().values()), snapshot)


def failures(results, severity="block", text="message"):
    """Messages by day of the month and check."""
    return {(r.day.day, r.check): getattr(r, text) for r in results if not r.passed and r.severity == severity}


def english_in(messages):
    """Whatever has two words in a row, or a blank that was not filled."""
    return [message for message in messages if not message or re.search(r"[A-Za-z]+ [a-z]+|[{}]", message)]
