import pytest

from serpmart.base.errors import UsageError
from serpmart.config import Settings
from serpmart.metrics.custom import refuse_faulty_expressions
from serpmart.pipeline.catalog import all_marts
from tests.offline.facts import context_with
from tests.support import at, search


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("click > 0", "clicks"),
        ("sum(clicks)", "aggregate"),
        ("clicks >", "syntax error"),
        ("query", "shoes"),
    ],
)
def test_a_faulty_expression_is_named_with_its_cause(shop, expression, cause):
    engine = context_with(shop.workspace, fct_search=[{"query": "shoes", "clicks": 1}]).engine
    with pytest.raises(UsageError) as raised:
        refuse_faulty_expressions(engine, Settings(metrics={"mine": {"numerator": "1", "denominator": expression}}))
    assert str(raised.value).startswith("metrics.mine.denominator in serpmart.yml")
    assert cause in str(raised.value)


def test_a_run_with_a_faulty_expression_publishes_nothing(shop):
    shop.configure(metrics={"mine": {"numerator": "click > 0"}})
    shop.deliver("searches", [search("s1", at("09:00"))])
    with pytest.raises(UsageError, match=r"metrics\.mine\.numerator"):
        shop.run()
    assert not shop.workspace.warehouse.exists()


@pytest.mark.parametrize("names", [["ctr"], ["surface"], ["net_revenue"], ["ndcg_at_10"], ["x", "x_numerator"]])
def test_a_name_that_a_column_has_is_refused(names):
    with pytest.raises(UsageError, match=f"'{names[-1]}' is already"):
        all_marts(Settings(metrics={name: {"numerator": "1"} for name in names}))
