"""`serpmart.yml`: its sections, and reading it."""

from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, StringConstraints, model_validator

from serpmart.config.alerts import Alerts
from serpmart.config.audit import Audit
from serpmart.config.base import Section, ServerName, ZoneName, load_yaml
from serpmart.config.breakdowns import Breakdowns
from serpmart.config.custom_metrics import CustomMetric
from serpmart.config.definitions import Definitions, EventKinds
from serpmart.config.experiments import Experiments
from serpmart.config.inputs import Inputs
from serpmart.config.merchandising import Merchandising
from serpmart.config.offline import Offline
from serpmart.config.privacy import Privacy
from serpmart.config.publish import Publish, destination_variable
from serpmart.config.report import Report
from serpmart.config.resources import Resources, Spark
from serpmart.config.schedule import Schedule
from serpmart.config.sources import Source, source_variable

ColumnName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]


class Settings(Section):
    timezone: ZoneName = "UTC"
    """The zone that days are cut in, and that times logged without one are in. For example Asia/Tokyo."""
    segments: list[str] = []
    """Extra columns of the searches to slice metrics by, such as [device, country]."""
    inputs: Inputs = Field(default_factory=Inputs)
    """How to read your files."""
    sources: dict[ServerName, Source] = {}
    """Databases to read inputs from, by name. The URL of `shop` is in SERPMART_SOURCE_SHOP_URL."""
    events: EventKinds = Field(default_factory=EventKinds)
    """Which of your event names are of which kind, in any letter case."""
    definitions: Definitions = Field(default_factory=Definitions)
    """What counts as a user, a search, a session and a credited event."""
    metrics: dict[ColumnName, CustomMetric] = {}
    """Your own metrics, such as {deep_rate: {numerator: pagings > 0}}."""
    audit: Audit = Field(default_factory=Audit)
    """When a day is blocked or warned about."""
    breakdowns: Breakdowns = Field(default_factory=Breakdowns)
    """Returning users."""
    offline: Offline = Field(default_factory=Offline)
    """Evaluation against judgments."""
    merchandising: Merchandising = Field(default_factory=Merchandising)
    """Exposure and targets."""
    experiments: Experiments = Field(default_factory=Experiments)
    """A/B tests and interleaving."""
    alerts: Alerts = Field(default_factory=Alerts)
    """What raises an alert, and who is notified."""
    report: Report = Field(default_factory=Report)
    """The morning report."""
    publish: Publish = Field(default_factory=Publish)
    """Where tables go."""
    schedule: Schedule = Field(default_factory=Schedule)
    """The nightly run."""
    privacy: Privacy = Field(default_factory=Privacy)
    """How long rows about users are kept."""
    engine: Literal["duckdb", "spark"] = "duckdb"
    """What runs the SQL: duckdb or spark."""
    resources: Resources = Field(default_factory=Resources)
    """What a run may use."""
    spark: Spark = Field(default_factory=Spark)
    """The Spark cluster."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def url_variables(self) -> dict[str, str]:
        """For each source and destination, the environment variable that holds its URL."""
        sources = {name: source_variable(name) for name in self.sources}
        return sources | {name: destination_variable(name) for name in self.publish.destinations}

    @model_validator(mode="after")
    def _refuse_shared_names(self) -> Self:
        for name in self.sources.keys() & self.publish.destinations.keys():
            raise ValueError(f"'{name}' names a source and a destination. Rename one, as each has its own connection.")
        return self


def load_settings(path: Path) -> Settings:
    return load_yaml(path, Settings)
