"""The web app: its routes, its headers, and what it says when a page can't be made."""

from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from threading import Semaphore, Thread
from typing import Any

import duckdb
from jinja2 import ChoiceLoader, PackageLoader
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from serpmart.base.errors import SerpmartError, UsageError
from serpmart.base.tables import Language
from serpmart.phrases import Phrases
from serpmart.report.page import TEMPLATES
from serpmart.web import filters
from serpmart.web.address import Address
from serpmart.web.content import Content, Link, Page
from serpmart.web.pages import MAIN_MENU, PAGES
from serpmart.web.snapshot import Snapshot, Snapshots
from serpmart.web.tables import Table, as_block, as_csv
from serpmart.web.view import View, language_of

# Pages quote what shoppers typed. With this policy, only our own script file runs, and nothing else is loaded.
_POLICY = """default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:;
    form-action 'self'; base-uri 'none'; frame-ancestors 'self'"""
_HEADERS = {
    "Content-Security-Policy": " ".join(_POLICY.split()),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# More at once would only make each of them slower.
_BUILT_AT_ONCE = 3
_TEMPLATES = TEMPLATES.overlay(loader=ChoiceLoader([PackageLoader(f"serpmart.{name}") for name in ("web", "report")]))


def create_app(folder: Path) -> Starlette:
    """The explorer of a workspace. It has no login: whoever serves it decides who may reach it."""
    explorer = _Explorer(folder)
    routes = [Route("/explorer.css", _style), Route("/explorer.js", _script), Route("/{page:path}", explorer.answer)]
    return Starlette(routes=routes)


def message_page(language: Language, title: str, status: int, detail: str = "") -> HTMLResponse:
    """A page with only a message. `title` is a phrase's key."""
    say = Phrases(language)
    page = _TEMPLATES.get_template("message.html").render(say=say, title=say(title), detail=detail)
    return HTMLResponse(page, status, _HEADERS)


def _cannot_read(language: Language, advice: str, error: Exception) -> HTMLResponse:
    return message_page(language, "web.not_ready", 503, f"{Phrases(language)(advice)}\n{str(error).splitlines()[0]}")


class _Explorer:
    def __init__(self, folder: Path) -> None:
        self._snapshots = Snapshots(folder, lambda snapshot: Thread(target=self._prepare, args=[snapshot]).start())
        self._turns = Semaphore(_BUILT_AT_ONCE)

    def answer(self, request: Request) -> Response:
        address = Address.of(request.path_params["page"], request.query_params.multi_items())
        language = language_of(address, "en")
        if address.page not in PAGES:
            if "/" in address.page or not address.page:
                return RedirectResponse("../" * address.page.count("/") + str(replace(address, page="report")))
            return message_page(language, "web.no_page", 404)
        try:
            snapshot = self._snapshots.latest()
        except SerpmartError as error:
            return message_page(language, "web.not_ready", 503, str(error))
        language = language_of(address, snapshot.workspace.settings.report.language)
        try:
            if any("\0" in value for _, value in address.values):
                raise UsageError(Phrases(language)("web.bad_character"))
            if (plain := address.with_dates_as_periods()) != address:
                return RedirectResponse(str(plain), 303)
            body, headers = self._read(snapshot, address)
        except UsageError as error:
            return message_page(language, "web.bad_address", 400, str(error))
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            # After an upgrade, new tables and columns are missing until the next run.
            return _cannot_read(language, "web.new_tables", error)
        except duckdb.IOException as error:
            return _cannot_read(language, "web.unreadable", error)
        return Response(body, headers=_HEADERS | headers)

    def _prepare(self, snapshot: Snapshot) -> None:
        """Load a new publish, and run the queries of the pages that most people open."""
        # Any fault here is reported to the request that meets it again.
        with (
            suppress(duckdb.IOException, duckdb.CatalogException, duckdb.BinderException, SerpmartError),
            snapshot.cursor() as db,
        ):
            snapshot.load()
            for period in filters.usual_periods(snapshot.latest_day(db)):
                for page in ("report", "queries", "items"):
                    if snapshot.is_wanted():
                        self._build(snapshot, Address.of(page, [("period", str(period))]))

    def _read(self, snapshot: Snapshot, address: Address) -> tuple[bytes, dict[str, str]]:
        try:
            if address["csv"]:
                return self._build(snapshot, address)
            return snapshot.recent(address, lambda: self._build(snapshot, address))
        except duckdb.IOException:
            # A later publish may have deleted the snapshot's files, as `forget` does at once.
            if (later := self._snapshots.latest()) is snapshot:
                raise
            return self._read(later, address)

    def _build(self, snapshot: Snapshot, address: Address) -> tuple[bytes, dict[str, str]]:
        page = PAGES[address.page]
        with self._turns, snapshot.cursor() as db:
            view = View(snapshot, db, address)
            content = page.build(view)
            if address["csv"]:
                return _file(view, content, address["csv"])
            html = _render(view, page, content, self._snapshots.fault)
        return html.encode(), {"Content-Type": "text/html; charset=utf-8"}


def _file(view: View, content: Content, name: str) -> tuple[bytes, dict[str, str]]:
    tables = {block.name: block for part in content.sections for block in part.blocks if isinstance(block, Table)}
    if name in tables:
        body, kind, suffix = as_csv(view, tables[name]), "text/csv", "csv"
    elif name in content.files:
        body, kind, suffix = content.files[name]().encode(), "text/plain", "txt"
    else:
        raise UsageError(view.say("web.no_table"))
    saved_as = f'attachment; filename="{name}_{view.period}.{suffix}"'
    return body, {"Content-Type": f"{kind}; charset=utf-8", "Content-Disposition": saved_as}


def _render(view: View, page: Page, content: Content, fault: str) -> str:
    say, address = view.say, view.address
    sections = [
        replace(section, blocks=[as_block(view, b) if isinstance(b, Table) else b for b in section.blocks])
        for section in content.sections
    ]
    notices = [say("web.wrong_settings", text=fault)] if fault else []
    if view.segment and "segment" in page.ignores:
        notices.append(say("web.no_segments", segment=filters.segment_text(view)))
    if page.name != "report" and not view.published(view.period):
        notices.append(say("web.no_days", period=view.period))
    values: dict[str, Any] = {
        "name": view.settings.report.title or say("web.title"),
        "menu": [Link(say(f"web_page.{n}"), view.link(n), n == (page.under or page.name)) for n in MAIN_MENU],
        "other_language": address.changed(lang="ja" if view.language == "en" else "en"),
        "filters": filters.menus(view, page),
        "neighbours": filters.neighbours(view),
        "timezone": view.settings.timezone,
    }
    template = _TEMPLATES.get_template("explorer.html")
    return template.render(say=say, address=address, content=content, sections=sections, notices=notices, **values)


def _style(request: Request) -> Response:
    text = "".join(_TEMPLATES.get_template(name).render() for name in ("style.css", "explorer.css"))
    return Response(text, media_type="text/css", headers={"Cache-Control": "private, max-age=300"})


def _script(request: Request) -> Response:
    text = (files("serpmart.web") / "templates" / "explorer.js").read_bytes()
    return Response(text, media_type="text/javascript", headers={"Cache-Control": "private, max-age=300"})
