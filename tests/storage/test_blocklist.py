import gzip
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from tests.storage.shelves import Staged, ingest, write
from tests.support import at


def test_a_line_taken_off_the_list_is_unblocked(shop):
    path = write(shop, "blocklist/ng.csv", "item_id\nA\nB\n")
    ingest(shop)
    assert Staged(shop).blocked(at("12:00")) == {"A", "B"}
    write(shop, "blocklist/ng.csv", "item_id\nB\n")
    ingest(shop)
    assert Staged(shop).blocked(at("12:00")) == {"B"}
    path.unlink()
    assert ingest(shop).warnings == ["inbox/blocklist/ng.csv is gone, so 1 of its rows no longer hold."]
    assert Staged(shop).blocked(at("12:00")) == set()


def test_times_are_in_the_workspaces_zone_and_a_last_day_is_included(shop):
    shop.configure(timezone="America/New_York")
    lines = "A,2026-12-01 12:00,2026-12-02 12:00\nB,2026-12-01T17:00:00Z,2026-12-02\n"
    write(shop, "blocklist/ng.csv", f"item_id,blocked_from,blocked_until\n{lines}")
    ingest(shop)
    staged = Staged(shop)
    moments = [at("11:59"), at("12:00"), at("12:00", 2), at("23:59", 2), at("00:00", 3)]
    assert [staged.blocked(moment) for moment in moments] == [set(), {"A", "B"}, {"B"}, {"B"}, set()]


def test_a_dated_list_holds_from_its_day_and_adds_to_the_undated(shop):
    write(shop, "blocklist/always.csv", "item_id\nA\n")
    write(shop, "blocklist/2026-12-02/ng.csv", "item_id\nB\n")
    write(shop, "blocklist/2026-12-03/ng.csv", "item_id\n")
    ingest(shop)
    staged = Staged(shop)
    assert [staged.blocked(at("12:00", number)) for number in (1, 2, 3)] == [{"A"}, {"A", "B"}, {"A"}]


def test_a_line_blocks_the_items_that_have_all_its_attributes_while_they_have_them(shop):
    items = "A,x,shoes,2026-11-01\nB,y,shoes,2026-11-01\nC,y,bags,2026-11-01\nA,z,shoes,2026-12-02\n"
    write(shop, "items/items.csv", f"item_id,seller,category,updated_at\n{items}")
    write(shop, "blocklist/ng.csv", "item_id,seller,category\n,x,\n,y,bags\nD,,\n")
    ingest(shop)
    staged = Staged(shop)
    assert [staged.blocked(at("12:00", number)) for number in (1, 2)] == [{"A", "C", "D"}, {"C", "D"}]


def test_an_item_that_leaves_the_catalogue_stays_blocked_for_30_days(shop):
    write(shop, "items/2026-10-01/items.csv", "item_id,seller\nA,Acme\nB,Acme\nC,other\n")
    write(shop, "items/2026-11-05/items.csv", "item_id,seller\nC,other\n")
    write(shop, "items/2026-12-03/items.csv", "item_id,seller\nB,other\nC,other\n")
    write(shop, "blocklist/ng.csv", "seller\nAcme\n")
    ingest(shop)
    expected = {2: {"A", "B"}, 3: {"A"}, 4: {"A"}, 5: set()}
    together = Staged(shop)
    assert {number: together.blocked(at("12:00", number)) for number in expected} == expected
    assert {number: Staged(shop, number, number).blocked(at("12:00", number)) for number in expected} == expected


def test_an_attribute_matches_however_it_was_typed(shop):
    write(shop, "items/items.csv", "item_id,seller\nA,ガス屋\nB,Acme Inc\nC,Acme\n")
    write(shop, "blocklist/ng.csv", "Seller\nカ\u3099ス屋\nACME\u00a0inc \n")
    ingest(shop)
    assert Staged(shop).blocked(at("12:00")) == {"A", "B"}


