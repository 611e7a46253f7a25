"""What one ingest read."""

from pydantic import BaseModel, Field


class IngestReport(BaseModel):
    files: int = 0
    rows_read: int = 0
    rows_rejected: int = 0
    unreadable: dict[str, int] = {}  # cells that are unknown in rows that count, by "input.column"
    refused: list[str] = []  # whole messages, each naming a file and its cause
    warnings: list[str] = []
    # The inbox folder of each message in `refused` that is not about a log.
    reference_folders: dict[str, str] = Field({}, exclude=True)

    def refuse_reference(self, folder: str, message: str) -> None:
        self.refused.append(message)
        self.reference_folders[message] = folder
