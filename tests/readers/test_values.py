"""Spellings of times, numbers, ids and lists, and the mapping of a user's own names."""

import json
import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from serpmart.base.errors import UsageError
from tests.ingest.stores import land, put, stored
from tests.support import Shop, at, event, search

NOON = "2026-12-01 12:00:00"  # 1,796,126,400 s after the epoch
TIMES = {
    "2026-12-01T12:00:00Z": f"{NOON}Z",
    "2026-12-01T21:00:00+09:00": f"{NOON}Z",
    "2026-12-01T21:00:00.000+0900": f"{NOON}Z",
    "2026-12-01 06:30:00-05:30": f"{NOON}Z",
    "2026-12-01 12:00:00.250 UTC": f"{NOON}.25Z",
    "2026-12-01 21:00:00 JST": f"{NOON}Z",
    "2026-12-01 21:00:00.000 Asia/Tokyo": f"{NOON}Z",
    "2026-12-01 07:00:00 America/New_York": f"{NOON}Z",
    "2026-12-01 21:00:00 +0900": f"{NOON}Z",
    "2026-12-01 06:00:00 -0600 CST": f"{NOON}Z",
    "2026-12-01T21:00:00+09:00[Asia/Tokyo]": f"{NOON}Z",
    "2026-12-01T12:00:00.123456789Z": f"{NOON}.123456Z",
    "Tue, 01 Dec 2026 12:00:00 GMT": f"{NOON}Z",
    "Tue Dec 01 2026 21:00:00 GMT+0900 (Japan Standard Time)": f"{NOON}Z",
    "01/Dec/2026:21:00:00 +0900": f"{NOON}Z",
    "20261201T120000Z": f"{NOON}Z",
    1796126400: f"{NOON}Z",
    1796126400.5: f"{NOON}.5Z",
    1796126400250: f"{NOON}.25Z",
    "1796126400000001": f"{NOON}.000001Z",
    1796126400000000000: f"{NOON}Z",
    "2026-12-01T12:00:00": NOON,
    "2026-12-01 12:00:00,250": f"{NOON}.25",
    "2026/12/1 12:00": NOON,
    "2026年12月1日(火) 12時00分": NOON,
    "２０２６／１２／０１　１２：００": NOON,
    "1.12.2026 12:00": NOON,
    "Dec 1, 2026 12:00 PM": NOON,
    "Dec 1, 2026 @ 12:00:00.000": NOON,
    "Dec 1, 2026 12:00:00 pm": NOON,
    "2026年12月1日 12時00分00秒": NOON,
    "2026/12/01 午後 1:05:00": "2026-12-01 13:05:00",
    "2026年12月1日 午前12:05": "2026-12-01 00:05:00",
    "2026/12/8 午後 0:30": "2026-12-08 12:30:00",
    "2026/12/8 午前0:30:00": "2026-12-08 00:30:00",
    "2026/12/8 午後10:00": "2026-12-08 22:00:00",
    "2026年12月8日 午後1時5分": "2026-12-08 13:05:00",
    "令和８年１２月８日（火）午前００時５分７秒": "2026-12-08 00:05:07",
    "2026年12月1日午後0時": NOON,
    "2026年12月1日 21時0分 JST": f"{NOON}Z",
    "2026/12/8 1:05:00 午後": "2026-12-08 13:05:00",
    "2026/12/8 午前13:05": None,
    "2026年12月8日 午後1時60分": None,
    "令和8年12月1日 12時00分": NOON,
    "令和 8年12月 1日 火曜日 12:00": NOON,
    "令和０８年１２月０１日（火）　午後12:00": NOON,
    "R8.12.1 12:00": NOON,
    "Ｒ０８／１２／０１ 12:00:00": NOON,
    "令8.12.1 21:00 JST": f"{NOON}Z",
    "R8.12.1": "2026-12-01 00:00:00",
    "令和元年5月1日": "2019-05-01 00:00:00",
    "平成31年4月30日": "2019-04-30 00:00:00",
    "H12.2.29": "2000-02-29 00:00:00",
    "R8.2.29": None,
    "R0.12.1": None,
    "令和8年12月": None,
    "1-Dec-26": "2026-12-01 00:00:00",
    "20261201120000": NOON,
    "46357.5": NOON,  # a spreadsheet's day number
    "2026-12-01": "2026-12-01 00:00:00",
    "2026-02-30 12:00:00": None,
    "2026-12-01 12:00:00 CST": None,  # China's, Cuba's or Chicago's
    "30:00.0": None,  # what a spreadsheet leaves of a time with a fraction
    "yesterday": None,
}
NUMBERS = {
    **{"1980": 1980, "1,980.50": 1980.5, "¥1,980": 1980, "１９８０円": 1980, "$ 19.80": 19.8, "1 980": 1980},
    **{"-5": -5, "(5)": -5, "▲5": -5, "1.5e3": 1500, "n/a": "empty", "": "empty", "NaN": "empty"},
    **{"\\1,980": 1980, "-\\5": -5, "1,980円（税込）": 1980, "1,200件": 1200},
    **{"12,5": None, "Infinity": None, "#DIV/0!": None, "12 kg": None, "0x10": None},
}
IDS = {"007": "007", 7: "7", "8.0": "8", " a b ": "a b", '="012"': "012", "1.50": "1.50", "靴": "靴", "null": "empty"}
IDS |= {12345678901234567890123: "12345678901234567890123", "1.23457E+15": None, "1.23457e+15": None}
IDS |= {"-": "empty", "(not set)": "empty"}
CASES = [
    (column, logged, meant)
    for column, spellings in (("occurred_at", TIMES), ("revenue", NUMBERS), ("item_id", IDS))
    for logged, meant in spellings.items()
]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("values"), inputs={"unreadable_share": 1})
    shop.deliver("events", [event("x", NOON, event_id=n) | {case[0]: case[1]} for n, case in enumerate(CASES)])
    land(shop)
    rows = stored(shop, "events", "event_id, {occurred_at: moment, revenue: revenue, item_id: item_id}")
    reasons = {json.loads(text)["event_id"]: reason for text, reason in stored(shop, "rejects", "row_text, reason")}
    return {int(n): values for n, values in rows}, reasons


