import pytest
import yaml

from serpmart.base.errors import UsageError
from serpmart.service.search_daily import marts
from tests.audit.chunks import Facts, failures


def write_suite(shop, name, text):
    shop.workspace.suites.mkdir(exist_ok=True)
    (shop.workspace.suites / name).write_text(text if isinstance(text, str) else yaml.safe_dump(text))


def entry(name, kind, **kwargs):
    return {"name": name, "type": kind, "kwargs": kwargs}


def test_a_days_verdict_is_the_same_in_a_chunk_as_alone(shop):
    checks = [
        entry("mostly", "expect_column_values_to_not_be_null", column="ranker", mostly=0.9),
        entry("every_row", "expect_column_values_to_not_be_null", column="ranker"),
        entry("unique", "expect_column_values_to_be_unique", column="user_id"),
        entry("mean", "expect_column_mean_to_be_between", column="latency_ms", max_value=150),
        entry("rows", "expect_table_row_count_to_be_between", min_value=200, max_value=200),
        entry("regex", "expect_column_values_to_match_regex", column="ranker", regex="25"),
        entry("sql", "unexpected_rows_expectation", unexpected_rows_query="select * from {batch} where serp_id = 7"),
    ]
    write_suite(shop, "fct_serp.yml", {"expectations": checks})
    facts = Facts(shop).derive()
    # Over the chunk, 95% have a ranker, the mean latency is 133 and every user comes three times.
    facts.sql("""
        update fct_serp set ranker = 'bm25' where serp_id not between 200 and 229;
        update fct_serp set latency_ms = case when search_date = '2026-12-03' then 200 else 100 end""")
    together = facts.check()
    assert set(failures(together)) == {(1, "sql"), (2, "mostly"), (2, "every_row"), (3, "mean")}
    assert {r.observed for r in together if r.check == "mean"} == {100, 200}
    for day in facts.days:
        assert facts.check(days=[day]) == [result for result in together if result.day == day]


def test_a_message_quotes_the_days_figures(shop):
    check = entry("busy", "expect_column_values_to_be_between", column="searches", min_value=1000)
    check |= {"severity": "warn", "message": "Only {observed} searches and {bot_share%} bots {as written}."}
    bilingual = check | {"name": "both", "severity": "block", "message_ja": "検索が{observed}件だけです。"}
    write_suite(shop, "volume.yaml", {"table": "facts_by_day", "expectations": [check, bilingual]})
    results = Facts(shop, days=1).derive().check()
    assert failures(results, "warn") == {(1, "busy"): "Only 200 searches and 0% bots {as written}."}
    assert failures(results, "warn", "message_ja") == {(1, "busy"): ""}
    assert failures(results, "block", "message_ja") == {(1, "both"): "検索が200件だけです。"}


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        ("expectations: [", "not valid YAML"),
        ("- a list", "not a suite"),
        ("expectation: []", "Did you mean 'expectations'"),
        ([entry("x", "expect_column_values_to_be_uniq")], "Did you mean 'expect_column_values_to_be_unique'"),
        ([entry("x", "expect_column_values_to_be_unique")], "column"),
        ([entry("x", "expect_column_values_to_be_unique", column="nope")], '"nope"'),
        ([entry("x", "expect_column_values_to_be_between", column="page", min_value="low")], "'x'"),
        ([entry("x", "expect_column_values_to_be_between", column="page", min_value={"$PARAMETER": "nope"})], "nope"),
        ([entry("x", "unexpected_rows_expectation", unexpected_rows_query="selec 1 from {batch}")], "syntax error"),
        ([entry("page_has_a_time", "expect_column_values_to_be_unique", column="page")], "already has a check"),
    ],
)
def test_a_faulty_suite_is_a_usage_error_that_names_its_file(shop, suite, cause):
    write_suite(shop, "mine.yml", suite if isinstance(suite, str) else {"table": "fct_serp", "expectations": suite})
    with pytest.raises(UsageError) as raised:
        Facts(shop, days=1, searches=2).derive().check()
    assert str(raised.value).startswith(str(shop.workspace.suites / "mine.yml"))
    assert cause in str(raised.value)


def test_a_suite_that_would_never_run_is_refused(shop):
    write_suite(shop, "mart_serch_daily.yml", {"expectations": [entry("x", "expect_column_to_exist", column="ctr")]})
    with pytest.raises(UsageError, match="Did you mean 'mart_search_daily'"):
        Facts(shop, days=1, searches=2).derive().check(tables=[marts(shop.workspace.settings)[0].table])
