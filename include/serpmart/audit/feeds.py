"""Whether a day has the clicks, actions, conversions and impressions that earlier days predict."""

from serpmart.audit.summary import Summary
from serpmart.audit.usual import Usual
from serpmart.base.tables import Column
from serpmart.config.audit import Audit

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
    for day, forecast in usual.forecasts("clicks", pages).items():
        days[day]["expected_clicks"] = forecast.mean
        if forecast.mean >= audit.min_clicks:
            judged = forecast if days[day]["events"] else forecast.without_events()
            days[day]["share_of_expected_clicks"] = judged.share(days[day]["clicks"], max(stopped, _NEAR_USUAL))
    # Counted on the day they were made: the next day's are often credited to this one, and would hide a missing file.
    for feed in ("actions", "conversions"):
        forecasts = usual.forecasts(feed, pages)
        for day, count in usual.volumes(feed).on(forecasts).items():
            days[day][f"share_of_expected_{feed}"] = forecasts[day].share(count, stopped)
    # Impressions are the largest log, so their history is read only for a day with too few lists.
    unlisted = {day: served for day, served in pages.items() if days[day].get("listed_serps", 0) < served * stopped}
    for day, forecast in usual.forecasts("impressions", unlisted).items():
        if listed := days[day]["listed_serps"]:
            days[day]["share_of_expected_lists"] = forecast.share(listed, stopped)
        elif forecast.rules_out(0):
            days[day]["missing_lists"] = forecast.mean
