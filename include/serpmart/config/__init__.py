"""`serpmart.yml`: its sections, and reading it."""

from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import Field, StringConstraints, field_validator

from serpmart.base.errors import did_you_mean
from serpmart.config.alerts import Alerts
from serpmart.config.audit import Audit
from serpmart.config.base import Section, load_yaml
from serpmart.config.breakdowns import Breakdowns
from serpmart.config.custom_metrics import CustomMetric
from serpmart.config.definitions import Definitions, EventKinds
from serpmart.config.experiments import Experiments
from serpmart.config.inputs import Inputs
from serpmart.config.merchandising import Merchandising
from serpmart.config.offline import Offline
from serpmart.config.privacy import Privacy
from serpmart.config.publish import Publish
from serpmart.config.report import Report
from serpmart.config.resources import Resources, Spark
from serpmart.config.schedule import Schedule

ColumnName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]


class Settings(Section):
    timezone: str = "UTC"
    """The zone that days are cut in, and that times logged without one are in. For example Asia/Tokyo."""
    segments: list[str] = []
    """Extra columns of the searches to slice metrics by, such as [device, country]."""
    inputs: Inputs = Field(default_factory=Inputs)
    """How to read your files."""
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

    @field_validator("timezone")
    @classmethod
    def _refuse_unknown_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            hint = did_you_mean(name, available_timezones()) or " Use a name such as Asia/Tokyo."
            raise ValueError(f"'{name}' is not a time zone.{hint}") from None
        return name


def load_settings(path: Path) -> Settings:
    return load_yaml(path, Settings)
