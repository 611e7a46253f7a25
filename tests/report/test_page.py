"""What the report says, on workspaces built by the real pipeline."""

import re
from datetime import date

import pytest

from serpmart.simulate import Simulation
from tests.report.pages import Page, text
from tests.report.workspaces import (
    BAD,
    BLOCKED,
    FORMULA,
    MARKUP,
    MIXED,
    QUIET,
    SALE,
    SCENARIO,
    SCRIPT,
    SLOW,
    UNTRACKED,
    ZERO_HITS,
)
from tests.webhook import set_clock

pytestmark = pytest.mark.slow
SECTIONS = [
    "trends",
    "funnel",
    "positions",
    "work_list",
    "experiments",
    "offline",
    "merchandising",
    "system",
    "quality",
]


@pytest.fixture(scope="module", autouse=True)
def no_logs_are_old():
    with pytest.MonkeyPatch.context() as patch:
        set_clock(patch, "2026-11-01T08:00")
        yield


@pytest.fixture(scope="module")
def bad_day(troubled, tmp_path_factory):
    return Page.of(troubled, tmp_path_factory.mktemp("page"), SCENARIO.date(BAD))


@pytest.fixture(scope="module")
def last_published(troubled, tmp_path_factory):
    return Page.of(troubled, tmp_path_factory.mktemp("page"), SCENARIO.date(SLOW))


@pytest.fixture(scope="module")
def one_day(odd_text, tmp_path_factory):
    return Page.of(odd_text, tmp_path_factory.mktemp("page"))


def test_a_bad_day_opens_with_the_verdict_and_the_planted_causes(bad_day):
    assert bad_day.sections == ["verdict", "tiles", "alerts", *SECTIONS]
    assert bad_day.headline == "Worse than usual"
    first, second = map(text, bad_day.section("verdict").findall("p")[:2])
    assert re.fullmatch(r"Click.* fell to .* Main cause: .*“fashion”.*", first)
    assert second.startswith("Blocked items were shown")
    assert bad_day.tiles["Click nDCG@10"][2] == "bad"
    assert bad_day.tiles["Searches"][2] == ""
    assert bad_day.rows("merchandising")[0][0].endswith(f" {Simulation(SCENARIO).leaked_item} · recalled")


def test_alerts_with_one_cause_are_told_once_and_its_parts_sum_to_the_change(bad_day, troubled):
    (story,) = [card for card in bad_day.section("alerts").iterfind("div/div") if card.find(".//table") is not None]
    _, _, metric, _, day, _, against = text(story.find(".//code")).split()
    assert metric == "ctr"
    assert "Click nDCG@10" in text(story)
    rates = dict(troubled.rows("select metric_date::text, ctr from mart_search_daily where surface = 'search'"))
    rows = bad_day.rows("alerts")
    assert rows[0][0] == "fashion"
    points = [float(row[-1].removesuffix(" pt").replace("−", "-").replace("±", "")) for row in rows]
    assert sum(points) == pytest.approx(100 * (rates[day] - rates[against]), abs=0.05 * len(points))


@pytest.mark.parametrize(
    ("day", "headline", "cause"),
    [
        (ZERO_HITS, "Worse than usual", "zero hits for .*“kitchen”"),
        (UNTRACKED, "Tracking has changed", "click tracking for device “app”"),
        (SLOW, "Worse than usual", "response time for all searches"),
        (MIXED, "The mix of searches changed", "the share of .*“gifts”"),
    ],
)
def test_each_kind_of_incident_has_its_verdict(troubled, tmp_path, day, headline, cause):
    page = Page.of(troubled, tmp_path, SCENARIO.date(day))
    assert page.headline == headline
    assert re.search(f"Main cause: {cause}", text(page.section("verdict").find("p")))


def test_a_slow_hour_is_named(eventful, tmp_path):
    page = Page.of(eventful, tmp_path, date(2026, 12, 8))
    for section in ("verdict", "alerts"):
        assert "11:00" in page.text(section)
        assert "across the board" not in page.text(section)


def test_items_are_named_by_title(one_day):
    assert one_day.rows("merchandising")[0][0].startswith(f"name {SCRIPT} item {SCRIPT}")
    assert f"Take down: name {SCRIPT}" in one_day.text("alerts")


