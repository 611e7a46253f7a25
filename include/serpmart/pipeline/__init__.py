"""The steps of a run, which the command line and the DAGs both call. They take the workspace, and pass JSON."""

from serpmart.pipeline.building import audit_facts, audit_marts, build_facts, compute_metrics
from serpmart.pipeline.outcome import RunReport
from serpmart.pipeline.planning import plan
from serpmart.pipeline.publishing import publish_chunk
from serpmart.pipeline.replaying import replay_systems
from serpmart.pipeline.running import build_chunk, finish, ingest_logs, last_ended_day, missing_logs, run
from serpmart.pipeline.scratch import discard

__all__ = [
    "RunReport",
    "audit_facts",
    "audit_marts",
    "build_chunk",
    "build_facts",
    "compute_metrics",
    "discard",
    "finish",
    "ingest_logs",
    "last_ended_day",
    "missing_logs",
    "plan",
    "publish_chunk",
    "replay_systems",
    "run",
]
