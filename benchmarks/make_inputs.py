"""Write benchmark inputs in the layout of an inbox.

python make_inputs.py day  INBOX [--searches N] [--date D] [--seed S]   the plainest log
python make_inputs.py shop INBOX [--searches N] [--date D] [--seed S]   logins, personalised lists, an experiment
python make_inputs.py trec DIR   [--queries N] [--depth N] [--seed S]
"""

import argparse
from pathlib import Path

import duckdb

ITEMS = 200_000
PAGE_SIZE = 20


def write_day(inbox: Path, searches: int, date: str, seed: int, is_plain: bool = True) -> None:
    """One day of shop traffic: Zipf-like queries, position-biased clicks, a few purchases."""
    variation = "i % 3 * 31" if is_plain else "case when k % 2 = 0 then 0 else (draw(i, 'p') % 3000)::int * 53 end"
    visitor = (
        "user_id"
        if is_plain
        else """
        case when hash(user_id) % 10 < 6 and hash(search_id) % 10 > 0 then user_id end as user_id,
        'c' || user_id as client_id"""
    )
    context = (
        ""
        if is_plain
        else """,
        ['mobile', 'desktop', 'app'][1 + (hash(user_id) % 3)::int] as device, 'ranking' as experiment,
        ['control', 'treatment'][1 + (hash(user_id, 'arm') % 2)::int] as variant"""
    )
    for folder in ("searches", "events", "items"):
        (inbox / folder).mkdir(parents=True, exist_ok=True)
    db = duckdb.connect()
    db.execute(f"create macro draw(a, b) as hash(a::varchar || '/' || b || '/{date}/{seed}')")
    db.execute("create macro iso(t) as strftime(t, '%Y-%m-%dT%H:%M:%S.%gZ')")
    db.execute(f"""
        create table s as
        with drawn as (
            select i, floor(pow(draw(i, 'q') % 1000000 / 1e6, 3) * {searches // 10})::int as q
            from range({searches}) t(i)
        )
        select
            '{date}-' || i as search_id,
            timestamp '{date}' + to_milliseconds((i * 86000000.0 / {searches})::bigint) as ts,
            'u' || draw(i, 'u') % {searches * 3 // 10} as user_id,
            'query ' || q as query,
            case when q % 25 = 24 then 0 else {PAGE_SIZE} + q % 500 end as total_hits,
            (20 + draw(i, 'l') % 280)::int as latency_ms,
            case when q % 25 = 24 then []
                 else ['i' || (q::bigint * 7919 + k * 31 + {variation}) % {ITEMS}
                       for k in range({PAGE_SIZE})] end as item_ids
        from drawn""")
    db.execute(f"""
        create table c as
        select search_id, user_id, ts + to_seconds(k + 2) as ts, item_ids[k] as item_id, k
        from s, range(1, {PAGE_SIZE + 1}) t(k)
        where total_hits > 0 and draw(search_id, k) % (k * 4 + 1) = 0""")
    db.execute(f"""
        copy (select search_id, iso(ts) as searched_at, {visitor}, * exclude (search_id, ts, user_id) {context} from s)
        to '{inbox}/searches/{date}.jsonl'""")
    db.execute(f"""
        copy (
            select 'c' || search_id || '-' || k as event_id, iso(ts) as occurred_at, {visitor},
                   'click' as type, search_id, item_id, k as position,
                   (draw(search_id, -k) % 90000)::int as dwell_ms, null::int as revenue
            from c
            union all
            select 'p' || search_id || '-' || k, iso(ts + interval 3 minute), {visitor},
                   'purchase', null, item_id, null, null, (500 + hash(item_id) % 9000)::int
            from c where draw(search_id, 100 + k) % 20 = 0
            order by occurred_at
        ) to '{inbox}/events/{date}.jsonl'""")
    db.execute(f"""
        copy (select 'i' || i as item_id, 'category ' || i % 40 as category,
                     500 + hash('i' || i) % 9000 as price from range({ITEMS}) t(i))
        to '{inbox}/items/items.csv'""")


def write_trec(folder: Path, queries: int, depth: int, seed: int) -> None:
    """A run the size of MS MARCO's dev set, with sparse graded judgments."""
    folder.mkdir(parents=True, exist_ok=True)
    db = duckdb.connect()
    db.execute(f"""
        create table run as
        select q, 'Q0', 'D' || (hash(q, {seed}) % 8000000 + r * 7919) % 8841823 as doc,
               r + 1 as rank, round(30 - r * 0.02 + hash(q, r) % 100 / 1e4, 4), 'system'
        from range({queries}) a(q), range({depth}) b(r) order by q, r""")
    db.execute(f"copy run to '{folder}/run.txt' (header false, delimiter ' ')")
    db.execute(f"""
        copy (
            select q, 0, doc, 1 + hash(doc, q) % 3 from run where hash(q, doc) % (rank * 3 + 5) = 0
            union all select q, 0, 'X' || q, 1 from range({queries}) a(q) order by 1
        ) to '{folder}/qrels.txt' (header false, delimiter ' ')""")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["day", "shop", "trec"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--searches", type=int, default=1_000_000)
    parser.add_argument("--date", default="2026-12-01")
    parser.add_argument("--queries", type=int, default=6980)
    parser.add_argument("--depth", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.kind == "trec":
        write_trec(args.folder, args.queries, args.depth, args.seed)
    else:
        write_day(args.folder, args.searches, args.date, args.seed, is_plain=args.kind == "day")
