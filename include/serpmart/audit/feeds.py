"""Whether a day has the clicks, actions, conversions and impressions that earlier days predict."""

from datetime import date

from serpmart.audit.chance import are_too_few_visits, rules_out_no_events
from serpmart.audit.summary import Summary
from serpmart.audit.usual import Usual
from serpmart.base.days import HOUR
from serpmart.base.tables import Column
from serpmart.config.audit import Audit
from serpmart.engines.sql import literal

FEED_COLUMNS = (
    Column("expected_clicks", "double", "What earlier days predict for this many pages served to people."),
    Column("share_of_expected_clicks", "double", "Clicks ÷ expected clicks. NULL where a shortfall could be chance."),
    Column("share_of_expected_actions", "double", "The same for the actions made on the day."),
    Column("share_of_expected_conversions", "double", "The same for the conversions."),
    Column("share_of_expected_lists", "double", "The same for pages with a list, where only a few have one."),
    Column("missing_lists", "double", "The pages that should have a list, where none has one."),
)

# The limit of the check `clicks_are_near_usual`.
_NEAR_USUAL = 0.5


def add_feed_figures(summary: Summary, usual: Usual, audit: Audit) -> None:
    """Add the figures of `FEED_COLUMNS`. The summary must already have `human_serps`, `listed_serps` and `clicks`."""
    days, stopped = summary.days, audit.stopped_feed_share
    pages = {day: figures.get("human_serps", 0) for day, figures in days.items()}
    other_events = dict.fromkeys(days, 0.0)
    # Counted on the day they were made: the next day's are often credited to this one, and would hide a missing file.
    for feed in ("actions", "conversions"):
        forecasts = usual.forecasts(feed, pages)
        for day, count in usual.volumes(feed).on(forecasts).items():
            days[day][f"share_of_expected_{feed}"] = forecasts[day].share(count, stopped)
            # Not their sum: a conversion mostly follows an action.
            other_events[day] = max(other_events[day], forecasts[day].mean)
    for day, forecast in usual.forecasts("clicks", pages).items():
        days[day]["expected_clicks"] = forecast.mean
        if forecast.mean < audit.min_clicks:
            continue
        clicks, low = days[day]["clicks"], max(stopped, _NEAR_USUAL)
        share = forecast.share(clicks, low)
        if not days[day]["events"] and rules_out_no_events(forecast.mean + other_events[day]):
            share = clicks / forecast.mean
        is_low = share is not None and share < low
        is_chance = is_low and are_too_few_visits(_visits(summary, day), clicks > 0, forecast.mean)
        days[day]["share_of_expected_clicks"] = None if is_chance else share
    # Impressions are the largest log, so their history is read only for a day with too few lists.
    unlisted = {day: served for day, served in pages.items() if days[day].get("listed_serps", 0) < served * stopped}
    for day, forecast in usual.forecasts("impressions", unlisted).items():
        if listed := days[day]["listed_serps"]:
            days[day]["share_of_expected_lists"] = forecast.share(listed, stopped)
        elif forecast.rules_out(0):
            days[day]["missing_lists"] = forecast.mean


def _visits(summary: Summary, day: date) -> int:
    """The day's users, each once for each hour in which they were served. A page with no user is a visit too."""
    query = f"""
        select count(*) as visits from (
            select distinct user_id, floor(unix_micros(searched_at) / {HOUR}) as hour_number,
                case when user_id is null then serp_id end as lone_serp_id
            from fct_serp where search_date = {literal(day)} and not is_bot and not is_failed
        ) as visits"""
    return int(summary.engine.frame(query)["visits"].iloc[0])
