"""`kill -9` and a full disk: readers see a whole publish, and the next run ends as a clean one does."""

import json
import random
import shutil
import subprocess
import time
from datetime import date
from functools import partial

import pytest
from deltalake import DeltaTable

from serpmart import pipeline
from serpmart.pipeline import scratch
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.storage.ledger import Ledger
from tests.pipeline import forks
from tests.pipeline.forks import Fork, Point
from tests.publish.lakes import data_files
from tests.support import Shop, at, event, search
from tests.warehouses import assert_same_warehouse, differences, read_warehouse

pytestmark = [pytest.mark.slow, pytest.mark.faults]

SETTINGS = {"publish": {"grace_hours": 0}}
DAYS = date(2026, 12, 1), date(2026, 12, 2)
VISITS = 80


def deliver(shop, *visits):
    """Each visit is a search on both days, with a click and a purchase."""
    made = [(f"s{n}-{day}", f"u{n}", at("10:00", day, seconds=n)) for n in visits for day in (1, 2)]
    shop.deliver("searches", [search(id, when, user, query=user) for id, user, when in made], f"{visits[0]}.jsonl")
    events = [event(kind, when, "B", user, search_id=id) for id, user, when in made for kind in ("click", "purchase")]
    shop.deliver("events", events, f"{visits[0]}.jsonl")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("clean"), **SETTINGS)
    deliver(shop, *range(VISITS))
    shop.run()
    return shop


class Builds:
    """Two builds of the same days, from some of the logs and from all, to publish in turn without building again."""

    def __init__(self, root):
        self.shop = Shop(root / "shop", **SETTINGS)
        self._folders = [self._build(root / "some", range(10)), self._build(root / "all", range(10, VISITS))]
        self.warehouses, self.row_counts = [], []
        for which in (0, 1):
            self.end = Fork(forks.publish_chunk, self.shop.root, self.chunk(self.shop, which)).wait().end
            self.warehouses.append(read_warehouse(self.shop.root))
            self.row_counts.append(delta_row_counts(self.shop, lake_tables(self.shop.workspace.settings)))

    def _build(self, folder, visits):
        workspace = self.shop.workspace
        deliver(self.shop, *visits)
        pipeline.ingest_logs(workspace)
        (chunk,) = pipeline.plan(workspace, *DAYS)
        for step in (pipeline.build_facts, pipeline.audit_facts, pipeline.compute_metrics, pipeline.audit_marts):
            step(workspace, chunk)
        return shutil.move(scratch.runs_folder(workspace) / chunk, folder)

    def chunk(self, shop, which):
        """As if a run had planned it just now."""
        folder = scratch.runs_folder(shop.workspace) / scratch.new_chunk_id("dead")
        plan = shutil.copytree(self._folders[which], folder) / "plan.json"
        built_from = Ledger(shop.workspace).snapshot().version, time.time_ns()
        plan.write_text(json.dumps(json.loads(plan.read_text()) | {"built_from": built_from}))
        return folder.name

    def seen_by_readers(self, shop, chance):
        """Which build the warehouse holds. It and each Delta table must hold one, whole."""
        found = read_warehouse(shop.root)
        faults = [differences(found, expected) for expected in self.warehouses]
        assert [] in faults, faults
        for name, rows in delta_row_counts(shop, chance.sample(sorted(self.row_counts[0]), 5)).items():
            assert rows in [counts[name] for counts in self.row_counts], name
        return faults.index([])


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return Builds(tmp_path_factory.mktemp("builds"))


def delta_row_counts(shop, names):
    return {name: DeltaTable(shop.root / "lake" / name).scan().read_all().num_rows for name in names}


def some_point(end, chance):
    """The clock reaches into the engines' own writing, and the count into the short gaps between changes to files."""
    return chance.choice([Point(seconds=chance.uniform(0, end.seconds)), Point(changes=chance.randrange(end.changes))])


