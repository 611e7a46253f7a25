"""The share of the searches that found something, had a click, and converted."""

from collections.abc import Iterator

from serpmart.explain.rows import Row
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import IN_PERIOD, Source
from serpmart.report.sums import rate, total
from serpmart.report.wording import Wording


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    where = "surface = $surface and action_type = 'add_to_cart'"
    carts = {} if source.segment else source.history("mart_action_daily", where)
    days = {
        day: _stages(row, carts.get(day, {"action_searches": 0} if carts else {})) for day, row in source.daily.items()
    }
    now, before = ([row for day, row in days.items() if day in period] for period in (source.period, source.against))
    stages = {name: count for name in now[0] if (count := total(now, name)) is not None}
    shares, usual = ([rate(rows, name, "searched") for name in stages] for rows in (now, before))
    rows: Cells = []
    for (name, count), share, earlier, bar in zip(
        stages.items(), shares, usual, charts.bars(shares, usual), strict=True
    ):
        is_open = name == "converted" and not source.is_final
        change = say.points(share - earlier) if share is not None and earlier is not None and name != "searched" else ""
        label = Cell(say(f"funnel.{name}"), say("verdict.provisional") if is_open else "")
        rows.append([label, bar, say.number(count), Cell(say.number(share, "ratio"), change)])
    headings = [Heading(say("funnel.stage"), "text"), Heading("", "plot"), Heading(say.name("searches"))]
    headings.append(Heading(say("funnel.share")))
    returning = _returning(source, say)
    if len(rows) > 1:
        yield Listing(
            "",
            headings,
            rows,
            say("funnel.key", period=source.against) if before else "",
            width=2 if returning.rows else 3,
        )
    yield returning
    if unknown := [name for name in ("clicked_searches", "converted_searches") if source.figures[name] is None]:
        yield Note(say.missing(*source.needs(*unknown)))


def _stages(row: Row, cart: Row) -> Row:
    zero_hits = row["zero_hit_searches"]
    return {
        "searched": row["searches"],
        "found": None if zero_hits is None else row["searches"] - zero_hits,
        "clicked": row["clicked_searches"],
        "carted": cart.get("action_searches"),
        "converted": row["converted_searches"],
    }


def _returning(source: Source, say: Wording) -> Listing:
    """Over several days, the rate is a ratio of sums. Its cohorts share users, so their sum is not shown."""
    query = f"""
        select n_days, sum(cohort_users) as cohort_users, sum(retained_users) / sum(cohort_users) as retention_rate
        from mart_retention_daily where {IN_PERIOD} and surface = $surface and retention_rate is not null
        group by n_days order by n_days"""
    rows = [] if source.segment else source.rows(query)
    headings = [Heading(say("funnel.cohort"), "text"), *[Heading(say("common.users"))] * source.is_one_day]
    headings.append(Heading(say.name("retention_rate")))
    cells: Cells = [
        [
            say("funnel.days_ago", n=row["n_days"]),
            *[say.number(row["cohort_users"])] * source.is_one_day,
            say.number(row["retention_rate"], "ratio"),
        ]
        for row in rows
    ]
    key = say("funnel.returning_key" if source.is_one_day else "funnel.returning_period_key")
    return Listing(say("funnel.returning"), headings, cells, key, width=1)
