"""What changed in a query's results: two lists side by side, and what each item did to the clicks."""

from dataclasses import asdict

from markupsafe import Markup

from serpmart.base.periods import Period
from serpmart.base.tables import Need
from serpmart.explain import wording
from serpmart.explain.result_changes import ResultChanges
from serpmart.explain.rows import Row
from serpmart.explain.shown import Results
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Note, Story, Tone
from serpmart.web import parts
from serpmart.web.content import Section
from serpmart.web.tables import Field, Table
from serpmart.web.view import View

_SHORT = 10
_SIGNS = {"entered": "+", "left": "−", "rose": "↑", "fell": "↓"}


def changed_results(view: View, changes: ResultChanges) -> list[Section]:
    say, title = view.say, view.say("web.changes")
    sides = {"earlier": (view.against, changes.before), "later": (view.period, changes.after)}
    notes: list[Block] = [
        Note(say("web.only_some_days", period=period, n=len(results.days)), tone="warn")
        for period, results in sides.values()
        if not results.is_complete
    ]
    if not (changes.before.items and changes.after.items):
        return [Section(title, notes or [Note(say("web.no_lists"))])]
    rows = [asdict(item) for item in changes.items]
    lists = [_list(view, name, period, results, rows) for name, (period, results) in sides.items()]
    return [
        Section(title, [*notes, _summary(view, changes)]),
        Section("", lists, is_halved=True),
        Section("", [] if changes.change is None else [_effects(view, changes, rows)]),
    ]


def _summary(view: View, changes: ResultChanges) -> Story | Note:
    say = view.say
    if changes.change is None:
        return Note(say.missing(Need.CLICKS))
    before, after = (
        _tenths(view, 100 * (side.clicks or 0) / side.searches) for side in (changes.before, changes.after)
    )
    tone: Tone = ("bad" if changes.change < 0 else "good") if changes.named else "quiet"
    why = wording.changed_results(say, changes) or say("web.none_named")
    return Story([Cell(say("web.clicks_changed", before=before, after=after), why, tone)])


def _change_badge(view: View, row: Row) -> str:
    if (change := row["change"]) == "same":
        return ""
    return Markup('<span class="badge {}">{} {}</span>').format(
        change, _SIGNS[change], view.say.term("item_change", change)
    )


def _list(view: View, name: str, period: Period, results: Results, changes: list[Row]) -> Table:
    say, change_of = view.say, {row["item_id"]: row["change"] for row in changes}
    rows = [
        {
            "place": place,
            "item_id": item.item_id,
            "name": item.name,
            "change": change_of.get(item.item_id, "same"),
            "clicks": None if item.clicks is None else 100 * item.clicks / results.searches,
        }
        for place, item in enumerate(results.items, start=1)
    ]
    fields = [
        Field("place", "#", lambda row: say.number(row["place"]), "place"),
        *parts.item_fields(view, has_id=False),
        Field("change", say("web.change"), lambda row: _change_badge(view, row), "text"),
        Field("clicks", say("web.clicks_per_100"), lambda row: _tenths(view, row["clicks"])),
    ]
    return Table(name, fields, rows, "place", title=say.period(period), page_rows=_SHORT)


def _effects(view: View, changes: ResultChanges, items: list[Row]) -> Table:
    say = view.say
    rows = [
        row
        | {name: 100 * row[name] for name in ("share_before", "share_after", "clicks_before", "clicks_after", "effect")}
        for row in items
        if row["change"] != "same"
    ]
    for row, bar in zip(rows, charts.bars([row["effect"] for row in rows]), strict=True):
        row["bar"] = Cell(bar, tone="bad" if row["effect"] < 0 else "good")

    def moved(name: str, heading: str) -> list[Field]:
        def show(row: Row) -> str:
            return f"{_tenths(view, row[f'{name}_before'])} → {_tenths(view, row[f'{name}_after'])}"

        return [Field(f"{name}_before", say("web.earlier_value", name=heading)), Field(f"{name}_after", heading, show)]

    fields = [
        *parts.item_fields(view, has_id=False),
        Field("change", say("web.change"), lambda row: _change_badge(view, row), "text"),
        *moved("share", say("web.shown_per_100")),
        *moved("position", say.name("mean_position")),
        *moved("clicks", say("web.clicks_per_100")),
        Field("bar", "", lambda row: row["bar"], "plot"),
        Field("effect", say("alerts.effect"), lambda row: _tenths(view, row["effect"], sign="+")),
    ]
    rest = 100 * (changes.change or 0) - sum(row["effect"] for row in rows)
    return Table(
        "effects",
        fields,
        rows,
        "effect" if (changes.change or 0) < 0 else "-effect",
        title=say("web.effects"),
        caption=say("web.effects_key", rest=_tenths(view, rest, sign="+")),
        empty=say("web.same_list"),
        page_rows=_SHORT,
    )


def _tenths(view: View, value: float | None, sign: str = "") -> str:
    return view.say.number(None) if value is None else f"{value:{sign}z,.1f}".replace("-", "−")
