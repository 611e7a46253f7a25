import shutil
import sqlite3
from contextlib import closing

import pytest

from serpmart.base.errors import DataError, UsageError
from serpmart.ingest import ingest
from serpmart.ingest.removal import forgetting, retraction
from serpmart.storage import ledger_schema
from serpmart.storage.ledger import Ledger
from tests.support import at, search


def stored_ids(shop):
    import pyarrow.parquet as pq

    files = Ledger(shop.workspace).files("searches")
    return sorted(id for file in files for id in pq.read_table(file)["search_id"].to_pylist())


def zero_a_page(path, backup):
    with path.open("r+b") as file:
        file.seek(3 * 4096)
        file.write(bytes(4096))


DAMAGE = {
    "deleted": lambda path, backup: path.unlink(),
    "emptied": lambda path, backup: path.write_bytes(b""),
    "cut off": lambda path, backup: path.write_bytes(path.read_bytes()[:9000]),
    "overwritten": lambda path, backup: path.write_text("not a database" * 99),
    "a page of zeros": zero_a_page,
    "restored from a backup": lambda path, backup: shutil.copy(backup / "ledger.sqlite", path),
    "a backup copied over the folder": lambda path, backup: shutil.copytree(backup, path.parent, dirs_exist_ok=True),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_recovered_ledger_brings_back_no_retracted_replaced_or_forgotten_row(shop, tmp_path, damage):
    growing = [search("kept", at("10:00")), search("theirs", at("10:01"), user="gone")]
    shop.deliver("searches", growing, "growing.jsonl")
    shop.deliver("searches", [search("wrong", at("11:00"))], "wrong.jsonl")
    ingest(shop.workspace)
    backup = shutil.copytree(shop.workspace.state, tmp_path / "backup")
    tidied = shop.deliver("searches", [*growing, search("grown", at("10:02"))], "growing.jsonl")
    ingest(shop.workspace)
    retraction.retract(shop.workspace, "searches/wrong.jsonl")
    forgetting.forget(shop.workspace, ["gone"])
    tidied.unlink()

    DAMAGE[damage](shop.workspace.state / "ledger.sqlite", backup)
    shop.deliver("searches", [search("new", at("10:00", 2)), search("again", at("10:00", 2), user="gone")])
    ingest(shop.workspace)

    assert stored_ids(shop) == ["grown", "kept", "new"]


def test_raw_files_with_no_ledger_and_no_copy_are_refused(shop):
    shop.deliver("searches", [search("s", at("10:00"))])
    ingest(shop.workspace)
    for file in list(shop.workspace.state.rglob("ledger*.sqlite")):
        file.unlink()

    for _ in range(2):
        with pytest.raises(DataError, match=r"Restore the hidden folder \.serpmart/"):
            ingest(shop.workspace)


def test_migrations_apply_once_and_all_or_none(shop):
    shop.deliver("searches", [search("s", at("10:00"))])
    ingest(shop.workspace)
    scripts, known = ledger_schema.MIGRATIONS, len(ledger_schema.MIGRATIONS)
    try:
        scripts += ["create table added (n integer); insert into added values (7)", "not SQL"]
        with closing(sqlite3.connect(shop.workspace.state / "ledger.sqlite")) as db, pytest.raises(sqlite3.Error):
            ledger_schema.migrate(db)
        scripts.pop()
        for _ in range(2):
            with Ledger(shop.workspace).transaction() as book:
                assert book.execute("select n from added").fetchall() == [(7,)]
        assert stored_ids(shop) == ["s"]
    finally:
        del scripts[known:]

    with pytest.raises(UsageError, match="Upgrade serpmart"):
        ingest(shop.workspace)
