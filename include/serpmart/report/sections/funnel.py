"""The share of the day's searches that found something, had a click, and converted."""

from collections.abc import Iterator
from datetime import date

from serpmart.explain.rows import Row
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.figures import column
from serpmart.report.source import Source
from serpmart.report.wording import Wording


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    carts = source.history("mart_action_daily", "surface = $surface and action_type = 'add_to_cart'")
    week = {
        day: _stages(row, carts.get(day, {"action_searches": 0} if carts else {}))
        for day, row in source.daily.items()
        if day >= source.week_before
    }
    stages = {name: count for name, count in week.pop(source.day).items() if count is not None}
    shares = [count / stages["searched"] for count in stages.values()]
    usual = [_share(week, name) for name in stages]
    rows: Cells = []
    for (name, count), share, before, bar in zip(
        stages.items(), shares, usual, charts.bars(shares, usual), strict=True
    ):
        is_open = name == "converted" and not source.is_final
        change = say.points(share - before) if before is not None and name != "searched" else ""
        label = Cell(say(f"funnel.{name}"), say("verdict.provisional") if is_open else "")
        rows.append([label, bar, say.number(count), Cell(say.number(share, "ratio"), change)])
    headings = [Heading(say("funnel.stage"), "text"), Heading("", "plot"), Heading(say.name("searches"))]
    headings.append(Heading(say("funnel.share")))
    returning = _returning(source, say)
    if len(rows) > 1:
        yield Listing("", headings, rows, say("funnel.key") if week else "", width=2 if returning.rows else 3)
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


def _share(week: dict[date, Row], stage: str) -> float | None:
    counts = column(week, stage)
    return sum(counts.values()) / sum(week[day]["searched"] for day in counts) if counts else None


def _returning(source: Source, say: Wording) -> Listing:
    rows = source.rows("""
        from mart_retention_daily where metric_date = $day and surface = $surface and retention_rate is not null
        order by n_days""")
    headings = [
        Heading(say("funnel.cohort"), "text"),
        Heading(say("common.users")),
        Heading(say.name("retention_rate")),
    ]
    cells: Cells = [
        [
            say("funnel.days_ago", n=row["n_days"]),
            say.number(row["cohort_users"]),
            say.number(row["retention_rate"], "ratio"),
        ]
        for row in rows
    ]
    return Listing(say("funnel.returning"), headings, cells, say("funnel.returning_key"), width=1)
