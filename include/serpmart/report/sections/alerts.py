"""The concerns, then each incident in full: its alerts and causes, what changed with it, and the change's parts."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import timedelta

from serpmart.alerts.reading import Alert
from serpmart.alerts.wording import alert_text
from serpmart.base.periods import Period
from serpmart.explain import Cause, Explanation
from serpmart.explain import wording as explained
from serpmart.explain.items import item_names
from serpmart.explain.results import QUERY
from serpmart.phrases import printable
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Story, Tone
from serpmart.report.incidents import Incident
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_CAUSES, _PARTS, _MOST_LINES = 3, 5, 12


def blocks(source: Source, say: Wording, incidents: Sequence[Incident]) -> Iterator[Block]:
    if concerns := concern_lines(source, say):
        more = len(concerns[_MOST_LINES:])
        yield Story(concerns[:_MOST_LINES], footnote=say("verdict.more", n=more) if more else "")
    others = []
    for incident in incidents:
        lines = [_line(source, say, incident, n) for n in range(len(incident.alerts))]
        if incident.explanation:
            yield _story(say, incident.explanation, lines)
        else:
            others += lines
    if others:
        rest = say("common.rest", table="mart_alert_daily") if len(others) > _MOST_LINES else ""
        yield Story(others[:_MOST_LINES], footnote=rest)


def change_blocks(source: Source, say: Wording, explanation: Explanation | None) -> Iterator[Block]:
    """Why the lead metric differs between the two periods."""
    if explanation:
        yield _story(say, explanation, [Cell(change_text(source, say, explanation.metric.name))])


def change_text(source: Source, say: Wording, metric: str) -> str:
    value, before = source.figures[metric], source.figures_before[metric]
    figures = {"value": say.value(metric, value), "before": say.value(metric, before)}
    return say(
        "change.was", name=say.name(metric), **figures, change=say.change(metric, value, before), period=source.against
    )


def concern_lines(source: Source, say: Wording, is_brief: bool = False) -> list[Cell]:
    """A line for each concern. Held days are listed for the period or a week, unless they are the verdict.

    A brief line about a broken query leaves out its items.
    """
    lines = []
    for concern in source.concerns:
        text = say("alerts.failed", text=concern.text) if concern.kind == "failure" else concern.text
        if is_brief and concern.query:
            text = text.removesuffix(explained.changed_results(say, concern.query.changes)).strip()
        if concern.day:
            is_verdict = source.is_blocked and concern.day == source.report_day
            if is_verdict or concern.day < min(source.first, source.report_day - timedelta(days=7)):
                continue
            text = say("alerts.held", day=say.day(concern.day), text=text)
        lines.append(Cell(text, tone="bad"))
    return lines


def _line(source: Source, say: Wording, incident: Incident, place: int) -> Cell:
    alert = incident.alerts[place]
    text = alert_text(say, alert, source.settings)
    if Period.day(alert.metric_date) != source.report_period:
        text = say("alerts.dated", day=say.day(alert.metric_date), text=text)
    detail = _blocked_items(source, say, alert) if alert.kind == "blocked_item" else ""
    return Cell(text, detail, "good" if incident.is_good else "bad")


def _blocked_items(source: Source, say: Wording, alert: Alert) -> str:
    rows = source.rows(
        f"""
        select item_id from mart_blocked_item_daily where metric_date = $day and surface = $surface
        order by ng_impressions desc, item_id limit {_PARTS + 1}""",
        surface=alert.surface,
        day=alert.metric_date,
    )
    names = item_names(source.db, [row["item_id"] for row in rows[:_PARTS]])
    items = [say.item(*item) for item in names.items()] + ["…"] * (len(rows) > _PARTS)
    return say("alerts.items", items=", ".join(items))


def _story(say: Wording, explanation: Explanation, lines: list[Cell]) -> Story:
    causes = [explained.cause(say, cause, explanation) for cause in explanation.causes[:_CAUSES]]
    lists = {
        say("alerts.causes", day=explanation.against_period): causes or [say("alerts.no_cause")],
        say("alerts.companions"): [explained.companion(say, one) for one in explanation.companions],
    }
    command = ["serpmart", "explain", explanation.metric.name, "--date", str(explanation.period)]
    command += ["--against", str(explanation.against_period)]
    command += ["--surface", printable(explanation.surface)] * (explanation.surface != "search")
    command += ["--segment", printable("=".join(explanation.segment))] if explanation.segment else []
    parts = _parts(say, explanation, next(iter(explanation.causes), None))
    return Story(lines, {title: items for title, items in lists.items() if items}, parts, shlex.join(command))


def _parts(say: Wording, explanation: Explanation, cause: Cause | None) -> Listing:
    """The largest parts of the change and the sum of the rest, which add up to the whole."""
    splits = {split.dimension: split for split in explanation.splits}
    split = splits.get((cause and cause.dimension) or QUERY, explanation.splits[0])
    metric, shown = explanation.metric, split.parts[:_PARTS]
    is_of_traffic = metric.is_traffic or (cause is not None and cause.kind in ("mix", "traffic"))
    format_group = say.query if split.dimension == QUERY else say.group
    labels = [say("alerts.rare") if part.group is None else format_group(part.group) for part in shown]
    figures = [
        f"{say.number(part.searches_before)} → {say.number(part.searches_after)}"
        if is_of_traffic
        else f"{say.number(part.before, metric.unit)} → {say.number(part.after, metric.unit)}"
        for part in shown
    ]
    effects = [part.effect for part in shown]
    if rest := split.parts[_PARTS:]:
        labels.append(say("alerts.rest", n=len(rest)))
        figures.append("")
        effects.append(sum(part.effect for part in rest))
    rows: Cells = []
    for label, figure, effect, bar in zip(labels, figures, effects, charts.bars(effects), strict=True):
        tone: Tone = "good" if (effect > 0) == (metric.better == "higher") else "bad"
        size = say.points(effect) if metric.unit == "ratio" else say.signed(effect, metric.unit)
        rows.append([label, figure, Cell(bar, tone="" if metric.better == "neither" else tone), size])
    headings = [Heading(say.term("segment", split.dimension), "text")]
    headings += [Heading(say.name("searches" if is_of_traffic else metric.name)), Heading("", "plot")]
    return Listing("", [*headings, Heading(say("alerts.effect"))], rows)
