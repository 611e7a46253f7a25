"""Limits on distinct names in a day. Each name is a group in the marts, so an id in such a column would stall a run."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

from serpmart.base.days import DAY
from serpmart.config.logs import LOGS
from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery
from serpmart.storage.raw_store import Change, label_of, of_input, read_files


def refuse_too_many_names(change: Change, read: Collection[Delivery]) -> None:
    """Refuse the deliveries that would take a day past a limit, together with what is stored."""
    db = change.db
    limits = [(input, what, *limit) for input, log in LOGS.items() for what, limit in log.name_limits.items()]
    for input, what, names, limit in limits:
        if not (added := of_input(change.added, input)):
            continue
        labels = set(map(label_of, added))
        files = [*added, *(path for path in change.ledger.files(input) if label_of(path) in labels)]
        new = {delivery.id: delivery for delivery in read if not delivery.refusal}
        refused = [delivery.id for delivery in read if delivery.refusal]
        db.execute(f"""
            create or replace temp table day_names as
            select distinct day, delivery_id, hash(name) as name
            from (
                select logged_us // {DAY} as day, delivery_id, unnest({names}) as name from {read_files(files)}
                where not {is_in("delivery_id", refused)}
            )""")
        crowded = db.execute(f"""
            select day, delivery_id, min(name, {limit + 1}) from day_names
            where day in (select day from day_names group by day having count(distinct name) > {limit})
            group by day, delivery_id order by count(*), delivery_id""").fetchall()
        taken: dict[int, set[int]] = defaultdict(set)
        # Stored deliveries come first, then those with the fewest names, so that the unusual file is the one refused.
        for day, id, own in sorted(crowded, key=lambda row: row[1] in new):
            more = set(own) - taken[day]
            if id in new and more and len(taken[day]) + len(more) > limit:
                new[id].refusal = (
                    f"with it, {date(1970, 1, 1) + timedelta(days=day)} would have over {limit:,} {what}. "
                    "Check that the column holds names, not ids"
                )
            else:
                taken[day] |= more
