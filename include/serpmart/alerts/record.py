"""What is kept between runs for the report and the webhook."""

from datetime import date
from typing import Self

from pydantic import BaseModel

from serpmart.base.durable import read_json, write_json
from serpmart.workspace import Workspace

_FILE = "alerts-told.json"


class Record(BaseModel):
    # What failed the latest run.
    failures: list[str] = []
    # Each day and log that a run gave up waiting for, until the day is published.
    missing: list[tuple[date, str]] = []
    # Digests of the alerts that were sent to the webhook.
    told: list[str] = []
    # The same for concerns. One that ends is dropped, so that it is sent again if it returns.
    standing: list[str] = []
    # The earliest day of the alerts that could not be sent.
    owed_from: date | None = None

    @classmethod
    def read(cls, workspace: Workspace) -> Self:
        return cls(**(read_json(workspace.state / _FILE) or {}))

    def write(self, workspace: Workspace) -> None:
        if self != self.read(workspace):
            write_json(workspace.state / _FILE, self.model_dump(mode="json"))
