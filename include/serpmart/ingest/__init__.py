"""Reading the inbox into the raw store."""

from serpmart.ingest.report import IngestReport

__all__ = ["IngestReport"]
