"""Which days are fetched, and what becomes of them. The database is SQLite, which needs no server."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest

from serpmart.base.errors import UsageError
from serpmart.ingest import STILL_REFUSED, ingest
from serpmart.ingest.removal.forgetting import forget
from serpmart.ingest.removal.retraction import restore, retract
from serpmart.ingest.sources import query, sample_sources, sampling, schedule
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.ledger import Ledger
from serpmart.storage.reference.store import open_store
from tests.ingest.stores import land, stored

SEARCHES = "select * from log where searched_at >= :start and searched_at < :end order by random()"


def day(number):
    return date(2026, 12, 1) + timedelta(days=number - 1)


class Database:
    def __init__(self, shop, monkeypatch):
        self._shop, self._monkeypatch, self._path = shop, monkeypatch, shop.root.parent / "shop.sqlite"
        monkeypatch.setenv("SERPMART_SOURCE_SHOP_URL", f"sqlite:///{self._path}")
        self.run("create table log (search_id, searched_at, user_id, query)")
        self.configure()
        self.ends(3)

    def configure(self, **source):
        self._shop.configure(sources={"shop": {"first_day": day(1), "searches": SEARCHES} | source})

    def ends(self, number):
        """Set the clock to the night after a day."""
        for module in (query, schedule, sampling):
            self._monkeypatch.setattr(module, "last_ended_day", lambda settings: day(number))

    def run(self, sql, *values):
        with closing(sqlite3.connect(self._path)) as db, db:
            db.execute(sql, values)

    def add(self, *ids, user="u1"):
        """The id `2b` is a search on the second day, in the second hour."""
        for id in ids:
            time = f"{day(int(id[:-1]))} {ord(id[-1]) - ord('a'):02}:00:00"
            self.run("insert into log values (?, ?, ?, 'hat')", id, time, user)

    def fetched(self, *days):
        report = ingest(self._shop.workspace, first=days and day(days[0]), last=days and day(days[-1]))
        assert not report.refused
        return stored(self._shop, "searches", "search_id")


@pytest.fixture
def db(shop, monkeypatch):
    return Database(shop, monkeypatch)


def test_recent_days_are_fetched_again_and_older_ones_by_a_backfill(db):
    db.add("0x", "1a", "2a", "3a", "4a")
    assert db.fetched() == ["1a", "2a", "3a"]
    db.add("1b", "2b", "3b")
    db.ends(4)
    assert db.fetched() == ["1a", "2a", "3a", "3b", "4a"]
    assert db.fetched(1) == ["1a", "1b", "2a", "3a", "3b", "4a"]


def test_a_day_gets_its_last_fetch_after_nights_without_a_run_or_without_logs(db):
    db.add("3a")
    db.fetched()
    db.add("3b")
    db.ends(9)
    assert db.fetched() == ["3a", "3b"]
    db.add("3c", "5a")
    assert db.fetched() == ["3a", "3b", "3c", "5a"]


def test_the_same_rows_in_another_order_change_nothing(shop, db):
    db.add(*(f"3{hour}" for hour in "abcdefgh"))
    db.fetched()
    before = Ledger(shop.workspace).snapshot()
    assert land(shop).rows_read == 0
    assert Ledger(shop.workspace).snapshot() == before


def test_a_new_fetch_replaces_the_last_with_its_edits_and_deletions(shop, db):
    db.add("3a", "3b", "3c")
    db.fetched()
    db.run("delete from log where search_id = '3b'")
    db.run("update log set query = 'cap' where search_id = '3c'")
    land(shop)
    assert stored(shop, "searches", "search_id, query") == [("3a", "hat"), ("3c", "cap")]
    assert Ledger(shop.workspace).totals().rows_read == 2


def test_an_edited_query_applies_to_every_day(db):
    db.add("1a", "1b", "3a")
    db.fetched()
    db.configure(searches=SEARCHES.replace("*", "upper(search_id) as search_id, searched_at"))
    assert db.fetched() == ["1A", "1B", "3A"]


def test_rows_that_the_source_has_purged_stay_until_the_user_agrees(shop, db):
    db.add("1a", "2a", "2b", "2c")
    db.fetched()
    db.run("delete from log where search_id < '2b'")
    report = ingest(shop.workspace, first=day(1), last=day(2))
    assert sorted(text.split(":")[0] for text in report.warnings if "no longer has" in text) == [
        f"inbox/searches/@shop/{day(n)}" for n in (1, 2)
    ]
    assert stored(shop, "searches", "search_id") == ["1a", "2a", "2b", "2c"]
    for step in (retract, restore):
        step(shop.workspace, f"inbox/searches/@shop/{day(2)}")
    assert db.fetched() == ["1a", "2b", "2c"]


def test_a_new_time_zone_moves_rows_between_days_and_is_no_purge(shop, db):
    """New York's days start at 05:00 in UTC. The first has lost its earliest rows, and has gained 2a."""
    db.add(*(ids := ["1a", "1b", "1m", "2a", "2m", "2n", "3a", "3m"]))
    for zone in ("UTC", "America/New_York"):
        shop.configure(timezone=zone, sources={"shop": {"first_day": day(0), "searches": SEARCHES, "timezone": "UTC"}})
        assert db.fetched() == ids


