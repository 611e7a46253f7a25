"""Night after night, beside a hand-built pandas job: whole processes, every check on and every mart built.

python benchmarks/nights.py [--only PATTERN] [--scale 0.1] [--keep DIR]
"""

import json
import sys
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from processes import Usage, measure
from workspaces import FIRST_DAY, HERE, SHOP_SETTINGS, Bench, deliver, main, serpmart, show


def shop_day(bench: Bench, searches: int, night: int) -> Path:
    return bench.days(searches, first=FIRST_DAY + timedelta(days=night - 1), kind="shop")


def run_night(bench: Bench, root: Path, searches: int, night: int) -> Usage:
    deliver(shop_day(bench, searches, night), root)
    return serpmart("run", "-w", root)


def pandas_job(inbox: Path) -> Usage:
    return measure([sys.executable, HERE / "pandas_baseline.py", inbox])


def deliver_late_events(inbox: Path, root: Path) -> None:
    """100 new events, spread over the day. Each is a logged one again, a minute later."""
    (log,) = (inbox / "events").iterdir()
    with log.open() as lines:
        step = max(sum(1 for _ in lines) // 100, 1)
        lines.seek(0)
        events = [json.loads(line) for line in islice(lines, 0, 100 * step, step)]
    for event in events:
        event["event_id"] += "-late"
        event["occurred_at"] = (datetime.fromisoformat(event["occurred_at"]) + timedelta(minutes=1)).isoformat()
    (root / "inbox" / "events" / "late.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))


def shop(bench: Bench) -> None:
    show("The pandas job, one day of 1M", pandas_job(shop_day(bench, 1_000_000, 1)))
    root = bench.workspace(settings=SHOP_SETTINGS)
    for night in range(1, 9):
        show(f"Night {night}", run_night(bench, root, 1_000_000, night))
    deliver_late_events(shop_day(bench, 1_000_000, 2), root)
    show("100 late events for a day a week ago", serpmart("run", "-w", root))


def plain(bench: Bench) -> None:
    inbox = bench.days(1_000_000)
    show("The pandas job, one plain day of 1M", pandas_job(inbox))
    show("Bare DuckDB on that day", measure([sys.executable, HERE / "floor.py", inbox]))
    show("Night 1 of that day", serpmart("run", "-w", bench.workspace(inbox)))


def small(bench: Bench) -> None:
    root = bench.workspace(bench.days(2_000, 5, kind="shop"), settings=SHOP_SETTINGS)
    serpmart("run", "-w", root)
    show("Night 6 of 2,000 searches", run_night(bench, root, 2_000, 6))


def long_run(bench: Bench) -> None:
    """The nights between the timed ones are run as backfills."""
    root, delivered = bench.workspace(settings=SHOP_SETTINGS), 0
    for night in (6, 40):
        for earlier in range(delivered + 1, night):
            deliver(shop_day(bench, 200_000, earlier), root)
        serpmart("run", "-w", root)
        show(f"Night {night} of 200,000 searches", run_night(bench, root, 200_000, night))
        delivered = night


if __name__ == "__main__":
    main(__doc__, (shop, plain, small, long_run))
