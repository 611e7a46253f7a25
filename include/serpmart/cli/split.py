from datetime import date
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import typer

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.cli.options import WorkspaceFolder, day_option, period_option

_TEST_SHARE = 0.2


class Kind(StrEnum):
    click = "click"
    action = "action"
    conversion = "conversion"


def split(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", file_okay=False, help="Gets train, test and popular.")
    ],
    table: Annotated[
        Path | None, typer.Argument(metavar="[TABLE]", help="Users, items and times. By default a workspace's events.")
    ] = None,
    folder: WorkspaceFolder = Path(),
    share: Annotated[
        float | None, typer.Option("--test-share", metavar="N", help="Test the latest share of rows. By default 0.2.")
    ] = None,
    test_from: Annotated[date | None, day_option("--test-from", "Or test from the start of this day.")] = None,
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Also test the items that a user had in training.")
    ] = False,
    keep_new_users: Annotated[
        bool, typer.Option("--keep-new-users", help="Also test the users who have no training rows.")
    ] = False,
    k: Annotated[
        int, typer.Option("-k", metavar="N", min=1, max=1000, help="The length of the baseline's lists.")
    ] = 10,
    form: Annotated[Literal["csv", "parquet"], typer.Option("--format", help="Of the three files.")] = "csv",
    kinds: Annotated[list[Kind] | None, typer.Option("--kind", help="A workspace's events to use. Repeat it.")] = None,
    period: Annotated[Period | None, period_option("--date", "A workspace's days to use. By default all.")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="NAME=YOURS", help="A table's column, as in user_id=member.")
    ] = None,
    date_format: Annotated[str | None, typer.Option(metavar="FORMAT", help="A table's dates, as in %d/%m/%Y.")] = None,
) -> None:
    """Split interactions by time into a training set and a test set, and write a popularity baseline."""
    from serpmart.engines.sql import literal
    from serpmart.offline import splitting

    if share is not None and (test_from or not 0 < share < 1):
        raise UsageError("Give either --test-from, or a --test-share between 0 and 1.")
    if (kinds or period) if table else (columns or date_format):
        raise UsageError("--kind and --date are for a workspace's events. --column and --date-format are for a table.")
    files = {name: output / f"{name}.{form}" for name in splitting.FILES}
    if table and table.resolve() in {file.resolve() for file in files.values()}:
        raise UsageError(f"The split would replace {table}. Write it to another folder.")
    rules = splitting.Rules(share or _TEST_SHARE, test_from, keep_repeats, keep_new_users, k)
    with TemporaryDirectory(prefix="serpmart-") as scratch:
        if table:
            from serpmart.engines.duck import connect

            db, zone = connect(), ZoneInfo("UTC")
        else:
            from serpmart import warehouse
            from serpmart.workspace import Workspace

            workspace = Workspace.open(folder)
            db, zone = warehouse.connect(workspace), workspace.settings.zone
        with db:
            db.execute(f"set temp_directory = {literal(f'{scratch}/spill')}")
            notes = []
            if table:
                notes = splitting.read_file(db, table, Path(scratch), _renamed(columns or []), date_format)
            else:
                splitting.read_facts(db, [kind.value for kind in kinds or Kind], period)
            print(*splitting.split(db, rules, zone, files), *notes, sep="\n")


def _renamed(columns: list[str]) -> dict[str, str]:
    pairs = [column.partition("=") for column in columns]
    if not all(own for *_, own in pairs):
        raise UsageError("Write --column as in user_id=member.")
    return {name: own for name, _, own in pairs}
