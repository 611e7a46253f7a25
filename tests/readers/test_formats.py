"""The same searches, saved as people and their tools save them."""

import csv
import gzip
import io
import json
import re
import zipfile
from datetime import datetime
from decimal import Decimal
from itertools import product

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.readers.reading import Wanted, read_table
from tests.ingest.stores import by_file, land, put, refusal, stored
from tests.support import Shop

NAMES = ["search_id", "searched_at", "user_id", "query", "item_ids", "total_hits", "latency_ms"]
ROWS = [
    ["s1", "2026-12-01 09:30:00", "007", "ワンピース, 赤", ["A", "B"], 1234, 12.5],
    ["s2", "2026-12-13 21:05:10", "7", '12" ピザ①', ["10", "020"], 2, 1530.25],
    ["s3", "2026-12-25 00:00:00", None, "靴", [], 0, None],
]
COLUMNS = "search_id, moment, user_id, query_raw, item_ids, total_hits, latency_ms"
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def cells(listed=json.dumps, number=str):
    return [[*row[:4], listed(row[4]), *(None if n is None else number(n) for n in row[5:])] for row in ROWS]


def table(rows=None, names=NAMES, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([names, *(rows or cells())])
    return text.getvalue()


def lines(records=RECORDS, end="\n", **options):
    return "".join(json.dumps(record, **{"ensure_ascii": False, **options}) + end for record in records)


def parquet(**columns):
    rows = pa.Table.from_pylist(RECORDS)
    for name, convert in columns.items():
        rows = rows.set_column(NAMES.index(name), name, convert(rows[name]))
    pq.write_table(rows, sink := io.BytesIO())
    return sink.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet()
    for row in [["December"], [], NAMES, *cells(number=float)]:
        sheet.append([datetime.fromisoformat(cell) if str(cell).startswith("2026-") else cell for cell in row])
    book.save(sink := io.BytesIO())
    return sink.getvalue()


def sheets(**rows_by_title):
    book = openpyxl.Workbook()
    for title, rows in rows_by_title.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(sink := io.BytesIO())
    return sink.getvalue()


def zipped(name="searches.csv"):
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        archive.writestr(name, table() + "\n")
    return sink.getvalue()


HEADER, *BODY = table().splitlines(keepends=True)
READABLE = {
    "plain.csv": table(),
    "windows.csv": "\ufeff" + table(lineterminator="\r\n"),
    "old_mac.csv": table(lineterminator="\r"),
    "no_last_newline.csv": table().rstrip(),
    "all_quoted.csv": table(quoting=csv.QUOTE_ALL),
    "tabs.tsv": table(delimiter="\t"),
    "german.csv": table(cells(number=lambda n: f"{n:,}".translate(str.maketrans(",.", ".,"))), delimiter=";"),
    "thousands.csv": table(cells(number=lambda n: f"{n:,}")),
    "separator_line.csv": "sep=;\n" + table(delimiter=";"),
    "titled.csv": "Search log,,,,,,\nExported in December\n\n" + table(),
    "blank_rows.csv": HEADER + "\n,,,,,,\n".join(BODY) + "\n\n",
    "joined_with_cat.csv": "".join("\ufeff" + HEADER + row for row in BODY),
    "spelled_names.csv": table(names=["Search ID", "searchedAt", " USER_ID ", "Query", "item-ids", *NAMES[5:]]),
    "pandas_index.csv": table([[n, *row] for n, row in enumerate(cells(listed=str))], ["", *NAMES]),
    "pipes.csv": table(cells(listed=lambda ids: "|".join(ids) or "[]")),
    "postgres.csv": table(cells(listed=lambda ids: "{" + ",".join(ids) + "}")),
    "ragged.csv": HEADER + BODY[0] + ",,,,,,,,,\n" + BODY[1] + BODY[2].replace(",\n", "\n"),
    "lines_end_in_a_comma.csv": table().replace("\n", ",\n"),
    "most_lines_end_in_a_comma.csv": table().replace("\n", ",\n").removesuffix(",\n"),
    "rows_end_in_commas.csv": "".join(HEADER + row.replace("\n", ",,\n") for row in BODY),
    "header_ends_in_a_comma.csv": "".join("\ufeff" + HEADER.replace("\n", ",\n") + row for row in BODY),
    "spaced.csv": table(quoting=csv.QUOTE_ALL, delimiter="\t").replace("\t", ", "),
    "backslashes.csv": table(doublequote=False, escapechar="\\"),
    "mysql.csv": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL).replace(',""', ",\\N"),
    "gzip_without_its_suffix.csv": gzip.compress(table(lineterminator="\r\n").encode()),
    "logs.zip": zipped(),
    "plain.jsonl": lines(),
    "escaped.jsonl": lines(ensure_ascii=True),
    "windows.jsonl": "\ufeff" + lines(end="\r\n"),
    "old_mac.jsonl": lines(end="\r"),
    "no_last_newline.jsonl": lines().rstrip(),
    "commas_and_gaps.jsonl": lines(end=",\n\n"),
    "camel.jsonl": lines().replace("search_id", "searchId").replace("total_hits", "totalHits"),
    "number_ids.jsonl": lines().replace('"7"', "7.0").replace('"10"', "10"),
    "opensearch_dump.jsonl": lines([{"_id": "x", "_source": record} for record in RECORDS]),
    "run_together.json": lines(end=""),
    "array.json": json.dumps(RECORDS),
    "indented.json": lines(indent=2),
    "two_members.jsonl.gz": gzip.compress(lines(RECORDS[:1], " \n").encode())
    + gzip.compress(lines(RECORDS[1:]).encode()),
    "text.parquet": parquet(),
    "typed.parquet": parquet(
        searched_at=lambda times: times.cast(pa.timestamp("ns")),
        query=lambda queries: queries.dictionary_encode(),
        total_hits=lambda hits: hits.cast(pa.float64()),
    ),
    "second_sheet.xlsx": workbook(),
    "a_sheet_a_week.xlsx": sheets(
        first=[NAMES, cells()[0]],
        titled=[["Week 2"], [name.upper() for name in NAMES], cells()[1]],
        reordered=[NAMES[::-1], cells()[2][::-1]],
        hidden=[NAMES, ["old", "2026-11-01"]],
        unused=[NAMES[:2]],
        summary=[["query", "total_hits"], ["hat", 3]],
    ),
}
REFUSED = {
    "no_time.csv": (table().replace("searched_at", "when"), "it has no column searched_at. It has: search_id, when"),
    "no_time.jsonl": (lines().replace("searched_at", "when"), "it has no column searched_at"),
    "two_queries.csv": (table().replace("user_id", "query"), "it has 2 columns named query"),
    "open_quote.csv": ('search_id,searched_at\n"s0,x\n' + "s1,2026-12-01\n" * 3, "a quote is not closed"),
    "two_stray_quotes.csv": (
        'search_id,query,searched_at\ns1,"red,2026-12-01\ns2,12",2026-12-01\n',
        "a quote is not closed",
    ),
    "two_opening_quotes.csv": (
        'search_id,searched_at,query\r\ns1,2026-12-01,"red\r\ns2,2026-12-01,"blue\r\n',
        "a quote is not closed",
    ),
    "stray_quotes_in_two_columns.csv": (
        'search_id,searched_at,query,sort\ns1,2026-12-01,"red,new\ns2,2026-12-01,hat,new"\n',
        "a quote is not closed",
    ),
    "unclear_numbers.csv": (
        "search_id;searched_at;latency_ms\ns1;2026-12-01;1.234\n",
        "a number in latency_ms .* inputs.decimal",
    ),
    "shift_jis.csv": (table().encode("cp932"), "inputs.encoding .* cp932"),
    "shift_jis.jsonl": (lines().encode("cp932"), "inputs.encoding .* cp932"),
    "unicode_text.tsv": (table(delimiter="\t").encode("utf-16"), "inputs.encoding .* utf-16"),
    "day_first.csv": ("search_id,searched_at\ns1,03/04/2026 10:00\n", "inputs.date_format"),
    "cut.parquet": (parquet()[:-20], "damaged or cut off"),
    "zeroed.parquet": (b"PAR1" + bytes(40) + parquet()[44:], "damaged or cut off"),
    "cut.json": (json.dumps(RECORDS)[:-20], "not valid JSON"),
    "cut.xlsx": (workbook()[:-200], "damaged or cut off"),
    "unlike_sheets.xlsx": (
        sheets(web=[NAMES, *cells()], app=[NAMES[:2], ["s4", "2026-12-01"]]),
        "its sheets 'web' and 'app' both hold data, under different headers",
    ),
    "hollow.xlsx": (zipped("xl/workbook.xml"), "a damaged workbook"),
    "logs.zst": (b"\x28\xb5\x2f\xfd" + bytes(30), "compressed with zstd"),
}


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("formats"))
    for name, content in {**READABLE, **{name: content for name, (content, _) in REFUSED.items()}}.items():
        put(shop, f"searches/{name}", content)
    return land(shop), by_file(shop, "searches", COLUMNS), by_file(shop, "rejects", "reason")


