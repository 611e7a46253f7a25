"""The pairs that a workspace's collection lacks, and the folder of the inbox that their grades belong in."""

from datetime import date
from pathlib import Path

import duckdb

from serpmart import warehouse
from serpmart.base.errors import DataError, UsageError
from serpmart.engines.duck import DuckEngine
from serpmart.ingest.inbox import is_fetch
from serpmart.metrics.ranking.stored import JUDGMENTS, attach_judgments
from serpmart.offline.judging.pairs import Pair, Pool, scale_of
from serpmart.offline.judging.texts import read_queries
from serpmart.publish import Lake
from serpmart.readers.rankings.sources import Reader
from serpmart.storage.collection_store import CollectionStore
from serpmart.workspace import Workspace

# Runs may be delivered weekly, so one day's pairs are not enough.
_DAYS = 7


def choose_collection(workspace: Workspace, name: str | None) -> str:
    names = sorted({entry.name for entry in CollectionStore(workspace).judgments_on(date.max)})
    if not names:
        raise UsageError("The workspace has no judgments to add to. Name the runs to grade: serpmart judge RUN...")
    if name not in names and (name or len(names) > 1):
        raise UsageError(f"Choose the judgments to add to with --collection: {', '.join(names)}.")
    return name or names[0]


def pool_collection(
    db: duckdb.DuckDBPyConnection, reader: Reader, workspace: Workspace, collection: str, queries: Path | None
) -> Pool:
    """The pairs of mart_offline_unjudged on its latest days, without those that people have graded since."""
    Lake(workspace).restore_warehouse()
    with warehouse.connect(workspace) as marts:
        rows = marts.execute(
            f"""select query, item_id from (
                from mart_offline_unjudged where collection = ? qualify metric_date > max(metric_date) over () - {_DAYS}
            )
            group by all order by max(weight) desc, query, item_id""",
            [collection],
        ).fetchall()
    if not rows:
        raise DataError(f"No system lists an item that '{collection}' leaves unjudged.")
    attach_judgments(DuckEngine(db), CollectionStore(workspace), workspace.settings, [date.max])
    by_people = (
        f"select query, item_id, grade from {JUDGMENTS} where collection = ? and grade >= 0 and not is_model_grade"
    )
    grades = {(query, item): grade for query, item, grade in db.execute(by_people, [collection]).fetchall()}
    read_queries(db, reader, queries)
    texts = dict(db.execute("select lower(query_id), query from query_texts").fetchall())
    pairs = [
        Pair(query, None, texts.get(query, query), item, False) for query, item in rows if (query, item) not in grades
    ]
    return Pool(pairs, scale_of(max(grades.values(), default=None)))


def inbox_folder(workspace: Workspace, collection: str) -> Path:
    """The folder of the collection's latest files. A new dated folder would replace them, not add to them."""
    store, inbox = CollectionStore(workspace), workspace.settings.inputs.inbox
    current = [entry for entry in store.judgments_on(date.max) if entry.name == collection]
    names = sorted(name for name, entry in store.entries.items() if entry in current)
    if "://" in inbox:
        raise UsageError(f"The inbox is remote. Write the grades with -o, and upload them beside {names[0]}.")
    paths = [workspace.root / Path(inbox).expanduser() / name for name in names]
    for path in paths:
        if not path.exists() and not is_fetch(path.as_posix()):
            raise UsageError(f"{path} is gone, and a new file there would replace its grades. Put it back, or use -o.")
    return paths[0].parent