@pytest.mark.parametrize(("column", "logged", "meant"), CASES)
def test_a_value_is_read_as_meant_or_rejected_by_its_column(read, column, logged, meant):
    rows, reasons = read
    number = CASES.index((column, logged, meant))
    if meant is None:
        assert reasons[number].startswith(column)
    else:
        assert rows[number][column] == (None if meant == "empty" else meant)


@pytest.mark.parametrize(
    "spell",
    [
        lambda moment: moment.isoformat(),
        lambda moment: moment.astimezone(timezone(timedelta(hours=-3.5))).isoformat(" "),
        lambda moment: int(moment.timestamp()),
        lambda moment: int(moment.timestamp()) * 1000,
        lambda moment: int(moment.timestamp()) * 1_000_000,
    ],
)
def test_a_column_of_one_spelling_reads_the_same_as_when_an_odd_row_joins_it(shop, spell):
    draw = random.Random(0)
    moments = [datetime(2026, 12, 1, tzinfo=UTC) + timedelta(seconds=draw.randrange(10**5)) for _ in range(200)]
    rows = [
        search(f"s{n:03}", spell(moment), items=range(n % 4), total_hits=n, latency_ms=n / 4, sort="価格 順")
        for n, moment in enumerate(moments)
    ]
    odd = search(" z ", "1 Dec 2026", " u ", items=[1.5], total_hits="1,000", latency_ms="1,000", sort=" x ")
    for delivered in (rows, [*rows, odd]):
        shop.deliver("searches", delivered)
        land(shop)
    *found, _ = stored(shop, "searches", "search_id, logged_us, item_ids, total_hits, latency_ms, sort, serp_id")
    assert found[::2] == found[1::2]
    assert [row[:-1] for row in found[::2]] == [
        (f"s{n:03}", moment.timestamp() * 1e6, list("012"[: n % 4]), n, n / 4, "価格 順")
        for n, moment in enumerate(moments)
    ]


