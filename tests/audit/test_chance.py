"""The rules alone, on simulated shops. Visitors make several searches and clicks each, and days differ."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from serpmart.audit.chance import Forecast, are_too_few_visits, rules_out_no_events, share_beyond_chance

HISTORY = 14


class Days(NamedTuple):
    searches: np.ndarray
    clicks: np.ndarray
    visits: np.ndarray


def simulate(days, searches, clicks_per_search, per_visit=2.5, spread=0.25, seed=1):
    """A visitor makes `per_visit` searches on average, and half of the visitors never click."""
    random = np.random.default_rng(seed)
    weekly = np.resize([1.1, 1.1, 1.1, 1.1, 1.1, 0.75, 0.75], days)
    traffic, appeal = random.lognormal(-(spread**2) / 2, spread, (2, days))
    visitors = np.maximum(random.poisson(searches / per_visit * weekly * traffic), 1)
    day = np.repeat(np.arange(days), visitors)
    made = random.geometric(1 / per_visit, len(day))
    clicked = random.poisson(made * clicks_per_search * appeal[day] * 2 * random.integers(0, 2, len(day)))
    return Days(np.bincount(day, made).astype(int), np.bincount(day, clicked).astype(int), visitors)


def blocked_share(shop, history=HISTORY, kept=1, least_searches=0, has_other_events=True):
    """Of the days with so many searches, each judged with only this share of its clicks."""
    blocked = []
    for day in range(history, len(shop.clicks)):
        earlier = list(zip(*(counts[day - history : day].tolist() for counts in shop[:2]), strict=True))
        if any(clicks for _, clicks in earlier) and shop.searches[day] >= least_searches:
            forecast, clicks = Forecast.of(earlier, shop.searches[day]), int(shop.clicks[day] * kept)
            share = forecast.share(clicks, 0.1)
            if forecast.mean and not (clicks or has_other_events) and rules_out_no_events(forecast.mean):
                share = 0
            is_excused = are_too_few_visits(shop.visits[day], clicks > 0, forecast.mean)
            blocked.append(share is not None and share < 0.1 and not is_excused)
    return np.mean(blocked)


@pytest.mark.parametrize(
    ("searches", "history", "kept"), [(100, 14, 0), (100, 3, 0), (200, 14, 0.05), (2000, 14, 0.03)]
)
def test_a_missing_file_is_found(searches, history, kept):
    """A few clicks may be left, from the next day's file. The misses are on the days with the fewest searches."""
    shop = simulate(1000, searches, 0.4)
    assert blocked_share(shop, history, kept, least_searches=searches) > 0.95
    assert blocked_share(shop, history, kept) > 0.8


@pytest.mark.parametrize(
    ("searches", "clicks_per_search"), [(3, 0.4), (10, 0.4), (25, 0.4), (50, 0.4), (100, 0.4), (100, 0.02), (500, 0.02)]
)
def test_a_quiet_shop_is_blocked_at_most_five_times_in_twenty_years(searches, clicks_per_search):
    assert blocked_share(simulate(7300, searches, clicks_per_search)) < 5.5 / 7300


@pytest.mark.parametrize(("searches", "least_found"), [(50, 0.7), (100, 0.98)])
def test_a_day_with_no_events_at_all_is_found_in_a_small_shop(searches, least_found):
    assert blocked_share(simulate(1000, searches, 0.4), kept=0, has_other_events=False) > least_found


@pytest.mark.parametrize("searches", [10, 25, 50])
@pytest.mark.parametrize(("clicks_per_search", "per_visit"), [(0.4, 2.5), (0.9, 4)])
def test_a_quiet_shop_that_logs_only_clicks_is_blocked_no_more_often(searches, clicks_per_search, per_visit):
    assert blocked_share(simulate(7300, searches, clicks_per_search, per_visit), has_other_events=False) < 5.5 / 7300


def test_a_shop_whose_days_differ_widely_is_given_more_room():
    steady, uneven = ([(100, clicks) for clicks in pair * 7] for pair in ((19, 21), (3, 37)))
    assert Forecast.of(steady, 100).share(0, 0.1) == 0
    assert Forecast.of(uneven, 100).share(0, 0.1) is None


def test_earlier_outages_do_not_hide_the_next():
    assert Forecast.of([(100, 40)] * 9 + [(100, 0)] * 5, 100).share(0, 0.1) == 0
    assert Forecast.of([(10_000, 4000)] * 7 + [(10_000, 30)] * 7, 10_000).share(30, 0.1) < 0.1


def test_rare_bursts_predict_little():
    assert Forecast.of([(100, 40)] + [(100, 0)] * 13, 100).share(0, 0.1) is None


def test_the_tails_are_those_of_the_negative_binomial():
    forecast, reference = Forecast(200, 5), stats.nbinom(50, 0.2)
    assert (reference.mean(), reference.var()) == pytest.approx((200, 1000))
    counts = np.arange(500)
    is_unlikely = np.minimum(reference.cdf(counts), reference.sf(counts - 1)) < 1 / 2000
    assert [forecast.rules_out(count) for count in counts] == is_unlikely.tolist()


def test_a_share_over_its_limit_needs_enough_rows():
    # With three rows to a trial, 0.25 ** 4 is over 1 in 2,000, and 0.25 ** 7 is under.
    assert [share_beyond_chance(rows, rows, 0.5) for rows in (0, 12, 21)] == [None, None, 1]
    assert share_beyond_chance(1, 4, 0.5) == 0.25
