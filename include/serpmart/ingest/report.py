"""What one ingest read."""

from pydantic import BaseModel


class IngestReport(BaseModel):
    files: int = 0
    rows_read: int = 0
    rows_rejected: int = 0
    refused: list[str] = []  # whole messages, each naming a file and its cause
    warnings: list[str] = []
