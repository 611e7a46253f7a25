import random

import duckdb
import pytest

from serpmart.storage import reference
from tests.storage.shelves import Staged, day, ingest, write
from tests.support import at


def dump(shop, number, prices, name="items.jsonl"):
    shop.deliver(f"items/{day(number)}", [{"item_id": item, "price": price} for item, price in prices.items()], name)


def digests(shop):
    return reference.digests(shop.workspace, [day(number) for number in range(1, 7)])


def changed_days(before, after):
    return [each.day for each in before if before[each] != after[each]]


def stored_rows(shop):
    return duckdb.sql(f"select count(*) from '{shop.workspace.state}/reference/*.parquet'").fetchall()[0][0]


def test_an_undated_file_holds_for_all_time_and_an_edit_replaces_its_rows(shop):
    write(shop, "items/items.csv", "item_id,price,Brand\n007,100,acme\n7,200,\n")
    assert ingest(shop).rows_read == 2
    assert Staged(shop).items(at("00:00"), "attributes['brand']") == {"007": "acme", "7": None}
    assert ingest(shop).files == 0
    before = digests(shop)

    write(shop, "items/items.csv", "item_id,price\n007,150\n")
    ingest(shop)
    assert Staged(shop).items(at("00:00")) == {"007": 150}
    assert changed_days(before, digests(shop)) == [1, 2, 3, 4, 5, 6]


def test_a_file_that_is_delivered_again_is_read_only_if_its_bytes_or_its_settings_differ(shop):
    write(shop, "items/items.csv", "item_id,price,cost\nA,1,5\n")
    ingest(shop)
    write(shop, "items/items.csv", "item_id,price,cost\nA,1,5\n")
    assert ingest(shop).files == 0
    assert Staged(shop).items(at("00:00")) == {"A": 1}

    write(shop, "items/items.csv", "item_id,price,cost\nA,2,5\n")
    ingest(shop)
    assert Staged(shop).items(at("00:00")) == {"A": 2}

    shop.configure(inputs={"items": {"columns": {"price": "cost"}}})
    ingest(shop)
    assert Staged(shop).items(at("00:00")) == {"A": 5}


def test_a_nightly_dump_neither_restates_history_nor_stores_unchanged_items_again(shop):
    prices = {f"i{number}": 100 for number in range(50)}
    for number in (1, 2, 3):
        dump(shop, number, prices)
        ingest(shop)
    before = digests(shop)
    assert stored_rows(shop) == 50

    del prices["i0"]
    dump(shop, 4, prices | {"i1": 90, "new": 10})
    ingest(shop)
    assert stored_rows(shop) == 52
    assert changed_days(before, digests(shop)) == [4, 5, 6]
    staged = Staged(shop)
    assert staged.items(at("23:59:59", 3)) == prices | {"i0": 100}
    assert staged.items(at("00:00", 4)) == prices | {"i1": 90, "new": 10}


def test_old_dumps_can_leave_the_inbox(shop):
    dump(shop, 1, {"A": 1})
    dump(shop, 2, {"A": 2})
    ingest(shop)
    (shop.root / "inbox/items/2026-12-01/items.jsonl").unlink()
    assert ingest(shop).warnings == []
    assert Staged(shop).items(at("12:00")) == {"A": 1}


def test_a_file_of_changes_that_is_overwritten_each_night_keeps_its_history(shop):
    shop.configure(timezone="Asia/Tokyo")
    write(shop, "items/now.csv", "item_id,price,updated_at,removed_at\nA,1,2026-11-01,\nB,1,2026-11-01,\n")
    ingest(shop)
    before = digests(shop)
    rows = "A,2,2026-12-03T03:00:00Z,\nB,1,2026-12-04 09:00,2026-12-04 09:00\n"
    write(shop, "items/now.csv", f"item_id,price,updated_at,removed_at\n{rows}")
    ingest(shop)
    staged = Staged(shop)
    moments = [at("11:59", 3), at("12:00", 3), at("09:00", 4)]
    assert [staged.items(moment) for moment in moments] == [{"A": 1, "B": 1}, {"A": 2, "B": 1}, {"A": 2}]
    assert changed_days(before, digests(shop)) == [3, 4, 5, 6]


