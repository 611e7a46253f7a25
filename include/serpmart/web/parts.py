"""Columns, tiles and charts that several pages share."""

from collections.abc import Mapping, Sequence
from datetime import date

from serpmart.base.tables import Need
from serpmart.explain.rows import Row
from serpmart.explain.scope import within
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Figure, Note
from serpmart.report.figures import column, over_days
from serpmart.report.tiles import Tile
from serpmart.web.tables import Field
from serpmart.web.view import View


def metric_field(view: View, metric: str, name: str = "", heading: str = "") -> Field:
    """A column of a metric, or of another figure in the same unit."""
    name = name or metric
    return Field(name, heading or view.say.name(metric), lambda row: view.say.value(metric, row[name]))


def metric_fields(view: View, *metrics: str) -> list[Field]:
    return [metric_field(view, metric) for metric in metrics]


def query_field(view: View, name: str = "query", heading: str = "") -> Field:
    return Field(name, heading or view.say("common.query"), lambda row: view.say.query(row[name]), "text")


def item_fields(view: View, has_id: bool = True) -> list[Field]:
    """An item's `name`, with its id below if they differ. The CSV has a column for each."""

    def show(row: Row) -> Cell:
        detail = printable(row["item_id"]) if has_id and row["name"] != row["item_id"] else ""
        return Cell(view.say.item(row["item_id"], row["name"]), detail)

    return [Field("name", view.say("merchandising.item"), show, "text"), Field("item_id", "item_id")]


def status_cell(view: View, status: str) -> Cell:
    return Cell(view.say.term("item_status", status), tone="quiet" if status in ("live", "no_catalogue") else "warn")


def figures(view: View, metrics: Sequence[str], rows: str, **values: str) -> tuple[dict[date, Row], Row, Row]:
    """Metrics of a query's rows: by day, in the period, and in the period to compare with."""
    now, before = view.sums(metrics, within(view.period)), view.sums(metrics, within(view.against), "_before")
    query = f"""
        select metric_date, {view.sums(metrics, suffix="_of_day")}, {now}, {before}
        from ({rows}) as totals group by rollup (metric_date)"""
    days = {row["metric_date"]: row for row in view.rows(query, **values)}
    whole = days.pop(None)

    def picked(row: Row, suffix: str) -> Row:
        return {name: row[name + suffix] for name in metrics}

    return {day: picked(row, "_of_day") for day, row in days.items()}, picked(whole, ""), picked(whole, "_before")


def day_ratio(view: View) -> float | None:
    """The period's published days ÷ those of the period to compare with. Earlier totals are scaled by it."""
    days, earlier_days = len(view.published(view.period)), len(view.published(view.against))
    return days / earlier_days if days and earlier_days else None


def tiles(view: View, metrics: Sequence[str], now: Row, before: Row) -> list[Tile]:
    """A tile for each known metric, with its change. A total's change is that of its mean per published day."""
    say, ratio, made = view.say, day_ratio(view), []
    for metric in metrics:
        if now.get(metric) is None:
            continue
        earlier, is_total = before.get(metric), not view.metrics[metric]["denominator"]
        change = against = ""
        if may_grow(view, metric):
            against = say("verdict.provisional")
        elif earlier is not None and ratio:
            if earlier or say.unit(metric) == "ratio":
                change = say.change(metric, now[metric], earlier * ratio if is_total else earlier)
            form = "web.was_per_day" if change and is_total and ratio != 1 else "web.was"
            against = say(form, value=say.value(metric, earlier))
        made.append(Tile(say.name(metric), say.value(metric, now[metric]), change, against, "", None))
    return made


def may_grow(view: View, metric: str) -> bool:
    """Whether later purchases can still be credited to the period, so that a comparison would show a false fall."""
    need = view.metrics[metric]["needs"]
    is_open = any(not view.snapshot.statuses[day]["is_final"] for day in view.published(view.period))
    return bool(need) and Need(need).is_late and is_open


def trends(view: View, metrics: Sequence[str], days: Mapping[date, Row], now: Row) -> list[Figure]:
    say = view.say
    return [
        over_days(say, say.name(m), say.unit(m), {say.name(m): values}, view.period, say.value(m, now.get(m)))
        for m in metrics
        if len(values := column(days, m)) > 1
    ]


def zero_on_other_days(view: View, days: dict[date, Row], *totals: str) -> dict[date, Row]:
    """Add the published days that have no row. There, a total that the logs can give is 0."""
    zeros = {name: 0 for name in totals if any(row[name] is not None for row in days.values())}
    return {day: days.get(day, zeros) for day in view.published(view.trend_period)}


def comparison_notes(view: View) -> list[Block]:
    """Say so if the two periods can't be compared as they are."""
    days = {"n": len(view.published(view.period)), "before": len(view.published(view.against))}
    if not days["before"]:
        return [Note(view.say("web.nothing_to_compare", period=view.against), is_aside=True)]
    return [Note(view.say("web.per_day", **days), is_aside=True)] if day_ratio(view) not in (1, None) else []
