import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from serpmart.base.errors import DataError, UsageError
from serpmart.cli.options import WorkspaceFolder

if TYPE_CHECKING:
    from serpmart.offline.replay.client import Answer

_SECONDS_BETWEEN_LINES = 10


def replay(
    system: Annotated[Path | None, typer.Argument(metavar="SYSTEM.yml", help="How to ask the engine.")] = None,
    queries: Annotated[Path | None, typer.Argument(metavar="QUERIES", help="A table with a `query` column.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="RUN", dir_okay=False, help="A .csv, .parquet, .json, .xlsx or .txt."),
    ] = None,
    example: Annotated[
        str | None,
        typer.Option(
            metavar="ENGINE",
            help="Print a system file for opensearch, elasticsearch, solr, meilisearch, typesense, algolia or vespa.",
        ),
    ] = None,
    folder: WorkspaceFolder = Path(),
) -> None:
    """Send queries to a search engine, and save its results as a run. Without arguments, replay systems/."""
    if example:
        from serpmart.offline.replay.system import example as example_text

        print(example_text(example), end="")
    elif system and queries and output:
        _replay_to_file(system, queries, output)
    elif system or output:
        raise UsageError(
            "Give a system, its queries and the run to write: serpmart replay SYSTEM.yml QUERIES -o run.csv"
        )
    else:
        _replay_workspace(folder)


def _replay_to_file(system: Path, queries: Path, output: Path) -> None:
    from serpmart.offline.replay.queries import read_queries
    from serpmart.offline.replay.run_file import check_output, write_run
    from serpmart.offline.replay.running import Replay, resuming
    from serpmart.offline.replay.system import load_system

    if output.resolve() == queries.resolve():
        raise UsageError(f"The run would replace the queries in {queries}. Give it another name.")
    requests = load_system(system, str(system))
    asked, notes = read_queries(queries)
    check_output(output, asked)
    sys.stderr.writelines(f"{note}\n" for note in notes)
    work, saved, last_line = Replay(asked), output.with_name(f"{output.name}.partial"), time.monotonic()

    def on_answer(answer: "Answer") -> None:
        nonlocal last_line
        save(answer)
        if time.monotonic() > last_line + _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(f"{len(work.unanswered()):,} of {len(asked):,} queries are left.", file=sys.stderr)

    with resuming(work, requests, saved) as save:
        if work.answers:
            print(f"Going on from {saved}: {len(work.unanswered()):,} queries are left.", file=sys.stderr)
        work.ask(requests, on_answer)
    if work.unanswered():
        if not work.answers:
            saved.unlink()
        again = " Run the same command again to send only the rest." * bool(work.answers)
        raise DataError("\n".join([*work.faults(), f"{output} was not written.{again}"]))
    write_run(work.rows(), output)
    saved.unlink()
    print(f"{output}: {work.summary()}")


def _replay_workspace(folder: Path) -> None:
    from serpmart.offline.replay.nightly import SYSTEMS_FOLDER, replay_workspace, system_files
    from serpmart.workspace import Workspace

    workspace = Workspace.open(folder)
    if not system_files(workspace):
        raise UsageError(f"{workspace.root / SYSTEMS_FOLDER} has no .yml file. To start one, see --example.")
    report, summaries = replay_workspace(workspace)
    sys.stdout.writelines(f"{line}\n" for line in [*summaries, *report.warnings])
    if report.files:
        print("The next `serpmart run` scores these runs.")
    if report.refused:
        raise DataError("\n".join(report.refused))
