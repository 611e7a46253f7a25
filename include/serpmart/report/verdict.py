"""Whether a day or a period was better or worse than usual, and why, in a few lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from serpmart.alerts.wording import alert_text, check_text, name_with_place
from serpmart.base.periods import Period
from serpmart.explain import Cause, Explanation
from serpmart.explain.results import RANKER
from serpmart.explain.wording import UNITS, group_of_cause, results_of_cause
from serpmart.phrases import printable
from serpmart.report.blocks import Cell, Tone
from serpmart.report.comparison import lead_metric
from serpmart.report.incidents import Incident
from serpmart.report.sections.alerts import change_text, concern_lines
from serpmart.report.sections.quality import failed_checks
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_MOST_REASONS = 3
# The most serious first.
_TONES: dict[str, Tone] = {"stale": "warn", "worse": "bad", "tracking": "warn", "attention": "warn"}
_TONES |= {"mix": "warn", "traffic": "warn", "better": "good"}


@dataclass(frozen=True)
class Verdict:
    tone: Tone
    headline: str
    reasons: Sequence[Cell]
    caveats: str = ""


def verdict(source: Source, say: Wording, incidents: Sequence[Incident], explanation: Explanation | None) -> Verdict:
    concerns = concern_lines(source, say, is_brief=True)
    if source.is_blocked:
        reasons = [Cell(check_text(say, check)) for check in failed_checks(source) if check["severity"] == "block"]
        return Verdict("warn", say("verdict.blocked"), (reasons + concerns)[:_MOST_REASONS])
    if not source.figures:
        return Verdict("warn", say("verdict.no_searches"), concerns[:_MOST_REASONS])
    caveats = _caveats(source, say)
    if not source.is_morning:
        reasons = [*_compared(source, say, explanation), *concerns]
        reasons += [_reason(source, say, one) for one in sorted(incidents, key=lambda one: one.is_good)]
        return Verdict(*_period_headline(source, say, incidents, bool(concerns)), reasons[:_MOST_REASONS], caveats)
    is_stale = any(concern.kind == "stale" for concern in source.concerns)
    news = [("stale" if is_stale else "attention", line) for line in concerns]
    news += [(_headline_key(source, incident), _reason(source, say, incident)) for incident in incidents]
    if not news:
        return Verdict(*_without_news(source, say), caveats)
    news.sort(key=lambda pair: list(_TONES).index(pair[0]))
    first, reasons = news[0][0], [reason for _, reason in news[:_MOST_REASONS]]
    return Verdict(_TONES[first], say(f"verdict.{first}"), reasons, caveats)


def _period_headline(
    source: Source, say: Wording, incidents: Sequence[Incident], has_concerns: bool
) -> tuple[Tone, str]:
    """How many of the days left their usual range. Only whole days are judged, so a segment is just named."""
    if source.segment:
        return "", say.segment(*source.segment)
    total = len(source.published_days(source.period))
    if bad_days := {one.lead.metric_date for one in incidents if not one.is_good}:
        return "warn", say("verdict.alert_days", n=len(bad_days), total=total)
    if has_concerns:
        return "warn", say("verdict.attention")
    if incidents:
        return "good", say("verdict.better_days", n=len({one.lead.metric_date for one in incidents}), total=total)
    judged = {row["metric_date"] for row in source.judgments if row["status"] == "normal" and row["surface"]}
    if days := sum(day in source.period for day in judged):
        return "", say("verdict.no_alerts" if days == total else "verdict.no_alerts_in_part", n=days)
    return "quiet", say("verdict.not_judged")


def _compared(source: Source, say: Wording, explanation: Explanation | None) -> list[Cell]:
    """The lead metric's change, with its main cause."""
    if not (metric := lead_metric(source)):
        return []
    text = change_text(source, say, metric)
    if explanation and not explanation.is_beyond_noise:
        text = say.sentences(text, say("explain.chance"))
    elif explanation and explanation.causes:
        return [_with_cause(say, text, explanation.causes[0], explanation)]
    return [Cell(text)]