@pytest.mark.parametrize("seed", range(6))
def test_dumps_and_changes_in_any_order_give_the_latest_word_on_each_item(shop, seed):
    draw = random.Random(seed)
    dumps = {n: {item: draw.randint(1, 2) for item in draw.sample("ABCD", 3)} for n in draw.sample(range(1, 8), 4)}
    changes = {
        (at(f"{draw.choice(['06', '18'])}:00", draw.randint(1, 7)), draw.choice("ABCDE")): n for n in range(3, 9)
    }
    deliveries = [*dumps, *changes]
    draw.shuffle(deliveries)
    for number, key in enumerate(deliveries):
        if key in dumps:
            dump(shop, key, dumps[key])
        else:
            shop.deliver("items", [{"item_id": key[1], "price": changes[key], "updated_at": key[0]}])
        if number % 3 == 0:
            ingest(shop)
    ingest(shop)

    whole, prices = Staged(shop), {}
    for number in range(1, 9):
        prices = dumps.get(number, prices)
        alone = Staged(shop, number, number) if number in (4, 7) else whole
        for clock in ("00:00", "06:00", "18:00"):
            now = at(clock, number)
            prices = prices | {item: price for (when, item), price in changes.items() if when == now}
            assert whole.items(now) == alone.items(now) == prices, now


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sku,price\nA,2\n", "no column item_id"),
        ("item_id,price\n", "no items"),
        ("item_id,updated_at\n" + "A,03/04/2026\n" * 11, "set inputs.date_format"),
        ("item_id\n" + "4.90123E+12\n" * 11, "rounded by a spreadsheet"),
    ],
)
def test_a_faulty_dump_is_refused_and_the_catalogue_stays(shop, content, cause):
    dump(shop, 1, {"A": 1})
    write(shop, "items/2026-12-02/items.csv", content)
    (refusal,) = ingest(shop).refused
    assert "items/2026-12-02/items.csv" in refusal
    assert cause in refusal
    assert Staged(shop).items(at("12:00", 2)) == {"A": 1}


def test_a_dump_that_lost_most_of_its_items_is_warned_of(shop):
    dump(shop, 1, dict.fromkeys("ABCDE", 1))
    dump(shop, 2, {"A": 1})
    (warning,) = ingest(shop).warnings
    assert "1 rows where the latest had 5" in warning


def test_dumps_without_dated_folders_are_warned_of(shop):
    write(shop, "items/monday.csv", "item_id,price\nA,1\n")
    write(shop, "items/tuesday.csv", "item_id,price\nA,2\n")
    (warning,) = ingest(shop).warnings
    assert "dated folder" in warning
    assert list(Staged(shop).items(at("12:00"))) == ["A"]


def test_mapped_columns_in_shift_jis(shop):
    columns = {"item_id": "商品ID", "price": "価格", "brand": "ブランド"}
    shop.configure(inputs={"items": {"encoding": "cp932", "columns": columns}})
    write(shop, "items/商品.csv", '商品ID,価格,ブランド\r\n001,"1,980円",㈱山\r\n'.encode("cp932"))
    ingest(shop)
    assert Staged(shop).items(at("12:00"), "(price, attributes['brand'])") == {"001": (1980, "㈱山")}


def test_a_list_gives_its_first_value_and_all_its_categories(shop):
    categories = {
        "list": ["Shoes", "Sale"],
        "objects": [{"id": 7, "name": "Shoes"}, {"id": 8, "name": "Sale"}],
        "paths": [["Shoes"], ["Sale"]],
        "python": "['Shoes', 'Sale']",
        "object": {"id": 7, "name": "Shoes"},
        "text": "[Sale]",
        "none": [],
    }
    shop.deliver("items", [{"item_id": id, "category": value, "tags": value} for id, value in categories.items()])
    ingest(shop)
    assert Staged(shop).items(at("12:00"), "(category, attributes['tags'], categories)") == {
        **dict.fromkeys(("list", "objects", "paths", "python"), ("Shoes", "Shoes", ["shoes", "sale"])),
        "object": ("Shoes", "Shoes", ["shoes"]),
        "text": ("[Sale]", "[Sale]", ["[sale]"]),
        "none": (None, None, []),
    }


@pytest.mark.parametrize(
    "rows",
    [
        "item_id,price,Currency Code\nA,100,usd\nB,15000,JPY\nC,7,EUR\nD,300,\n",
        'item_id,price\nA,100.00 USD\nB,"¥15,000"\nC,€7\nD,300\n',
    ],
)
def test_prices_in_several_currencies_are_converted_or_unknown(shop, rows):
    write(shop, "items/items.csv", rows)
    (warning,) = ingest(shop).warnings
    assert "definitions.exchange_rates" in warning
    assert Staged(shop).items(at("12:00")) == dict.fromkeys("ABCD")
    before = digests(shop)
    shop.configure(definitions={"currency": "JPY", "exchange_rates": {"USD": 150}})
    assert Staged(shop).items(at("12:00")) == {"A": 15000, "B": 15000, "C": None, "D": 300}
    assert changed_days(before, digests(shop)) == [1, 2, 3, 4, 5, 6]


def test_prices_in_one_currency_need_no_setting(shop):
    write(shop, "items/items.csv", "item_id,price,currency\nA,¥100,\nB,200円(税込),\nC,300,JPY\nD,400,\n")
    assert ingest(shop).warnings == []
    assert Staged(shop).items(at("12:00")) == {"A": 100, "B": 200, "C": 300, "D": 400}
