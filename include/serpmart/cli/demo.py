import shlex
import sys
from datetime import date, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from serpmart.base.errors import UsageError
from serpmart.cli.serve import DEFAULT_PORT

if TYPE_CHECKING:
    from serpmart.workspace import Workspace

_HEADLINES = """
    select
        metric_date as "Day",
        format('{:,}', searches) as "Searches",
        format('{:.1f}%', 100 * ctr) as "CTR",
        format('{:.1f}%', 100 * zero_hit_rate) as "Zero-hit",
        format('{:.1f}%', 100 * abandon_rate) as "Abandoned",
        format('{:.1f}%', 100 * cvr) as "CVR",
        format('{:.3f}', ndcg) as "nDCG@10"
    from mart_search_daily
    join mart_click_ranking_daily as ranking using (metric_date, surface, searches)
    where surface = 'search' and k = 10
    order by metric_date
"""
_EXPERIMENTS = """
    select experiment as "Experiment", variant as "Variant",
        format('{} {:+.1f}%', metric, 100 * lift) as "Against control", verdict as "Verdict"
    from mart_experiment_daily where role = 'primary' and variant <> control
    qualify metric_date = max(metric_date) over ()
    union all
    select experiment, team, format('preference {:+.2f}', preference), verdict
    from mart_interleaving_daily
    qualify metric_date = max(metric_date) over ()
    order by 1
"""


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new or empty folder. By default demo, then demo-2...")
    ] = None,
) -> None:
    """Take a simulated shop through the Airflow DAG, in a new workspace, ending in a report."""
    folder = folder or _unused_folder()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder, and the demo overwrites nothing. Name another.")

    from serpmart.orchestration.home import AirflowHome
    from serpmart.simulate import demo_scenario, write_demo
    from serpmart.workspace import SETTINGS_FILE, Workspace

    # The logs end yesterday, so that the nightly run of `serpmart airflow` finds its day.
    scenario = demo_scenario(date.today())
    print(f"Simulating {scenario.days} days of a shop in {folder}", flush=True)
    write_demo(folder, datetime.now(ZoneInfo(scenario.timezone)).date() - timedelta(days=1))
    # The environment may name a real shop's server and channel. Simulated figures must reach neither.
    with (folder / SETTINGS_FILE).open("a", encoding="utf-8") as settings:
        settings.write("publish:\n  postgres:\n    enabled: false\nalerts:\n  webhook: false\nreport:\n  currency: ¥\n")
    workspace = Workspace.open(folder)
    home = AirflowHome(workspace)
    print("Setting up Airflow", flush=True)
    home.prepare()
    print("Running the DAG serpmart_daily: ingest, build facts, audit, compute metrics, publish, report", flush=True)
    home.run("demo", "dags", "test", "serpmart_daily")
    for query in (_HEADLINES, _EXPERIMENTS):
        _print_table(workspace, query)
    _print_places(workspace, shlex.quote(str(folder)))


def _unused_folder() -> Path:
    names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    return next(Path(name) for name in names if not Path(name).exists())


def _print_table(workspace: "Workspace", query: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from serpmart.warehouse import connect

    with connect(workspace) as db:
        result = db.execute(query)
        table = Table(*(Column(column[0], justify="right") for column in result.description), box=box.SIMPLE)
        for row in result.fetchall():
            table.add_row(*map(str, row))
    Console().print(table)


def _print_places(workspace: "Workspace", folder: str) -> None:
    print(f"Tables   {workspace.warehouse} (DuckDB)")
    print(f"         {workspace.lake} (Delta)")
    print(f"Report   {workspace.reports / 'latest.html'}")
    print(f'Next     serpmart sql -w {folder} "select * from mart_search_daily"')
    print(f"         serpmart airflow -w {folder}")
    # `make demo` doesn't put the command on the PATH.
    command = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).name == "serpmart" else "serpmart"
    print(f"Explore  {command} serve -w {folder}")
    print(f"         then open http://127.0.0.1:{DEFAULT_PORT}/")