@pytest.mark.parametrize("name", READABLE)
def test_an_ordinary_file_gives_the_same_rows(landed, name):
    report, rows, rejected = landed
    assert rows.get(name) == list(map(tuple, ROWS)), (rejected.get(name), [m for m in report.refused if name in m])
    assert name not in rejected


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_its_cause(landed, name):
    report, rows, _ = landed
    assert re.search(REFUSED[name][1], refusal(report, name))
    assert name not in rows


@pytest.mark.parametrize("encoding", ["cp932", "shift_jis", "utf-16"])
def test_a_refused_file_is_read_once_its_encoding_is_set_and_utf8_files_beside_it_still_are(shop, encoding):
    codec = encoding.replace("shift_jis", "cp932")
    put(shop, "searches/a.csv", table(lineterminator="\r\n").encode(codec))
    put(shop, "searches/b.jsonl.gz", gzip.compress(lines().encode(codec)))
    put(shop, "searches/utf8.csv", table())
    assert len(land(shop).refused) == 2
    shop.configure(inputs={"encoding": encoding})
    assert land(shop).refused == []
    assert list(by_file(shop, "searches", COLUMNS).values()) == [list(map(tuple, ROWS))] * 3


@pytest.mark.parametrize("codec", ["cp1252", "utf-8"])
def test_a_file_whose_first_accent_comes_late_is_read_in_its_own_encoding(shop, codec):
    shop.configure(inputs={"encoding": "cp1252"})
    text = "search_id,searched_at,query\n" + "s,2026-12-01,plain\n" * 10_000 + "t,2026-12-01,café\n"
    put(shop, "searches/a.csv", text.encode(codec))
    land(shop)
    assert stored(shop, "searches", "distinct query") == ["café", "plain"]


