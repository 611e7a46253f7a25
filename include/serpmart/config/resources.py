"""The settings that limit what a run may use."""

import re
from typing import Any, Self

from pydantic import ByteSize, Field, field_validator, model_validator

from serpmart.config.base import Section

_ON_THIS_MACHINE = r"local.*|spark://(localhost|127\.0\.0\.1):\d+"


class Resources(Section):
    memory: ByteSize | None = None
    """DuckDB's memory, such as 4GB; beyond it, work spills to disk. By default it follows the size of the logs.
    It is also the Spark driver's, where the default is a quarter of the machine's."""
    threads: int | None = Field(None, ge=1)
    """DuckDB's threads. By default, one for each core."""
    chunk_searches: int = Field(3_000_000, ge=1)
    """A range of days is built in chunks of about this many searches, and never less than a day."""


class Spark(Section):
    master: str = "local[*]"
    """For `engine: spark`: the cluster's address, such as spark://master:7077. By default, this machine's cores."""
    conf: dict[str, str] = {}
    """Further Spark properties, such as {spark.executor.memory: 16g}."""

    @field_validator("conf", mode="before")
    @classmethod
    def _format_booleans(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: str(value).lower() if isinstance(value, bool) else value for name, value in given.items()}

    @model_validator(mode="after")
    def _refuse_unreachable_driver(self) -> Self:
        """Spark would wait for ever for workers that can't connect to the driver."""
        if not re.fullmatch(_ON_THIS_MACHINE, self.master) and "spark.driver.host" not in self.conf:
            raise ValueError(
                f"the workers of {self.master} must reach this machine, where serpmart listens only on loopback. "
                "Set spark.driver.host under `conf` to this machine's address on the cluster's network."
            )
        return self
