"""A/B tests, interleaving and off-policy estimates, each with its interval."""

from collections.abc import Iterator
from itertools import groupby

from serpmart.engines.sql import literal
from serpmart.experiments.decision import Action
from serpmart.experiments.verdict import FAILURE_METRIC, Verdict
from serpmart.explain.rows import Row
from serpmart.phrases import NOTHING, printable
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Exact, Heading, Listing, Note, Tone
from serpmart.report.source import Source
from serpmart.report.wording import Wording

# Shown in addition to the primary metric, the guardrails, the workspace's own metrics and any that got worse.
_SECONDARY = ("ctr", "cvr", "revenue_per_search", "revenue", "abandon_rate", "zero_hit_rate", "mean_latency_ms")
_ROLES = ("primary", "guardrail", "secondary")
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "higher": "", "lower": ""}
_TONES |= {"inconclusive": "quiet", "too_little_data": "quiet"}
_DECISION_TONES: dict[str, Tone] = {"ship": "good", "dont_ship": "bad", "no_decision": "warn"}
_DECISION_TONES |= {"keep_running": "quiet", "stop": ""}
_COMPARISONS = 12
_VISIBLE_LIFT = 0.0005


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    tests = _by_comparison(_latest(source, "mart_experiment_daily", "variant"))
    interleavings = _latest(source, "mart_interleaving_daily", "team")
    policies = source.rows(f"""
        from mart_policy_daily where metric_date = $day
        order by impressions desc, surface, logged_ranker, policy limit {_COMPARISONS}""")
    if not (tests or interleavings or policies):
        yield Note(say("experiments.none"))
    for rows in tests[:_COMPARISONS]:
        decision = _decision(source, say, rows[0], "ab")
        yield _ab_test(source, say, rows, decision)
        if segments := _details(source, "mart_experiment_segment_daily", rows[0]):
            yield _segments(source, say, segments)
    if shown := interleavings[:_COMPARISONS]:
        yield _interleaving(say, shown, [_decision(source, say, row, "interleaving") for row in shown])
    if policies:
        yield _policies(say, policies)
    if max(len(tests), len(interleavings)) > _COMPARISONS:
        yield Note(say("common.rest", table="mart_experiment_decision_daily"), True)


def _latest(source: Source, table: str, arm: str) -> list[Row]:
    """The latest rows of each experiment that ran in the period or its last week, the largest experiment first."""
    return source.rows(f"""
        select *, [experiment, {arm}, control] as comparison, metric_date < (
            select max(metric_date) from mart_day_status where status = 'published' and metric_date <= $day
        ) as has_stopped
        from {table}
        where metric_date between least($first, $day - 7) and $day and {arm} is distinct from control
        qualify metric_date = max(metric_date) over (partition by experiment)
        order by metric_date desc, max(users) over (partition by experiment) desc, comparison""")


def _by_comparison(rows: list[Row]) -> list[list[Row]]:
    return [list(group) for _, group in groupby(rows, lambda row: row["comparison"])]


def _details(source: Source, table: str, result: Row) -> list[Row]:
    """A table's rows for the same day and comparison as a row of results."""
    experiment, variant, control = result["comparison"]
    rows = source.rows(f"from {table} where metric_date = {literal(result['metric_date'])}")
    return [
        row
        for row in rows
        if (row["experiment"], row["variant"]) == (experiment, variant) and control in (None, row["control"])
    ]


def _decision(source: Source, say: Wording, result: Row, method: str) -> Cell | None:
    """The action, with the whole line as its detail. Days that an earlier release built have none."""
    for row in _details(source, "mart_experiment_decision_daily", result):
        if row["method"] == method:
            action, line = row["decision"], row[f"line_{say.language}"]
            # An interleaving test has no rows after its last search, so its last row can't know that it ended.
            if result["has_stopped"] and not row["ended_on"]:
                line = say.sentences(line, say("decision.ended"))
                if action == Action.KEEP_RUNNING:
                    action = Action.STOP
                    line = say("decision.line", action=say("decision.stop"), reason=say("decision_reason.ended"))
            return Cell(say.term("decision", action), line, _DECISION_TONES[action])
    return None


