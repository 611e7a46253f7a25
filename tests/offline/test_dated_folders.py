from datetime import date

import pytest

from serpmart import collection_store, pipeline

RUN = [{"query": "hat", "item_id": "A", "rank": 1}]


@pytest.mark.parametrize("folder", ["2026-12-01", "20261201", "2026/12/01", "year=2026/month=12/day=01"])
def test_a_run_is_of_its_folders_day_however_that_is_spelled(shop, folder):
    shop.deliver(f"runs/{folder}", RUN, name="bm25.jsonl")

    pipeline.ingest_logs(shop.workspace)

    assert list(collection_store.run_digests(shop.workspace)) == [date(2026, 12, 1)]
