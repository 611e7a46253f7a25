"""The oracle is itself held to a worked example."""

import json
from datetime import date

import pytest

from tests.oracle.facts import Facts
from tests.oracle.mart import search_daily
from tests.support import WORKED_EXAMPLE


def test_the_oracle_gives_the_worked_example():
    example = WORKED_EXAMPLE
    logs = {
        name: [json.loads(line) for line in (example / "inbox" / name / "log.jsonl").read_bytes().splitlines()]
        for name in ("searches", "events")
    }
    expected = json.loads((example / "expected.json").read_bytes())["mart_search_daily"]

    found = search_daily(Facts(logs, "Asia/Tokyo"))

    assert len(found) == len(expected)
    for row in expected:
        metrics = found[date.fromisoformat(row.pop("metric_date")), row.pop("surface")]
        assert {name: metrics[name] for name in row} == pytest.approx(row, abs=1e-6)
