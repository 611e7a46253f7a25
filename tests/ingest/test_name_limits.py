"""The limits on distinct names in a day."""

import resource
import subprocess
import sys

from tests.ingest.stores import land, refusal
from tests.support import at, event, search

ROWS = {
    "1,000 surfaces": ("searches", lambda n, day: search(n, at("10:00", day), surface=f"name{n}")),
    "1,000 experiments": ("searches", lambda n, day: search(n, at("10:00", day), experiment=f"name{n}", variant="a")),
    "3,000 variants": ("searches", lambda n, day: search(n, at("10:00", day), experiment="e", variant=f"name{n}")),
    "1,000 event types": ("events", lambda n, day: event(f"name{n}", at("10:00", day))),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def test_files_far_past_the_limits_are_refused_in_little_time_and_memory(shop):
    shop.configure(resources={"threads": 2})
    for day, (input, row) in enumerate(ROWS.values(), 1):
        shop.deliver(input, [row(n, day) for n in range(20_000)], str(day))
    command = [sys.executable, "-m", "serpmart", "run", "-w", shop.root]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300, preexec_fn=cap)
    said = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 1 and "name1" not in said
    for day, limit in enumerate(ROWS, 1):
        assert f"/{day} was refused: with it, 2026-12-0{day} would have over {limit}" in said


def test_a_limit_is_for_a_day_however_many_files_and_runs_bring_the_names(shop):
    limits = [int(name.split()[0].replace(",", "")) for name in ROWS]
    for day, (limit, (input, row)) in enumerate(zip(limits, ROWS.values(), strict=True), 1):
        for first in range(0, limit, limit // 4):
            shop.deliver(input, [row(n, day) for n in range(first, first + limit // 4)])
    assert land(shop).refused == []
    for day, (input, row) in enumerate(ROWS.values(), 1):
        shop.deliver(input, [row(-1, day)], f"new name {day}")
        shop.deliver(input, [row(1, day), row(-1, day + 10)])
    report = land(shop)
    assert len(report.refused) == 4
    assert all(limit in refusal(report, f"new name {day}") for day, limit in enumerate(ROWS, 1))
