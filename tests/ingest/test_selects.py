"""Logs of another shape, through a SELECT in the workspace, and the SELECTs in examples/."""

import shutil

import pytest

from serpmart.base.errors import UsageError
from tests.ingest.stores import land, put, refusal, stored
from tests.support import REPOSITORY, shared

LOG = "id,at,q\ns1,2026-12-01 10:00,shoes\n"
SELECT = 'select id as search_id, "at" as searched_at, q as query from delivery;'


def write_select(shop, query, input="searches"):
    (shop.root / "selects/app").mkdir(parents=True, exist_ok=True)
    (shop.root / f"selects/app/{input}.sql").write_text(query)


def use_example(shop, name):
    shutil.copytree(REPOSITORY / "examples" / name, shop.root / "selects" / name)


def test_an_edited_select_replaces_the_rows_that_it_gave(shop):
    put(shop, "app/a.csv", LOG + "s2,2026-12-01 10:00,one,cell too many\n")
    write_select(shop, SELECT)
    assert (land(shop).rows_read, stored(shop, "searches", "query")) == (2, ["shoes"])
    write_select(shop, SELECT.replace("q as", "q || ' in ' || file_name as"))
    land(shop)
    assert stored(shop, "searches", "query") == ["shoes in app/a.csv"]
    assert stored(shop, "rejects", "reason") == ["the row has too many cells: a value may hold a comma without quotes"]


def test_a_faulty_select_is_named_and_the_stored_rows_stay(shop):
    path = put(shop, "app/a.csv", LOG)
    write_select(shop, SELECT)
    land(shop)
    for query, cause in {
        SELECT.replace("q as", "qq as"): "selects/app/searches.sql failed",
        SELECT.replace("q as", "cast(q as int) as"): "selects/app/searches.sql failed",
        SELECT.replace("delivery", f"'{path}'"): "selects/app/searches.sql failed",
        "select id as search_id from delivery": "no column searched_at",
    }.items():
        write_select(shop, query)
        assert cause in refusal(land(shop), "a.csv")
    for query in ("selct 1", "drop table delivery", SELECT * 2):
        write_select(shop, query)
        with pytest.raises(UsageError, match=r"searches\.sql"):
            land(shop)
    assert stored(shop, "searches", "query") == ["shoes"]


def test_a_select_reads_files_with_no_header_once_their_columns_are_named(shop):
    put(shop, "app/a.tsv", "s1\t2026-12-01 10:00\tred, big\ns2\t2026-12-01 10:00\that\n")
    put(shop, "app/with_header.csv", LOG)
    put(shop, "app/short.csv", "s3,2026-12-01 10:00\n")
    write_select(shop, SELECT)
    assert "the setting `header`" in refusal(land(shop), "a.tsv")
    shop.configure(inputs={"folders": {"app": {"header": ["id", "at", "q"]}}})
    assert "must have 3 cells" in refusal(land(shop), "short.csv")
    assert stored(shop, "searches", "query_raw") == ["hat", "red, big", "shoes"]
    shop.configure(inputs={"folders": {"ap": {}}})
    with pytest.raises(UsageError, match="Did you mean 'app'"):
        land(shop)


def test_a_select_that_matches_nothing_is_pointed_out(shop):
    put(shop, "app/a.csv", LOG)
    write_select(shop, SELECT.replace(";", " where q = 'hats'"))
    assert land(shop).warnings == ["inbox/app: the new files gave no rows."]


@pytest.mark.parametrize(
    ("revenue", "expected"),
    {
        "amount": [1234, 2.5, 1980.5, 3.125],
        "trim(amount, ' €')": [1234, 2.5, 1980.5, 3.125],
        "replace(replace(amount, '.', ''), ',', '.')": [1234, 2.5, 1980.5, 3.125],
        "id::int * 1.234": [1.234, 2.468, 3.702, 4.936],
        "detail ->> 'net'": [5.125] * 4,
    }.items(),
)
def test_a_select_passes_on_numbers_with_the_files_decimal_mark_and_its_own_with_a_point(shop, revenue, expected):
    shop.configure(inputs={"decimal": ","})
    amounts = enumerate(["1.234", "2,5", "1.980,50 €", "3,125"], 1)
    put(shop, "app/a.csv", "id;amount;detail\n" + "".join(f'{n};{a};"{{""net"": 5.125}}"\n' for n, a in amounts))
    columns = f"'2026-12-01' as occurred_at, 'purchase' as type, id as order_id, {revenue} as Revenue"
    write_select(shop, f"select {columns} from delivery", "events")
    land(shop)
    assert [amount for _, amount in stored(shop, "events", "order_id, revenue")] == expected


def test_a_files_decimal_mark_is_found_or_asked_for_through_a_select_too(shop):
    write_select(shop, "select '2026-12-01' as occurred_at, type, revenue from delivery", "events")
    put(shop, "app/clear.csv", "type;revenue\npurchase;1.234\npurchase;2,5\n")
    put(shop, "app/unclear.csv", "type;revenue\npurchase;1.234\n")
    assert "inputs.decimal" in refusal(land(shop), "unclear.csv")
    shop.configure(inputs={"decimal": ","})
    put(shop, "app/unclear.csv", '{"type": "purchase", "revenue": 7.125}')
    land(shop)
    assert stored(shop, "events", "revenue") == [2.5, 7.125, 1234]


def test_a_select_reads_times_in_the_workspaces_zone_and_again_when_that_changes(shop):
    put(shop, "app/a.csv", LOG.replace("10:00", "10:00:00"))
    write_select(shop, SELECT.replace('"at"', '"at"::timestamptz'))
    for zone, instant in {"Asia/Tokyo": "01:00", "Europe/Berlin": "09:00"}.items():
        shop.configure(timezone=zone)
        land(shop)
        assert stored(shop, "searches", "moment") == [f"2026-12-01 {instant}:00Z"]


def test_the_open_bandit_example_gives_the_published_clicks_of_both_policies(shop):
    """The Open Bandit Dataset is by Saito, Aihara, Matsutani and Narita, of ZOZO."""
    use_example(shop, "open_bandit")
    for name in ("men_bts.csv.gz", "men_random.csv.gz"):
        put(shop, f"open_bandit/{name}", shared("data", "open_bandit", name).read_bytes())
    report = shop.run()
    assert report.is_ok and not report.ingest.rows_rejected, report.summary()
    assert shop.rows("""
        select s.ranker, count(*), count(*) filter (i.is_clicked), list_sort(list(distinct i.position))
        from fct_serp s join fct_impression i using (serp_id) group by all order by all""") == [
        ("bts", 10_000, 69, [1, 2, 3]),
        ("random", 10_000, 46, [1, 2, 3]),
    ]
    assert stored(shop, "impressions", "distinct if(file like '%random%', round(1 / propensity, 6), 34)") == [34]
