"""From the log to the figure: the rows that each step leaves out, and CTR under other definitions."""

from serpmart.explain.rows import Row
from serpmart.explain.waterfall import Step, ctr_definitions, waterfall
from serpmart.report import charts
from serpmart.report.blocks import Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section
from serpmart.web.tables import Field, Table
from serpmart.web.view import View


def log(view: View) -> Content:
    say = view.say
    flows, earlier = (waterfall(view.db, period, view.surface) for period in (view.period, view.against))
    steps = [_flow(view, name, steps, earlier.get(name, [])) for name, steps in flows.items()]
    sections = [Section("", [*_missing_days(view), *steps]), Section(say("web.definitions"), [_definitions(view)])]
    return Content(say("web.log_title"), sections, facts=[Cell("", say("web.log_key"))])


def _missing_days(view: View) -> list[Note]:
    """Name the published days that were built before these marts existed."""
    built = {row["metric_date"] for row in view.rows("select distinct metric_date from mart_waterfall_daily")}
    if not (days := sorted({*view.published(view.period), *view.published(view.against)} - built)):
        return []
    command = f"serpmart run --from {days[0]} --to {days[-1]}"
    return [Note(view.say("web.days_left_out", days=view.say.days(days), command=command), tone="warn")]


def _flow(view: View, name: str, steps: list[Step], earlier: list[Step]) -> Table:
    say = view.say

    def amount(step: Step) -> int:
        return step.remaining if step.is_total else step.change

    before = {step.step: amount(step) for step in earlier}
    bars = charts.spans([(step.remaining - amount(step), step.remaining) for step in steps])
    rows = [
        {
            "place": place,
            "step": say.term("waterfall", step.step),
            "bar": Cell(bar, tone="" if step.is_total or place == 1 else "warn"),
            "rows": amount(step),
            "share": amount(step) / steps[0].change,
            "remaining": step.remaining,
            "before": before.get(step.step, 0 if earlier else None),
        }
        for place, (step, bar) in enumerate(zip(steps, bars, strict=True), start=1)
    ]
    fields = [
        Field("place", "#", lambda row: say.number(row["place"]), "place"),
        Field("step", say("web.step"), lambda row: row["step"], "text"),
        Field("bar", "", lambda row: row["bar"], "plot"),
        parts.metric_field(view, "searches", "rows", say("web.rows")),
        parts.metric_field(view, "ctr", "share", say("web.of_delivered")),
        parts.metric_field(view, "searches", "remaining", say("web.remaining")),
        parts.metric_field(view, "searches", "before", say("web.earlier_value", name=say("web.rows"))),
    ]
    return Table(name, fields, rows, "place", title=say(f"web.flow_{name}"))


def _definitions(view: View) -> Table:
    say = view.say
    before = {row["definition"]: row["value"] for row in ctr_definitions(view.db, view.against, view.surface)}
    rows: list[Row] = [
        row | {"name": say.term("ctr_definition", row["definition"]), "before": before.get(row["definition"])}
        for row in ctr_definitions(view.db, view.period, view.surface)
    ]
    for row, bar in zip(rows, charts.bars([row["value"] for row in rows]), strict=True):
        row["bar"] = bar
    fields = [
        Field("name", say("web.definition"), lambda row: row["name"], "text"),
        Field("bar", "", lambda row: row["bar"], "plot"),
        parts.metric_field(view, "ctr", "value"),
        parts.metric_field(view, "searches", "numerator", say("web.numerator")),
        parts.metric_field(view, "searches", "denominator", say("web.denominator")),
        parts.metric_field(view, "ctr", "before", say("web.earlier_value", name=say.name("ctr"))),
    ]
    return Table("definitions", fields, rows, caption=say("web.definitions_key"))
