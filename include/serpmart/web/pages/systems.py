"""Systems: two rankers' offline scores and results for each query, and their difference beside an experiment."""

from serpmart.base.tables import Need
from serpmart.explain.rows import Row, read_rows
from serpmart.explain.scope import within
from serpmart.metrics.ranking.judgments import is_partial
from serpmart.metrics.ranking.names import parse_metrics
from serpmart.phrases import printable
from serpmart.report.blocks import Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section, tabs
from serpmart.web.links import linked
from serpmart.web.tables import Field, Select, Table
from serpmart.web.view import View

_SCORES = """
    select query, value, judged_share, unjudged_gain, judged_items, zero_grades from mart_offline_query
    where metric_date = ${0}_day and collection = $collection and system = ${0}_system and source = ${0}_source
        and metric = $metric"""
# The queries that both systems were scored on.
_PAIRS = f"""
    select query, a.value as a, b.value as b, round(b.value - a.value, 12) as difference,
        a.judged_share as a_judged, b.judged_share as b_judged,
        a.unjudged_gain as a_gain, b.unjudged_gain as b_gain, a.judged_items, a.zero_grades
    from ({_SCORES.format("a")}) as a join ({_SCORES.format("b")}) as b using (query)"""


def systems(view: View) -> Content:
    say, scored = view.say, _scored(view)
    title = say("web_page.systems")
    sizes = {row["collection"]: sum(row["collection"] == other["collection"] for other in scored) for row in scored}
    if not (collections := [name for name, size in sizes.items() if size > 1]):
        return Content(title, [Section("", [Note(say("web.two_systems") if scored else say.missing(Need.JUDGMENTS))])])
    collection, collection_tabs = tabs(view, "collection", collections, printable, say("web.collection"))
    named = {_key(row): row for row in scored if row["collection"] == collection}
    a, a_tabs = tabs(view, "a", list(named), lambda key: _name(view, named[key]), say("web.baseline"))
    others = sorted(set(named) - {a}, key=lambda key: (named[key]["source"] != named[a]["source"], key))
    b, b_tabs = tabs(view, "b", others, lambda key: _name(view, named[key]), say("web.candidate"))
    first, second = named[a], named[b]
    metric, metric_tabs = tabs(view, "metric", _metrics(view, first), printable, say("common.metric"))
    values = _values(first, second, metric)
    summary = _summary(view, values)
    menus = [*[collection_tabs] * (len(collections) > 1), a_tabs, b_tabs, metric_tabs]
    if not summary["queries"]:
        return Content(title, [Section("", [Note(say("web.no_shared_queries"))])], tabs=menus)
    query = view.address["q"] or summary["worst"]
    lists = [_results(view, side, system, query) for side, system in (("a", first), ("b", second))]
    doubts = [Note(say("web.reversible_key"), tone="warn")] if summary["is_open"] else []
    sections = [
        Section("", [*doubts, _summary_table(view, summary, metric), *beside_experiments(view)]),
        Section(say("web.results_for", query=say.quote(query)), lists, is_halved=True),
        Section(say("web.worst_first"), [_by_query(view, first, second, values)]),
    ]
    return Content(title, sections, tabs=menus)


def beside_experiments(view: View) -> list[Table]:
    """For each A/B test whose arms are two rankers with offline scores: the online and the offline difference."""
    say, rows = view.say, []
    tests = view.rows(f"""
        select * from mart_experiment_daily where {within(view.period)} and role = 'primary' and variant <> control
        qualify metric_date = max(metric_date) over (partition by experiment) order by experiment, variant""")
    # A workspace that has not run since an upgrade lacks the offline lists and bounds, and still has an overview.
    is_usable = tests and read_rows(view.db, "select 1 from mart_offline_result limit 1")
    scored = {(row["collection"], row["source"], row["system"]): row for row in _scored(view)} if is_usable else {}
    for test in tests if scored else ():
        rankers = _rankers(view, test)
        for collection, source in dict.fromkeys(key[:2] for key in scored):
            first, second = (scored.get((collection, source, rankers.get(test[arm]))) for arm in ("control", "variant"))
            if first and second and first != second:
                metric = _metrics(view, first)[0]
                link = view.link("systems", collection=collection, a=_key(first), b=_key(second))
                names = linked(f"{_name(view, first)} → {_name(view, second)}", link)
                rows.append(test | _summary(view, _values(first, second, metric)) | {"names": names, "offline": metric})

    def online(row: Row) -> Cell:
        return Cell(say.signed(row["lift"]), f"{say.name(row['metric'])} · {say.term('outcome', row['verdict'])}")

    def offline(row: Row) -> Cell:
        span = say.span(row["low"], row["high"], "score")
        details = (printable(row["offline"]), span, say("web.reversible") * row["is_open"])
        return Cell(say.signed(row["difference"], "score"), " · ".join(filter(None, details)))

    fields = [
        Field("experiment", say("experiments.experiment"), lambda row: printable(row["experiment"]), "text"),
        Field("names", say("web.rankers"), lambda row: row["names"], "text"),
        Field("lift", say("web.online"), online),
        Field("difference", say("web.offline"), offline),
    ]
    return [Table("offline_online", fields, rows, title=say("web.online_and_offline"))] if rows else []


def _scored(view: View) -> list[Row]:
    """Each system's latest scores up to the period's end. Runs are delivered only now and then."""
    return view.rows(f"""
        select collection, source, system, metric_date, list(metric order by metric) as metrics
        from mart_offline_daily where {within(view.trend_period)} and value is not null
        group by collection, source, system, metric_date
        qualify metric_date = max(metric_date) over (partition by collection, source, system)
        order by collection, source desc, system""")


