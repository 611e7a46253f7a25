"""A file corrected in place replaces its old version. Any other reuse of a name only adds."""

import shlex
from datetime import UTC, date

import pytest

from serpmart.base.days import day_start
from serpmart.ingest.removal import expiry
from serpmart.ingest.removal.forgetting import forget
from serpmart.ingest.removal.retraction import restore, retract
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw_store import sweep
from tests.ingest.stores import land, stored
from tests.pipeline.privacy.scanning import files_holding
from tests.support import Shop, at, event, search


def orders(numbers, **amounts):
    """Order n is made at minute n, for n unless `o<n>` says otherwise."""
    return [
        event("purchase", at("10:00", seconds=60 * n), user=f"buyer-{n}", order_id=n, revenue=amounts.get(f"o{n}", n))
        for n in numbers
    ]


def dated(rows, prefix=""):
    return [row | {"occurred_at": "2026-12-01", "order_id": f"{prefix}{row['order_id']}"} for row in rows]


def searches(ids, when=lambda n: at("10:00", seconds=n), user=lambda id: None):
    return [search(id, when(n), user(id)) for n, id in enumerate(ids)]


def shown(ids, items="AB", **more):
    return [{"search_id": id, "position": n, "item_id": item, **more} for id in ids for n, item in enumerate(items, 1)]


# The old version, the new one, and the values that count afterwards.
EVENTS = {
    "amount": (orders([1, 2, 3], o2=19800), orders([1, 2, 3], o2=1980), [1, 3, 1980]),
    "only_row": (orders([1], o1=19800), orders([1], o1=1980), [1980]),
    "every_row": (orders([1, 2], o1=100, o2=200), orders([1, 2]), [1, 2]),
    "row_deleted": (orders([1, 2, 3]), orders([1, 3]), [1, 3]),
    "last_row_deleted_too": (orders([1, 2, 3], o1=9), orders([1, 2]), [1, 2]),
    "and_grown": (orders([1, 2, 3], o1=9), orders([1, 2, 3, 4]), [1, 2, 3, 4]),
    "window": (orders([1, 2, 3, 4]), orders([2, 3, 4, 5]), [1, 2, 2, 3, 3, 4, 4, 5]),
    "corrected_window": (orders([3, 1, 2, 4], o3=9), orders([2, 3, 4, 5]), [1, 2, 3, 4, 5]),
    "old_window": (orders(range(1, 8), o6=99), orders(range(5, 10)), list(range(1, 10))),
    "date_only_amount": (dated(orders([1, 2, 3], o2=99)), dated(orders([1, 2, 3])), [1, 2, 3]),
    "date_only_same_buyers": (dated(orders([1, 2, 3])), dated(orders([1, 2, 9]), "pm"), [1, 1, 2, 2, 3, 9]),
    "rotated": (orders([1, 2]), orders([3, 4]), [1, 2, 3, 4]),
    "other_server": (orders([1, 3, 5]), orders([2, 3, 4]), [1, 2, 3, 3, 4, 5]),
    "cut_short": (orders([1, 5, 2, 3]), orders([1, 5, 2]), [1, 1, 2, 2, 3, 5, 5]),
    "head_trimmed": (orders([1, 2, 3]), orders([2, 3]), [1, 2, 2, 3, 3]),
}
SEARCHES = {
    "ids": (searches("abc"), searches("xyz"), "xyz"),
    "only_id": (*(searches(id, lambda n: at("10:00", seconds=7), lambda _: "u") for id in "ax"), "x"),
    "other_host": (*(searches(ids, user=str) for ids in ("abc", "xyz")), "abcxyz"),
    "other_host_each_minute": (*(searches(ids, lambda n: at(f"10:0{n}")) for ids in ("abc", "xyz")), "abcxyz"),
    "rotated_within_a_second": (searches("ab"), searches("cd", lambda n: at("10:00", seconds=n + 1)), "abcd"),
    "rotated_with_dates_alone": (
        *(searches(ids, lambda n: "2026-12-01", user=str) for ids in ("abc", "xyz")),
        "abcxyz",
    ),
}
IMPRESSIONS = {
    "items": (*(shown("a", items, shown_at=at("10:01")) for items in ("AX", "AB")), "AB"),
    "reused_ids": (shown("a", "ABX"), shown("a", "ABC"), "AABBCX"),
    "other_searches": (shown("a", "AX"), shown("b"), "AABX"),
}
CASES = {"events": ("revenue", EVENTS), "searches": ("search_id", SEARCHES), "impressions": ("item_id", IMPRESSIONS)}