def test_retracted_and_forgotten_rows_do_not_come_back_with_late_ones(shop, db):
    db.add("2a", "3b")
    db.add("3a", user="leaver")
    db.fetched()
    retract(shop.workspace, f"inbox/searches/@shop/{day(2)}")
    forget(shop.workspace, ["leaver"])
    db.add("2b", "3c")
    assert db.fetched(1, 3) == ["3b", "3c"]
    assert not list(shop.workspace.state.glob("ingesting/*"))
    restore(shop.workspace, f"inbox/searches/@shop/{day(2)}")
    assert db.fetched() == ["2a", "2b", "3b", "3c"]


def test_a_lost_file_is_fetched_again(shop, db):
    db.add("1a", "3a")
    db.fetched()
    min(Ledger(shop.workspace).files("searches")).unlink()
    assert db.fetched() == ["1a", "3a"]
    assert not Ledger(shop.workspace).losses()


def test_a_refused_day_keeps_its_earlier_rows_and_is_reported_until_it_is_fixed(shop, db):
    db.add("1a", "3a")
    db.fetched()
    for _ in range(11):
        db.run("insert into log values (null, '2026-12-01 12:00:00', 'u1', 'hat')")
    report = ingest(shop.workspace, first=day(1), last=day(1))
    assert "search_id is missing (11)" in report.refused[0] and not report.warnings
    assert land(shop).warnings == [f"{report.refused[0]} {STILL_REFUSED}"]
    assert stored(shop, "searches", "search_id") == ["1a", "3a"]
    db.configure(first_day=day(2))
    assert land(shop).warnings == []


def test_a_select_reads_a_query_and_a_sample_stores_nothing(shop, db, tmp_path):
    (shop.root / "selects" / "app").mkdir(parents=True)
    (shop.root / "selects" / "app" / "searches.sql").write_text(
        "select id as search_id, t as searched_at from delivery"
    )
    db.configure(searches=None, folders={"app": "select search_id id, searched_at t from log where date(t) = :day"})
    db.add("1a", "2a", "2b", "2c")
    inbox = tmp_path / "sample"
    assert sample_sources(shop.workspace, inbox, rows=2) == []
    [file] = (path for path in inbox.rglob("*") if path.is_file())
    assert file == inbox / f"app/@shop/{day(2)}.parquet"
    assert len(pq.read_table(file)) == 2
    assert not (shop.root / ".serpmart").exists()
    assert db.fetched() == ["1a", "2a", "2b", "2c"]


def test_reference_data_stays_while_its_source_fails(shop, db):
    db.run("create table graded as select 'hat' as query, 'A' as item_id, 2 as grade, 0.5 as score")
    listed = {"items": "item_id", "blocklist": "item_id", "judgments": "query, item_id, grade"}
    db.configure(
        **{name: f"select {of} from graded" for name, of in (listed | {"runs": "query, item_id, score"}).items()}
    )

    def held():
        with open_store(shop.workspace) as store:
            return [
                *store.shelf("items").undated,
                *store.shelf("blocklist").undated,
                *CollectionStore(shop.workspace).entries,
            ]

    names = ["items/@shop", "blocklist/@shop", "judgments/@shop", f"runs/{day(3)}/@shop"]
    assert (land(shop).rows_read, held(), land(shop).rows_read) == (4, names, 0)
    db.run("drop table graded")
    assert (len(land(shop).refused), held()) == (4, names)
    with pytest.raises(UsageError, match="follows its source"):
        retract(shop.workspace, "inbox/items/@shop")
    db.configure()
    land(shop)
    assert held() == names[-1:]


@pytest.mark.parametrize(
    ("searches", "cause"),
    [
        (SEARCHES.replace("log", "logs"), "no such table: logs"),
        (SEARCHES.replace("*", "searched_at, query"), "it has no column search_id. It has: searched_at, query"),
        (SEARCHES.replace("*", "*, query"), "several columns named query"),
    ],
)
def test_a_wrong_query_is_named_once(shop, db, searches, cause):
    db.configure(searches=searches)
    [message] = land(shop).refused
    assert message.startswith("sources.shop.searches was not fetched") and cause in message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"searches": SEARCHES}, "set first_day"),
        ({"first_day": day(1), "searches": "select ':start', x::end from log -- :day"}, "must choose one day's rows"),
        ({"items": "select * from items where at < :end"}, "fetched whole"),
        ({"first_day": day(1), "serches": SEARCHES}, "Did you mean 'searches'"),
        ({"first_day": day(1), "folders": {"app": SEARCHES}}, "there is no selects/app"),
        ({"items": "select 1", "timezone": "JST"}, "not a time zone"),
        (None, "it has no query"),
    ],
)
def test_wrong_settings_are_named(shop, source, cause):
    shop.configure(sources={"shop": source})
    with pytest.raises(UsageError, match=cause):
        land(shop)
