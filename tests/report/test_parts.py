"""Phrases, numbers and the geometry of the charts."""

import re
from string import Formatter
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from serpmart.experiments.verdict import Verdict
from serpmart.phrases import read_phrases
from serpmart.report import charts
from serpmart.report.wording import Wording
from tests.support import REPOSITORY

quick = settings(max_examples=20)
numbers = st.integers(-1000, 1000).map(lambda n: n / 100)


def blanks(phrase):
    return {name for _, name, _, _ in Formatter().parse(phrase) if name}


def test_both_languages_have_the_same_phrases_with_the_same_blanks():
    english = {key: blanks(phrase) for key, phrase in read_phrases("en").items()}
    assert {key: blanks(phrase) for key, phrase in read_phrases("ja").items()} == english
    assert {f"outcome.{verdict}" for verdict in Verdict if verdict != Verdict.CONTROL} <= english.keys()


def test_every_shipped_check_has_japanese_that_quotes_the_same_figures():
    suites = [yaml.safe_load(file.read_bytes()) for file in (REPOSITORY / "expectations").glob("*.yml")]
    checks = [check for suite in suites for check in suite["expectations"]]
    assert checks
    for check in checks:
        assert re.search("[ぁ-ん]", check["message_ja"]), check["name"]
        assert blanks(check["message_ja"]) == blanks(check["message"]), check["name"]


def test_numbers_and_changes():
    say = Wording("en", "¥", {"ctr": {"unit": "ratio"}, "revenue": {"unit": "money"}})
    assert [say.value("revenue", value) for value in (1234567.0, -500, None, float("nan"))] == [
        "¥1,234,567",
        "−¥500",
        "–",
        "–",
    ]
    assert [say.change("ctr", value, 0.4) for value in (0.35, 0.4005, 0.4)] == ["−5.0 pt", "+0.05 pt", "±0 pt"]
    assert [say.change("revenue", 150, before) for before in (100, -100, 0)] == ["+50.0%", "+250.0%", "–"]


def ends(svg):
    """Where each line of a strip starts and ends."""
    lines = ElementTree.fromstring(svg).iter("line")
    starts = [(float(re.match(r"translate\((.*?),", line.get("transform"))[1]), line) for line in lines]
    return [(start, start + float(line.get("x2"))) for start, line in starts]


@quick
@given(st.lists(st.lists(numbers, min_size=3, max_size=3, unique=True).map(sorted), min_size=1, max_size=6))
def test_intervals_share_one_scale_with_zero(estimates):
    low, high = min(0, *(row[0] for row in estimates)), max(0, *(row[2] for row in estimates))
    for (start, middle, end), svg in zip(estimates, charts.intervals(estimates), strict=True):
        drawn = [low + x / 200 * (high - low) for line in ends(svg) for x in line]
        assert drawn == pytest.approx([start, end, middle, middle, 0, 0], abs=1e-6)


@quick
@given(st.dictionaries(st.integers(0, 9), numbers, min_size=1))
def test_a_line_breaks_at_missing_days_and_a_lone_day_is_a_dot(points):
    svg = ElementTree.fromstring(charts.lines([charts.Series(points)], (0, 9)))
    drawn = {
        kind: [path for group in svg.iter("g") if kind in group.get("class", "") for path in group]
        for kind in ("mark-line", "mark-symbol")
    }
    (line,) = drawn["mark-line"]
    assert line.get("d").count("L") == sum(x + 1 in points for x in points)
    assert len(drawn["mark-symbol"]) == sum(x - 1 not in points and x + 1 not in points for x in points)
    assert "NaN" not in line.get("d")
