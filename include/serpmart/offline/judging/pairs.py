"""Choosing the pairs to grade from runs, most important first."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from serpmart.base.errors import DataError
from serpmart.offline.judging.texts import read_queries
from serpmart.readers.rankings.roles import JUDGMENTS, RUN, Role
from serpmart.readers.rankings.sources import Reader

USUAL_TOP_GRADE = 3


@dataclass(frozen=True)
class Pair:
    query: str  # as the judgments name it, so that a new grade joins them
    query_id: str | None
    query_text: str
    item_id: str
    has_person: bool


@dataclass(frozen=True)
class Pool:
    pairs: list[Pair]
    top_grade: int  # of people's scale


def scale_of(top_grade: float | None) -> int:
    return max(round(top_grade), 1) if top_grade else USUAL_TOP_GRADE


def pool_runs(
    db: duckdb.DuckDBPyConnection,
    reader: Reader,
    runs: Sequence[Path],
    judgments: Path | None,
    queries: Path | None,
    depth: int,
) -> Pool:
    """The pairs in the runs' top `depth`. Those that no person graded come first, by what they could add to dcg."""

    def read(path: Path, role: Role, table: str) -> None:
        def keep(rows: str, has_ids: bool) -> None:
            query_id = "query_id" if has_ids else "cast(null as varchar) as query_id"
            db.execute(
                f"create or replace table given as select query, {query_id}, item_id, value, is_model from ({rows})"
            )

        reader.read(path, str(path), role, keep)
        db.execute(f"insert into {table}")

    db.execute("""
        create table labels (query varchar, query_id varchar, item_id varchar, grade double);
        create table listed (query varchar, query_id varchar, item_id varchar, place int)""")
    if judgments:
        read(judgments, JUDGMENTS, "labels select query, query_id, item_id, value from given where not is_model")
    for run in runs:
        places = "row_number() over (partition by query, query_id order by value desc, item_id desc)"
        read(run, RUN, f"listed select query, query_id, item_id, {places} as place from given qualify place <= {depth}")
    read_queries(db, reader, queries)
    rows = db.execute(_POOL).fetchall()
    if not rows:
        raise DataError("The runs hold no results.")
    ((top_grade,),) = db.execute("select max(grade) from labels where grade >= 0").fetchall()
    return Pool([Pair(*row) for row in rows], scale_of(top_grade))


# A run names a query by its text, its id or both, and so do the judgments and the table of queries.
_POOL = """
    with ids as (
        select query_id, min(query) as query
        from (select query, query_id from listed union select query, query_id from labels)
        where query_id is not null group by query_id
    ),
    names as (
        select given.*,
            case
                when given.query in (select query from labels) then given.query
                when given.query_id in (select query from labels) then given.query_id
                else coalesce(judged.query, if(given.query_id is null, ids.query, null), given.query)
            end as name,
            coalesce(given.query_id, ids.query_id) as id,
            coalesce(by_id.query, if(given.query_id is null, ids.query, null), given.query) as text,
            coalesce(by_id.weight, by_text.weight, 1) as weight
        from (select distinct query, query_id from listed) as given
        left join ids on ids.query_id = given.query
        left join (select query_id, min(query) as query from labels group by all) as judged
            on judged.query_id = coalesce(given.query_id, given.query)
        left join (select distinct on (query_id) * from query_texts) as by_id
            on by_id.query_id = coalesce(given.query_id, given.query)
        left join (select distinct on (query) * from query_texts) as by_text on by_text.query = given.query
    )
    select name, nullif(min(id), name), min(text), listed.item_id, bool_or(graded.item_id is not null) as has_person
    from listed
    join names on names.query = listed.query and names.query_id is not distinct from listed.query_id
    left join (select distinct query, item_id from labels where grade >= 0) as graded
        on graded.query = name and graded.item_id = listed.item_id
    group by name, listed.item_id
    order by has_person, round(sum(weight / log2(place + 1)), 9) desc, name, listed.item_id"""
