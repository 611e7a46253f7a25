"""What the report says, on workspaces built by the real pipeline."""

import re

import pytest

from serpmart.simulate import Simulation
from tests.report.pages import Page, text
from tests.report.workspaces import BAD, BLOCKED, FORMULA, MARKUP, QUIET, SALE, SCENARIO, SCRIPT

SECTIONS = ["trends", "funnel", "positions", "work_list", "experiments", "offline", "merchandising", "system", "quality"]


@pytest.fixture(scope="module")
def bad_day(troubled, tmp_path_factory):
    return Page.of(troubled, tmp_path_factory.mktemp("page"), SCENARIO.date(BAD))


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
    assert bad_day.rows("merchandising")[0][0].startswith(Simulation(SCENARIO).leaked_item)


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


def test_an_open_attribution_window_is_marked_and_not_judged(bad_day):
    assert bad_day.tiles["Conversion rate"][1:] == ("may still rise", "")
    assert "not judged yet" in bad_day.text("verdict")
    assert bad_day.figure("Conversion rate").find(".//path[@fill='white']") is not None
    assert bad_day.figure("Click-through rate").find(".//path[@fill='white']") is None


def test_a_custom_metric_has_a_trend_and_a_row_in_the_experiment(bad_day):
    truth = Simulation(SCENARIO).delivery(BAD)["truth"].to_pandas()
    truth = truth[truth["surface"] == "search"]
    shown = float(text(bad_day.figure("Deep browsing").find("h3/b")).removesuffix("%"))
    assert shown == pytest.approx(100 * (truth["pages"] > 1).mean(), abs=0.3)
    assert "Deep browsing" in [row[0] for row in bad_day.rows("experiments")]


def test_every_section_is_filled_where_every_input_is_there(bad_day):
    assert "To see more here" not in text(bad_day.root)
    for title in ("Click rate by position", "Lorenz curve", "Latency (p95) by hour", "ndcg@10"):
        assert bad_day.figure(title).find(".//g[@class][path]") is not None
    firsts = [row[0] for name in SECTIONS for row in bad_day.rows(name)]
    for label in ("Added to cart", "ltr_interleaving", "uniform", "presents", "factorisation", "searches"):
        assert any(first.startswith(label) for first in firsts), label
    assert len(bad_day.rows("work_list")) >= 10
    assert bad_day.path.stat().st_size < 500_000


@pytest.mark.parametrize(
    ("day", "headline"), [(QUIET, "A normal day"), (SALE, "Not judged: Singles' Day"), (1, "Too early to tell")]
)
def test_a_day_without_alerts_says_why(troubled, tmp_path, day, headline):
    page = Page.of(troubled, tmp_path, SCENARIO.date(day))
    assert page.headline == headline
    assert "alerts" not in page.sections
    assert {tone for _, _, tone in page.tiles.values()} == {""}
    last_tip = page.figure("Searches").findall(".//title")[-1].text
    assert last_tip.startswith(f"{SCENARIO.date(day):%a %-d %b}")


def test_a_blocked_latest_day_gives_the_reason_and_the_day_before(troubled, bad_day, tmp_path):
    page = Page.of(troubled, tmp_path)
    assert page.root.find(".//time").get("datetime") == str(SCENARIO.date(BLOCKED))
    assert page.headline.startswith("No verdict")
    assert "The click feed seems to have stopped" in page.text("verdict")
    assert "The figures below are for Sun 15 Nov" in page.text("verdict")
    assert page.tiles == bad_day.tiles
    assert all(text(line).startswith("Sun 15 Nov: ") for line in page.root.iterfind(".//p[@class='line bad']"))


def test_japanese_has_no_english_sentence(troubled, tmp_path):
    page = Page.of(troubled, tmp_path, SCENARIO.date(BAD), "ja")
    assert page.root.get("lang") == "ja"
    assert page.headline == "普段より悪化しています"
    assert text(page.root.find(".//time")) == "2026年11月15日（日）"
    assert page.figure("深掘り率") is not None
    assert not re.findall(r"\b(?:the|of|and|to|by|is|rate)\b", text(page.root.find("body")))


def test_one_day_has_its_figures_and_no_trends(one_day):
    assert {name: tile[0] for name, tile in one_day.tiles.items()} == {
        "Searches": "200",
        "Click-through rate": "30.0%",
        "Click nDCG@10": "0.300",
        "Zero-hit rate": "40.0%",
        "Conversion rate": "7.50%",
        "Revenue": "<i>15,000",
    }
    assert [row[2:] for row in one_day.rows("funnel")] == [
        ["200", "100.0%"],
        ["120", "60.0%"],
        ["60", "30.0%"],
        ["15", "7.50%"],
    ]
    assert "Trends start with the second day" in one_day.text("trends")
    assert one_day.section("trends").find(".//figure") is None


def test_users_text_stays_text(one_day):
    queries = [row[0] for row in one_day.rows("work_list")]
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
    assert page.tiles == {"Searches": ("40", "+100.0% vs 2 Dec", "")}
    wanted = {"funnel": "inbox/events", "positions": "inbox/events", "work_list": "total_hits", "system": "latency_ms"}
    wanted |= {"experiments": "variant", "offline": "inbox/judgments", "merchandising": "inbox/blocklist"}
    for section, need in wanted.items():
        assert need in page.text(section)
    assert not re.findall(r"\b(?:None|nan|inf)\b", text(page.root.find("body")))


def test_a_workspace_with_only_a_blocked_day_has_only_the_audit(never_published, tmp_path):
    page = Page.of(never_published, tmp_path, language="ja")
    assert page.sections == ["verdict", "quality"]
    assert "どの検索にも紐付きません" in page.text("verdict")
    assert "300 of 300 clicks match no search" in page.text("verdict")
