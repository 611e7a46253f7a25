"""`mart_interleaving_daily`, and the credit by unit and day that it is computed from."""

from collections.abc import Iterator
from datetime import date

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.experiments.marts.decisions import decision_row
from serpmart.experiments.marts.restating import Results
from serpmart.experiments.marts.runs import ARMS, Row, Run
from serpmart.experiments.marts.tables import DECISIONS, EXPERIMENT, INTERLEAVING, PREFERENCE, UNIT_COLUMNS
from serpmart.experiments.marts.tallies import running_tallies, unit_of
from serpmart.experiments.verdict import Verdict, find_name
from serpmart.marts.mart import DailyMart, DayContext, Mart, SpanContext, SpanningMart

_COUNTS = ("searches", "team_wins", "rival_wins", "clicked", "team_firsts", "rival_firsts", "team_shown", "rival_shown")
_CREDIT = Table(
    "state_interleaving_user",
    "Team-draft credit by day, pair of teams and unit.",
    (
        METRIC_DATE,
        EXPERIMENT,
        *UNIT_COLUMNS,
        Column("team", "string"),
        Column("rival", "string"),
        *(Column(name, "bigint") for name in _COUNTS),
    ),
    is_partitioned=True,
)
_VALUES = ("searches", "clicked", "shown", "wins", "firsts", "win_lead", "first_lead", "shown_lead")
_HAS_CLICKED = "least(clicked, 1)"
_TERMS = [("win_lead", "clicked"), (_HAS_CLICKED,), *((value,) for value in _VALUES)]


def _credit(context: DayContext) -> str | None:
    return context.sql(_CREDIT.name) if context.has_rows("fct_impression where team is not null") else None


def read(context: SpanContext, run: Run, days: list[date]) -> Iterator[Row]:
    for pair, arrival in run.arrivals.items():
        if pair_days := [day for day in days if day >= arrival]:
            yield from _read_pair(context, run, pair, pair_days)


def _read_pair(context: SpanContext, run: Run, pair: tuple[str, str], days: list[date]) -> Iterator[Row]:
    from serpmart.experiments.preference import read_preference

    control = find_name(list(pair), run.plan.control) or pair[0]
    (team,) = set(pair) - {control}
    context.engine.view(
        "unit_rows", context.sql("interleaving_unit_rows", run=run, pair=pair, team=team, last=days[-1])
    )
    for day, tallies in running_tallies(context, _VALUES, _TERMS, days).items():
        if (tally := tallies.get("all")) is None:
            continue
        total = tally.total
        # A user who clicked nothing adds 0 to every sum of the credit, and is not part of its sample.
        clickers = tally.sums(("win_lead", "clicked")).among(total(_HAS_CLICKED))
        leads = [tally.sums(("first_lead",)), tally.sums(("shown_lead",))]
        losses = total("wins") - total("win_lead")
        row = read_preference(clickers, leads, run.plan, len(run.arms_on(day)), (day - run.start).days + 1) | {
            "metric_date": day,
            "team": team,
            "control": control,
            "unit": unit_of([tally]),
            "users": clickers.users,
            "searches": total("searches"),
            "wins": total("wins"),
            "losses": losses,
            "ties": total("clicked") - total("wins") - losses,
            "first_share": total("firsts") / total("searches"),
            "impression_share": (total("shown") + total("shown_lead")) / 2 / total("shown"),
        }
        yield row | {DECISIONS.name: decisions(run, row)}


def decisions(run: Run, row: Row) -> list[Row]:
    """Only a comparison with the plan's control decides. In any other, the winner may be what is live already."""
    primary = row | {"method": "interleaving", "variant": row["team"], "metric": PREFERENCE.name}
    primary |= {"lift": row["preference"], "better": PREFERENCE.better}
    if not find_name([row["control"]], run.plan.control):
        if find_name([team for pair in run.arms_on(row["metric_date"]) for team in pair], run.plan.control):
            return []
        if row["verdict"] != Verdict.UNFAIR_TEAMS:
            primary["verdict"] = Verdict.NO_CONTROL
    return [decision_row(run, primary, [], {PREFERENCE.name: PREFERENCE})]


def marts(results: Results) -> list[Mart]:
    return [
        DailyMart(_CREDIT, _credit, [_CREDIT.name]),
        SpanningMart(INTERLEAVING, results.build, (ARMS.name, "interleaving_unit_rows")),
    ]
