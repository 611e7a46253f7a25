"""`mart_interleaving_daily`, and the credit by user and day that it is read from."""

from collections.abc import Iterator
from datetime import date

from serpmart.base.tables import Column, Table
from serpmart.engines.sql import literal
from serpmart.experiments.marts.days import Experiment, Row, restate
from serpmart.experiments.marts.sums import LONE_SERP_ID, UNIT_COLUMNS, running_tallies, unit_of
from serpmart.experiments.marts.tables import INTERLEAVING
from serpmart.marts.mart import DayContext, Restated, SpanContext

# Of a search that showed `team` and `rival`, which is the later of the two by name.
_PER_SEARCH = {
    "searches": "1",
    "team_wins": "cast(one.clicks > other.clicks as int)",
    "rival_wins": "cast(one.clicks < other.clicks as int)",
    "clicked": "cast(one.clicks + other.clicks > 0 as int)",
    "team_firsts": "cast(one.top_position < other.top_position as int)",
    "rival_firsts": "cast(one.top_position > other.top_position as int)",
    "team_shown": "one.shown",
    "rival_shown": "other.shown",
}
CREDIT = Table(
    "state_interleaving_user",
    "Team-draft credit by day, pair of teams and unit.",
    (
        *UNIT_COLUMNS,
        Column("team", "string"),
        Column("rival", "string"),
        *(Column(name, "bigint") for name in _PER_SEARCH),
    ),
    is_partitioned=True,
)


def credit(context: DayContext) -> str | None:
    if context.engine.frame("select 1 from fct_impression where team is not null limit 1").empty:
        return None
    # A search may be in A/B tests too. They show several variants among the day's interleaved searches, and so are
    # told from the experiment that the teams belong to.
    return f"""
        with teams as (
            select first_serp_id, team, count(*) as shown, min(position) as top_position,
                count(*) filter (where is_clicked) as clicks
            from fct_impression join (select serp_id, first_serp_id from fct_serp) as pages using (serp_id)
            where team is not null and is_counted
            group by first_serp_id, team
        ),
        interleaved as (
            select search_date, first_serp_id, user_id, experiments from fct_search
            where first_serp_id in (select first_serp_id from teams)
        ),
        labels as (select *, explode(map_keys(experiments)) as experiment from interleaved),
        variants as (
            select search_date, experiment, count(distinct experiments[experiment]) as variants
            from labels group by search_date, experiment
        ),
        owners as (
            select first_serp_id, experiment from labels join variants using (search_date, experiment)
            where variants <= 1 or cardinality(experiments) = 1
        )
        select search_date as metric_date, coalesce(experiment, '(unnamed)') as experiment, user_id, lone_serp_id,
            one.team, other.team as rival, {", ".join(f"sum({sql}) as {name}" for name, sql in _PER_SEARCH.items())}
        from (select *, {LONE_SERP_ID} as lone_serp_id from interleaved) as searched
        left join owners on owners.first_serp_id = searched.first_serp_id
        join teams as one on one.first_serp_id = searched.first_serp_id
        join teams as other on other.first_serp_id = searched.first_serp_id and one.team < other.team
        group by search_date, coalesce(experiment, '(unnamed)'), user_id, lone_serp_id, one.team, other.team
    """


def build(context: SpanContext) -> Restated | None:
    return restate(context, INTERLEAVING, _read, is_interleaving=True)


def _read(context: SpanContext, experiment: Experiment, days: list[date]) -> Iterator[Row]:
    context.published.attach(CREDIT.name, experiment.start, days[-1])
    for pair, arrival in experiment.arrivals.items():
        if pair_days := [day for day in days if day >= arrival]:
            yield from _read_pair(context, experiment, pair, pair_days)


def _read_pair(context: SpanContext, experiment: Experiment, pair: tuple[str, str], days: list[date]) -> Iterator[Row]:
    from serpmart.experiments.preference import read_preference
    from serpmart.experiments.verdict import find_name

    control = find_name(list(pair), experiment.plan.control) or pair[0]
    team, ours, theirs = (pair[1], "rival", "team") if control == pair[0] else (pair[0], "team", "rival")
    rows = f"""
        select *, 'all' as arm, {ours}_wins - {theirs}_wins as win_lead, {ours}_firsts - {theirs}_firsts as first_lead,
            {ours}_shown - {theirs}_shown as shown_lead
        from {CREDIT.name}
        where experiment = {literal(experiment.name)} and team = {literal(pair[0])} and rival = {literal(pair[1])}
    """
    values = [*_PER_SEARCH, "win_lead", "first_lead", "shown_lead"]
    clicker = "least(clicked, 1)"
    terms = [("win_lead", "clicked"), (clicker,), *((value,) for value in values)]
    for day, tallies in running_tallies(context.engine, rows, values, terms, days).items():
        if (tally := tallies.get("all")) is None:
            continue
        total = tally.total
        # A user who clicked nothing adds 0 to every sum of the credit, and isn't part of its sample.
        clickers = tally.sums(("win_lead", "clicked")).among(total(clicker))
        leads = [tally.sums(("first_lead",)), tally.sums(("shown_lead",))]
        yield read_preference(clickers, leads, experiment.plan, len(experiment.arms_on(day))) | {
            "metric_date": day,
            "team": team,
            "control": control,
            "unit": unit_of([tally]),
            "users": clickers.users,
            "searches": total("searches"),
            "wins": total(f"{ours}_wins"),
            "losses": total(f"{theirs}_wins"),
            "ties": total("clicked") - total("team_wins") - total("rival_wins"),
            "first_share": total(f"{ours}_firsts") / total("searches"),
            "impression_share": total(f"{ours}_shown") / (total("team_shown") + total("rival_shown")),
        }
