"""Files in tar and zip archives, and the limits on what compressed files expand to."""

import gzip
import io
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.ingest.stores import by_file, land, put, refusal, stored
from tests.readers.test_formats import COLUMNS, NAMES, RECORDS, ROWS, cells, lines, sheets, table
from tests.storage.shelves import Staged
from tests.support import Shop, at

JUNK = {"__MACOSX/logs/._a.csv": b"\0\5\x16\7", "logs/.DS_Store": b"\0\0\0\1Bud1", "logs/README.txt": b"Our logs"}


def tarred(files, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return sink.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", method) as archive:
        archive.mkdir("logs")
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def mixed(number):
    """A row in each of three formats. The blank lines make each archive a delivery of its own."""
    return JUNK | {
        "./logs/a.csv": (table(cells()[:1]) + "\n" * number).encode(),
        "logs/b.jsonl.gz": gzip.compress(lines(RECORDS[1:2]).encode()),
        "../c.xlsx": sheets(rows=[NAMES, cells()[2]]),
        "logs/empty.csv": b"",
    }


READABLE = {
    "one.tar.gz": gzip.compress(tarred({"a.csv": table().encode()})),
    "mixed.tar": tarred(mixed(1), tarfile.GNU_FORMAT),
    "mixed.tgz": gzip.compress(tarred(mixed(2))),
    "mixed.zip": zipped(mixed(3)),
}
REFUSED = {
    "cut.zip": (zipped(mixed(4))[:-30], "damaged or cut off"),
    "cut_between_files.tar": (tarred({"a.csv": table().encode(), "b.csv": b"x"})[:1024], "damaged or cut off"),
    "one_bad.zip": (zipped({"a.csv": table(), "b.csv": "search_id\n1\n"}), "b.csv: it has no column searched_at"),
    "nested.zip": (zipped({"a.zip": zipped({"a.csv": table()})}), "a.zip: it is an archive within an archive"),
    "bzip2.zip": (zipped({"a.csv": table()}, zipfile.ZIP_BZIP2), "another compression"),
    "odd_name.zip": (zipped({"\x1b[2J.csv": "query\nhat\n", "b.csv": table()}), "?[2J.csv: it has no column"),
}


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("archives"))
    for name, content in (READABLE | {name: content for name, (content, _) in REFUSED.items()}).items():
        put(shop, f"searches/{name}", content)
    return land(shop), by_file(shop, "searches", COLUMNS)


def test_every_data_file_of_an_archive_is_read(landed):
    assert landed[1] == {name: list(map(tuple, ROWS)) for name in READABLE}


@pytest.mark.parametrize("name", REFUSED)
def test_a_faulty_archive_is_refused_whole(landed, name):
    assert REFUSED[name][1] in refusal(landed[0], name)


def test_a_log_that_rotation_zips_is_stored_once(shop):
    put(shop, "searches/app.log", lines())
    land(shop)
    put(shop, "searches/app.log.1.zip", zipped({"app.log": lines()}))
    assert (land(shop).rows_read, stored(shop, "searches", "search_id")) == (0, ["s1", "s2", "s3"])


def test_the_catalogue_and_the_blocklist_may_be_archives(shop):
    put(shop, "items/2026-12-01/dump.zip", zipped({"a.csv": "item_id,price\nA,1\n", "b.json": '{"item_id": "B"}'}))
    put(shop, "items/dumps.zip", zipped({"2026-12-02/a.csv": "item_id,price\nA,2\n"}))
    put(shop, "blocklist/ng.tgz", gzip.compress(tarred(JUNK | {"a.csv": b"item_id\nA\n", "b.csv": b"item_id\nB\n"})))
    assert "dated folder" in refusal(land(shop), "dumps.zip")
    staged = Staged(shop)
    assert (staged.items(at("12:00", 2)), staged.blocked(at("12:00"))) == ({"A": 1, "B": None}, {"A", "B"})


def blank_lines(megabytes):
    return gzip.compress(b"\n" * 10_000_000) * (megabytes // 10)


def sparse_tar():
    """A file of 10 GB that is one hole, as `tar --sparse` writes it."""
    entry = tarfile.TarInfo("a.csv")
    entry.pax_headers = {"GNU.sparse.map": f"{10**10},0", "GNU.sparse.size": str(10**10)}
    return entry.tobuf() + bytes(1024)


@pytest.fixture(scope="module")
def oversized(tmp_path_factory):
    """The refusals of an ingest that may use 30 s of CPU and 2 GB of memory, and write files of 200 MB."""
    shop, large = Shop(tmp_path_factory.mktemp("limits")), zipped({"xl/workbook.xml": b"\n" * 170_000_000})
    files = {
        "searches/blank.gz": blank_lines(10_000),
        "items/blank.gz": blank_lines(10_000),
        "searches/parts.tar": tarred({f"{n}.gz": blank_lines(100) for n in range(10)}),
        "searches/sparse.tar": sparse_tar(),
        "searches/large.zip": large.replace(b"xl/workbook.xml", b"logs/blanks.csv"),
        "blocklist/large.xlsx": large,
        "searches/many.zip": zipped({f"{n}.csv": b"" for n in range(20_001)}, zipfile.ZIP_STORED),
        "searches/many.tar": tarfile.TarInfo(".hidden").tobuf() * 20_001 + bytes(1024),
    }
    for name, content in files.items():
        put(shop, name, content)

    def cap():
        for kind, limit in {"CPU": 30, "DATA": 2_000_000_000, "FSIZE": 200_000_000}.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (limit, limit))

    script = """
import sys
from serpmart.ingest import ingest
from serpmart.workspace import Workspace
print(*ingest(Workspace.open(sys.argv[1])).refused, sep="\\n")"""
    output = subprocess.check_output([sys.executable, "-c", script, shop.root], text=True, preexec_fn=cap, timeout=600)
    refusals = dict(line.removeprefix("inbox/").split(" was refused: ") for line in output.splitlines())
    assert refusals.keys() == files.keys()
    return refusals


def test_a_file_past_a_limit_is_refused_before_it_fills_memory_or_disk(oversized):
    for name, cause in oversized.items():
        assert ("over 20,000 files" if "many" in name else "over 200 times its size") in cause, name


def test_an_archive_from_a_quiet_hour_has_no_rows_and_is_not_refused(shop):
    empty = {"a.zip": zipped({}), "b.tar": tarred({}), "c.tgz": gzip.compress(tarred({})), "junk.zip": zipped(JUNK)}
    for name, content in empty.items():
        put(shop, f"searches/{name}", content)
    put(shop, "blocklist/a.zip", zipped({}))
    report = land(shop)
    assert (report.rows_read, [text.split()[0] for text in report.refused]) == (0, ["inbox/blocklist/a.zip"])
