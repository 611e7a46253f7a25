"""The floor for one day: bare DuckDB lands the logs, writes three facts and a few aggregates.

No dbt, no checks, no de-duplication, few metrics.  python floor.py INBOX
"""

import os
import sys
import tempfile
from pathlib import Path

import duckdb

inbox = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    db = duckdb.connect(config={"preserve_insertion_order": False})
    db.execute(f"""
        copy (select * replace (searched_at::timestamp as searched_at)
              from '{inbox}/searches/*.jsonl') to 's.parquet';
        copy (select * replace (occurred_at::timestamp as occurred_at)
              from '{inbox}/events/*.jsonl') to 'e.parquet';
        create view clicks as from 'e.parquet' where type = 'click';
        copy (
            with gaps as (
                select * exclude (item_ids),
                       coalesce(searched_at - lag(searched_at) over w > interval 30 minute, true) as opens
                from 's.parquet' window w as (partition by user_id order by searched_at)
            )
            select *, sum(opens::int) over (partition by user_id order by searched_at) as session
            from gaps left join (
                select search_id, count(*) as clicks, arg_min(position, occurred_at) as first_click
                from clicks group by 1) using (search_id)
        ) to 'serp.parquet';
        copy (
            select i.*, c.event_id is not null as is_clicked
            from (select search_id, unnest(item_ids) as item_id,
                         generate_subscripts(item_ids, 1) as position from 's.parquet') i
            left join clicks c using (search_id, position)
        ) to 'impression.parquet';
        copy (
            select p.event_id, p.revenue, c.search_id
            from (from 'e.parquet' where type = 'purchase') p
            asof left join clicks c using (user_id, item_id, occurred_at)
        ) to 'conversion.parquet';
        create table by_item as select item_id, count(*), count_if(is_clicked) from 'impression.parquet' group by 1;
        create table by_query as select query, count(*), count(clicks) from 'serp.parquet' group by 1;
        create table dcg as select search_id, sum(1 / log2(position + 1)) from clicks group by 1""")
    print(
        db.execute("""
        select count(*), count(distinct user_id), count(clicks) / count(*),
               sum(1 / first_click) / count(*), quantile_cont(latency_ms, 0.95)
        from 'serp.parquet'""").fetchone()
    )
