"""A/B tests, interleaving and off-policy estimates, each with its interval."""

from collections.abc import Iterator
from itertools import groupby

from serpmart.experiments.verdict import FAILURE_METRIC, Caveat
from serpmart.explain.rows import Row
from serpmart.phrases import NOTHING, printable
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note, Tone
from serpmart.report.source import Source
from serpmart.report.wording import Wording

# Shown in addition to the primary metric, the guardrails, the workspace's own metrics and any that got worse.
_SECONDARY = ("ctr", "cvr", "revenue_per_search", "revenue", "abandon_rate", "zero_hit_rate", "mean_latency_ms")
_ROLES = ("primary", "guardrail", "secondary")
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "guardrail_breached": "bad", "higher": "", "lower": ""}
_TONES |= {"inconclusive": "quiet", "too_little_data": "quiet"}
_COMPARISONS = 12


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    tests = [
        list(rows)
        for _, rows in groupby(_latest(source, "mart_experiment_daily", "variant"), lambda row: row["comparison"])
    ]
    interleavings = _latest(source, "mart_interleaving_daily", "team")
    policies = source.rows(f"""
        from mart_policy_daily where metric_date = $day
        order by impressions desc, surface, logged_ranker, policy limit {_COMPARISONS}""")
    if not (tests or interleavings or policies):
        yield Note(say("experiments.none"))
    for rows in tests[:_COMPARISONS]:
        yield _ab_test(source, say, rows)
    if interleavings:
        yield _interleaving(say, interleavings[:_COMPARISONS])
    if policies:
        yield _policies(say, policies)
    if max(len(tests), len(interleavings)) > _COMPARISONS:
        yield Note(
            say("common.rest", table=say("common.comma").join(["mart_experiment_daily", "mart_interleaving_daily"])),
            True,
        )


def _latest(source: Source, table: str, arm: str) -> list[Row]:
    """The latest rows of each experiment that ran in the period or its last week, the largest experiment first."""
    return source.rows(f"""
        select *, [experiment, {arm}, control] as comparison from {table}
        where metric_date between least($first, $day - 7) and $day and {arm} is distinct from control
        qualify metric_date = max(metric_date) over (partition by experiment)
        order by metric_date desc, max(users) over (partition by experiment) desc, comparison""")


def _ab_test(source: Source, say: Wording, rows: list[Row]) -> Listing:
    usual = (*_SECONDARY, f"ndcg_at_{source.cutoff}", *source.custom_metrics)
    rows = [row for row in rows if _is_shown(row, usual)]
    places = {name: place for place, name in enumerate(usual)}
    rows.sort(key=lambda row: (_ROLES.index(row["role"]), places.get(row["metric"], len(usual)), row["metric"]))
    plots = charts.intervals([(row["ci_low"], row["lift"], row["ci_high"]) for row in rows])
    cells: Cells = []
    for row, plot in zip(rows, plots, strict=True):
        name, tone = row["metric"], _TONES.get(row["verdict"], "warn")
        is_rate = source.metrics.get(name, {}).get("numerator")
        label = say.name(name) if is_rate else say("experiments.per_user", name=say.name(name))
        cells.append(
            [
                Cell(label, say.term("role", row["role"], "")),
                f"{say.value(name, row['control_value'])} → {say.value(name, row['value'])}",
                Cell(plot, tone=tone),
                Cell(say.signed(row["lift"]), say.span(row["ci_low"], row["ci_high"], "ratio"), tone),
                Cell(say.term("outcome", row["verdict"]), tone=tone),
            ]
        )
    first = rows[0]
    variant, control = printable(first["variant"]), printable(first["control"] or NOTHING)
    headings = [Heading(say("common.metric"), "text"), Heading(f"{control} → {variant}")]
    headings += [
        Heading(say("experiments.interval"), "plot"),
        Heading(say.name("lift")),
        Heading(say("experiments.verdict")),
    ]
    advice = "" if Caveat.UNEVEN_EXCLUSION in _caveats(first) else say.term("advice", first["verdict"], "")
    sentences = [advice, *(say(f"caveat.{code}") for code in _caveats(first)), _extent(say, first)]
    if first["verdict"] == "inconclusive" and first["days_needed"]:
        sentences.append(say("experiments.days_needed", n=first["days_needed"]))
    sentences.append(say("experiments.key"))
    form = "experiments.versus" if first["control"] else "experiments.alone"
    title = say(form, experiment=printable(first["experiment"]), variant=variant, control=control)
    badge = Cell(say.term("outcome", first["verdict"]), tone=_TONES.get(first["verdict"], "warn"))
    return Listing(title, headings, cells, say.sentences(*sentences), badge=badge)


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


def _interleaving(say: Wording, rows: list[Row]) -> Listing:
    plots = charts.intervals([(row["ci_low"], row["preference"], row["ci_high"]) for row in rows])
    headings = [Heading(say("experiments.experiment"), "text"), Heading(say("experiments.score"))]
    headings += [Heading(say("experiments.interval"), "plot"), Heading(say("experiments.preference"))]
    headings.append(Heading(say("experiments.verdict")))
    cells: Cells = []
    for row, plot in zip(rows, plots, strict=True):
        tone = _TONES.get(row["verdict"], "warn")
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
    return Listing(say("experiments.interleaving"), headings, cells, note)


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
