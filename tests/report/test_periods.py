"""Periods, and the report of one. Expected figures are derived by hand, or computed from the facts."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.report import write_report
from tests.report.pages import Page, text
from tests.support import Shop, at, event, search

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("given_as", "first", "last", "previous"),
    [
        ("2026-12-01", "2026-12-01", "2026-12-01", "2026-11-24"),
        ("2026-W49", "2026-11-30", "2026-12-06", "2026-W48"),
        (" 2027-w1 ", "2027-01-04", "2027-01-10", "2026-W53"),
        ("２０２８-03", "2028-03-01", "2028-03-31", "2028-02"),
        ("2026-12-01..2026-12-03", "2026-12-01", "2026-12-03", "2026-11-24..2026-11-26"),
        ("2026-W49..2026-W50", "2026-11-30", "2026-12-13", "2026-11-16..2026-11-29"),
    ],
)
def test_a_period_has_its_days_and_one_to_compare_with(given_as, first, last, previous):
    period = Period.parse(given_as)
    assert (str(period.first), str(period.last), str(period.previous())) == (first, last, previous)


@given(st.dates(date(2000, 1, 1), date(2100, 1, 1)), st.integers(0, 40))
def test_a_periods_text_reads_back(first, more_days):
    for period in (Period(first, first + timedelta(more_days)), Period.week_of(first), Period.month_of(first)):
        assert Period.parse(str(period)) == period
        assert period.previous().last < period.first


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        *((wrong, "is not a period") for wrong in ("", "2026", "2025-W53", "2026-02-30", "2026-12-01..", "0001-01")),
        ("2026-12-07..2026-12-01", "Write 2026-12-01..2026-12-07"),
        ("1990-01..2026-01", "The limit is 3,660"),
    ],
)
def test_a_wrong_period_is_named(wrong, message):
    with pytest.raises(UsageError, match=message):
        Period.parse(wrong)


def number(shown):
    return float(shown.strip("¥%").replace(",", "")) / (100 if shown.endswith("%") else 1)


@slow
@pytest.mark.parametrize(
    ("period", "against", "segment", "has_users"),
    [
        ("2026-W46", "2026-W45", None, True),
        ("2026-11-04..2026-11-13", "2026-11-14..2026-11-16", None, False),
        ("2026-W46", "2026-W45", ("device", "mobile"), False),
        ("2026-11-12", "2026-11-03", ("device", "mobile"), True),
    ],
)
def test_a_periods_figures_are_those_of_its_searches(troubled, tmp_path, period, against, segment, has_users):
    page = Page.of(troubled, tmp_path, period, against=against, segment=segment)
    shown = page.every_metric
    assert ("search_users" in shown, "session_ctr" in shown) == (has_users, has_users)
    names = ["searches", "ctr", "revenue", "revenue_per_search", "deep_rate", *["search_users"] * has_users]
    for column, days in enumerate(map(Period.parse, (period, against))):
        [expected] = troubled.rows(f"""
            select count(*), avg((clicks > 0)::int), sum(revenue), sum(revenue) / count(*), avg((pagings > 0)::int),
                count(distinct user_id)
            from fct_search where search_date between '{days.first}' and '{days.last}' and surface = 'search'
                and {"segments['device'] = 'mobile'" if segment else "true"}""")
        for name, value in zip(names, expected, strict=False):
            tolerance = 0.00051 if value < 1 else 0.51
            assert number(shown[name][column]) == pytest.approx(value, abs=tolerance), name
    assert (
        page.tiles["Click-through rate"][0] == shown["ctr"][0] == text(page.figure("Click-through rate").find("h3/b"))
    )
    assert [page.rows("funnel")[0][2], page.rows("funnel")[2][3].split()[0]] == [shown["searches"][0], shown["ctr"][0]]
    assert ["Top 10", shown["ndcg"][0]] in [row[:2] for row in page.rows("positions")]
    assert ("system" in page.sections) == ("not kept by segment" not in page.text("positions")) == (segment is None)


@slow
def test_a_part_of_a_week_says_so_and_compares_totals_by_the_day(eventful, tmp_path):
    """The week has 7 to 12 December, with alerts on the 8th and 10th. The 9th has 240 clicks, others 120."""
    page = Page.of(eventful, tmp_path, "2026-W50", against="2026-12-01..2026-12-03")
    assert page.headline == "Alerts on 2 of 6 days"
    assert "There are no figures for 1 of the 7 days: Sun 13 Dec." in page.text("verdict")
    assert page.tiles["Searches"][:2] == ("2,400", "±0% in the daily mean")
    assert page.tiles["Click-through rate"][:2] == ("35.0%", "+5.0 pt from 30.0%")
    assert page.every_metric["clicked_searches"] == ["840", "360", "+16.7% in the daily mean"]
    assert page.every_metric["search_users"] == ["400", "–", ""]
    assert {row[0]: row[1] for row in page.rows("quality")}["searches"] == "2,400"
    assert "Wed 9 Dec: Click-through rate" in page.text("alerts")


@slow
def test_a_month_with_nothing_before_it_names_its_missing_days(bare, tmp_path):
    page = Page.of(bare, tmp_path, "2026-12")
    assert page.tiles == {"Searches": ("71", "", "")}
    assert "27 of the 31 days: Thu 3 Dec; Sat 5 Dec to Sat 19 Dec; Mon 21 Dec to Thu 31 Dec." in page.text("verdict")
    assert "no figures for Nov 2026 to compare with" in page.text("verdict")


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Two days of different sizes, so that a mean of their rates is no ratio of sums, and a day after them."""
    shop = Shop(tmp_path_factory.mktemp("uneven"), merchandising={"targets": {"presents": {"categories": ["gifts"]}}})
    lists = [(1, "AB"), (1, "AB"), (1, "AB"), (1, "ABX"), (2, "XBC"), (2, "BCX"), (3, "XA")]
    searches = [search(f"s{n}", at("09:00", day), f"u{n}", items=items) for n, (day, items) in enumerate(lists)]
    searches.append(search("failed", at("10:00", 2), "u9", is_failed=True))
    searches += [search(end, at("09:00", 3), "u9", surface=f"recommendations_{end}") for end in ("cart", "home")]
    shop.deliver("searches", searches)
    acts = [("click", 0, "A"), ("purchase", 0, "A"), ("click", 4, "B"), ("click", 5, "X"), ("click", 6, "A")]
    shop.deliver(
        "events", [event(kind, at("09:01", lists[n][0]), item, f"u{n}", search_id=f"s{n}") for kind, n, item in acts]
    )
    shop.deliver("items", [{"item_id": item, "category": "gifts" if item == "A" else "tools"} for item in "ABC"])
    shop.deliver("blocklist", [{"item_id": "X"}])
    errors = [(1, 1), (1, -1), (1, 1), (2, 3), (3, 50)]
    shop.deliver(
        "predictions",
        [
            {"predicted_at": at("09:00", day, n), "predicted": 2 + error, "actual": 2, "model": "stars"}
            for n, (day, error) in enumerate(errors)
        ],
    )
    assert shop.run().is_ok
    return shop


@slow
def test_a_period_adds_up_items_requests_and_predictions(uneven, tmp_path):
    page = Page.of(uneven, tmp_path, "2026-12-01..2026-12-02")
    rows = {row[0]: row[1:] for row in page.rows("merchandising")}
    assert rows["X"][1:] == ["1", "1", "3"]  # its top position, clicks and impressions
    # Of 3 items, 15 impressions, 3 clicks and 1 conversion.
    assert rows["gifts"][1:] == ["33.3%", "26.7%", "33.3%", "100.0%"]
    assert rows["presents"] == ["1", "16.7%", "16.7%"]
    assert text(page.figure("Error rate").find("h3/b")) == "14.3%"
    [(_, count, rmse, mae)] = [row for row in page.rows("offline") if row[0] == "stars"]
    assert (count, float(rmse), float(mae)) == ("4", pytest.approx(3**0.5, abs=0.005), 1.5)


@slow
def test_surfaces_whose_names_start_alike_get_their_own_files(uneven):
    cart, home = (write_report(uneven.workspace, surface=f"recommendations_{end}") for end in ("cart", "home"))
    assert cart != home
