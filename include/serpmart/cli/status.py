from pathlib import Path

from serpmart.cli.options import WorkspaceFolder


def status(workspace: WorkspaceFolder = Path()) -> None:
    """Show what is published, blocked, refused or waiting, and which inputs would fill more metrics."""
    from serpmart.base.days import format_days
    from serpmart.pipeline.keeping import kept_messages
    from serpmart.pipeline.status import status as read_status
    from serpmart.storage.ledger import Ledger
    from serpmart.workspace import Workspace

    opened = Workspace.open(workspace)
    found = read_status(opened)
    lines = [("Workspace", f"{opened.root} ({opened.settings.timezone})")]
    lines += [("Published", format_days(found.published) or "nothing yet: put logs under inbox/, then serpmart run")]
    lines += [("Damaged", message) for message in found.damage]
    if found.first_day_with_facts:
        lines += [("Dropped", f"raw rows and facts before {found.first_day_with_facts}, by privacy.keep_days")]
    if found.not_final:
        lines += [("Not final", f"{format_days(found.not_final)}: later events can still be credited")]
    lines += [("Blocked", f"{day}: {reason}") for day, reasons in found.blocked.items() for reason in reasons]
    ledger = Ledger(opened)
    lines += [("Refused", refusal) for refusal in [*ledger.refusals(), *ledger.reference_refusals()]]
    lines += [("Kept", message) for message in kept_messages(opened)]
    if found.waiting:
        lines += [("Waiting", f"{format_days(found.waiting)}: to be built by the next run")]
    if found.outdated:
        backfill = f"serpmart run --from {found.outdated[0]} --to {found.outdated[-1]}"
        lines += [("Outdated", f"{format_days(found.outdated)}: settings or reference data have changed. {backfill}")]
    lines += [("Lacking", f"{need} would fill {', '.join(metrics)}") for need, metrics in found.unfilled.items()]
    print("\n".join(f"{label:<11}{text}" for label, text in lines))
