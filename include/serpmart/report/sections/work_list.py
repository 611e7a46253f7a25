"""The queries most worth fixing, and the corrections that users made themselves."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from serpmart.base.periods import Period
from serpmart.explain.rows import Row
from serpmart.explain.work import corrections, work_list
from serpmart.phrases import NOTHING
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import Source
from serpmart.report.wording import Wording
from serpmart.service.opportunity import WINDOW_DAYS

_OPEN, _OPEN_OF_EACH_PROBLEM, _LISTED, _CORRECTIONS = 6, 3, 50, 10
_EVIDENCE = ("zero_hit_rate", "ctr")
_GAINS = {"daily_click_gain": "count", "daily_revenue_gain": "money"}


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    first, rest = _split(work_list(source.db, source.settings, source.period, source.surface))
    if first:
        period = Period(first[0]["first_date"], first[0]["metric_date"])
        key = say("work_list.key", first=period.first, last=period.last)
        yield replace(_listing(say, first, period.length), caption=key)
        yield replace(_listing(say, rest, period.length), title=say("work_list.more"), is_folded=True)
    else:
        start = source.day - timedelta(days=WINDOW_DAYS - 1) if source.is_one_day else source.first
        period = Period(max(start, min(source.statuses)), source.day)
    corrected = _corrections(source, say, period)
    if not (first or corrected.rows):
        is_unknown = all(source.figures.get(name) is None for name in _EVIDENCE)
        yield Note(say.missing(*source.needs(*_EVIDENCE)) if is_unknown else say("work_list.empty"))
    yield corrected


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows to show, and those to fold away.

    The first few of each kind of problem are shown too: they may be quicker to fix, or be another person's job.
    """
    first, rest, seen = [], [], Counter[str]()
    for place, row in enumerate(rows, 1):
        seen[row["problem"]] += 1
        if place <= _OPEN or seen[row["problem"]] <= _OPEN_OF_EACH_PROBLEM:
            first.append(row | {"place": place})
        elif place <= _LISTED:
            rest.append(row | {"place": place})
    return first, rest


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
    """The item to rank higher and what users typed instead, where there are such."""
    rewrite = rewritten = ""
    if row["rewrite"]:
        counts = {"typed": say.number(row["rewrite_searches"]), "clicked": say.number(row["rewrite_clicked_searches"])}
        rewrite, rewritten = (
            say("work_list.rewrite", query=say.query(row["rewrite"])),
            say("work_list.rewritten", **counts),
        )
    if row["item_to_promote"]:
        promote = say("work_list.promote", item=say.item(row["item_to_promote"], row["item_name"]))
        return Cell(promote, rewrite and f"{rewrite} · {rewritten}")
    return Cell(rewrite, rewritten) if rewrite else Cell(NOTHING, tone="quiet")


def _corrections(source: Source, say: Wording, period: Period) -> Listing:
    headings = [Heading(say("work_list.typed"), "text"), Heading(say("work_list.retyped"), "text")]
    headings += [Heading(say("work_list.times")), Heading(say("work_list.then_clicked"))]
    cells: Cells = [
        [
            say.query(row["query"]),
            say.query(row["correction"]),
            say.number(row["corrections"]),
            say.number(row["successful_corrections"]),
        ]
        for row in corrections(source.db, period, source.surface, _CORRECTIONS)
    ]
    key = say("work_list.corrections_key", first=period.first, last=period.last)
    return Listing(say("work_list.corrections"), headings, cells, key)