def test_a_good_day_is_called_better(eventful, tmp_path):
    page = Page.of(eventful, tmp_path, date(2026, 12, 9))
    assert page.headline == "Better than usual"
    assert "Click-through rate rose to 60.0%, from a usual 30.0%." in page.text("verdict")
    assert page.tiles["Click-through rate"] == ("60.0% better", "+30.0 pt vs usual", "good")


def test_a_fall_in_conversions_is_told_on_the_morning_that_it_becomes_final(eventful, tmp_path):
    page = Page.of(eventful, tmp_path)
    assert page.headline == "Needs attention"
    assert re.search(
        r"Thu 10 Dec, now final: (Conversion rate fell to 2.00%|Revenue per search fell to 2,)", page.text("verdict")
    )


def test_an_open_attribution_window_is_marked_and_not_judged(last_published):
    assert (
        last_published.tiles["Conversion rate"][1:]
        == last_published.tiles["Revenue per search"][1:]
        == ("may still rise", "")
    )
    assert "not judged yet" in last_published.text("verdict")
    assert last_published.figure("Conversion rate").find(".//path[@class='dot pen1 round hollow']") is not None
    assert last_published.figure("Click-through rate").find(".//path[@class='dot pen1 round hollow']") is None


def test_a_custom_metric_has_a_trend_and_a_row_in_the_experiment(bad_day):
    truth = Simulation(SCENARIO).delivery(BAD)["truth"].to_pandas()
    truth = truth[truth["surface"] == "search"]
    shown = float(text(bad_day.figure("Deep browsing").find("h3/b")).removesuffix("%"))
    assert shown == pytest.approx(100 * (truth["pages"] > 1).mean(), abs=0.3)
    assert "Deep browsing" in [row[0] for row in bad_day.rows("experiments")]


def test_an_earlier_day_has_its_own_work_list(troubled, tmp_path):
    page = Page.of(troubled, tmp_path, SCENARIO.date(2))
    assert "Searches in 3 days" in page.text("work_list")
    assert "From Mon 2 Nov to Wed 4 Nov." in page.text("work_list")
    _, query, _, searches, *_ = page.section("work_list").find(".//tbody/tr")
    counts = f"""
        select query, count(*) from fct_search
        where search_date <= '{SCENARIO.date(2)}' and surface = 'search' group by query"""
    assert int(searches.text) == dict(troubled.rows(counts))[query.text]


def test_every_section_is_filled_where_every_input_is_there(last_published):
    assert "To see more here" not in text(last_published.root)
    for title in ("Click rate by position", "Lorenz curve", "Latency (p95) by hour", "ndcg@10"):
        assert last_published.figure(title).find(".//path[@class='stroke pen1']").get("d")
    firsts = [row[0] for name in SECTIONS for row in last_published.rows(name)]
    for label in ("Added to cart", "ltr_interleaving", "uniform", "presents", "factorisation", "searches"):
        assert any(first.startswith(label) for first in firsts), label
    problems = {row[1].split()[-1] for row in last_published.rows("work_list")[:12]}
    assert problems >= {"nothing", "ordered"}
    assert last_published.path.stat().st_size < 500_000


@pytest.mark.parametrize(
    ("day", "headline"), [(QUIET, "A normal day"), (SALE, "Not judged: Singles' Day"), (1, "Too early to tell")]
)
def test_a_day_without_alerts_says_why(troubled, tmp_path, day, headline):
    page = Page.of(troubled, tmp_path, SCENARIO.date(day))
    assert page.headline == headline
    assert "alerts" not in page.sections
    assert {tone for _, _, tone in page.tiles.values()} == {""}
    last_tip = page.tips("Searches")[-1]
    assert last_tip.startswith(f"{SCENARIO.date(day):%a %-d %b}")


def test_a_blocked_latest_day_gives_the_reason_and_the_day_before(troubled, last_published, tmp_path):
    page = Page.of(troubled, tmp_path)
    assert page.root.find(".//time").get("datetime") == str(SCENARIO.date(BLOCKED))
    assert page.headline.startswith("No verdict")
    assert "The click feed seems to have stopped" in page.text("verdict")
    assert text(page.root.find(".//h2")).startswith("The figures below are for Thu 19 Nov")
    assert page.tiles == last_published.tiles
    assert page.text("alerts").startswith("Alerts and causes Thu 19 Nov: ")