def _ab_test(source: Source, say: Wording, rows: list[Row], decision: Cell | None) -> Listing:
    usual = (*_SECONDARY, f"ndcg_at_{source.cutoff}", *source.custom_metrics)
    rows = [row for row in rows if _is_shown(row, usual)]
    places = {name: place for place, name in enumerate(usual)}
    rows.sort(key=lambda row: (_ROLES.index(row["role"]), places.get(row["metric"], len(usual)), row["metric"]))
    labels = [Cell(_metric_name(source, say, row["metric"]), say.term("role", row["role"], "")) for row in rows]
    first = rows[0]
    sentences = [say(f"caveat.{code}", names=printable(first.get("stray_variants") or "")) for code in _caveats(first)]
    sentences += [_extent(say, first), say("experiments.key"), _adjustment_key(say, rows)]
    badge = decision or Cell(say.term("outcome", first["verdict"]), tone=_TONES.get(first["verdict"], "warn"))
    return Listing(
        _title(say, first),
        _headings(say, say("common.metric"), first),
        _lifts(say, labels, rows),
        say.sentences(*sentences),
        badge=Cell(badge.text, tone=badge.tone),
        lead=[Cell(decision.detail, tone=decision.tone)] if decision else [],
    )


def _segments(source: Source, say: Wording, rows: list[Row]) -> Listing:
    """The primary metric by segment. It is folded unless the effect differs, as small groups invite false findings."""
    rows.sort(key=lambda row: (row["segment_name"], -row["users"] - row["control_users"], row["segment_value"]))
    labels = [
        Cell(
            say.segment(row["segment_name"], row["segment_value"]),
            say(
                "experiments.segment_users", control=say.number(row["control_users"]), variant=say.number(row["users"])
            ),
        )
        for row in rows
    ]
    differs = {row["segment_name"]: row["effect_differs"] for row in rows if row["effect_differs"] is not None}
    findings = [
        say("decision.differs" if found else "experiments.alike", segments=say.quote(name))
        for name, found in differs.items()
    ]
    name = _metric_name(source, say, rows[0]["metric"])
    return Listing(
        say("experiments.by_segment", title=_title(say, rows[0]), name=name),
        _headings(say, say("experiments.segment"), rows[0]),
        _lifts(say, labels, rows),
        say.sentences(*findings, say("experiments.segment_key"), _adjustment_key(say, rows)),
        is_folded=not any(differs.values()) and rows[0]["verdict"] != Verdict.SAMPLE_RATIO_MISMATCH,
    )


def _title(say: Wording, row: Row) -> str:
    names = {name: printable(row[name] or NOTHING) for name in ("experiment", "variant", "control")}
    return say("experiments.versus" if row["control"] else "experiments.alone", **names)


def _metric_name(source: Source, say: Wording, name: str) -> str:
    is_rate = source.metrics.get(name, {}).get("numerator")
    return say.name(name) if is_rate else say("experiments.per_user", name=say.name(name))


def _headings(say: Wording, first: str, row: Row) -> list[Heading]:
    return [
        Heading(first, "text"),
        Heading(f"{printable(row['control'] or NOTHING)} → {printable(row['variant'])}"),
        Heading(say("experiments.interval"), "plot"),
        Heading(say.name("lift")),
        Heading(say("experiments.verdict")),
    ]


def _lifts(say: Wording, labels: list[Cell], rows: list[Row]) -> Cells:
    plots = charts.intervals([(row["ci_low"], row["lift"], row["ci_high"]) for row in rows])
    cells: Cells = []
    for label, row, plot in zip(labels, rows, plots, strict=True):
        verdict = row.get("metric_verdict") or row["verdict"]
        tone, lift = _TONES.get(verdict, "warn"), say.signed(row["lift"])
        if _is_adjusted(row):
            lift = Exact(say("experiments.adjusted", lift=lift), row["lift"])
        cells.append(
            [
                label,
                f"{say.value(row['metric'], row['control_value'])} → {say.value(row['metric'], row['value'])}",
                Cell(plot, tone=tone),
                Cell(lift, say.span(row["ci_low"], row["ci_high"], "ratio"), tone),
                Cell(say.term("outcome", verdict), tone=tone),
            ]
        )
    return cells


