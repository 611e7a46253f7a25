"""The `publish` section of `serpmart.yml`."""

from typing import Annotated

from pydantic import Field, StringConstraints

from serpmart.config.base import Section, ServerName

PostgresName = Annotated[str, StringConstraints(pattern=r"^[a-z_][a-z0-9_]{0,62}$")]


class Postgres(Section):
    enabled: bool | None = None
    """Whether to mirror. By default, whenever SERPMART_POSTGRES_URL or the Airflow connection gives a server."""
    connection: str | None = None
    """The Airflow connection that the DAGs take the server and password from."""
    schema_name: PostgresName = "serpmart"
    """The schema that holds the marts. Give each workspace its own."""
    reader_role: PostgresName | None = "serpmart_reader"
    """The role that may read the marts and nothing else. It logs in with SERPMART_POSTGRES_READER_PASSWORD."""


class Destination(Section):
    schema_name: PostgresName = "serpmart"
    """The schema or data set that holds the marts. Give each workspace its own."""


def destination_variable(name: str) -> str:
    return f"SERPMART_DESTINATION_{name.upper()}_URL"


class Publish(Section):
    grace_hours: float = Field(24, ge=0, le=24 * 365)
    """How long replaced files stay, for connections that were opened before they were replaced."""
    postgres: Postgres = Field(default_factory=Postgres)
    """A copy of the marts in PostgreSQL, for BI tools."""
    destinations: dict[ServerName, Destination] = {}
    """Other warehouses to copy the marts to, by name. The URL of `bi` is in SERPMART_DESTINATION_BI_URL."""
