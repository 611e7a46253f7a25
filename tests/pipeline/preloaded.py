"""Imported by the fork server. One tiny build loads all that a run loads, so that each fork starts at no cost."""

from tempfile import TemporaryDirectory

import deltalake  # noqa: F401  Imported but not used, as its runtime would not survive a fork.

from serpmart import pipeline
from tests.support import Shop, at, search

with TemporaryDirectory() as folder:
    shop = Shop(folder)
    shop.deliver("searches", [search("s", at("10:00"))])
    pipeline.ingest_logs(shop.workspace)
    (chunk,) = pipeline.plan(shop.workspace)
    for step in (pipeline.build_facts, pipeline.audit_facts, pipeline.compute_metrics):
        step(shop.workspace, chunk)
