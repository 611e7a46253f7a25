"""The explorer in real Chromium."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import program
from tests.web.shop import ODD, TITLES, serving

pytestmark = pytest.mark.slow
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
VIEWS = [
    ("report", {}),
    ("queries", {}),
    ("queries", {"list": "broken"}),
    ("query", {"q": ODD}),
    ("items", {}),
    ("item", {"id": "comic"}),
    ("attribute", {"name": "seller", "value": "<b>seller</b>"}),
    ("systems", {}),
    ("log", {}),
    ("tables", {}),
]
_HIDDEN_CELLS = (
    "cells => cells.filter(cell => cell.textContent && !cell.closest('details') && !cell.offsetWidth).length"
)


@pytest.fixture(scope="module")
def url(explored):
    with serving(explored.root) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, url):
    """The test fails on any console message, error, dialog or request to another server."""
    page, surprises = browser.new_page(viewport=DESKTOP), []
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda surprise: surprises.append(surprise))
    page.on("request", lambda request: request.url.startswith(url) or surprises.append(request.url))
    yield page
    page.close()
    assert not surprises


def address(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def tab_to(page, selector):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the keyboard doesn't reach {selector}")


def follow(page, selector):
    tab_to(page, selector)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.parametrize("language", ["en", "ja"])
def test_each_view_fits_both_widths_and_shows_users_text_as_text(page, url, language):
    for name, values in VIEWS:
        page.goto(f"{url}{name}?{urlencode(values | {'lang': language, 'period': '2026-W50'})}")
        for size in (PHONE, DESKTOP):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0, name
            assert page.locator("td").evaluate_all(_HIDDEN_CELLS) == 0, name
        assert page.locator("html").get_attribute("lang") == language
        assert page.locator("#pages [aria-current]").count() == page.locator("h1").count() == 1
        assert page.locator("main :is(img, script), a[href^='javascript' i]").count() == 0
        if name in ("query", "item"):
            assert {ODD, TITLES["comic"]} <= {text.strip() for text in page.locator("h1 bdi, td a").all_inner_texts()}


@pytest.mark.parametrize(("language", "size"), [("en", DESKTOP), ("ja", PHONE)])
def test_from_the_overview_to_an_item_by_keyboard(page, url, language, size):
    page.set_viewport_size(size)
    page.goto(f"{url}?lang={language}")
    follow(page, "#pages a[href^='queries']")
    for menu, choice in (("period", "period=2026-W50"), ("segment", "device%3Dmobile")):
        tab_to(page, f"#{menu} summary")
        page.keyboard.press("Enter")
        box = page.locator(f"#{menu} .choices").bounding_box()
        assert 0 <= box["x"] <= size["width"] - box["width"]
        follow(page, f"#{menu} a[href*='{choice}']")

    tab_to(page, "#find input[type=search]")
    page.keyboard.type("<IMG")
    expect(page.locator("#queries tbody tr")).to_have_count(1)
    expect(page.locator("#find input[type=search]")).to_be_focused()
    follow(page, "th a[href*='-ctr#']")
    filters = {"lang": language, "period": "2026-W50", "segment": "device=mobile"}
    assert address(page) == filters | {"find": "<IMG", "sort": "queries.-ctr"}
    tab_to(page, "a[href*='csv=queries']")
    with page.expect_download() as saved:
        page.keyboard.press("Enter")
    assert "👩‍👩‍👧" in saved.value.path().read_text(encoding="utf-8")

    page.reload()
    follow(page, "#queries td a")
    assert page.locator("h1").inner_text() == ODD
    follow(page, "#later td a")
    assert address(page) == filters | {"id": "comic"}
    expect(page.locator(".notice")).to_be_visible()


def test_the_date_picker_the_arrows_and_the_language(page, url):
    page.goto(f"{url}report?surface=search")
    page.locator("#period summary").click()
    page.keyboard.press("Escape")
    expect(page.locator("#period .choices")).to_be_hidden()
    page.locator("#period summary").click()
    page.locator("[name=period_from]").fill("2026-12-03")
    page.locator("[name=period_to]").fill("2026-12-04")
    page.locator("#period button").click()
    page.get_by_label("The period after").click()
    page.locator("#language").click()
    expect(page.locator("#pages [aria-current]")).to_have_text("概要")
    assert address(page) == {"surface": "search", "period": "2026-12-05..2026-12-06", "lang": "ja"}
