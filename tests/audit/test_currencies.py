from datetime import date

import pytest

from tests.audit.chunks import english_in
from tests.support import Shop, at, event, search


def deliver(shop, day, *amounts, kind="purchase"):
    shop.deliver("searches", [search(f"s{day}", at("09:00", day))])
    rows = [
        event(kind, at("09:01", day, n), search_id=f"s{day}", order_id=f"{day}-{n}", revenue=amount, currency=currency)
        for n, (amount, currency) in enumerate(amounts)
    ]
    return shop.deliver("events", rows)


def blocked(shop):
    return dict(shop.rows("select day(metric_date), reason from mart_day_status where status = 'blocked'"))


@pytest.mark.parametrize("chunk_searches", [2, 1000])
def test_only_days_in_the_first_currency_are_published(tmp_path, chunk_searches):
    shop = Shop(tmp_path, resources={"chunk_searches": chunk_searches})
    deliver(shop, 1, (100, "USD"), (1, None), (0, "EUR"))
    deliver(shop, 5, (100, "USD"), (15_000, "JPY"))
    deliver(shop, 9, (15_000, "JPY"))
    deliver(shop, 13, (90, "EUR"), kind="refund")
    shop.run()

    reasons = blocked(shop)
    assert set(reasons) == {5, 9, 13}
    assert all(word in reasons[5] for word in ("JPY", "USD", "definitions.currency", "definitions.exchange_rates"))
    assert shop.rows("select revenue from mart_search_period where period = 'month'") == [(101,)]
    failed = "select message_ja from mart_data_quality_daily where not passed and severity = 'block'"
    assert english_in(shop.frame(failed).message_ja) == []


@pytest.mark.parametrize(
    ("amounts", "others"),
    [
        (["¥1,980", "1980円", "¥500", "5 CNY"], {13: "CNY"}),
        (["5 USD", "$5", "5 CAD", "¥500"], {9: "CAD", 13: "¥"}),
    ],
)
def test_a_shared_sign_and_one_of_its_codes_are_one_currency(shop, amounts, others):
    for day, amount in zip((1, 5, 9, 13), amounts, strict=True):
        deliver(shop, day, (amount, None))
    shop.run()
    assert {day: reason.split("refunds in ")[1].split(",")[0] for day, reason in blocked(shop).items()} == others


def test_earlier_logs_that_arrive_later_bring_no_second_currency(shop):
    deliver(shop, 9, (100, "USD"))
    assert shop.run().is_ok
    deliver(shop, 1, (15_000, "JPY"))
    deliver(shop, 5, (10, "EUR"))
    shop.run()
    assert set(blocked(shop)) == {1, 5}

    shop.configure(definitions={"currency": "USD", "exchange_rates": {"JPY": 0.01}})
    shop.run()
    assert set(blocked(shop)) == {5}
    assert shop.rows("select metric_date, revenue from mart_search_daily order by 1") == [
        (date(2026, 12, 1), 150),
        (date(2026, 12, 9), 100),
    ]
