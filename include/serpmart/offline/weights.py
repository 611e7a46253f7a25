"""Weights for the judged queries of an evaluation, such as those that `serpmart queries` gives."""

from collections.abc import Mapping

import duckdb

from serpmart.base.errors import DataError
from serpmart.readers import parse
from serpmart.readers.rankings.roles import QUERY_COLUMNS, QUERY_ID_COLUMNS
from serpmart.readers.rankings.sources import Reader, Source, name_of
from serpmart.readers.rankings.tables import Columns

_COLUMNS = Columns(
    {"query": (*QUERY_COLUMNS, *QUERY_ID_COLUMNS), "weight": ("weight",)}, {"query_id": ("query_id", "qid")}, ["weight"]
)
# A query's text wins over its id, as in a run. The largest weight becomes 1, which keeps sums in range.
_MATCHED = """
    create table weights as
    select coalesce(by_text.query_no, by_id.query_no) as query_no, weight / max(weight) over () as weight
    from given_weights as given
    left join names as by_text on by_text.query = given.query
    left join names as by_id on by_id.query = given.query_id
    where weight > 0"""


def apply_weights(db: duckdb.DuckDBPyConnection, reader: Reader, source: Source) -> list[str]:
    """Set `queries.weight`, and delete the queries without one from the evaluation's tables. Return notes."""
    name = name_of(source, "weights")
    _read(db, reader, source, name)
    db.execute(_MATCHED)
    ((matched, unjudged, lost, judged),) = db.execute("""
        select count(distinct query_no), count_if(query_no is null),
            sum(weight) filter (query_no is null) / sum(weight), (select count(*) from queries)
        from weights""").fetchall()
    if not matched:
        raise DataError(f"{name} gives no judged query a weight above 0. Check that both sides spell queries alike.")
    db.execute("""
        update queries set weight = given.weight
        from (select query_no, sum(weight) as weight from weights group by all) as given
        where queries.query_no = given.query_no""")
    for table in ("queries", "names", "judgments", "pools"):
        db.execute(f"delete from {table} where query_no not in (select query_no from weights where query_no > 0)")
    notes = []
    if unjudged:
        notes.append(
            f"{name}: {unjudged:,} queries, with {lost:.1%} of the weight, have no judgments and are left out."
        )
    if matched < judged:
        notes.append(f"{name}: {judged - matched:,} judged queries have no weight, and are left out.")
    return notes


def _read(db: duckdb.DuckDBPyConnection, reader: Reader, source: Source, name: str) -> None:
    if isinstance(source, Mapping):
        import pandas as pd

        source = pd.DataFrame({"query": list(map(str, source)), "weight": list(source.values())})

    def store(rows: str, found: list[str]) -> None:
        fault = "concat('the weight of ', to_json(query), ' is not a number of 0 or more')"
        db.execute(f"""
            create table given_weights as
            select distinct coalesce(query, error('a row has no query')) as query, query_id,
                if(weight >= 0, weight, error({fault})) as weight
            from (
                select {parse.label("query")} as query, {parse.id_text("query_id")} as query_id,
                    {parse.number("weight")} as weight
                from ({rows})
            )""")
        differing = "select query from given_weights group by query, query_id having count(*) > 1 order by 1 limit 1"
        for (query,) in db.execute(differing).fetchall():
            raise DataError(f"{query!r} has two different weights. Keep one")

    reader.read_table(source, name, _COLUMNS, store)
