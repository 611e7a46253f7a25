"""Phrases, numbers and the geometry of the charts."""

import re
from datetime import date
from string import Formatter
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from serpmart.base.periods import Period
from serpmart.experiments.verdict import Verdict
from serpmart.phrases import printable, read_phrases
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


@pytest.mark.parametrize("text", ["👨\u200d👩\u200d👧", "می\u200cخواهم", "🏴\U000e0067\U000e0062\U000e007f", "❤\ufe0f"])
def test_joined_emoji_and_persian_are_kept(text):
    assert printable(text) == text


def test_text_cannot_break_a_line_or_reverse_what_follows_it():
    assert printable("a\nb\u202ec\u2067d\x9b") == "a�b�c�d�"
    assert Wording("en", "", {}).quote("کفش") == "“\u2068کفش\u2069”"


def test_days_and_periods_in_a_phrase_have_the_pages_format():
    english, japanese = (Wording(language, "", {}, 2026) for language in ("en", "ja"))
    periods = [date(2026, 12, 1), date(2025, 12, 1), Period.parse("2026-W49"), Period.parse("2026-12")]
    assert [english("page.against", period=period).removeprefix("against ") for period in periods] == [
        "Tue 1 Dec",
        "Mon 1 Dec 2025",
        "Mon 30 Nov to Sun 6 Dec",
        "Dec 2026",
    ]
    assert japanese.period(periods[2]) == "11月30日（月）〜12月6日（日）"


def ends(svg):
    """Where each line of a strip starts and ends."""
    found = [re.fullmatch(r"M(\S+) \d+(?:H(\S+)|V\d+)", path.get("d")) for path in ElementTree.fromstring(svg)]
    return [(float(line[1]), float(line[2] or line[1])) for line in found]


@quick
@given(st.lists(st.lists(numbers, min_size=3, max_size=3, unique=True).map(sorted), min_size=1, max_size=6))
def test_intervals_share_one_scale_with_zero(estimates):
    low, high = min(0, *(row[0] for row in estimates)), max(0, *(row[2] for row in estimates))
    for (start, middle, end), svg in zip(estimates, charts.intervals(estimates), strict=True):
        drawn = [low + x / 200 * (high - low) for line in ends(svg) for x in line]
        assert drawn == pytest.approx([start, end, middle, middle, 0, 0], abs=(high - low) / 2000)


@quick
@given(st.dictionaries(st.integers(0, 9), numbers, min_size=1))
def test_a_line_breaks_at_missing_days_and_a_lone_day_is_a_dot(points):
    svg = ElementTree.fromstring(charts.lines([charts.Series(points)], (0, 9)))
    line, *dots = svg
    assert line.get("d").count("L") == sum(x + 1 in points for x in points)
    assert len(dots) == sum(x - 1 not in points and x + 1 not in points for x in points)


@quick
@given(st.lists(numbers, min_size=2, max_size=9), st.sampled_from([0.001, 1, 1e6]), st.booleans())
def test_each_point_is_drawn_where_the_labels_of_the_axis_say(values, scale, is_from_zero):
    values = [value * scale for value in values]
    axes = charts.Axes({}, repr, is_from_zero)
    svg = ElementTree.fromstring(charts.lines([charts.Series(dict(enumerate(values)))], (0, 9), axes))
    levels = [float(label.text) for label in svg.iter("text")]
    heights = [float(re.search(r" (\S+)H", line.get("d"))[1]) for line in svg.iterfind(".//*[@class='level']")]
    assert 2 <= len(levels) <= 7
    per_pixel = (levels[-1] - levels[0]) / (heights[-1] - heights[0])
    drawn = [float(y) for y in re.findall(r" ([^L]+)", svg.find(".//*[@class='stroke pen1']").get("d"))]
    assert [levels[0] + (y - heights[0]) * per_pixel for y in drawn] == pytest.approx(values, abs=abs(per_pixel) / 10)
    assert heights[-1] <= min(drawn) <= max(drawn) <= heights[0]