def test_a_list_is_split_as_its_writer_meant(shop):
    pairs = ["['A1' 'B2']", "['A1'\n 'B2']", "('A1', 'B2')", "A1 B2", "A1、B2", "A1｜B2", "A1\r\nB2", "A1,\nB2"]
    lists = {text: ["A1", "B2"] for text in pairs} | {
        "[  7 120]": ["7", "120"],
        "('A1',)": ["A1"],
        "['a b' 'c']": ["a b", "c"],
    }
    lists |= {"iPhone 15": ["iPhone 15"], "['a b']": ["a b"]}
    written = [*lists, "[1 2 3 ... 7 8 9]"]
    shop.deliver("searches", [search(f"{n:02}", NOON, items=None, item_ids=text) for n, text in enumerate(written)])
    land(shop)
    assert [items for _, items in stored(shop, "searches", "search_id, item_ids")] == [*lists.values(), None]


def test_queries_filters_and_experiments_are_put_in_one_form(shop):
    first = {"query": " Ｒｅｄ　 ｼｭｰｽﾞ", "filters": {"b": ["y", "x"], "a": 1, "c": None}}
    second = {"query": "red シューズ", "filters": '{"a":1, "b":["x","y"]}'}
    first |= {"experiment": ["font", "ranking"], "variant": ["big", "new"]}
    second |= {"experiments": {"ranking": "new", "font": "big"}}
    shop.deliver("searches", [search("a", at("10:00"), **first), search("b", at("10:00"), **second)])
    land(shop)
    alike = ("red シューズ", '{"a":1,"b":["x","y"]}', {"font": "big", "ranking": "new"})
    assert stored(shop, "searches", "search_id, query, filters, experiments") == [
        ("a", *alike),
        ("b", *alike),
    ]


def test_an_experiment_needs_one_variant(shop):
    pairs = [("font", "big"), ("font|ranking", "big|new"), (None, "big"), ("font|ranking", "big")]
    shop.deliver("searches", [search(n, NOON, experiment=pair[0], variant=pair[1]) for n, pair in enumerate(pairs)])
    land(shop)
    assert stored(shop, "searches", "search_id, experiments") == [
        ("0", {"font": "big"}),
        ("1", {"font": "big", "ranking": "new"}),
        ("2", {"default": "big"}),
    ]
    assert stored(shop, "rejects", "reason") == ["experiment and variant don't pair up one to one"]


def test_own_names_nested_ones_and_counting_from_zero_are_mapped(shop):
    searches = {"search_id": "req", "searched_at": "ts", "user_id": "member.id", "item_ids": "results.*.sku"}
    shop.configure(
        segments=["device"],
        inputs={
            "searches": {"columns": searches | {"device": "client.kind"}, "first_page": 0},
            "events": {"columns": {"occurred_at": "日時", "type": "種別", "position": "順位"}, "position_base": 0},
        },
    )
    row = {"req": 1, "ts": NOON, "member": {"id": 5}, "client": {"kind": "app"}, "page": 0}
    shop.deliver("searches", [row | {"results": [{"sku": "B"}, {"sku": 3}]}, row | {"req": 2, "results": []}])
    put(shop, "events/a.csv", f"日時,種別,順位\n{NOON},Click,0\n")
    assert land(shop).warnings == []
    assert stored(shop, "searches", "search_id, user_id, item_ids, page, segments") == [
        ("1", "5", ["B", "3"], 1, {"device": "app"}),
        ("2", "5", [], 1, {"device": "app"}),
    ]
    assert stored(shop, "events", "type, position") == [("click", 1)]


def test_a_wrong_mapping_is_pointed_out_and_the_files_are_read_again_once_it_is_mended(shop):
    shop.deliver("searches", [search("s", NOON, user=None, member="m1")])
    shop.configure(inputs={"searches": {"columns": {"member": "user_id"}}})
    with pytest.raises(UsageError, match="Put serpmart's name first"):
        land(shop)
    shop.configure(inputs={"searches": {"columns": {"user_id": "membre"}}})
    assert "no row that was read has a value in membre" in land(shop).warnings[0]
    shop.configure(inputs={"searches": {"columns": {"user_id": "member"}}})
    land(shop)
    assert stored(shop, "searches", "user_id") == ["m1"]
