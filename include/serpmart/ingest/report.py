"""What one ingest read."""

from pydantic import BaseModel


class IngestReport(BaseModel):
    files: int = 0
    rows_read: int = 0
    rows_rejected: int = 0
    unreadable: dict[str, int] = {}  # cells that are unknown in rows that count, by "input.column"
    refused: list[str] = []  # whole messages, each naming a file and its cause
    warnings: list[str] = []
