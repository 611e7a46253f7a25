"""mart_search_daily from the oracle's facts."""

from itertools import pairwise
from statistics import fmean

from tests.oracle.facts import SATISFIED, SESSION_GAP, metric_date
from tests.oracle.logs import Row, group

_NEEDS = {
    "click": "abandoned_searches abandon_users abandon_rate item_views item_view_users clicked_searches ctr "
    "impression_ctr session_ctr journey_success_rate short_clicks",
    "action": "actions action_users",
    "conversion": "conversions conversion_users converted_searches cvr revenue orders",
}


def search_daily(facts):
    """(day, surface) to that row's metrics."""
    searches = _searches(facts)
    first_days = {
        kind: min((min(event.day, metric_date(event)) for event in facts.of_kind(kind)), default=None)
        for kind in _NEEDS
    }
    sessions = group(searches, lambda search: search.session and (search.surface, search.session)).values()
    for session in sessions:
        _join_journeys(session)
    sessions_by_day = group(sessions, lambda session: (session[0].day, session[0].surface))
    days_with_queries = {search.day for search in searches if search.query}
    rows = {}
    for (day, surface), of_day in group(searches, lambda search: (search.day, search.surface)).items():
        row = _volume(of_day, day in days_with_queries) | _clicks(of_day) | _outcomes(of_day)
        row |= _sessions(sessions_by_day[day, surface], facts.horizon(day))
        row |= _journeys(of_day, facts.horizon(day))
        if not any(search.session for search in of_day):
            row["sessions"] = None
        for kind, names in _NEEDS.items():
            if first_days[kind] is None or day < first_days[kind]:
                row |= dict.fromkeys(names.split())
        if (day, surface) in facts.without_seconds:
            row["short_clicks"] = None
        if (day, surface) in facts.without_items:
            row["impression_ctr"] = None
        rows[day, surface] = row
    return rows


def _searches(facts):
    counted_events = [event for event in facts.events if event.serp and event.serp.is_counted]
    events = group(counted_events, lambda event: event.serp.first)
    searches = []
    for first, pages in group(facts.serps, lambda serp: serp.first if serp.is_counted else None).items():
        search = Row(**vars(first), pages=pages, events=group(events[first], lambda event: event.kind))
        search.event_user = min(filter(None, (act.user for act in events[first] if act.kind != "exit")), default=None)
        searches.append(search)
    return sorted(searches, key=lambda search: search.order)


def _ratio(part, whole):
    return part / whole if whole else None


def _users(searches, among):
    """Unknown where none of the day's searches has a user."""
    return len({search.user for search in searches} - {None}) if any(search.user for search in among) else None


def _acting_users(searches, among):
    is_known = any(search.user or search.event_user for search in among)
    return len({search.user or search.event_user for search in searches} - {None}) if is_known else None


def _events(searches, kind):
    return [event for search in searches for event in search.events[kind]]


def _volume(searches, has_queries):
    paged = [search for search in searches if len(search.pages) > 1]
    acts = ("click", "action", "conversion", "refine")
    unrefined = [search for search in searches if not search.refinement]
    abandoned = [s for s in unrefined if len(s.pages) == 1 and not any(s.events[kind] for kind in acts)]
    zero_hits = [search.is_zero_hit for search in searches if search.is_zero_hit is not None]
    hits = [search.total_hits for search in searches if search.total_hits is not None]
    serps = {(search.user, search.query, search.filters) for search in searches}
    return {
        "searches": len(searches),
        "search_users": _users(searches, searches),
        "pagings": sum(len(search.pages) - 1 for search in paged),
        "paging_users": _users(paged, searches),
        "abandoned_searches": len(abandoned),
        "abandon_users": _users(abandoned, searches),
        "abandon_rate": len(abandoned) / len(searches),
        "unique_serps": len({serp[1:] for serp in serps}) if has_queries else None,
        "unique_serp_users": sum(bool(user) for user, _, _ in serps) or None if has_queries else None,
        "zero_hit_searches": sum(zero_hits) if zero_hits else None,
        "zero_hit_rate": _ratio(sum(zero_hits), len(zero_hits)),
        "mean_hits": fmean(hits) if hits else None,
    }


def _clicks(searches):
    lists = [page.shown for search in searches for page in search.pages if page.shown is not None]
    impressions = [impression for shown in lists for impression in shown]
    views = [impression.is_viewed for impression in impressions if impression.is_viewed is not None]
    clicked = [search for search in searches if search.events["click"]]
    return _dwell(searches) | {
        "impressions": len(impressions) if lists else None,
        "viewed_impressions": sum(views) if views else None,
        "item_views": len(_events(searches, "click")),
        "item_view_users": _acting_users(clicked, searches),
        "clicked_searches": len(clicked),
        "ctr": len(clicked) / len(searches),
        "impression_ctr": _ratio(sum(bool(impression.is_clicked) for impression in impressions), len(impressions)),
        "short_clicks": sum(bool(click.is_short_click) for click in _events(searches, "click")),
    }


def _dwell(searches):
    timed = [
        (s, click.dwell_seconds) for s in searches for click in s.events["click"] if click.dwell_seconds is not None
    ]
    satisfied = [search for search, seconds in timed if seconds >= SATISFIED.total_seconds()]
    dissatisfied = [search for search, seconds in timed if seconds < SATISFIED.total_seconds()]
    metrics = {
        "sat_clicks": len(satisfied),
        "sat_users": _acting_users(satisfied, searches),
        "dsat_clicks": len(dissatisfied),
        "dsat_users": _acting_users(dissatisfied, searches),
        "mean_dwell_seconds": _ratio(sum(seconds for _, seconds in timed), len(timed)),
    }
    return metrics if timed else dict.fromkeys(metrics)


def _outcomes(searches):
    converted = [search for search in searches if search.events["conversion"]]
    conversions = _events(searches, "conversion")
    return {
        "actions": len(_events(searches, "action")),
        "action_users": _acting_users([search for search in searches if search.events["action"]], searches),
        "conversions": len(conversions),
        "conversion_users": _acting_users(converted, searches),
        "converted_searches": len(converted),
        "cvr": len(converted) / len(searches),
        "revenue": sum(conversion.revenue or 0 for conversion in conversions),
        "orders": len({(line.user, line.order_name or line.event_id or line) for line in conversions}),
    }


def _join_journeys(session):
    for search, following in pairwise(session):
        is_other_view = (search.filters, search.sort) != (following.filters, following.sort)
        if search.query == following.query and is_other_view and following.at - search.at <= SESSION_GAP:
            search.refinement, following.is_refinement = following, True


def _journeys(searches, horizon):
    def has_click(search):
        clicks = [click for click in search.events["click"] if click.at < horizon]
        return bool(clicks) or bool(search.refinement and has_click(search.refinement))

    starts = [search for search in searches if not search.is_refinement]
    return {"journeys": len(starts), "journey_success_rate": _ratio(sum(map(has_click, starts)), len(starts))}


def _sessions(sessions, horizon):
    clicked = [session for session in sessions if any(click.at <= horizon for click in _events(session, "click"))]
    return {"sessions": len(sessions), "session_ctr": _ratio(len(clicked), len(sessions))}