@pytest.mark.parametrize(("pattern", "day"), [("%d/%m/%Y", "2026-04-03"), ("%m/%d/%Y", "2026-03-04")])
def test_an_ambiguous_date_is_read_once_its_format_is_set(shop, pattern, day):
    put(shop, "searches/a.csv", "search_id,searched_at\ns1,03/04/2026 10:00\ns2,03/04/2026 1:05:09 PM\n")
    assert "date_format" in refusal(land(shop), "a.csv")
    shop.configure(inputs={"date_format": pattern})
    land(shop)
    assert stored(shop, "searches", "moment") == [f"{day} 10:00:00", f"{day} 13:05:09"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        (['"red', 'shoes"', "hat"], None),
        (["hat", '"red shoes', "cap"], None),
        (['"12"" pizza"', '"two\nlines"', '"a\tb"'], ['12" pizza', "two\nlines", "a\tb"]),
    ],
)
def test_a_quote_in_a_tsv_swallows_no_row(shop, written, typed):
    rows = "".join(f"{n}\t{query}\t2026-12-01\n" for n, query in enumerate(written))
    put(shop, "searches/a.tsv", "search_id\tquery\tsearched_at\n" + rows)
    land(shop)
    assert [query for _, query in stored(shop, "searches", "search_id, query_raw")] == (typed or written)


def test_backslashes_line_breaks_and_a_quoted_null_stay_text(shop):
    files = {
        "doubled.csv": {r'"C:\"': "C:\\", r'"a\""b"': r"a\"b", '"NULL"': "NULL", "NULL": None, '""': None},
        "escaped.csv": {r'"12\""': '12"', r'"a\\"': "a\\", r"C:\temp": r"C:\temp", '"NULL"': "NULL", r"\N": None},
        "prose.csv": {
            '"soft, warm\nred, big, new\nhat"': "soft, warm\nred, big, new\nhat",
            '"a, b\nc, d"': "a, b\nc, d",
        },
        "ragged.csv": {'"NULL"': "NULL", "NULL": None},
    }
    for name, queries in files.items():
        rows = "".join(f"{n},{query},2026-12-01\n" for n, query in enumerate(queries))
        put(shop, f"searches/{name}", "search_id,query,searched_at" + ",sort" * (name == "ragged.csv") + "\n" + rows)
    assert land(shop).refused == []
    read = {
        name: [query for _, query in rows] for name, rows in by_file(shop, "searches", "search_id, query_raw").items()
    }
    assert read == {name: list(queries.values()) for name, queries in files.items()}