def _headline_key(source: Source, incident: Incident) -> str:
    """The kind of verdict for an incident. A change in tracking or in the mix of searches is not called worse."""
    if not incident.lead.is_change or incident.lead.metric_date != source.day:
        return "attention"
    cause = incident.cause
    # Which ranker serves is the team's choice, not the users'.
    if cause and (cause.kind == "tracking" or (cause.kind == "mix" and cause.dimension != RANKER)):
        return cause.kind
    if all(source.metrics.get(alert.metric, {}).get("better") == "neither" for alert in incident.alerts):
        return "traffic"
    return "better" if incident.is_good else "worse"


def _without_news(source: Source, say: Wording) -> tuple[Tone, str, list[Cell]]:
    rows = source.rows("from mart_alert_daily where metric_date = $day and kind = 'metric'")
    # The service is judged even in a sale, but that alone says nothing of search.
    statuses = {row["status"] for row in rows if row["surface"]} or {row["status"] for row in rows}
    if "special_day" in statuses:
        headline = say("verdict.special", name=printable(rows[0]["special_day"]))
        return "quiet", headline, [Cell(say("verdict.special_why"))]
    if any(row["status"] == "pending" and not source.comes_late(row["metric"]) for row in rows):
        return "quiet", say("verdict.partial"), [Cell(say("verdict.partial_why"))]
    if "normal" in statuses:
        judged = {row["metric"] for row in rows if row["status"] == "normal"}
        in_range = Cell(say("verdict.normal_why", n=len(judged)))
        if warnings := [Cell(check_text(say, check)) for check in failed_checks(source)]:
            return "quiet", say("verdict.doubtful"), [in_range, *warnings][:_MOST_REASONS]
        return "", say("verdict.normal"), [in_range]
    return "quiet", say("verdict.early"), [Cell(say("verdict.early_why"))]


def _caveats(source: Source, say: Wording) -> str:
    caveats = [_missing_days(source, say, source.period, "verdict.missing")]
    if source.is_compared:
        caveats.append(_missing_days(source, say, source.against, "verdict.missing_before"))
    if source.day == source.today:
        caveats.append(say("verdict.today" if source.is_one_day else "verdict.until_today"))
    if source.figures.get("cvr") is not None and not source.is_final:
        caveats.append(say("verdict.open" if source.is_morning else "verdict.open_period"))
    if warnings := failed_checks(source):
        caveats.append(say("verdict.warnings", n=len(warnings)))
    return say.sentences(*caveats)


def _missing_days(source: Source, say: Wording, period: Period, phrase: str) -> str:
    published = source.published_days(period)
    if not published:
        return say("verdict.nothing_before", period=period)
    missing = set(period.days) - set(published)
    return say(phrase, n=len(missing), total=period.length, days=say.days(missing)) if missing else ""


def _reason(source: Source, say: Wording, incident: Incident) -> Cell:
    alert = incident.lead
    if alert.is_change:
        name = name_with_place(say, say.name(alert.metric), alert, source.surface)
        figures = {"value": say.value(alert.metric, alert.value), "usual": say.value(alert.metric, alert.expected)}
        text = say(f"verdict.{alert.direction}", name=name, **figures)
    else:
        more = say("verdict.more", n=len(incident.alerts) - 1) if len(incident.alerts) > 1 else ""
        text = say.sentences(alert_text(say, alert, source.settings), more)
    if Period.day(alert.metric_date) != source.period:
        text = say("verdict.earlier" if source.is_one_day else "alerts.dated", day=alert.metric_date, text=text)
    if incident.explanation and incident.cause:
        return _with_cause(say, text, incident.cause, incident.explanation)
    return Cell(text)


def _with_cause(say: Wording, text: str, cause: Cause, explanation: Explanation) -> Cell:
    """A change and its main cause. The items behind it, if any, are in small print."""
    return Cell(f"{text}\n{_cause(say, cause, explanation)}", results_of_cause(say, cause, explanation))


def _cause(say: Wording, cause: Cause, explanation: Explanation) -> str:
    if not cause.dimension and cause.kind in ("mix", "rate", "traffic"):
        return say("cause.scattered_mix" if cause.kind == "mix" else "cause.everywhere")
    unit = UNITS.get(cause.kind, explanation.metric.unit)
    before, after = say.number(cause.before, unit), say.number(cause.after, unit)
    return say(f"cause.{cause.kind}", what=group_of_cause(say, cause), before=before, after=after)
