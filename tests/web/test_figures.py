"""Each page's figures against the same figures worked out from the facts with pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from serpmart.base.periods import Period
from serpmart.report import write_report
from tests.report import pages as report_pages
from tests.web.shop import FORMULA, ODD, SCENARIO, TITLES, TYPO, Page

pytestmark = pytest.mark.slow
# These are final, and of different lengths.
NOW, BEFORE = Period.parse("2026-12-07..2026-12-08"), Period.parse("2026-12-01..2026-12-06")
PERIODS, DAY_RATIO = {"period": str(NOW), "against": str(BEFORE)}, 2 / 6
SEGMENTS = ["", "device=mobile"]
CTR, RATE = "Click-through rate", "Reformulation rate"


class Facts:
    def __init__(self, shop):
        self.all_searches = shop.frame("select *, segments['device'] as device from fct_search")
        self.pages = shop.frame("select *, segments['device'] as device from fct_serp")
        self.events = shop.frame("from fct_interaction")
        self.items = shop.frame("from dim_item").set_index("item_id")
        sold = shop.frame("from fct_conversion where is_counted")
        slots = shop.frame("select serp_id, position, item_id, is_clicked from fct_impression")
        # One row for each impression, click and order line.
        rows = [
            slots.assign(impressions=1, position_sum=slots.position, clicked=slots.is_clicked.astype(float)),
            self.events[self.events.kind == "click"][["serp_id", "item_id", "position"]].assign(clicks=1),
            sold[["serp_id", "position", "revenue"]].assign(
                item_id=sold.shown_item_id.fillna(sold.item_id), conversions=1
            ),
        ]
        pages = self.pages[self.pages.is_counted][["serp_id", "search_date", "surface", "query", "device"]]
        self._outcomes = pd.concat([part.dropna(subset="serp_id").astype({"serp_id": "int64"}) for part in rows])
        kinds = shop.frame("select serp_id, position, coalesce(item_kind, 'organic') as item_kind from fct_impression")
        self._outcomes = self._outcomes.merge(pages, on="serp_id").merge(kinds, how="left")

    def searches(self, period, segment=""):
        return chosen(self.all_searches, period, segment)

    def outcomes(self, period, segment=""):
        return chosen(self._outcomes, period, segment)


def chosen(rows, period, segment=""):
    rows = rows[rows.search_date.isin(period.days) & (rows.surface == "search")]
    return rows[rows.device == segment.partition("=")[2]] if segment else rows


def of_searches(s):
    return {
        "Searches": len(s),
        CTR: (s.clicks > 0).mean(),
        "Zero-hit searches": s.is_zero_hit.sum(),
        "Zero-hit rate": s.is_zero_hit.astype(float).mean(),
        "Abandon rate": s.is_abandoned.mean(),
        "Conversion rate": (s.conversions > 0).mean(),
        "Revenue": s.revenue.sum(),
        "Mean hits": s.total_hits.astype(float).mean(),
        RATE: s.next_query.notna().mean(),
    }


def of_outcomes(o):
    shown = o.impressions.sum() or np.nan
    return {
        "Impressions": o.impressions.sum(),
        "Mean position": o.position_sum.sum() / shown,
        "Clicks": o.clicks.sum(),
        "Impression CTR": o.clicked.sum() / shown,
        "Conversions": o.conversions.sum(),
        "Revenue": o.revenue.sum(),
    }


def by(rows, key, figures):
    return pd.DataFrame({value: figures(group) for value, group in rows.groupby(key)}).T.astype(float)


def assert_shows(shown, value):
    """The text is the value, rounded to the digits that it has."""
    if pd.isna(value):
        assert shown in ("–", "new")
        return
    sign, digits, decimals, unit = re.fullmatch(r"([+−±]?)¥?([\d,]+)\.?(\d*)(%| pt|)", shown).groups()
    number = float(f"{digits.replace(',', '')}.{decimals}") * (-1 if sign == "−" else 1)
    assert number == pytest.approx(value * (100 if unit else 1), abs=0.5001 * 10 ** -len(decimals))


def assert_table(page, table, key, expected, texts=()):
    """The CSV has exactly these rows and no unchecked column. The page shows its first rows, rounded."""
    saved = page.saved(table)
    keys = [row[key].removeprefix("'") for row in saved]
    assert saved and sorted(keys) == sorted(map(str, expected.index))
    expected = expected.set_axis(expected.index.map(str))
    numbers = saved[0].keys() - {key, *texts}
    for name in numbers:
        found = [float(row[name] or "nan") for row in saved]
        assert found == pytest.approx(list(expected[name][keys]), nan_ok=True, abs=1e-6), name
    for row, at in zip(page.shown(table), keys, strict=False):
        for name in numbers & row.keys():
            assert_shows(row[name].rpartition("→ ")[2], expected[name][at])
    return saved


def assert_tiles_and_trends(page, rows_of, figures):
    now, before = (figures(rows_of(period)) for period in (NOW, BEFORE))
    daily = by(rows_of(Period(BEFORE.first, NOW.last)), "search_date", figures)
    assert len(page.tiles) == 6
    for name, (value, change) in page.tiles.items():
        assert_shows(value, now[name])
        if value.endswith("%") or name == "Mean position":
            moved, _, earlier = change.partition(" from ")
            assert_shows(moved, now[name] - before[name] if value.endswith("%") else now[name] / before[name] - 1)
            assert_shows(earlier, before[name])
        elif before[name]:
            assert_shows(change.removesuffix(" a day"), now[name] / (before[name] * DAY_RATIO) - 1)
        else:
            assert_shows(change.removeprefix("from "), 0)
        if page.root.find(".//figure") is not None:
            for day, figure in daily[name].dropna().items():
                assert_shows(page.tips(name)[f"{day:%a} {day.day} Dec"], figure)


@pytest.fixture(scope="module")
def facts(explored):
    return Facts(explored)


@pytest.mark.parametrize("segment", SEGMENTS)
def test_the_lists_of_queries(client, facts, segment):
    now, before = (by(facts.searches(period, segment), "query", of_searches) for period in (NOW, BEFORE))
    q = now.join(before.add_suffix(" (earlier)"), how="outer").fillna({"Searches": 0, "Searches (earlier)": 0})
    q["Searches gained"] = (q.Searches - q["Searches (earlier)"] * DAY_RATIO).round(9)
    q["Change in searches"] = q["Searches gained"] / (q["Searches (earlier)"] * DAY_RATIO).replace(0, np.nan)
    q["Change in CTR"] = q[CTR] - q[f"{CTR} (earlier)"]
    q["Clicked searches gained"] = (q["Change in CTR"] * q.Searches).round(9)
    lists = {
        "top": (q.Searches > 0, "Searches", -1),
        "rising": (q["Searches gained"] > 0, "Searches gained", -1),
        "falling": (q["Searches gained"] < 0, "Searches gained", 1),
        "losing_clicks": (q["Change in CTR"] < 0, "Clicked searches gained", 1),
        "zero_hit": (q["Zero-hit searches"] > 0, "Zero-hit searches", -1),
        "never_clicked": ((q[CTR] == 0) & (q["Zero-hit rate"] < 1), "Searches", -1),
    }
    for name, (is_listed, order, sign) in lists.items():
        page = Page(client, "queries", list=name, segment=segment, **PERIODS)
        values = [sign * float(row[order]) for row in assert_table(page, "queries", "Query", q[is_listed])]
        assert values == sorted(values)
    found = Page(client, "queries", find=" ＳＮＥ", segment=segment, **PERIODS)
    assert_table(found, "queries", "Query", q[q.index.str.contains("sne") & (q.Searches > 0)])


def test_corrections_and_broken_queries(client, facts):
    page = Page(client, "queries", list="corrections", find=TYPO, **PERIODS)
    assert [list(row.values()) for row in page.saved("corrections")] == [[TYPO, "sneakers", "6", "6", "6", "6"]]
    synonyms = client.get("queries", params={"list": "corrections", "csv": "synonyms", **PERIODS})
    assert f"{TYPO} => {TYPO}, sneakers\n" in synonyms.text
    (broken,) = Page(client, "queries", list="broken").shown("broken")
    assert list(broken.values()) == [ODD, "Mon 7 Dec", TITLES["comic"], "50.0%", "10.0%", "24"]


@pytest.mark.parametrize("segment", SEGMENTS)
@pytest.mark.parametrize("query", ["sneakers", ODD])
def test_a_querys_page(client, facts, query, segment):
    def of_query(rows):
        return rows[rows["query"] == query]

    page = Page(client, "query", q=query, segment=segment, **PERIODS)
    assert_tiles_and_trends(page, lambda period: of_query(facts.searches(period, segment)), of_searches)

    sides = {}
    for name, period in (("earlier", BEFORE), ("later", NOW)):
        searches = of_query(facts.searches(period, segment))
        found = (~searches.is_zero_hit).sum()
        items = by(of_query(facts.outcomes(period, segment)), "item_id", of_outcomes).query("Impressions > 0")
        items["Clicks per 100 searches"] = 100 * items.Clicks / found
        items["Shown per 100 searches"] = 100 * items.Impressions / found
        saved = assert_table(page, name, "item_id", items, texts=("#", "Item", "Change"))
        typical = items["Mean position"][items.Impressions >= found / 5]
        assert [typical[row["item_id"]] for row in saved[: len(typical)]] == sorted(typical)
        sides[name] = items, 100 * searches.clicks.sum() / found
    (before, clicks_before), (after, clicks_after) = sides.values()
    assert_table(page, "shown", "item_id", after.assign(Price=facts.items.price), ("#", "Item", "Picture", "url"))
    clicks = re.search(r"went from ([\d.]+) to ([\d.]+)\.", page.text).groups()
    assert_shows(clicks[0], clicks_before)
    assert_shows(clicks[1], clicks_after)

    moved = page.saved("effects")
    both = after.join(before.add_suffix(" (earlier)"), how="outer").loc[[row["item_id"] for row in moved]]
    both = both.fillna({name: 0 for name in both if "per 100" in name})
    assert_table(page, "effects", "item_id", both, texts=("Item", "Change", "Effect"))
    rest = re.search(r"Everything else adds (\S+)\.$", page.text.partition(" Trends ")[0])[1]
    assert_shows(rest, clicks_after - clicks_before - sum(float(row["Effect"]) for row in moved))

    pairs = facts.searches(NOW, segment).dropna(subset="next_query")
    for table, own, other in (("before", "next_query", "query"), ("after", "query", "next_query")):
        rows = pairs[pairs[own] == query]
        assert (table in page.tables) == bool(len(rows))
        if len(rows):
            typed = by(rows, other, lambda s: {"Times": len(s), "Then clicked": s.is_next_clicked.mean()})
            assert_table(page, table, "Query", typed)


def test_the_planted_item_is_named_and_costs_clicks(client):
    page = Page(client, "query", q=ODD, **PERIODS)
    assert f"“{TITLES['comic']}” entered at position 1" in page.text
    assert page.shown("later")[0]["Item"] == TITLES["comic"]
    assert {row["item_id"]: float(row["Effect"]) for row in page.saved("effects")}["comic"] < 0
    assert [row["Change"] for row in page.saved("earlier")][-1] == "left"


def test_items_and_attributes(client, facts):
    outcomes, catalogue = facts.outcomes(NOW), facts.items
    items = by(outcomes, "item_id", of_outcomes)
    assert_table(Page(client, "items", **PERIODS), "items", "item_id", items, ["Item"])
    assert_table(
        Page(client, "items", find="DRESS", **PERIODS), "items", "item_id", items.filter(like="x", axis=0), ["Item"]
    )
    products = catalogue[catalogue.parent_item_id.isna()]
    unshown = products[~products.index.isin(items.index[items.Impressions > 0])]
    texts = ("Item", "Status", "Category", "Brand", "Seller")
    page = Page(client, "items", list="never_shown", **PERIODS)
    assert_table(page, "unshown", "item_id", unshown.rename(columns={"price": "Price"}), texts)

    for name in ("category", "seller"):
        value_of = catalogue[name].fillna("(none)")
        values = by(outcomes.assign(value=outcomes.item_id.map(value_of)), "value", of_outcomes)
        values["Impression share"] = values.Impressions / values.Impressions.sum()
        values["Items shown"] = value_of[items.index[items.Impressions > 0]].value_counts()
        values["Never shown"] = value_of[unshown.index].value_counts().reindex(values.index, fill_value=0)
        assert_table(Page(client, "items", list=name, **PERIODS), "values", name.title(), values)


@pytest.mark.parametrize("kind", ["item", "attribute"])
def test_an_items_page_and_a_sellers(client, facts, kind):
    commonest = facts.outcomes(NOW).query("item_id.str.startswith('i')").item_id.mode()[0]
    seller = facts.items.seller[commonest]
    ids = [commonest] if kind == "item" else facts.items.index[facts.items.seller == seller]
    address = {"id": commonest} if kind == "item" else {"name": "seller", "value": seller, "list": "queries"}

    def rows_of(period):
        return facts.outcomes(period).query("item_id in @chosen", local_dict={"chosen": list(ids)})

    page = Page(client, kind, **address, **PERIODS)
    assert_tiles_and_trends(page, rows_of, of_outcomes)
    was_shown = rows_of(NOW).groupby(["search_date", "query", "item_id"]).impressions.transform("sum") > 0
    assert_table(page, "queries", "Query", by(rows_of(NOW)[was_shown], "query", of_outcomes))
    if kind == "attribute":
        page = Page(client, kind, name="seller", value=seller, **PERIODS)
        assert_table(page, "items", "item_id", by(rows_of(NOW), "item_id", of_outcomes), ["Item"])


def test_from_the_log_to_the_figure(client, facts):
    page = Page(client, "log", **PERIODS)

    def steps(period):
        pages = facts.pages[facts.pages.search_date.isin(period.days)]
        clicks = facts.events[facts.events.metric_date.isin(period.days) & (facts.events.kind == "click")]
        counted, elsewhere = pages[pages.is_counted], pages.surface != "search"
        return {
            "searches": {
                "Failed requests": -pages.is_failed.sum(),
                "Bots": -(pages.is_bot & ~pages.is_failed).sum(),
                "Queries still being typed": -(pages.is_superseded & ~pages.is_bot & ~pages.is_failed).sum(),
                "Later pages of a search": -(counted.serp_id != counted.first_serp_id).sum(),
                "Other surfaces": -(pages.is_counted & elsewhere & (pages.serp_id == pages.first_serp_id)).sum(),
                "Counted": len(facts.searches(period)),
            },
            "clicks": {
                "Clicks that match no search": -clicks.serp_id.isna().sum(),
                "Other surfaces": -(clicks.is_counted & (clicks.surface != "search")).sum(),
                "Counted": facts.outcomes(period).clicks.sum(),
            },
        }

    for flow, expected in steps(NOW).items():
        saved = {row["Step"]: row for row in page.saved(flow)}
        for step, rows in expected.items():
            assert int(saved.get(step, {"Rows": 0})["Rows"]) == rows
            assert step not in saved or int(saved[step]["Rows (earlier)"]) == steps(BEFORE)[flow][step]
        # The steps before the facts must then add up to the rows that the facts have.
        rows = np.array([int(row["Rows"]) for row in saved.values()])
        whole = pd.DataFrame({"Rows": rows, "Of those delivered": rows / rows[0]}, index=list(saved))
        whole["Remaining"] = [*rows[:-1].cumsum(), rows[:-1].sum()]
        assert rows[:-1].sum() == expected["Counted"]
        assert_table(page, flow, "Step", whole, texts=("#", "Rows (earlier)"))

    def definitions(period):
        s, pages = facts.searches(period), chosen(facts.pages, period)
        is_clicked = pages.serp_id.isin(facts.events.serp_id[facts.events.kind == "click"].dropna().astype("int64"))
        clicked, outcomes = (s.clicks > 0).sum(), facts.outcomes(period)
        return [
            (clicked, len(s)),
            (clicked, (~s.is_zero_hit).sum()),
            ((is_clicked & pages.is_counted).sum(), pages.is_counted.sum()),
            (is_clicked.sum(), len(pages)),
            (s.is_session_clicked.sum(), s.is_session_start.sum()),
            (outcomes.clicks.sum(), len(s)),
            (outcomes.clicked.sum(), outcomes.impressions.sum()),
        ]

    names = [row["Definition"] for row in page.saved("definitions")]
    expected = pd.DataFrame(definitions(NOW), names, ["Numerator", "Denominator"])
    expected[CTR] = expected.Numerator / expected.Denominator
    expected[f"{CTR} (earlier)"] = [top / bottom for top, bottom in definitions(BEFORE)]
    assert_table(page, "definitions", "Definition", expected)


def test_the_tables_of_marts(client, facts):
    def table(mart):
        return Page(client, "tables", mart=f"mart_{mart}_daily", **PERIODS)

    searches, outcomes = facts.searches(NOW), facts.outcomes(NOW)
    assert_table(table("search"), "rows", "Day", by(searches, "search_date", of_searches))
    assert_table(
        table("position"),
        "rows",
        "Position",
        by(outcomes.dropna(subset="position").astype({"position": int}), "position", of_outcomes),
    )
    devices = {row.pop("Value"): row for row in table("segment").saved("rows") if row.pop("Segment") == "device"}
    for device, figures in by(searches, "device", of_searches).iterrows():
        assert {name: float(value) for name, value in devices[device].items()} == pytest.approx(
            dict(figures[list(devices[device])])
        )
    actions = facts.events[facts.events.is_counted & (facts.events.kind == "action")]
    counts = by(
        chosen(actions, NOW),
        "type",
        lambda a: dict(zip(("Actions", "Searches with the action"), (len(a), a.first_serp_id.nunique()), strict=True)),
    )
    assert_table(table("action"), "rows", "Action", counts)
    seeds = facts.all_searches[facts.all_searches.search_date.isin(NOW.days)].dropna(subset="seed_item_id")
    assert_table(table("seed"), "rows", "Recommended for", by(seeds, "seed_item_id", of_searches), ["Surface"])
    filtered = by(searches, "filters", of_searches).drop("", errors="ignore")
    filtered["Share of all"] = filtered.Searches / len(searches)
    assert_table(table("filter"), "rows", "Filter", filtered, ["Value"])
    # Positions 1 and 7 were sponsored on the first of the two days, and the second has no rows.
    kinds = outcomes[outcomes.search_date == NOW.first].dropna(subset="item_kind")
    kinds = by(kinds, "item_kind", of_outcomes)
    kinds["Share of all"] = kinds.Impressions / outcomes.impressions.sum()
    assert_table(table("item_kind"), "rows", "Kind", kinds)
    lists = facts.all_searches[facts.all_searches.search_date.isin(NOW.days)].query("surface == 'suggestions'")
    accepted = by(lists, "surface", lambda s: {"Suggestion lists": len(s), "Acceptance rate": (s.clicks > 0).mean()})
    assert_table(table("suggestion"), "rows", "Surface", accepted, ["CTR of started searches"])
    leaked = outcomes[outcomes.item_id.isin(facts.items.index[facts.items.status == "blocked"])]
    blocked = by(
        leaked,
        "item_id",
        lambda o: {"Blocked impressions": o.impressions.sum(), "Clicked blocked impressions": o.clicked.sum()},
    )
    assert_table(table("blocked_item"), "rows", "Item", blocked, ["Reason"])
    reached = outcomes[(outcomes.item_id == "x0") & (outcomes.clicks > 0)].serp_id.nunique()
    (target,) = table("target").saved("rows")
    assert list(map(float, list(target.values())[1:])) == pytest.approx([reached, reached / len(searches), 0])


def test_two_systems_by_query(client, explored):
    """The runs' scores are worked out from the delivered files."""

    def delivered(pattern):
        return pd.read_csv(max((explored.root / "inbox").glob(pattern)))

    grades = delivered("judgments/**/*.csv").set_index(["query", "item_id"]).grade
    discounts = 1 / np.log2(np.arange(2, 12))
    scores, tops = {}, {}
    for name in ("bm25", "ltr"):
        run = delivered(f"runs/*/{name}_offline.csv").sort_values(["score", "item_id"], ascending=False)
        tops[name] = run.groupby("query").head(10).join(grades, on=["query", "item_id"])

        def ndcg(top):
            best = np.sort(grades[top["query"].iloc[0]])[::-1][:10]
            return {
                "value": top.grade.fillna(0) @ discounts[: len(top)] / (best @ discounts[: len(best)]),
                "judged": top.grade.notna().mean(),
            }

        scores[name] = by(tops[name], "query", ndcg)
    a, b = scores.values()
    page = Page(client, "systems", a="run/bm25_offline", b="run/ltr_offline", metric="ndcg@10")
    names = list(page.saved("queries")[0])[1:]
    expected = pd.concat([a.value, a.judged, b.value, b.judged, b.value - a.value], axis=1, keys=names)
    worst = assert_table(page, "queries", "Query", expected)[0]["Query"]
    assert worst == expected.Difference.idxmin()
    for table, top in zip("ab", tops.values(), strict=True):
        listed = top[top["query"] == worst].set_index("item_id")
        assert_table(
            page, table, "item_id", pd.DataFrame({"#": range(1, 11), "Grade": listed.grade}), ["Item", "Grade"]
        )
        assert [float(row["Grade"] or "nan") for row in page.saved(table)] == pytest.approx(
            list(listed.grade), nan_ok=True
        )
    change = expected.Difference.round(12)
    means = [*expected.mean(), *stats.ttest_rel(b.value, a.value).confidence_interval()]
    means += [len(change), (change > 0).sum(), (change < 0).sum()]
    assert list(map(float, list(page.saved("summary")[0].values())[1:])) == pytest.approx(means)


