"""The page in real Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from serpmart.report import write_report
from tests.report.workspaces import BAD, FORMULA, MARKUP, SCENARIO
from tests.support import program

pytestmark = pytest.mark.slow
PHONE, DESKTOP = {"width": 390, "height": 667}, {"width": 1280, "height": 720}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any console message, error, dialog or other request."""
    page, surprises, opened = browser.new_page(has_touch=True), [], set()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda surprise: surprises.append(surprise))
    page.on("request", lambda request: request.url in opened or surprises.append(request.url))

    def visit(path):
        opened.add(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not surprises


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_verdict_is_on_the_first_screen_and_every_chart_is_drawn(troubled, visit, tmp_path, language):
    page = visit(write_report(troubled.workspace, SCENARIO.date(BAD), language, tmp_path / "report.html"))
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert overflow(page) <= 0
        verdict = page.locator("#verdict").bounding_box()
        assert verdict["y"] + verdict["height"] < size["height"]
        widths = page.locator("figure").evaluate_all(
            "all => all.map(figure => figure.querySelector('.stroke').getBoundingClientRect().width)"
        )
        assert len(widths) >= 20
        assert min(widths) > 100
    page.locator("nav a[href='#quality']").click()
    assert 0 < page.locator("#quality h2").bounding_box()["y"] < PHONE["height"]


@pytest.mark.parametrize(("period", "language"), [(SCENARIO.date(BAD), "en"), ("2026-W46", "ja")])
def test_a_phone_shows_every_cell_and_a_tap_shows_a_value(troubled, visit, tmp_path, period, language):
    page = visit(write_report(troubled.workspace, period, language, tmp_path / "report.html"))
    page.set_viewport_size(PHONE)
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    hidden = page.locator("td:not(:empty)").evaluate_all("""cells => cells.filter(cell => {
        const box = cell.getBoundingClientRect(), card = cell.closest('.card').getBoundingClientRect();
        return !box.width || box.right > card.right || cell.scrollWidth > cell.clientWidth + 1
    }).map(cell => cell.innerText)""")
    assert hidden == []
    assert page.locator("figure:not(:has([data-tip]))").count() == 0

    day = page.locator("#trends figure [data-tip]").nth(3)
    shown = "tip => getComputedStyle(tip, '::after').content"
    assert day.evaluate(shown) == "none"
    day.tap()
    [(ctr,)] = troubled.rows(
        f"select ctr from mart_search_daily where surface = 'search' and metric_date = '{SCENARIO.date(3)}'"
    )
    assert f"{ctr:.1%}" in day.evaluate(shown)


def test_users_text_is_shown_as_typed_and_fits_a_phone(odd_text, visit, tmp_path):
    page = visit(write_report(odd_text.workspace, output=tmp_path / "report.html"))
    page.set_viewport_size(PHONE)
    assert overflow(page) <= 0
    shown = page.locator("#work_list").inner_text()
    assert MARKUP in shown
    assert FORMULA in shown
    assert page.locator("img, script, #work_list b").count() == 0
