"""The settings that bound what a run may use."""

from pydantic import ByteSize, Field

from serpmart.config.base import Section


class Resources(Section):
    memory: ByteSize | None = None
    """DuckDB's memory, such as 4GB; beyond it, work spills to disk. By default it follows the size of the logs."""
    threads: int | None = Field(None, ge=1)
    """DuckDB's threads. By default, one for each core."""
    chunk_searches: int = Field(3_000_000, ge=1)
    """A range of days is built in chunks of about this many searches, and never less than a day."""


class Spark(Section):
    master: str = "local[*]"
    """The cluster's address, for `engine: spark`."""
    conf: dict[str, str] = {}
    """Further Spark properties."""