def assert_next_run_ends_clean(shop, clean):
    report = shop.run()
    assert report.is_ok, report.summary()
    assert_same_warehouse(shop.root, clean.root)
    workspace, tables = shop.workspace, lake_tables(shop.workspace.settings)
    assert delta_row_counts(shop, tables) == delta_row_counts(clean, tables)

    Lake(workspace).purge_replaced()
    assert data_files(shop) == {file for table in tables.values() for file in Lake(workspace).files(table)}
    raw = {piece.path for piece in Ledger(workspace).snapshot().pieces}
    assert set(workspace.state.glob("raw/*/*")) == raw
    assert list(workspace.lake.glob("*/_delta_log/*#*")) == []
    for pattern in ("*", "lake/*", ".serpmart/*", ".serpmart/runs/*"):
        found, usual = ({path.name for path in each.root.glob(pattern)} for each in (shop, clean))
        assert {name for name in found - usual if not name.endswith(("reports", ".lock", "-told.json"))} == set()


def test_20_kills_while_logs_are_read_and_built(shop, clean):
    shop.configure(**SETTINGS)
    chance, visits = random.Random(3), iter(range(VISITS))
    for kills, step, arguments in ((5, forks.command, ("run", "-w", shop.root)), (15, forks.ingest, (shop.root,))):
        deliver(shop, next(visits))
        end = Fork(step, *arguments).wait().end
        while kills:
            deliver(shop, next(visits))
            kills -= not Fork(step, *arguments, killed_at=some_point(end, chance)).wait().end
            counts = "select count(*) from fct_serp union select sum(searches) from mart_search_daily"
            assert len(shop.rows(counts)) == 1
    deliver(shop, *visits)

    assert_next_run_ends_clean(shop, clean)


def test_30_kills_while_publishing(builds, clean):
    shop, chance, kills, seen = builds.shop, random.Random(3), 30, 1
    while kills:
        fork = Fork(
            forks.publish_chunk, shop.root, builds.chunk(shop, 1 - seen), killed_at=some_point(builds.end, chance)
        )
        kills -= not fork.wait().end
        seen = builds.seen_by_readers(shop, chance)

    assert_next_run_ends_clean(shop, clean)


class Disk:
    """A small tmpfs. Where none can be mounted, a limit on the size of files stands in for it."""

    def __init__(self, folder):
        self.folder = folder
        mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
        self.is_mounted = subprocess.run(mount, capture_output=True, check=False).returncode == 0

    def fill(self, room):
        """Leave this many bytes, and give the size that no file may pass."""
        ballast = self.folder / "ballast"
        ballast.unlink(missing_ok=True)
        if self.is_mounted:
            ballast.write_bytes(bytes(max(0, shutil.disk_usage(self.folder).free - room)))
        return -1 if self.is_mounted else room // 4


@pytest.fixture
def disk(tmp_path):
    disk = Disk(tmp_path)
    yield disk
    if disk.is_mounted:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_is_named_and_refuses_no_file(disk, clean):
    shop = Shop(disk.folder / "shop", **SETTINGS)
    deliver(shop, *range(VISITS))
    for kilobytes in (0, 40, 110, 130, 170, 230, 400):
        run = partial(forks.command, "run", "-w", shop.root, largest_file=disk.fill(kilobytes * 1000))
        code, printed = Fork(run).wait().result
        assert (code, "The disk is full" in printed) == (1, True), printed
    disk.fill(10**9)

    assert_next_run_ends_clean(shop, clean)


def test_a_disk_that_fills_during_a_publish(disk, builds, clean):
    shop, chance = Shop(shutil.copytree(builds.shop.root, disk.folder / "shop")), random.Random(3)
    Lake(shop.workspace).restore_warehouse()
    seen, room = builds.seen_by_readers(shop, chance), 10_000
    while True:
        disk.fill(10**9)
        chunk = builds.chunk(shop, 1 - seen)
        if Fork(forks.publish_chunk, shop.root, chunk, disk.fill(room)).wait().result:
            break
        seen, room = builds.seen_by_readers(shop, chance), room * 3
    disk.fill(10**9)

    assert room > 100_000
    assert_next_run_ends_clean(shop, clean)
