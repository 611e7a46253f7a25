"""The places of items in a run's lists: by score, then by id descending, as in trec_eval.

These functions read the tables of an evaluation: `run`, `judgments`, and their counts by query, `depths` and `pools`.
"""

import duckdb

# Sorting a row costs about as much as this many comparisons.
_SORT_COST = 12
# Lists are sorted this many rows at a time, which limits memory.
_SORT_BATCH = 750_000
# Sorting segments is faster than sorting rows if they have at least this many rows on average.
_LEAST_SEGMENT_ROWS = 20

# A segment is consecutive rows of one query whose scores fall. A row that ties with its neighbour is a segment alone.
_SEGMENT_STARTS = """
    create or replace table segment_starts as
    select rowid as first_row, query_no, item_id, score as top, lag(score) over () as above from run
    qualify query_no is distinct from lag(query_no, 1, 0) over ()
        or score >= above or score = lead(score) over () or above = lag(score, 2) over ()
    limit {most}"""
_SEGMENTS = """
    create or replace table segments as
    select first_row, sum(size) over list - size + 1 as first_place,
        query_no is not null and lag(bottom) over list <= top and lag(size) over list + size > 2 as is_overlapping
    from (
        select *, lead(first_row, 1, {rows}) over stored - first_row as size,
            lead(above, 1, (select score from run where rowid = {rows} - 1)) over stored as bottom
        from segment_starts window stored as (order by first_row)
    )
    window list as (partition by query_no order by top desc, item_id desc, first_row)"""
_FROM_SEGMENTS = """
    create or replace table places as
    select query_no, item_id, cast(min(first_place + row_no - first_row) as int) as place, count(*) > 1 as is_repeated
    from (select query_no, item_id, run.rowid as row_no from run semi join judgments using (query_no, item_id))
    asof join segments on row_no >= first_row
    group by all"""
_FROM_COUNTS = """
    create or replace table hits as
    select query_no, item_id, max(score) as score, count(*) > 1 as is_repeated
    from run semi join judgments using (query_no, item_id) group by all;
    create or replace table places as
    select hits.query_no, hits.item_id, 1 + count_if(run.score > hits.score or run.item_id > hits.item_id) as place,
        is_repeated
    from run join hits on run.query_no = hits.query_no and run.score >= hits.score
    group by all"""


def place_judged_items(db: duckdb.DuckDBPyConnection) -> None:
    """Create the table `places`, with the first place of each judged item that the run lists.

    If judgments are sparse, it counts the rows above each judged item. Otherwise it sorts the lists. Most runs are
    written with the best score first, and then only their segments need sorting.
    """
    cost = "select sum(least(judged, depth) * depth) / sum(depth) from depths join pools using (query_no)"
    if _value(db, cost) <= _SORT_COST:
        db.execute(_FROM_COUNTS)
    elif _sort_segments(db):
        db.execute(_FROM_SEGMENTS)
    else:
        sort_lists(db, "places", "from run", "semi join (from judgments where {batch}) using (query_no, item_id)")


def sort_lists(db: duckdb.DuckDBPyConnection, table: str, rows: str, chosen: str) -> None:
    """Sort these rows of the run, and create a table with the first place of each item that `chosen` keeps.

    `chosen` is a join or a where clause. In it, `{batch}` is the condition on query_no of the lists being sorted.
    """
    batches = _value(db, f"select count(*) from ({rows})") // _SORT_BATCH + 1
    db.execute(f"create or replace table {table} (query_no int, item_id text, place int, is_repeated bool)")
    for number in range(batches):
        batch = f"query_no % {batches} = {number}"
        db.execute(f"""
            insert into {table} select query_no, item_id, min(place), count(*) > 1
            from (
                select *, row_number() over (partition by query_no order by score desc, item_id desc) as place
                from ({rows}) where {batch}
            ) {chosen.format(batch=batch)}
            group by all""")


def _sort_segments(db: duckdb.DuckDBPyConnection) -> bool:
    """Create the table `segments`. Return False if they are too many, or if sorting them doesn't sort the lists."""
    rows = _value(db, "select count(*) from run")
    most = rows // _LEAST_SEGMENT_ROWS
    if _value(db, _SEGMENT_STARTS.format(most=most + 1)) > most:
        return False
    db.execute(_SEGMENTS.format(rows=rows))
    return not _value(db, "select bool_or(is_overlapping) from segments")


def _value(db: duckdb.DuckDBPyConnection, query: str) -> int:
    return db.execute(query).fetchall()[0][0]
