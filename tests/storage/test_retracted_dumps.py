import random
import shutil

import pytest

from serpmart.base.errors import UsageError
from serpmart.ingest.removal.retraction import restore, retract
from serpmart.storage import reference
from tests.storage.shelves import Staged, day, ingest, write
from tests.support import Shop, at


def tidy(shop, folder):
    shutil.rmtree(shop.root / "inbox" / folder)
    ingest(shop)


def held(shop):
    staged = Staged(shop)
    tables = {name: staged.engine.db.sql(f"from {name} order by all").fetchall() for name in reference.REFERENCE_TABLES}
    return tables, reference.digests(shop.workspace, map(day, range(1, 9)))


@pytest.mark.parametrize("wrong", [2, 4, 6])
def test_a_retracted_dump_leaves_the_catalogue_as_if_it_had_never_come(shop, tmp_path, wrong):
    clean, draw = Shop(tmp_path / "clean"), random.Random(wrong)
    for number in (2, 4, 6):
        rows = "".join(f"{item},{draw.randint(1, 2)},\n" for item in draw.sample("ABCD", 3))
        # Each dump has an item of its own, and one that the next dump repeats.
        rows += f"own{number},1,{day(number)}\nboth{number},1,{day(number)}\n" if number < 6 else f"Z,1,{day(6)}\n"
        rows += f"both{number - 2},1,{day(number - 2)}\n" if number > 2 else ""
        for each in [shop] + [clean] * (number != wrong):
            write(each, f"items/{day(number)}/items.csv", f"item_id,price,indexed_at\n{rows}")
    for each in (shop, clean):
        ingest(each)
        tidy(each, "items")
    assert held(shop) != held(clean)

    retract(shop.workspace, f"items/{day(wrong)}/items.csv")

    assert held(shop) == held(clean)


def test_an_indexing_that_a_feed_also_told_of_outlives_the_dump(shop):
    rows = "item_id,updated_at,indexed_at\nA,2026-12-01 09:00,2026-12-01 10:00\n"
    write(shop, "items/2026-12-02/items.csv", rows)
    write(shop, "items/feed.csv", rows)
    ingest(shop)
    tidy(shop, "items/2026-12-02")
    retract(shop.workspace, "items/2026-12-02")
    ingest(shop)
    assert Staged(shop).engine.db.sql("select item_id from ref_indexing").fetchall() == [("A",)]


def test_a_dated_blocklist_is_retracted_once_it_is_deleted_and_read_again_if_it_comes_back(shop):
    write(shop, "blocklist/2026-12-01/ng.csv", "item_id\nA\n")
    wrong = write(shop, "blocklist/2026-12-02/test.csv", "item_id\nZ\n")
    ingest(shop)
    with pytest.raises(UsageError, match="retract that file once it is gone"):
        retract(shop.workspace, str(wrong))
    wrong.rename(shop.root / "aside.csv")

    assert "2026-12-01 holds in its place. Backfill from 2026-12-02" in retract(shop.workspace, str(wrong))

    assert Staged(shop).blocked(at("12:00", 2)) == {"A"}
    with pytest.raises(UsageError, match="No rows are stored"):
        retract(shop.workspace, str(wrong))
    with pytest.raises(UsageError, match="put it back"):
        restore(shop.workspace, str(wrong))
    (shop.root / "aside.csv").rename(wrong)
    ingest(shop)
    assert Staged(shop).blocked(at("12:00", 2)) == {"Z"}


def test_a_dump_of_several_files_is_only_retracted_by_its_folder(shop):
    for part in "AB":
        write(shop, f"items/dt=2026-12-01/{part}.csv", f"item_id\n{part}\n")
    ingest(shop)
    tidy(shop, "items")
    for name in ("A.csv", "mistyped.csv"):
        with pytest.raises(UsageError, match="retract inbox/items/dt=2026-12-01 for that"):
            retract(shop.workspace, f"items/dt=2026-12-01/{name}")

    retract(shop.workspace, "inbox/items/dt=2026-12-01/")

    assert Staged(shop).items(at("12:00")) == {}
