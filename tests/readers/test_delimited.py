"""CSV rows of uneven length, quotes and damaged bytes."""

import duckdb
import pytest

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.readers import delimited
from serpmart.readers.reading import Wanted, read_table


@pytest.fixture
def read(tmp_path):
    def kept_and_rejected(text, **settings):
        (path := tmp_path / "a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        with duckdb.connect() as db:
            read_table(db, "rows", path, Wanted(["item_id"]), Reading(**settings), keep_others=True)
            kept = db.sql("select * exclude (_fault, _text) from rows where _fault is null order by all").fetchall()
            return kept, dict(db.sql("select item_id, _fault from rows where _fault is not null").fetchall())

    return kept_and_rejected


@pytest.mark.parametrize("separator", [",", ", ", "\t"])
def test_rows_that_end_in_their_own_number_of_separators_are_read_with_the_setting(read, monkeypatch, separator):
    monkeypatch.setattr(delimited, "MAX_LINE_BYTES", 100)
    rows = [(f"{n:02}", f"hat {n}", None) for n in range(64)]
    lines = [f'{id},"{name}"' + "," * (n // 16) for n, (id, name, _) in enumerate(rows)]
    text = "\r\n".join(["item_id,name,note", *lines]).replace(",", separator)
    kept, rejected = read(text)
    assert kept == rows[:32]
    assert ["inputs.extra_cells" in rejected[id] for id, _, _ in rows[32:]] == [True] * 32
    assert read(text, extra_cells="drop") == (rows, {})


@pytest.mark.parametrize("row", ["A,home,garden,", "A,1,980,", "A,home,garden,Acme"])
def test_a_row_that_may_be_shifted_is_rejected(read, row):
    kept, rejected = read(f"item_id,category,seller\n{row}\nB,toys,Acme\nC,toys,\n")
    assert (len(kept), list(rejected)) == (2, ["A"])


def test_nothing_can_shift_in_a_file_of_one_column(read):
    assert read("item_id\nA,\nB\n") == ([("A",), ("B",)], {})


def test_a_cell_that_looks_like_two_rows_is_read_once_the_quoting_is_set(read):
    text = 'item_id,name\nA,"red\nB,blue"\n'
    with pytest.raises(DataError, match="`quoting`"):
        read(text)
    assert read(text, quoting="doubled") == ([("A", "red\nB,blue")], {})
    assert read(text, quoting="none") == ([("A", '"red'), ("B", 'blue"')], {})


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_one_damaged_line_does_not_change_a_files_encoding(read, encoding):
    kept, rejected = read(b"item_id,name\nA,\xff\n" + "B,café\n".encode(), encoding=encoding)
    assert (kept, list(rejected)) == ([("B", "café")], ["A"])
