"""The queries most worth fixing."""

from collections.abc import Iterator
from dataclasses import replace

from serpmart.explain.wording import printable, problem
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import Row, Source
from serpmart.report.wording import NOTHING, Wording

_OPEN, _OPEN_OF_EACH_PROBLEM, _LISTED = 6, 3, 50
_GAINS = {"daily_click_gain": "count", "daily_revenue_gain": "money"}


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    # A small problem of another kind may be quicker to fix, and another person's job.
    rows = source.rows(f"""
        select *, row_number() over (order by priority) as place,
            place <= {_OPEN} or row_number() over (partition by problem order by priority) <= {_OPEN_OF_EACH_PROBLEM}
                as is_open
        from mart_query_opportunity where surface = $surface
        qualify is_open or place <= {_LISTED} order by priority""")
    if not rows:
        is_blind = all(source.figures.get(name) is None for name in ("ctr", "zero_hit_rate"))
        yield Note(say.lacking("total_hits or item_ids", "click events") if is_blind else say("work_list.empty"))
    elif rows[0]["first_date"] > source.day:
        yield Note(say("work_list.latest_only"))
    else:
        days = {"first": say.day(rows[0]["first_date"]), "last": say.day(rows[0]["metric_date"])}
        yield replace(_listing(say, [row for row in rows if row["is_open"]]), caption=say("work_list.key", **days))
        rest = _listing(say, [row for row in rows if not row["is_open"]])
        yield replace(rest, title=say("work_list.more"), is_folded=True)


def _listing(say: Wording, rows: list[Row]) -> Listing:
    gains = {name: unit for name, unit in _GAINS.items() if any(row[name] is not None for row in rows)}
    headings = [Heading("#", "place"), Heading(say("common.query"), "text"), Heading(say("work_list.lead"), "text")]
    headings.append(Heading(say.name("searches"), is_on_phone=not gains))
    headings += [Heading(say(f"work_list.{name}"), is_on_phone=unit == "count") for name, unit in gains.items()]
    cells: Cells = [
        [
            say.number(row["place"]),
            Cell(say.query(row["query"]), problem(row["problem"], say.language)),
            _lead(say, row),
            say.number(row["searches"]),
            *(say.signed(_rounded(row[name]), unit) for name, unit in gains.items()),
        ]
        for row in rows
    ]
    return Listing("", headings, cells)


def _rounded(estimate: float | None) -> float | None:
    """Two figures are all that an estimate can claim."""
    return None if estimate is None else float(f"{estimate:.2g}")


def _lead(say: Wording, row: Row) -> Cell:
    if row["item_to_promote"]:
        return Cell(say("work_list.promote", item=printable(row["item_to_promote"])))
    if row["rewrite"]:
        counts = {"typed": say.number(row["rewrite_searches"]), "clicked": say.number(row["rewrite_clicked_searches"])}
        return Cell(say("work_list.rewrite", query=printable(row["rewrite"])), say("work_list.rewritten", **counts))
    return Cell(NOTHING, tone="quiet")