def test_japanese_has_no_english_sentence(troubled, tmp_path):
    page = Page.of(troubled, tmp_path, SCENARIO.date(BAD), "ja")
    assert page.root.get("lang") == "ja"
    assert page.headline == "普段より悪化しています"
    assert text(page.root.find(".//time")) == "2026年11月15日（日）"
    assert page.figure("深掘り率") is not None
    assert not re.findall(r"\b(?:the|of|and|to|by|is|rate)\b", text(page.root.find("body")))


def test_every_date_has_one_format_and_the_first_screen_no_internal_name(bad_day, last_published):
    for page in (bad_day, last_published):
        prose = " ".join(
            text(part) for tag in ("p", "li", "td", "th") for part in page.root.iter(tag) if part.find("code") is None
        )
        assert re.search(r"\d+ Nov", prose)
        assert not re.findall(r"\d{4}-\d\d-\d\d|(?<![A-Z][a-z]{2} )\b\d+ Nov", prose)
        assert not re.findall(r"[a-z]+[_/][a-z]+", page.text("verdict") + page.text("tiles"))


def test_one_day_has_its_figures_and_no_trends(one_day):
    assert {name: tile[0] for name, tile in one_day.tiles.items()} == {
        "Searches": "200",
        "Click-through rate": "30.0%",
        "Click nDCG@10": "0.300",
        "Zero-hit rate": "40.0%",
        "Conversion rate": "7.50%",
        "Revenue per search": "<i>75",
    }
    assert [row[2:] for row in one_day.rows("funnel")] == [
        ["200", "100.0%"],
        ["120", "60.0%"],
        ["60", "30.0%"],
        ["15", "7.50%"],
    ]
    assert "Trends start with the second day" in one_day.text("trends")
    assert one_day.section("trends").find(".//figure") is None


def test_an_experiment_without_a_verdict_says_what_to_do(one_day):
    assert [text(badge) for badge in one_day.section("experiments").iterfind(".//h3/span[@class]")] == [
        "No decision"
    ] * 3
    assert "don't fit the split" in one_day.text("experiments")
    assert "Name the control in serpmart.yml" in one_day.text("experiments")
    assert one_day.headline == "Needs attention"
    assert "Check assignment and logging" in one_day.text("alerts")


def test_users_text_stays_text(one_day):
    queries = [row[1] for row in one_day.rows("work_list")]
    assert {f"{MARKUP} Finds nothing", f"{FORMULA} Finds nothing"} <= set(queries)
    body = text(one_day.root.find("body"))
    places = "title surface metric target item reason category query experiment variant ranker device0 event model"
    for place in places.split():
        assert f"{place} {SCRIPT}" in body, place
    assert one_day.root.find(".//img") is None
    assert not [element for element in one_day.root.iter("b") if element.text == "x"]
    assert "長" * 100 not in body


def test_searches_alone_name_the_inputs_that_would_fill_the_rest(bare, tmp_path):
    page = Page.of(bare, tmp_path)
    assert page.headline == "Too early to tell"
    assert page.tiles == {"Searches": ("40", "+100.0% vs Wed 2 Dec", "")}
    wanted = {"funnel": "inbox/events", "positions": "inbox/events", "work_list": "total_hits", "system": "latency_ms"}
    wanted |= {"experiments": "variant", "offline": "inbox/judgments", "merchandising": "inbox/blocklist"}
    for section, need in wanted.items():
        assert need in page.text(section)
    assert not re.findall(r"\b(?:None|nan|inf)\b", text(page.root.find("body")))


def test_a_workspace_with_only_a_blocked_day_has_only_the_audit(never_published, tmp_path):
    page = Page.of(never_published, tmp_path, language="ja")
    assert page.sections == ["verdict", "quality"]
    assert "クリック300件のうち300件が、どの検索にも紐付きません。" in page.text("verdict")
    assert not re.findall(r"\b(?:the|of|no|is|cause)\b", page.text("verdict") + page.text("quality"))
