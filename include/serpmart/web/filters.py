"""The menus above each page: the period, the period to compare with, the surface and the segment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from serpmart.base.periods import Period
from serpmart.phrases import printable
from serpmart.web.content import Link, Page
from serpmart.web.view import View

_RECENT_DAYS = (7, 28, 90)


@dataclass(frozen=True)
class Menu:
    name: str
    value: str
    # By heading, which may be empty.
    choices: Mapping[str, Sequence[Link]]
    # What its two date fields start with. None for a menu that has none.
    dates: Period | None = None
    is_ignored: bool = False


def menus(view: View, page: Page) -> list[Menu]:
    say, address = view.say, view.address

    def choice(text: str, name: str, value: object, is_current: bool) -> Link:
        return Link(text, str(address.changed(**{name: value})), is_current)

    periods = [choice(text, "period", period, period == view.period) for text, period in _periods(view).items()]
    earlier = [choice(say("web.automatic"), "against", None, not address["against"])]
    earlier += [choice(text, "against", p, p == address.period("against")) for text, p in _earlier(view).items()]
    surfaces = [choice(printable(name), "surface", name, name == view.surface) for name in view.snapshot.days]
    segments = {"": [choice(say("web.all_searches"), "segment", None, not view.segment)]}
    for name, values in view.snapshot.segments.get(view.surface, {}).items():
        segments[say.term("segment", name)] = [
            choice(say.segment_value(name, value), "segment", f"{name}={value}", (name, value) == view.segment)
            for value in values
        ]
    # The report compares a day with its usual range, which many earlier days give.
    is_usual = page.name == "report" and not address["against"] and view.period.length == 1 and not view.segment
    shown = {
        "period": (say.period(view.period, "long"), {"": periods}, view.period),
        "against": (say("web.usual") if is_usual else say.period(view.against), {"": earlier}, view.against),
        "surface": (printable(view.surface), {"": surfaces}, None),
        "segment": (segment_text(view), segments, None),
    }
    return [
        Menu(name, say("web.not_used") if name in page.ignores else value, choices, dates, name in page.ignores)
        for name, (value, choices, dates) in shown.items()
    ]


def segment_text(view: View) -> str:
    if not view.segment:
        return view.say("web.all_searches")
    return view.say.segment(*view.segment)


def neighbours(view: View) -> list[str | None]:
    """The addresses of the periods just before and after this one. None where no day there has been built."""
    period, day, built = view.period, timedelta(days=1), view.snapshot.statuses
    if period.kind == "month":
        before, after = Period.month_of(period.first - day), Period.month_of(period.last + day)
    else:
        step = period.length * day
        before, after = (Period(period.first + shift, period.last + shift) for shift in (-step, step))
    return [
        str(view.address.changed(period=other)) if is_built else None
        for other, is_built in ((before, min(built) <= before.last), (after, after.first <= max(built)))
    ]


def usual_periods(latest: date) -> list[Period]:
    """The latest day, the latest two weeks and the latest two months."""
    week, month = Period.week_of(latest), Period.month_of(latest)
    return [Period.day(latest), week, week.previous(), month, month.previous()]


def _periods(view: View) -> dict[str, Period]:
    say, latest = view.say, view.latest_day
    names = ("latest_day", "latest_week", "week_before", "latest_month", "month_before")
    periods = {say(f"web.{name}"): period for name, period in zip(names, usual_periods(latest), strict=True)}
    periods |= {say("web.last_days", n=n): Period(latest - timedelta(days=n - 1), latest) for n in _RECENT_DAYS}
    return {text: period for text, period in periods.items() if period.last >= min(view.snapshot.statuses)}


def _earlier(view: View) -> dict[str, Period]:
    period = view.period
    shifts = {"web.days_before": period.length, "web.four_weeks_before": 28, "web.year_before": 364}
    periods = {
        view.say(key, n=days): Period(period.first - timedelta(days=days), period.last - timedelta(days=days))
        for key, days in shifts.items()
    }
    return {text: earlier for text, earlier in periods.items() if view.published(earlier)}
