import json

import pytest
from typer.testing import CliRunner

from serpmart import warehouse
from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.config import Settings
from serpmart.explain import explain
from tests.explain.shoe_shop import ODD_QUERY, december
from tests.support import cli

pytestmark = pytest.mark.slow


def run(shop, *arguments):
    return CliRunner().invoke(app, ["explain", *arguments, "-w", str(shop.root)], catch_exceptions=False).output


def test_json_holds_the_whole_split(bad_morning):
    found = json.loads(run(bad_morning, "ctr", "--format", "json"))
    assert (found["day"], found["against"], found["surface"]) == ("2026-12-10", "2026-12-03", "search")
    assert found["change"] == pytest.approx(150 / 570 - 150 / 420)
    by_query = found["splits"][0]
    assert (by_query["dimension"], by_query["mix"], by_query["rate"]) == (
        "query",
        pytest.approx(found["change"]),
        pytest.approx(0),
    )
    assert [(cause["kind"], cause["group"]) for cause in found["causes"]] == [("mix", ODD_QUERY)]
    assert [other["kind"] for other in found["companions"]] == ["zero_hits"]


@pytest.mark.parametrize(("language", "heading"), [("en", "Causes"), ("ja", "原因")])
def test_a_query_stays_text_in_the_terminal(bad_morning, language, heading):
    shown = run(bad_morning, "zero_hit_rate", "--language", language)
    assert heading in shown
    assert "[bold]&" in shown
    assert "\x1b" not in shown


def test_without_last_week_it_compares_with_the_day_before(bad_morning):
    assert "35.7% on 2026-12-05, against 35.7% on 2026-12-04" in run(bad_morning, "ctr", "--date", "2026-12-05")


@pytest.mark.parametrize(("sale", "against"), [((3, 3), 9), ((3, 9), 2), ((1, 9), 3)])
def test_it_compares_with_a_sale_only_if_there_is_no_other_day(bad_morning, sale, against):
    settings = Settings(alerts={"special_days": [{"first": december(sale[0]), "last": december(sale[1])}]})
    with warehouse.connect(bad_morning.workspace) as db:
        assert explain(db, settings, "ctr", december(10)).against == december(against)


def test_a_custom_metric_adds_up_though_some_queries_have_no_denominator(bad_morning):
    with warehouse.connect(bad_morning.workspace) as db:
        found = explain(db, bad_morning.workspace.settings, "boots_rate")
    assert (found.before, found.after) == (1.5, 1.5)
    assert [split.mix + split.rate for split in found.splits] == pytest.approx([0] * 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ctrr"], "Did you mean 'ctr'"),
        (["ndcg"], "Did you mean 'ndcg_at_10'"),
        (["search_users"], "distinct count"),
        (["latency_p95_ms"], "Try mean_latency_ms"),
        (["mean_latency_ms"], "It needs latency_ms"),
        (["ctr", "--date", "2026-12-01"], "No day before 2026-12-01"),
        (["ctr", "--date", "2026-12-25"], "These days have some: 2026-12-01 to 2026-12-10"),
        (["ctr", "--against", "2026-12-10"], "compared with itself"),
        (["ctr", "--surface", "helps"], "Did you mean 'help'"),
    ],
)
def test_a_mistake_is_named(bad_morning, arguments, message):
    with pytest.raises(UsageError, match=message):
        run(bad_morning, *arguments)


def test_an_empty_workspace_is_wrong_usage(shop):
    done = cli("explain", "ctr", "-w", shop.root)
    assert (done.returncode, "Nothing is published" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
