from datetime import date
from threading import Barrier, Event

import duckdb
import pytest

from serpmart.config import Settings
from serpmart.engines.lanes import Lanes, first_finished

DAYS = [date(2026, 12, day) for day in range(1, 9)]
ROOMY = {"memory": "4GB"}


def lanes_of(folder, searches, **settings):
    return Lanes(Settings(**{"resources": ROOMY} | settings), folder, dict.fromkeys(DAYS, searches))


def setting(engine, name):
    return engine.frame(f"select current_setting('{name}') as value").value[0]


@pytest.mark.parametrize(
    ("searches", "settings", "sizes"),
    [
        (2_000, {}, [8]),
        (50_000, {}, [4, 4]),
        (400_000, {}, [2, 2, 2, 2]),
        (5_000_000, {}, [1] * 8),
        (50_000, {"resources": {"threads": 4}}, [8]),
        (50_000, {"resources": {"memory": "1GB"}}, [8]),
        (400_000, {"engine": "spark"}, [7, 1]),
    ],
)
def test_days_are_grouped_by_their_size(tmp_path, searches, settings, sizes):
    batches = lanes_of(tmp_path, searches, **settings).batches(DAYS)

    assert [len(batch) for batch in batches] == sizes
    assert [day for batch in batches for day in batch] == DAYS


def test_two_lanes_share_the_threads_and_the_memory(tmp_path):
    cores = duckdb.connect().execute("select current_setting('threads')").fetchall()[0][0]
    half = max(1, cores // 2)
    both, seen = Barrier(2, timeout=60), []

    def beside_another(engine):
        both.wait()
        seen.append((setting(engine, "threads"), setting(engine, "memory_limit")))
        both.wait()

    with lanes_of(tmp_path, 10) as lanes:
        first_finished({"both": [lanes.submit(beside_another, [day]) for day in DAYS[:2]]})
        lanes.submit(lambda engine: seen.append(setting(engine, "threads")), DAYS).result()

    assert seen == [(half, "1.8 GiB"), (half, "1.8 GiB"), cores]


def test_an_error_in_one_lane_stops_the_other(tmp_path):
    has_started = Event()

    def endless(engine):
        has_started.set()
        while True:
            engine.frame("select sum(hash(range)) from range(10_000_000)")

    def failing(engine):
        has_started.wait(60)
        engine.frame("from no_such_table")

    with pytest.raises(duckdb.CatalogException, match="no_such_table"), lanes_of(tmp_path, 10) as lanes:
        work = {"endless": [lanes.submit(endless, DAYS)], "failing": [lanes.submit(failing, DAYS)]}
        first_finished(work)

    assert work["endless"][0].done()
