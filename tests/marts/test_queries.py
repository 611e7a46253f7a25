"""How marts are ordered, and how their queries' intermediates are built and freed."""

import shutil
from graphlib import CycleError

import pytest
from sqlfluff.core import FluffConfig, Linter

from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart
from serpmart.marts.order import in_build_order
from serpmart.marts.queries import queries
from serpmart.pipeline import measure
from serpmart.pipeline.catalog import all_marts, all_tables
from serpmart.pipeline.tables import lake_tables
from serpmart.storage.reference import REFERENCE_TABLES
from tests.offline.facts import context_with
from tests.support import WORKED_EXAMPLE, Shop
from tests.warehouses import assert_same_warehouse


def mart(name, *reads):
    return DailyMart(Table(name, "", ()), lambda context: None, reads)


def held(context):
    return set(context.engine.frame("select table_name from duckdb_tables()")["table_name"])


def test_every_read_names_a_table_or_a_query():
    known = {*all_tables(Settings()), *lake_tables(Settings()), *REFERENCE_TABLES, *queries()}
    assert {name for reader in (*queries().values(), *all_marts(Settings())) for name in reader.reads} <= known


def test_sqlfluff_can_render_every_query():
    """`make lint` skips a file that it can't render. The usual cause is `for a, b in` over a value from Python."""
    config = FluffConfig(overrides={"dialect": "duckdb", "templater": "jinja", "ignore": "templating"})
    linter = Linter(config)
    rendered = {name: linter.render_string(query.text, name, config, "utf-8") for name, query in queries().items()}
    assert [name for name, result in rendered.items() if not result.templated_variants] == []


def test_a_mart_comes_after_one_that_it_reads_through_intermediates(shop):
    marts = [mart("mart_a", "scored_searches"), mart("mart_search_daily", "fct_search")]
    assert list(in_build_order(context_with(shop.workspace), marts)) == marts[::-1]


def test_marts_that_read_each_other_are_refused(shop):
    with pytest.raises(CycleError, match="mart_a"):
        list(in_build_order(context_with(shop.workspace), [mart("mart_a", "mart_b"), mart("mart_b", "mart_a")]))


def test_an_intermediate_is_kept_only_while_a_later_mart_needs_it(shop):
    context = context_with(shop.workspace)
    marts = [mart("mart_a", "shown_lists"), mart("mart_b", "shown_queries"), mart("mart_c", "shown_queries")]
    before = []
    for one in in_build_order(context, marts):
        before.append(held(context))
        context.ref(one.reads[0])
    assert before == [set(), {"shown_lists"}, {"shown_queries"}]
    assert held(context) == set()


def test_the_order_of_the_list_changes_no_table(tmp_path, monkeypatch):
    """It fails if a mart reads another without declaring it."""
    Shop(shutil.copytree(WORKED_EXAMPLE, tmp_path / "listed")).run()
    monkeypatch.setattr(measure, "all_marts", lambda settings: all_marts(settings)[::-1])
    Shop(shutil.copytree(WORKED_EXAMPLE, tmp_path / "reversed")).run()
    assert_same_warehouse(tmp_path / "reversed", tmp_path / "listed")
