"""A nightly run ingests each time that it checks for its logs. This merges those reports into one."""

from collections import Counter
from typing import Any

from serpmart.ingest import STILL_REFUSED, IngestReport


def as_one_ingest(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Sum two reports' counts, and keep each message once. An empty report means that there was no ingest.

    A file that was refused and is still there stays refused, though later ingests only warn of it. One that has been
    replaced or removed, as when it was read while half written, is no longer a fault.
    """
    if not earlier or not later:
        return earlier or later
    first, second = IngestReport(**earlier), IngestReport(**later)
    said = (*second.refused, *second.warnings)
    standing = tuple(refusal for refusal in first.refused if any(line.startswith(refusal) for line in said))
    gone = [f"{refusal} It has since been changed or removed." for refusal in first.refused if refusal not in standing]
    # The later ingest repeats a reminder that still holds.
    warnings = [line for line in first.warnings if not line.endswith(STILL_REFUSED)] + gone
    second.warnings = [line for line in second.warnings if not line.startswith(standing)]
    return added(first.model_copy(update={"refused": list(standing), "warnings": warnings}), second)


def added(first: IngestReport, second: IngestReport) -> dict[str, Any]:
    return IngestReport(
        files=first.files + second.files,
        rows_read=first.rows_read + second.rows_read,
        rows_rejected=first.rows_rejected + second.rows_rejected,
        unreadable=Counter(first.unreadable) + Counter(second.unreadable),
        refused=list(dict.fromkeys([*first.refused, *second.refused])),
        warnings=list(dict.fromkeys([*first.warnings, *second.warnings])),
    ).model_dump(mode="json")
