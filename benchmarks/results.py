"""The time of each read under the explorer, over all the days of a built workspace.

python benchmarks/results.py WORKSPACE
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from serpmart import warehouse
from serpmart.base.periods import Period
from serpmart.explain import explain
from serpmart.explain.broken import broken_queries
from serpmart.explain.choosing import choose_surface
from serpmart.explain.items import item_queries
from serpmart.explain.result_changes import result_changes
from serpmart.explain.shown import query_results
from serpmart.explain.work import corrections, work_list
from serpmart.workspace import Workspace

REPEATS = 5


def show(name: str, read: Callable[[], object]) -> None:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        read()
        times.append(1000 * (time.perf_counter() - start))
    print(f"| {name} | {median(times):.0f} | {max(times):.0f} |", flush=True)


def time_reads(workspace: Workspace) -> None:
    settings = workspace.settings
    with warehouse.connect(workspace) as db:
        whole = Period(*db.execute("select min(metric_date), max(metric_date) from mart_search_daily").fetchall()[0])
        week, surface = Period(whole.days[-7], whole.last), choose_surface(db, None, whole)
        by_volume = "select query from mart_query_daily where surface = ? and metric_date = ? and impressions > 0"
        queries = db.execute(f"{by_volume} order by searches desc, query", [surface, whole.last]).fetchall()
        (common,), (rare,) = queries[0], queries[-1]
        item = query_results(db, surface, common, week).items[0].item_id
        print(f"| Read, of {whole.length} days | Median ms | Worst ms |\n|---|--:|--:|")
        for name, query in (("commonest", common), ("rarest", rare)):
            show(f"Results of the {name} query", partial(query_results, db, surface, query, whole))
            show("Its changes between two weeks", partial(result_changes, db, surface, query, week, week.previous()))
        show("The commonest's week in a segment", partial(query_results, db, surface, common, week, ("sort", "(none)")))
        show("An item's queries", partial(item_queries, db, surface, item, whole))
        show("Broken queries", partial(broken_queries, db, settings, whole.last))
        show("An earlier week's work list", partial(work_list, db, settings, week.previous(), surface))
        show("A week's corrections", partial(corrections, db, week, surface))
        show("Explaining a week", partial(explain, db, settings, "ctr", week))
        show("Explaining a week of one query", partial(explain, db, settings, "ctr", week, query=common))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    time_reads(Workspace.open(parser.parse_args().workspace))