def _rankers(view: View, test: Row) -> dict[str, str]:
    """The ranker of each arm that had only one, on the test's last day."""
    query = """
        select experiments[$name] as arm, min(ranker) as ranker from fct_search
        where search_date = $day and surface = $surface and experiments[$name] is not null
        group by 1 having count(distinct ranker) = 1"""
    rows = view.rows(query, name=test["experiment"], day=test["metric_date"])
    # This is how the offline marts name a ranker of another surface.
    suffix = "" if view.surface == "search" else f" ({view.surface})"
    return {row["arm"]: row["ranker"] + suffix for row in rows}


def _key(system: Row) -> str:
    return f"{system['source']}/{system['system']}"


def _name(view: View, system: Row) -> str:
    origin = view.say(f"offline.{system['source']}", day=view.say.day(system["metric_date"], "axis"))
    return f"{printable(system['system'])} ({origin})"


def _metrics(view: View, system: Row) -> list[str]:
    """Its metrics, in the order of the settings."""
    return [
        name
        for name in dict.fromkeys([*view.settings.offline.metrics, *system["metrics"]])
        if name in system["metrics"]
    ]


def _values(first: Row, second: Row, metric: str) -> Row:
    values = {"collection": first["collection"], "metric": metric}
    for side, row in (("a", first), ("b", second)):
        values |= {f"{side}_day": row["metric_date"], f"{side}_system": row["system"], f"{side}_source": row["source"]}
    return values | {"sign": -1 if parse_metrics([metric])[metric].measure.better == "lower" else 1}


def _summary(view: View, values: Row) -> Row:
    """The means over the shared queries, and the paired 95% t interval of their difference."""
    from serpmart.offline.statistics import half_width

    query = f"""
        select count(*) as queries, avg(a) as a, avg(b) as b, avg(difference) as difference,
            stddev_samp(difference) as deviation, avg(a_judged) as a_judged, avg(b_judged) as b_judged,
            count(*) filter (difference > 0) as wins, count(*) filter (difference < 0) as losses,
            coalesce(avg(a_gain), 0) as a_gain, coalesce(avg(b_gain), 0) as b_gain,
            coalesce(sum(zero_grades) / nullif(sum(judged_items), 0), 0) as zero_share,
            first(query order by $sign * difference, query) as worst
        from ({_PAIRS}) as pairs"""
    (row,) = view.rows(query, **values)
    meaning = view.settings.offline.unjudged.get(values["collection"])
    judged = max(row["a_judged"] or 0, row["b_judged"] or 0)
    has_gaps = meaning == "unknown" if meaning else is_partial(row["zero_share"], judged)
    # Whether the system that scores lower could lead, if its unjudged items were graded.
    row["is_open"] = has_gaps and bool(row["difference"]) and -row["b_gain"] <= row["difference"] <= row["a_gain"]
    if row["queries"] < 2:
        return row | {"low": None, "high": None}
    margin = float(half_width(row["deviation"], row["queries"]))
    return row | {"low": row["difference"] - margin, "high": row["difference"] + margin}


def _score_fields(view: View, a: str, b: str) -> list[Field]:
    say = view.say

    def score(name: str, heading: str) -> list[Field]:
        def show(row: Row) -> Cell:
            return Cell(
                say.number(row[name], "score"), say("web.judged", share=say.number(row[f"{name}_judged"], "ratio"))
            )

        return [Field(name, heading, show), Field(f"{name}_judged", say("web.judged", share=heading))]

    difference = Field("difference", say("web.difference"), lambda row: say.signed(row["difference"], "score"))
    return [*score("a", a), *score("b", b), difference]


def _summary_table(view: View, summary: Row, metric: str) -> Table:
    say = view.say
    fields = [
        Field("metric", say("common.metric"), lambda row: printable(metric), "text"),
        *_score_fields(view, say("web.baseline"), say("web.candidate")),
        Field("low", say("common.interval"), lambda row: say.span(row["low"], row["high"], "score")),
        Field("high", f"{say('common.interval')} (2)"),
        *(parts.metric_field(view, "searches", name, say(f"web.{name}")) for name in ("queries", "wins", "losses")),
    ]
    return Table("summary", fields, [summary | {"metric": metric}], caption=say("web.summary_key"))


def _by_query(view: View, first: Row, second: Row, values: Row) -> Table:
    def query(row: Row) -> str:
        return linked(view.say.query(row["query"]), f"{view.address.changed(q=row['query'])}#a")

    fields = [Field("query", view.say("common.query"), query, "text")]
    fields += _score_fields(view, _name(view, first), _name(view, second))
    return Table(
        "queries", fields, Select(_PAIRS, "query", values), "difference" if values["sign"] > 0 else "-difference"
    )


def _results(view: View, name: str, system: Row, query: str) -> Table:
    say = view.say
    listed = """
        select position, item_id, coalesce(title, item_id) as name, grade
        from mart_offline_result left join dim_item using (item_id)
        where metric_date = $metric_date and collection = $collection and system = $system and source = $source
            and query = $query"""

    def grade(row: Row) -> Cell:
        if row["grade"] is None:
            return Cell(say("web.unjudged"), tone="quiet")
        return Cell(say.number(row["grade"]), tone="good" if row["grade"] > 0 else "")

    fields = [
        Field("position", "#", lambda row: say.number(row["position"]), "place"),
        *parts.item_fields(view, has_id=False),
        Field("grade", say("web.grade"), grade),
    ]
    rows = Select(listed, "position", system | {"query": query})
    return Table(name, fields, rows, "position", title=_name(view, system), empty=say("web.no_results"))
