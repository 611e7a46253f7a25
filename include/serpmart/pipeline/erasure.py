"""Erasing all that was made from a forgotten user's rows, once their days have been built again."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from filelock import FileLock

from serpmart.base.days import format_days
from serpmart.base.tables import Table
from serpmart.engines.sql import identifier, is_in
from serpmart.experiments.marts.totals import TOTALS
from serpmart.facts.results import Results
from serpmart.ingest.removal import forgetting
from serpmart.ingest.removal.ownership import VISITOR, WHO, view_logs
from serpmart.ingest.removal.tombstones import AS_QUERY, Tombstones
from serpmart.pipeline import scratch
from serpmart.pipeline.planning import open_chunk
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import read_days, waiting_days
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake, Publish
from serpmart.publish.scan import open_duck
from serpmart.storage import raw_store as store
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.engines.duck import DuckEngine


def finish_forgetting(workspace: Workspace) -> list[str]:
    """Erase what is left of forgotten users, and return warnings. Every run calls this, in case `forget` crashed."""
    ledger, lake = Ledger(workspace), Lake(workspace)
    if not (version := forgetting.erasing_since(ledger)):
        return []
    _end_older_builds(workspace, version)
    Results(workspace).delete_all()
    with workspace.lock("ingest"):
        with store.database(workspace) as db:
            forgetting.erase_from_collections(workspace, db)
        store.sweep(ledger, at_once=True)
        state = lake.state()
        published = {day: built for day, built in read_days(state).items() if built.is_published}
        blocked = [day for day, built in published.items() if built.blocked_by]
        waiting = waiting_days(workspace, state, DayDependencies(workspace.settings, ledger.snapshot()))
        waiting = [day for day in waiting if day in published and published[day].built_from[0] < version]
        if state:
            _remove_rows(workspace, sorted({*blocked, *waiting}))
        lake.purge_replaced()
        for report in [*workspace.reports.glob("[0-9][0-9][0-9][0-9]-*.html"), workspace.reports / "latest.html"]:
            report.unlink(missing_ok=True)
        if not waiting:
            forgetting.mark_erased(ledger, version)
    if not (stale := {*blocked, *waiting}):
        return []
    return [f"The marts of {format_days(stale)} may count a forgotten user until those days are published again."]


def _end_older_builds(workspace: Workspace, version: int) -> None:
    """Remove the scratch of builds that began before `forget`. Waits for commands, and discards the DAGs' chunks."""
    for lock in scratch.runs_folder(workspace).glob("*.lock"):
        with FileLock(lock):
            pass
    scratch.sweep(workspace)
    for plan in list(scratch.runs_folder(workspace).glob("*/plan.json")):
        if open_chunk(workspace, plan.parent.name)[2].built_from[0] < version:
            scratch.discard(workspace, plan.parent.name)


def _remove_rows(workspace: Workspace, stale: list[date]) -> None:
    """Remove the user's rows that no build has replaced: in stale days, undeclared tables and scores by user."""
    declared = lake_tables(workspace.settings)
    with Lake(workspace).publishing(declared) as publish, open_duck(workspace, publish.scratch) as engine:
        # These totals include many days. The next publish computes them again.
        publish.replace(declared[TOTALS], None, [])
        # Any column of these could name the user. The run builds them again.
        for table in publish.own_tables:
            publish.replace_own(table, [])
        tombstones = Tombstones(Ledger(workspace), engine.db)
        is_user = tombstones.match("user_id", *WHO)

        def files(table: Table) -> list[Path]:
            if table.name not in declared:
                return publish.files(table)
            return sorted({file for day in stale for file in publish.files(table, day, day)})

        # A forgotten id may be somebody else's too. What the raw logs still have is not the user's.
        view_logs(engine.db, workspace.settings, forgetting.files_near(workspace, stale))
        engine.cache("namesakes", f"select distinct {VISITOR} from logs where {tombstones.match(VISITOR, *WHO)}")
        serps = engine.scan(declared["fct_serp"], files(declared["fct_serp"]))
        suspects = f"from ({serps}) where {is_user} or {tombstones.match('search_id', 'search_id')}"
        still_logged = "select search_id, at_us from logs where input = 'searches'"
        is_logged = "pages.search_id = kept.search_id and epoch_us(searched_at) = at_us"
        engine.cache(
            "their_serps", f"select serp_id from ({suspects}) pages anti join ({still_logged}) kept on {is_logged}"
        )

        def is_gone(column: str) -> str:
            return f"{tombstones.match(column, *WHO)} and {column} not in (from namesakes)"

        for table in publish.tables:
            names = table.column_names
            pages = ["serp_id"] if "serp_id" in names else [name for name in names if name.endswith("serp_id")]
            ties = [f"{name} in (from their_serps)" for name in pages]
            if "event_key" in names:
                ties += [is_user, *(tombstones.match(id, id) for id in ("search_id", "order_id") if id in names)]
                fields = ", ".join(name for name in ("event_id", "item_id", "search_id", "order_id") if name in names)
                logged = f"select concat_ws(' ', at_us, {fields}) from logs where input = 'events'"
                ties = [f"({' or '.join(ties)}) and concat_ws(' ', epoch_us(occurred_at), {fields}) not in ({logged})"]
            if ties := ties + [is_gone("user_id")] * ("user_id" in names):
                blanked = {name: is_gone(name) for name in names if name.endswith("_user_id")}
                _remove(publish, engine, table, files(table), " or ".join(ties), blanked)
            elif {"collection", "query"} <= set(names):
                _remove(publish, engine, table, publish.files(table), tombstones.match("query", AS_QUERY), {})


def _remove(
    publish: Publish, engine: "DuckEngine", table: Table, files: list[Path], is_theirs: str, blanked: dict[str, str]
) -> None:
    """Delete the rows that meet `is_theirs`. In other rows, set each column of `blanked` to NULL on its condition."""
    rows, day = engine.scan(table, files), table.day_column or "true"
    holding = f"select distinct {day} from ({rows}) where {' or '.join([is_theirs, *blanked.values()])}"
    if days := [found for (found,) in engine.db.sql(holding).fetchall()]:
        columns = [
            f"if({blanked[name]}, null, {name}) as {name}" if name in blanked else identifier(name)
            for name in table.column_names
        ]
        rest = f"select {', '.join(columns)} from ({rows}) where {is_in(day, days)} and ({is_theirs}) is not true"
        folder = publish.scratch / uuid4().hex
        engine.write(table, rest, folder, days)
        publish.replace(table, days, sorted(folder.rglob("*.parquet")))