@pytest.fixture(scope="module")
def overwritten(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("corrections"))
    for version in (0, 1):
        for input, (_, cases) in CASES.items():
            for name, case in cases.items():
                shop.deliver(input, [row | {"source_file": name} for row in case[version]], name)
        report = land(shop)
    return shop, report


@pytest.mark.parametrize(("input", "name"), [(input, name) for input, (_, cases) in CASES.items() for name in cases])
def test_an_overwritten_file_replaces_only_what_it_corrects(overwritten, input, name):
    shop, report = overwritten
    column, cases = CASES[input]
    old, new, expected = cases[name]
    assert [value for file, value in stored(shop, input, f"file, {column}") if file == f"{input}/{name}"] == [*expected]
    is_told = any(f"{input}/{name} was corrected" in warning for warning in report.warnings)
    assert is_told == (len(expected) < len(old) + len(new))


def test_the_ledger_counts_only_the_rows_in_force_and_rows_cut_off_are_named(overwritten):
    shop, report = overwritten
    pieces = Ledger(shop.workspace).snapshot().pieces
    assert sum(piece.rows for piece in pieces if piece.input == "events") == sum(len(c[2]) for c in EVENTS.values())
    assert sorted(text.split()[0] for text in report.warnings if "no longer has 1 row" in text) == [
        "inbox/events/cut_short",
        "inbox/events/head_trimmed",
    ]


def test_untimed_rows_that_may_be_a_correction_are_named(overwritten):
    _, report = overwritten
    assert [text.split()[0] for text in report.warnings if "Both count" in text] == ["inbox/impressions/reused_ids"]


def deliver(shop, amount, name="a b.jsonl"):
    shop.deliver("events", orders([1], o1=amount), name)
    return land(shop)


def test_the_old_version_stays_aside_until_it_is_put_back(shop):
    deliver(shop, 19800)
    [note] = deliver(shop, 1980).warnings
    deliver(shop, 19800, "late copy.jsonl")
    shop.configure(inputs={"unreadable_share": 0.1})
    assert (land(shop).warnings, stored(shop, "events", "revenue")) == ([], [1980])

    file, _, delivery = shlex.split(note.split("serpmart retract")[1])
    assert "counts again" in retract(shop.workspace, file, delivery)
    land(shop)
    assert stored(shop, "events", "revenue") == [19800]


def test_a_file_can_be_changed_back_or_count_beside_its_successor(shop):
    for amount in (1, 2, 1):
        notes = deliver(shop, amount).warnings
        assert stored(shop, "events", "revenue") == [amount]
    with Ledger(shop.workspace).transaction() as book:
        [aside] = [id for (id,) in book.execute("select id from delivery") if id[:8] not in notes[0]]
    restore(shop.workspace, "events/a b.jsonl", aside)
    assert stored(shop, "events", "revenue") == [1, 2]


def test_forget_and_retention_reach_what_is_kept_aside(shop):
    for rows in (orders([1, 2, 3], o1=9), orders([1, 3])):
        shop.deliver("events", rows, "a")
        land(shop)
    ledger = Ledger(shop.workspace)
    assert files_holding(shop.root, ["buyer-2"])
    forget(shop.workspace, ["buyer-2"])
    sweep(ledger, at_once=True)
    assert (files_holding(shop.root, ["buyer-2"]), stored(shop, "events", "revenue")) == ([], [1, 3])
    expiry.drop_rows(shop.workspace, date(2026, 12, 9), day_start(date(2026, 12, 5), UTC), date(2026, 12, 20))
    assert files_holding(shop.root, ["buyer-1"]) == []


@pytest.mark.slow
def test_published_revenue_follows_a_correction(shop):
    shop.deliver("searches", [search("s", at("10:00"), "buyer-1")])
    for amount in (19800, 1980):
        shop.deliver("events", orders([1], o1=amount), "a")
        report = shop.run()
        assert shop.rows("select sum(revenue) from fct_conversion") == [(amount,)]
    assert "was corrected" in report.summary()