def test_an_experiment_has_the_offline_difference_of_its_rankers(client, explored):
    day = SCENARIO.date(9)
    query = f"from mart_offline_query where metric_date = '{day}' and source = 'live' and metric = 'ndcg@10'"
    scores = explored.frame(query).pivot(index="query", columns="system", values="value")
    (row,) = Page(client, "report").saved("offline_online")
    assert row["Rankers"] == "bm25 (live, 10 Dec) → ltr (live, 10 Dec)"
    assert float(row["Offline difference"]) == pytest.approx((scores.ltr - scores.bm25).mean())


@pytest.mark.parametrize(("period", "segment"), [(Period.day(NOW.last), ""), (NOW, ""), (NOW, "device=mobile")])
def test_the_overview_is_the_report(client, explored, facts, tmp_path, period, segment):
    """tests/report checks the report's other figures."""
    page = Page(client, "report", period=period, segment=segment, causes=1)
    chosen = {"segment": tuple(segment.split("="))} if segment else {}
    report = report_pages.Page(write_report(explored.workspace, period, output=tmp_path / "report.html", **chosen))
    shown = [report_pages.text(one) for tag in ("td", "figure", "h1") for one in page.root.iter(tag)]
    assert {report_pages.text(one) for tag in ("td", "figure", "h1") for one in report.root.iter(tag)} <= set(shown)
    figures = of_searches(facts.searches(period, segment))
    for name in ("Searches", CTR, "Zero-hit rate", "Conversion rate"):
        assert_shows(page.tiles[name][0].split()[0], figures[name])


def test_text_that_a_spreadsheet_would_run_is_saved_as_text(client):
    assert [row["Query"] for row in Page(client, "queries", find="1+1").saved("queries")] == [f"'{FORMULA}"]
    assert [row["Item"] for row in Page(client, "query", q=FORMULA).saved("shown")] == ["'=2+2"]