def test_a_workbook_kept_by_hand(shop):
    book = Workbook()
    for row in (
        ["NG list"],
        [],
        ["item_id", "blocked_from", "blocked_until", "reason"],
        [4901234567894, datetime(2026, 12, 1, 12), date(2026, 12, 2), "回収"],
        ["007"],
    ):
        book.active.append(row)
    book.save(shop.root / "inbox/blocklist/ng.xlsx")
    report = ingest(shop)
    assert (report.rows_read, report.refused, report.warnings) == (2, [], [])
    staged = Staged(shop)
    moments = [at("11:59"), at("23:59", 2), at("00:00", 3)]
    assert [staged.blocked(moment) for moment in moments] == [{"007"}, {"007", "4901234567894"}, {"007"}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A,soon,", "blocked_from is not a time"),
        ("A,,03/04/2026", "set inputs.date_format"),
        ("A,2026-11-20,2026-11-10", "blocked_until is before blocked_from"),
    ],
)
def test_a_line_in_doubt_blocks_and_is_warned_of(shop, line, cause):
    write(shop, "blocklist/ng.csv", f"item_id,blocked_from,blocked_until\n{line}\n")
    (warning,) = ingest(shop).warnings
    assert cause in warning
    assert Staged(shop).blocked(at("12:00")) == {"A"}


@pytest.mark.parametrize(("edit", "cause"), [("sku\nB\n", "no column item_id"), ("item_id\n4.90123E+12\n", "rounded")])
def test_a_faulty_edit_unblocks_nothing(shop, edit, cause):
    write(shop, "blocklist/ng.csv", "item_id\nA\n")
    ingest(shop)
    write(shop, "blocklist/ng.csv", edit)
    (refusal,) = ingest(shop).refused
    assert cause in refusal
    assert Staged(shop).blocked(at("12:00")) == {"A"}


@pytest.mark.parametrize("label", ["Total", "Grand Total", "TOTAL: 2", "合計", "合　計", "合計（2件）"])
def test_a_row_of_totals_is_no_item(shop, label):
    write(shop, "items/a.csv", f"item_id,category,price\ntotal,,5\nTotals,games,7\n{label},,12\n")
    write(shop, "blocklist/ng.csv", f"item_id,reason\ntotal,recalled\n{label},2\n")
    report = ingest(shop)
    assert ["is a total" in warning for warning in report.warnings] == [True, True]
    staged = Staged(shop)
    assert (staged.items(at("12:00")), staged.blocked(at("12:00"))) == ({"total": 5, "Totals": 7}, {"total"})


def test_every_sheet_of_a_workbook_blocks_or_is_named(shop):
    book, path = Workbook(), write(shop, "blocklist/ng.xlsx", b"")

    def add_sheet(title, *rows):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        book.save(path)

    write(shop, "items/items.csv", "item_id,seller\nC,Acme\n")
    add_sheet("first", ["item_id", "reason"], ["A", "recalled"])
    add_sheet("more", ["item_id", "reason"], ["B", "recalled"])
    add_sheet("choices", ["reason"], ["recalled"])
    assert ingest(shop).refused == []
    assert Staged(shop).blocked(at("12:00")) == {"A", "B"}

    add_sheet("sellers", ["seller"], ["Acme"])
    (refusal,) = ingest(shop).refused
    assert "'first' and 'sellers' both hold data" in refusal


def test_any_value_of_a_list_blocks(shop):
    items = {"A": (["toys", "Knives"], "x"), "B": (["toys", "toys"], "y"), "C": (["toys"], "z"), "D": ("bags", "z")}
    shop.deliver("items", [{"item_id": id, "category": kinds, "seller": who} for id, (kinds, who) in items.items()])
    lines = [{"category": "knives"}, {"category": ["toys", "games"], "seller": "z"}, {"item_id": ["E", "F"]}]
    shop.deliver("blocklist", lines)
    ingest(shop)
    assert Staged(shop).blocked(at("12:00")) == {"A", "C", "E", "F"}


def test_an_empty_file_is_a_failed_export_and_a_header_alone_is_an_empty_list(shop):
    write(shop, "blocklist/ng.csv", "item_id\nA\n")
    write(shop, "items/items.csv", "item_id,price\nA,1\n")
    ingest(shop)
    for content in (b"", "\ufeff\r\n", gzip.compress(b""), ",,\n"):
        for name in ("blocklist/ng.csv", "blocklist/2026-12-01/ng.csv", "items/items.csv"):
            write(shop, name, content)
        refused = ingest(shop).refused
        assert ["it is empty" in refusal for refusal in refused] == [True] * 3, refused
    staged = Staged(shop)
    assert (staged.blocked(at("12:00")), staged.items(at("12:00"))) == ({"A"}, {"A": 1})
    for content in ("item_id\n", "[]"):
        write(shop, "blocklist/ng.csv", content)
        assert not [refusal for refusal in ingest(shop).refused if "blocklist/ng.csv" in refusal]
        assert Staged(shop).blocked(at("12:00")) == set()
