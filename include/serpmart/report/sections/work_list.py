"""The queries most worth fixing."""

from collections.abc import Iterator
from dataclasses import replace

from serpmart.explain.wording import printable, problem
from serpmart.report.blocks import Block, Cell, Heading, Listing, Note
from serpmart.report.source import Row, Source
from serpmart.report.wording import NOTHING, Wording

_OPEN, _LISTED = 10, 50


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    rows = source.rows(f"from mart_query_opportunity where surface = $surface order by priority limit {_LISTED}")
    if not rows:
        is_blind = all(source.figures.get(name) is None for name in ("ctr", "zero_hit_rate"))
        yield Note(say.lacking("total_hits or item_ids", "click events") if is_blind else say("work_list.empty"))
        return
    gains = {"daily_click_gain": "count", "daily_revenue_gain": "money"}
    gains = {name: unit for name, unit in gains.items() if any(row[name] is not None for row in rows)}
    headings = [Heading(say("common.query"), "text"), Heading(say("work_list.lead"), "text")]
    headings.append(Heading(say.name("searches"), is_on_phone=not gains))
    headings += [Heading(say(f"work_list.{name}"), is_on_phone=unit == "count") for name, unit in gains.items()]
    cells = [
        [
            Cell(say.query(row["query"]), problem(row["problem"], say.language)),
            _lead(say, row),
            say.number(row["searches"]),
            *(
                say.signed(row[name] and round(row[name], 1 if unit == "count" else 0), unit)
                for name, unit in gains.items()
            ),
        ]
        for row in rows
    ]
    caption = say("work_list.key", first=say.day(rows[0]["first_date"]), last=say.day(rows[0]["metric_date"]))
    listing = Listing("", headings, cells[:_OPEN], caption)
    yield listing
    yield replace(listing, title=say("work_list.more"), rows=cells[_OPEN:], caption="", is_folded=True)


def _lead(say: Wording, row: Row) -> Cell:
    if row["item_to_promote"]:
        return Cell(say("work_list.promote", item=printable(row["item_to_promote"])))
    if row["rewrite"]:
        counts = {"typed": say.number(row["rewrite_searches"]), "clicked": say.number(row["rewrite_clicked_searches"])}
        return Cell(f"→ {printable(row['rewrite'])}", say("work_list.rewritten", **counts))
    return Cell(NOTHING, tone="quiet")
