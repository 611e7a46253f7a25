"""Inputs that come from a query on a database, or from the indices of OpenSearch."""

from serpmart.ingest.sources.sampling import sample_sources

__all__ = ["sample_sources"]