def _is_adjusted(row: Row) -> bool:
    """Whether the lift differs from that of the two values beside it."""
    if row["lift"] is None or not row["control_value"]:
        return False
    return abs(row["lift"] - (row["value"] - row["control_value"]) / abs(row["control_value"])) >= _VISIBLE_LIFT


def _adjustment_key(say: Wording, rows: list[Row]) -> str:
    return say("experiments.adjusted_key") if any(_is_adjusted(row) for row in rows) else ""


def _is_shown(row: Row, usual: tuple[str, ...]) -> bool:
    if row["role"] == "secondary":
        return row["metric"] in usual or row["verdict"] == "worse"
    has_no_failures = row["metric"] == FAILURE_METRIC and not (row["value"] or row["control_value"])
    return row["role"] == "primary" or not has_no_failures


def _caveats(row: Row) -> list[str]:
    return (row["caveats"] or "").split()


def _extent(say: Wording, row: Row) -> str:
    days = {"first": say.day(row["start_date"]), "last": say.day(row["metric_date"])}
    return say(
        "experiments.users" if row["unit"] == "user" else "experiments.units", n=say.number(row["users"]), **days
    )


def _interleaving(say: Wording, rows: list[Row], decisions: list[Cell | None]) -> Listing:
    plots = charts.intervals([(row["ci_low"], row["preference"], row["ci_high"]) for row in rows])
    headings = [Heading(say("experiments.experiment"), "text"), Heading(say("experiments.score"))]
    headings += [Heading(say("experiments.interval"), "plot"), Heading(say("experiments.preference"))]
    headings.append(Heading(say("experiments.verdict")))
    cells: Cells = []
    lines = []
    for row, plot, decision in zip(rows, plots, decisions, strict=True):
        tone = _TONES.get(row["verdict"], "warn")
        if decision:
            lines.append(Cell(decision.detail, _title(say, row | {"variant": row["team"]}), decision.tone))
        teams = say("experiments.teams", variant=printable(row["team"]), control=printable(row["control"]))
        cells.append(
            [
                Cell(printable(row["experiment"]), teams),
                " / ".join(say.number(row[name]) for name in ("wins", "losses", "ties")),
                Cell(plot, tone=tone),
                Cell(say.signed(row["preference"], "score"), say.span(row["ci_low"], row["ci_high"], "score"), tone),
                Cell(say.term("outcome", row["verdict"]), tone=tone),
            ]
        )
    caveats = dict.fromkeys(
        say("experiments.alone", experiment=printable(row["experiment"]), variant=say(f"caveat.{code}"))
        for row in rows
        for code in _caveats(row)
    )
    note = say.sentences(*caveats, say("experiments.interleaving_key"))
    return Listing(say("experiments.interleaving"), headings, cells, note, lead=lines)


def _policies(say: Wording, rows: list[Row]) -> Listing:
    plots = charts.intervals([(row["snips_low"], row["snips"], row["snips_high"]) for row in rows], has_zero_line=False)
    headings = [Heading(say("experiments.policy"), "text"), Heading(say("experiments.logged"))]
    headings += [Heading(say("common.interval"), "plot"), Heading(say("experiments.estimate"))]
    cells: Cells = [
        [
            Cell(printable(row["policy"]), f"{printable(row['surface'])} · {printable(row['logged_ranker'] or '')}"),
            say.number(row["logged_ctr"], "ratio"),
            plot,
            Cell(say.number(row["snips"], "ratio"), say.span(row["snips_low"], row["snips_high"], "ratio")),
        ]
        for row, plot in zip(rows, plots, strict=True)
    ]
    return Listing(say("experiments.policies"), headings, cells, say("experiments.policies_key"))
