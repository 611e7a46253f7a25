"""The split and the ranking of causes, on sums written by hand."""

import numpy as np
import pytest

from serpmart.config import Settings
from serpmart.explain.causes import Inquiry
from serpmart.explain.groups import Group, Sums, together
from serpmart.explain.metrics import find_metric
from serpmart.explain.splitting import split


def group(name, before, after, category=None):
    """Each day is (searches, CTR)."""
    days = (Sums(n * ctr, n, n, known_hit_searches=n, item_views=n * ctr) for n, ctr in (before, after))
    return Group(name, *days, category)


def causes(metric="ctr", **dimensions):
    found = Inquiry(find_metric(Settings(), metric), dimensions).causes()
    return [(cause.kind, cause.dimension, cause.group) for cause in found]


def test_a_worked_example():
    # CTR goes from 0.35 to 0.175, about a mean of 0.2625.
    gifts, shoes = split(
        "query", [group("shoes", (100, 0.5), (50, 0.4)), group("gifts", (100, 0.2), (150, 0.1))], True
    ).parts
    assert (shoes.mix, shoes.rate) == pytest.approx((-0.25 * (0.45 - 0.2625), 0.375 * -0.1))
    assert (gifts.mix, gifts.rate) == pytest.approx((0.25 * (0.15 - 0.2625), 0.625 * -0.1))


@pytest.mark.parametrize("is_ratio", [True, False])
def test_parts_sum_to_the_change_and_swapping_the_days_negates_each(is_ratio):
    random = np.random.default_rng(7)
    for _ in range(200):
        size = (2, random.integers(1, 30))
        bottom = random.integers(0, 4, size) * random.integers(1, 1000, size)
        bottom[:, 0] += 1
        top = random.normal(1, 3, size) * random.integers(0, 100, size)
        days = [[Sums(t, b, b) for t, b in zip(top[day], bottom[day], strict=True)] for day in (0, 1)]
        forward, backward = (
            split("query", [Group(str(n), *pair) for n, pair in enumerate(zip(*order, strict=True))], is_ratio)
            for order in (days, days[::-1])
        )
        values = top.sum(axis=1) / (bottom.sum(axis=1) if is_ratio else 1)
        assert forward.mix + forward.rate == pytest.approx(values[1] - values[0], abs=1e-9)
        by_segment = split("device", [Group(str(n), *pair) for n, pair in enumerate(zip(*days, strict=True))], is_ratio)
        assert by_segment.mix + by_segment.rate == pytest.approx(values[1] - values[0], abs=1e-9)
        mirrored = {part.group: (-part.mix, -part.rate) for part in backward.parts}
        assert all((part.mix, part.rate) == pytest.approx(mirrored[part.group], abs=1e-9) for part in forward.parts)


def test_a_fall_everywhere_is_not_blamed_on_the_largest_segment():
    devices = [group("mobile", (8e5, 0.4), (8e5, 0.318)), group("desktop", (2e5, 0.5), (2e5, 0.41))]
    assert causes(device=devices) == [("rate", None, None)]


def test_a_change_of_mix_is_not_taken_for_a_fall_in_every_device():
    categories = [group("gifts", (1000, 0.1), (5000, 0.1)), group("shoes", (9000, 0.5), (5000, 0.5))]
    devices = [group(name, (5000, 0.46), (5000, 0.3)) for name in ("mobile", "desktop")]
    assert causes(device=devices, category=categories) == [("mix", "category", "gifts")]


@pytest.mark.parametrize(("broken", "cause"), [(1, ("rate", "query", "q0")), (10, ("rate", "top_category", "c0"))])
def test_one_query_is_named_itself_and_many_by_their_category(broken, cause):
    queries = [group(f"q{n}", (2000, 0.4), (2000, 0.1 if n < broken else 0.4), f"c{n // 10}") for n in range(30)]
    categories = [together(queries[10 * n : 10 * n + 10], f"c{n}") for n in range(3)]
    assert causes(query=queries, top_category=categories) == [cause]


def test_a_small_dead_segment_is_named_though_the_rest_is_noisy():
    devices = [group("mobile", (200, 0.16), (200, 0)), group("desktop", (200, 0.25), (200, 0.29))]
    assert causes(device=devices)[0] == ("tracking", "device", "mobile")