def test_a_row_that_an_unquoted_separator_shifts_is_rejected(shop):
    header = ["search_id", "searched_at", "query", "user_id", "sort"]
    whole = [["a", "2026-12-01", "hat", "u1", ""], ["b", "2026-12-01", "cap", "u2", "price"]]
    shifted = [["c", "2026-12-01", "red", "big", "u3", ""], ["d", "2026-12-01", "red", "big", "u4", "price"]]
    reasons = {}
    for separator, mark in {",": "comma", ", ": "comma", ";": "semicolon", "\t": "tab"}.items():
        for header_end, row_end in product(([], [""]), repeat=2):
            name = f"{len(reasons)}.csv"
            rows = [header + header_end, *(row + row_end for row in shifted + whole)]
            put(shop, f"searches/{name}", "".join(separator.join(row) + "\n" for row in rows))
            reasons[name] = [f"the row has too many cells: a value may hold a {mark} without quotes"] * 2
    land(shop)
    assert by_file(shop, "rejects", "split_part(reason, ' (', 1)") == reasons
    assert by_file(shop, "searches", "query, user_id") == {name: [("cap", "u2"), ("hat", "u1")] for name in reasons}


def test_whole_decimals_are_ids_of_any_size(shop):
    ids = [7, 10**18 + 1, 10**28 + 1]
    numeric, decimals = pa.decimal128(38, 9), list(map(Decimal, ids))
    lists = {
        "flat": pa.array([decimals] * 3, pa.list_(numeric)),
        "nested": pa.array([[{"id": id} for id in decimals]] * 3, pa.list_(pa.struct({"id": numeric}))),
    }
    rows = {"search_id": pa.array(decimals, numeric), "searched_at": ["2026-12-01"] * 3, **lists}
    rows["latency_ms"] = pa.array([Decimal("100.05")] * 3, numeric)
    pq.write_table(pa.table(rows), sink := io.BytesIO())
    put(shop, "searches/a.parquet", sink.getvalue())
    texts = list(map(str, ids))
    for place in ("flat", "nested.*.id"):
        shop.configure(inputs={"searches": {"columns": {"item_ids": place}}})
        land(shop)
        assert stored(shop, "searches", "search_id, item_ids, latency_ms") == sorted((t, texts, 100.05) for t in texts)


def test_a_bare_quote_in_a_tsv_whose_rows_end_in_a_tab_stays_text(shop):
    rows = "".join(f"{n}\t{query}\t2026-12-01\t\n" for n, query in enumerate(['"red', "hat", "cap"]))
    put(shop, "searches/a.tsv", "search_id\tquery\tsearched_at\n" + rows)
    land(shop)
    assert stored(shop, "searches", "query_raw") == ['"red', "cap", "hat"]


@pytest.mark.parametrize("letter_bytes", [1, 2])
def test_a_csv_that_ends_within_a_letter_keeps_its_whole_rows(shop, letter_bytes):
    put(
        shop,
        "searches/a.csv",
        "search_id,query,searched_at\na,靴,2026-12-01\nb,".encode() + "靴".encode()[:letter_bytes],
    )
    assert (land(shop).rows_rejected, stored(shop, "searches", "query")) == (1, ["靴"])


def test_what_tools_leave_beside_the_logs_is_not_read(shop):
    for name in (".DS_Store", "~$a.xlsx", "_SUCCESS", "a.csv.crdownload", "README.md", "_temporary/0/part-0.csv"):
        put(shop, f"searches/{name}", "not a log\n")
    put(shop, "searches/dt=2026-12-01/[a] *.csv", table())
    report = land(shop)
    assert (report.files, report.rows_read, report.refused, report.warnings) == (1, 3, [], [])


def test_a_misplaced_file_is_pointed_out(shop):
    put(shop, "serches/a.csv", table())
    put(shop, "b.csv", table())
    folder, loose = land(shop).warnings
    assert "inbox/serches is not read" in folder and "'searches'" in folder
    assert "b.csv" in loose


@pytest.mark.parametrize("value", ["1,980", "19,80", "¥1,980", "Dec 1, 2026", "Smith, J"])
def test_rows_that_are_all_too_long_and_can_be_read_two_ways_are_refused(tmp_path, value):
    (path := tmp_path / "a.csv").write_text("item_id,revenue,order_id\n" + f"A,{value},\n" * 20)

    def read(**settings):
        with duckdb.connect() as db:
            read_table(db, "rows", path, Wanted(["revenue"]), Reading(**settings))
            return db.sql("select revenue from rows where _fault is null").fetchall()

    with pytest.raises(DataError, match=r"more cells than its header.* inputs\.extra_cells"):
        read()
    assert (read(extra_cells="drop"), read(extra_cells="reject")) == ([(value.split(",")[0],)] * 20, [])
