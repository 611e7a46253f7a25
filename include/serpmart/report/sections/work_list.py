"""The queries most worth fixing."""

from collections.abc import Iterator
from dataclasses import replace

from serpmart.explain.rows import Row
from serpmart.phrases import NOTHING, printable
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_OPEN, _OPEN_OF_EACH_PROBLEM, _LISTED = 6, 3, 50
_EVIDENCE = ("zero_hit_rate", "ctr")
_GAINS = {"daily_click_gain": "count", "daily_revenue_gain": "money"}


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    # Show the first few of each kind of problem too: they may be quicker to fix, or be another person's job.
    rows = source.rows(f"""
        select *, row_number() over (order by priority) as place,
            place <= {_OPEN} or row_number() over (partition by problem order by priority) <= {_OPEN_OF_EACH_PROBLEM}
                as is_open
        from mart_query_opportunity where surface = $surface
        qualify is_open or place <= {_LISTED} order by priority""")
    if not rows:
        is_unknown = all(source.figures.get(name) is None for name in _EVIDENCE)
        yield Note(say.missing(*source.needs(*_EVIDENCE)) if is_unknown else say("work_list.empty"))
    elif rows[0]["metric_date"] > source.day:
        yield Note(say("work_list.latest_only"))
    else:
        days = {"first": say.day(rows[0]["first_date"]), "last": say.day(rows[0]["metric_date"])}
        length = (rows[0]["metric_date"] - rows[0]["first_date"]).days + 1
        yield replace(
            _listing(say, [row for row in rows if row["is_open"]], length), caption=say("work_list.key", **days)
        )
        rest = _listing(say, [row for row in rows if not row["is_open"]], length)
        yield replace(rest, title=say("work_list.more"), is_folded=True)


def _listing(say: Wording, rows: list[Row], days: int) -> Listing:
    gains = {name: unit for name, unit in _GAINS.items() if any(row[name] is not None for row in rows)}
    headings = [Heading("#", "place"), Heading(say("common.query"), "text"), Heading(say("work_list.lead"), "text")]
    headings.append(Heading(say("work_list.searches", n=days)))
    headings += [Heading(say(f"work_list.{name}")) for name, unit in gains.items()]
    cells: Cells = [
        [
            say.number(row["place"]),
            Cell(say.query(row["query"]), say.term("problem", row["problem"])),
            _suggestion(say, row),
            say.number(row["searches"]),
            *(say.signed(_rounded(row[name]), unit) for name, unit in gains.items()),
        ]
        for row in rows
    ]
    return Listing("", headings, cells)


def _rounded(estimate: float | None) -> float | None:
    """Round to two significant digits, as an estimate is not more precise."""
    return None if estimate is None else float(f"{estimate:.2g}")


def _suggestion(say: Wording, row: Row) -> Cell:
    if row["item_to_promote"]:
        return Cell(say("work_list.promote", item=printable(row["item_to_promote"])))
    if row["rewrite"]:
        counts = {"typed": say.number(row["rewrite_searches"]), "clicked": say.number(row["rewrite_clicked_searches"])}
        return Cell(say("work_list.rewrite", query=printable(row["rewrite"])), say("work_list.rewritten", **counts))
    return Cell(NOTHING, tone="quiet")
