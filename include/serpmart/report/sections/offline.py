"""Rankers against relevance judgments, and the error of predicted ratings."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from serpmart.base.tables import Need
from serpmart.explain.rows import Row
from serpmart.phrases import printable
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.figures import over_days, so_far
from serpmart.report.source import IN_PERIOD, Source
from serpmart.report.wording import Wording

_COLLECTIONS, _SYSTEMS, _METRICS = 4, 10, 4


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    # Runs are delivered now and then, so each system's last score counts, with its day.
    latest = source.rows("""
        from mart_offline_daily where metric_date between $first_day and $day and value is not null
        qualify metric_date = max(metric_date) over (partition by collection, system, source)
        order by collection, metric_date desc, system, source, metric""")
    collections = defaultdict(list)
    for row in latest:
        collections[row["collection"]].append(row)
    for name in list(collections)[:_COLLECTIONS]:
        yield from _collection(source, say, name, collections[name])
    if len(collections) > _COLLECTIONS:
        yield Note(say("common.rest", table="mart_offline_daily"), is_aside=True)
    if not collections:
        yield Note(say.missing(Need.JUDGMENTS))
    yield _predictions(source, say)


def _collection(source: Source, say: Wording, collection: str, rows: list[Row]) -> Iterator[Block]:
    present = dict.fromkeys(row["metric"] for row in rows)
    metrics = [name for name in dict.fromkeys([*source.settings.offline.metrics, *present]) if name in present]
    main, *others = metrics[:_METRICS]
    values = {(row["system"], row["source"], row["metric"]): row["value"] for row in rows}
    systems = sorted([row for row in rows if row["metric"] == main][:_SYSTEMS], key=lambda row: -row["value"])
    plots = charts.intervals([(row["ci_low"], row["value"], row["ci_high"]) for row in systems], has_zero_line=False)
    headings = [Heading(say("offline.system"), "text"), Heading(say("common.interval"), "plot"), Heading(main)]
    headings += [Heading(name) for name in others]
    cells: Cells = [
        [
            Cell(printable(row["system"]), _origin(say, row)),
            plot,
            Cell(say.number(row["value"], "score"), say.span(row["ci_low"], row["ci_high"], "score")),
            *(say.number(values.get((row["system"], row["source"], name)), "score") for name in others),
        ]
        for row, plot in zip(systems, plots, strict=True)
    ]
    title = (
        say("offline.judgments") if collection == "default" else say("offline.collection", name=printable(collection))
    )
    yield Listing(title, headings, cells, say("offline.key"), width=2)

    # Live rankers have a score every day, so the chart shows them if there are any.
    history = source.rows(
        """
        from mart_offline_daily
        where metric_date between $first_day and $day and collection = $collection and metric = $metric
        qualify source = min(source) over () order by max(metric_date) over (partition by system) desc, system""",
        collection=collection,
        metric=main,
    )
    lines: dict[str, dict[date, float]] = defaultdict(dict)
    for row in history:
        lines[printable(row["system"])][row["metric_date"]] = row["value"]
    if len({row["metric_date"] for row in history}) > 1:
        yield over_days(say, main, "score", lines, so_far(source))


def _origin(say: Wording, row: Row) -> str:
    scored = say(f"offline.{row['source']}", day=say.day(row["metric_date"]))
    return f"{scored} · {say('offline.queries', n=row['queries'])}"


def _predictions(source: Source, say: Wording) -> Listing:
    rows = source.rows(f"""
        select model, sum(predictions) as predictions, sqrt(sum(squared_error) / sum(predictions)) as rmse,
            sum(absolute_error) / sum(predictions) as mae
        from mart_prediction_daily where {IN_PERIOD} group by model order by rmse, model limit {_SYSTEMS}""")
    names = ("predictions", "rmse", "mae")
    headings = [Heading(say("offline.model"), "text"), *(Heading(say.name(name)) for name in names)]
    cells: Cells = [[printable(row["model"] or ""), *(say.value(name, row[name]) for name in names)] for row in rows]
    return Listing(say("offline.predictions"), headings, cells)
