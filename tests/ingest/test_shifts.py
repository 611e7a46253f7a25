"""Rows that end in spare separators are read, and rows that a comma without quotes has shifted are not."""

import random

import duckdb
import pytest

from serpmart.ingest import table_files
from serpmart.ingest.reading import Wanted, read_table

HEADER = "search_id,searched_at,query,user_id,sort"


@pytest.fixture
def read(tmp_path):
    def rows_and_rejected(lines, separator=","):
        path = tmp_path / "a.csv"
        path.write_text("".join(line.replace(",", separator) + "\r\n" for line in lines))
        with duckdb.connect() as db:
            read_table(db, "rows", path, Wanted(optional=["search_id", "item_id"]), keep_others=True)
            kept = db.sql("select * exclude (_fault, _text) from rows where _fault is null order by all").fetchall()
            faults = db.sql("select _text from rows where _fault like '%too many cells%'").fetchall()
        return kept, sorted(text.split(",")[0] for (text,) in faults)

    return rows_and_rejected


def search(number, query="hat"):
    return f"s{number},2026/12/3 9:00,{query},u{number},{'price' * (number % 3 == 0)}"


@pytest.mark.parametrize("separator", [",", ", "])
@pytest.mark.parametrize("seed", range(8))
def test_excel_ends_each_16_rows_in_its_own_number_of_commas(read, monkeypatch, seed, separator):
    monkeypatch.setattr(table_files, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(table_files, "_BLOCK_ROWS", 23)
    draw = random.Random(seed)
    clean = ["Searches,,,,"] * draw.randint(0, 2) + [HEADER, *map(search, range(draw.randint(17, 150)))]
    ends = ["," * draw.randint(0, 2) for _ in range(10)]
    saved = [line + ends[index // 16] for index, line in enumerate(clean)]
    assert read(saved, separator) == read(clean)


@pytest.mark.parametrize(("first", "later"), [(",,", ""), ("", ",")])
@pytest.mark.parametrize("rows", [16, 18, 48])
def test_commas_may_stop_or_start_after_the_first_16_lines(read, first, later, rows):
    clean = [HEADER, *map(search, range(rows))]
    assert read([line + (first if index < 16 else later) for index, line in enumerate(clean)]) == read(clean)


def test_a_shifted_row_is_caught_among_blocks_of_commas(read):
    lines = [HEADER, *(search(n, "red,big" if n in (4, 40) else "hat") + "," * (n >= 15) for n in range(63))]
    kept, rejected = read(lines)
    assert (len(kept), rejected) == (61, ["s4", "s40"])


def test_a_query_that_is_typed_on_past_its_comma_is_no_block(read):
    typed = [f"t{n},2026/12/3 9:00,red,{'x' * n},u1," for n in range(20)]
    kept, rejected = read([HEADER, *map(search, range(15)), *typed, *map(search, range(15, 40))])
    assert (len(kept), len(rejected)) == (40, 20)


@pytest.mark.parametrize(
    "lines",
    [
        ["item_id,price,category,seller", "A,600,x,Acme,", "B,600,x,z", "C,1,x,z"],
        ["item_id,blocked_from,blocked_until,reason", "A,2026-01-01,2026-01-31,ended,", "X,,,"],
        ["item_id,name,price,note", "A,hat,600,new,", "B,cap,1,", "C,bag,2,old"],
        ["item_id", "A,", "B"],
    ],
)
def test_a_stray_comma_is_read_where_no_shift_explains_it(read, lines):
    assert read(lines) == read([lines[0], lines[1].removesuffix(","), *lines[2:]])


@pytest.mark.parametrize(
    "lines",
    [
        ["item_id,category,seller", "A,home,garden,", "B,toys,Acme", "C,toys,"],
        ["item_id,price,category,seller", "A,1,980,x,", "B,600,x,z", "C,1,x,z"],
        ["item_id,name,brand,seller,note", "A,red,big,Acme,,", "B,hat,Acme,z,", "C,cap,Acme,,"],
        ["item_id,category,seller", "A,home,garden,"],
    ],
)
def test_a_row_that_may_be_shifted_is_rejected(read, lines):
    kept, rejected = read(lines)
    assert (len(kept), rejected) == (len(lines) - 2, ["A"])
