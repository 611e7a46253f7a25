import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from serpmart.base.errors import UsageError, format_count
from serpmart.cli.options import WorkspaceFolder

if TYPE_CHECKING:
    from serpmart.offline.judging.grading import Judge

_GRADES_FILE = "model-labelled.jsonl"


def judge(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="Rankings. Without any, the workspace's unjudged pairs are graded."),
    ] = None,
    items: Annotated[Path | None, typer.Option(metavar="FILE", help="Item texts, in place of the catalogue's.")] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column of the items to read. Repeat it for more.")
    ] = None,
    judgments: Annotated[Path | None, typer.Option(metavar="FILE", help="The grades that you have.")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE", help="Texts for query ids, or weights.")] = None,
    depth: Annotated[int, typer.Option(min=1, metavar="N", help="Grade this far down each run's lists.")] = 10,
    budget: Annotated[int, typer.Option(min=0, metavar="N", help="Grade at most this many new pairs.")] = 1000,
    top_grade: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The top of the scale: your highest grade, or else 3.")
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Grade with a cross-encoder on this machine.")] = False,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="An OpenAI-compatible API. Its key: SERPMART_JUDGE_KEY.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model or, with --local, its folder.")] = None,
    request: Annotated[
        str, typer.Option(metavar="JSON", help="Fields to add to each request. null removes one.")
    ] = "{}",
    price: Annotated[float | None, typer.Option(min=0, metavar="N", help="Of a million input tokens.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send to --url without asking first.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="For the model's grades.")
    ] = None,
    workbook: Annotated[Path | None, typer.Option(metavar="FILE", help="Write pairs for people to grade.")] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Put all the pairs of N random queries in the workbook.")
    ] = None,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="The workspace's judgments to add to.")] = None,
    folder: WorkspaceFolder = Path(),
) -> None:
    """Grade the unjudged pairs that matter most with a model, or write them in a workbook for people."""
    from serpmart.engines.duck import connect
    from serpmart.offline.judging import collection as stored
    from serpmart.offline.judging.grading import GradeFile
    from serpmart.offline.judging.pairs import pool_runs
    from serpmart.offline.judging.steps import grade_pairs, with_texts
    from serpmart.offline.judging.texts import texts_from_catalogue, texts_from_table
    from serpmart.offline.judging.workbook import choose_pairs, write_workbook
    from serpmart.readers.rankings.sources import Reader
    from serpmart.workspace import SETTINGS_FILE, Workspace

    grader = _choose_judge(local, url, model, request, price)
    if not grader and not workbook:
        raise UsageError("Choose who grades: --local, --url with --model, or --workbook for people. Nothing was sent.")
    if sample and not (workbook and runs):
        raise UsageError("--sample draws the queries of runs for a --workbook, so give both.")
    if collection if runs else judgments:
        raise UsageError("--judgments goes with runs, and --collection with a workspace's own pairs.")
    if runs and not items and not (folder / SETTINGS_FILE).exists():
        raise UsageError("Give the items' texts with --items, or name a workspace that has a catalogue with -w.")

    columns: dict[str, str] = {}
    with TemporaryDirectory(prefix="serpmart-") as scratch, connect(Path(scratch)) as db:
        reader = Reader(db, Path(scratch), _note)
        if runs:
            pool = pool_runs(db, reader, runs, judgments, queries, depth)
        else:
            workspace = Workspace.open(folder)
            collection = stored.choose_collection(workspace, collection)
            pool = stored.pool_collection(db, reader, workspace, collection, queries)
            columns = workspace.settings.inputs.reading("judgments").columns
            if grader and not output:
                output = stored.inbox_folder(workspace, collection) / _GRADES_FILE
        wanted = {pair.item_id for pair in pool.pairs}
        if items:
            texts = texts_from_table(db, reader, items, text or (), wanted)
        else:
            texts = texts_from_catalogue(db, Workspace.open(folder), text or (), wanted)
    pairs, top = with_texts(pool.pairs, texts, _note), top_grade or pool.top_grade

    if workbook and (chosen := choose_pairs(pairs, budget, sample)):
        write_workbook(workbook, chosen, texts, top, columns)
        _note(f"Wrote {format_count(len(chosen), 'pair')} to {workbook}. Once graded, it is a file of judgments.")
    elif workbook:
        _note("There is no pair for people to grade, so no workbook was written.")
    if grader:
        file = GradeFile(output or Path(_GRADES_FILE), columns)
        confirm = partial(_confirm, is_agreed=yes or local)
        grade_pairs(grader, pairs, texts, file, top_grade=top, budget=budget, note=_note, confirm=confirm)


def _choose_judge(local: bool, url: str | None, model: str | None, request: str, price: float | None) -> "Judge | None":
    from serpmart.offline.judging.cross_encoder import DEFAULT_MODEL, CrossEncoder
    from serpmart.offline.judging.endpoint import Endpoint

    if local and not url:
        return CrossEncoder(model or DEFAULT_MODEL)
    if not url and not model:
        return None
    if local or not (url and model):
        raise UsageError("Give either --local, or both --url and --model.")
    try:
        return Endpoint(url, model, {**json.loads(request)}, price)
    except (ValueError, TypeError):
        raise UsageError('--request is a JSON object, such as {"temperature": null}.') from None


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _confirm(is_agreed: bool) -> None:
    if not is_agreed and not (sys.stdin.isatty() and typer.confirm("Send them?", err=True)):
        raise UsageError("Nothing was sent. Add --yes to send without being asked.")