def test_two_faults_are_ranked_by_size():
    countries = [
        group(name, (1e4, 0.4), (1e4, ctr)) for name, ctr in zip("abcdef", (0.4, 0.2, 0.1, 0.4, 0.4, 0.4), strict=True)
    ]
    assert causes(country=countries) == [("rate", "country", "c"), ("rate", "country", "b")]


@pytest.mark.parametrize("metric", ["ctr", "clicked_searches"])
def test_a_new_ranker_is_named_rather_than_the_one_that_it_replaced(metric):
    rankers = [group("old", (1e4, 0.4), (0, 0)), group("new", (0, 0), (1e4, 0.3))]
    assert causes(metric, ranker=rankers) == [("rate", "ranker", "new")]


@pytest.mark.parametrize("trial", [0, 3])
@pytest.mark.parametrize("share", [0.2, 0.5, 0.98])
def test_a_new_ranker_is_compared_with_the_searches_that_it_took_over(share, trial):
    old = group("old", (4000 - trial, 0.4), (4000 * (1 - share), 0.4))
    rankers = [old, group("new", (trial, 0.4), (4000 * share, 0.25))]
    [cause] = Inquiry(find_metric(Settings(), "ctr"), {"ranker": rankers}).causes()
    assert (cause.kind, cause.group, cause.is_new) == ("rate", "new", True)
    assert (cause.before, cause.after, cause.share) == pytest.approx((0.4, 0.25, 1))
    new, old = split("ranker", rankers, True).parts
    assert (new.searches_before, new.mix, new.rate, old.effect) == pytest.approx((trial, 0, -0.15 * share, 0))


def versions(ctr, web=0.5):
    old, new = group("5.0", (3000, 0.2), (0, 0)), group("5.1", (0, 0), (3000, ctr))
    return [group("web", (7000, 0.5), (7000, web)), old, new]


def test_a_new_version_is_held_to_the_old_one_and_not_to_the_whole():
    assert causes(version=versions(0)) == [("tracking", "version", "5.1")]
    assert causes(version=versions(0.2, web=0.4)) == [("rate", "version", "web")]
    assert causes(version=versions(0.14, web=0.35)) == [("rate", None, None)]


def test_a_release_does_not_take_the_blame_for_a_change_of_mix():
    rankers = [group("old", (1e4, 0.46), (0, 0)), group("new", (0, 0), (1e4, 0.3))]
    categories = [group("gifts", (1000, 0.1), (5000, 0.1)), group("shoes", (9000, 0.5), (5000, 0.5))]
    assert causes(ranker=rankers, category=categories) == [("mix", "category", "gifts")]


def test_a_new_source_of_searches_is_still_traffic():
    countries = [group("jp", (5000, 0.4), (5000, 0.4)), group("kr", (0, 0), (3000, 0.4))]
    assert causes("clicked_searches", country=countries) == [("traffic", "country", "kr")]


@pytest.mark.parametrize("order", [1, -1])
def test_a_segment_that_only_one_day_records_is_no_cause(order):
    days = {"(none)": [(1e4, 0.4), (100, 0.3)], "mobile": [(0, 0), (5000, 0.2)], "desktop": [(0, 0), (4900, 0.4)]}
    assert causes(device=[group(name, *pair[::order]) for name, pair in days.items()]) == [("rate", None, None)]


def test_a_total_falls_with_traffic_in_one_place_or_everywhere():
    one = [group("app", (5000, 0.4), (1000, 0.4)), group("web", (5000, 0.4), (5000, 0.4))]
    both = [group("app", (5000, 0.4), (3000, 0.4)), group("web", (5000, 0.4), (3000, 0.4))]
    assert causes("clicked_searches", device=one) == [("traffic", "device", "app")]
    assert causes("clicked_searches", device=both) == [("traffic", None, None)]


def test_noise_seldom_has_a_cause():
    random = np.random.default_rng(3)
    volumes = 2000 / np.arange(1, 41)

    def quiet_day():
        searches = random.poisson(volumes)
        return zip(searches, random.binomial(searches, 0.35) / searches, strict=True)

    days = [zip(quiet_day(), quiet_day(), strict=True) for _ in range(100)]
    assert sum(bool(causes(query=[group(str(n), *pair) for n, pair in enumerate(day)])) for day in days) <= 6
