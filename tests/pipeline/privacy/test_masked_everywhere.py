import pytest

from serpmart.alerts import URL_VARIABLE
from serpmart.report import write_report
from tests.pipeline.privacy.scanning import files_holding, in_mirror
from tests.support import at, search
from tests.webhook import set_clock, webhook

TYPED = ["Taro.Yamada@example.com", "０９０－１２３４－５６７８ 注文", "4111 1111 1111 1111", "(415) 555-2671 order"]
PLANTED = [*TYPED, "yamada", "1234-5678", "１２３４", "4111 1111", "555-2671"]
BARCODE = "4901234567894"


@pytest.mark.slow
def test_only_the_raw_rows_hold_what_was_typed(shop, postgres, monkeypatch):
    """So many users type them, and find nothing, that an alert and the work list would quote them."""
    shop.configure(timezone="America/New_York")
    usual = [
        search(f"s{day}-{n}", at("10:00", day), f"u{n}", items="ABC" if n % 20 else "")
        for day in range(1, 16)
        for n in range(200)
    ]
    odd = [
        search(f"t{kind}-{n}", at("11:00", day=15), f"v{kind}-{n}", query, items="")
        for kind, query in enumerate([*TYPED, BARCODE])
        for n in range(30 if kind else 300)
    ]
    typing = [search(f"k{n}", at("12:00", 15, n), "u1", TYPED[0][:n]) for n in range(12, 24)]
    shop.deliver("searches", [*usual, *odd, *typing])
    set_clock(monkeypatch, "2026-12-16T08:00")
    monkeypatch.setenv("SERPMART_POSTGRES_URL", url := postgres.new_database())
    with webhook() as hook:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv(URL_VARIABLE, hook.url)
        assert shop.run().is_ok
    page = write_report(shop.workspace).read_text()

    holding = files_holding(shop.root, PLANTED)
    assert holding
    assert [name for name in holding if not name.startswith(".serpmart/raw/searches/")] == []
    told = " ".join(message["text"] for message in hook.messages).replace("\u200b", "")
    for text in (page, in_mirror(url), told):
        assert "[email]" in text
        assert [planted for planted in PLANTED if planted.lower() in text.lower()] == []
    published = shop.rows("select distinct query from mart_query_daily where query <> 'shoes'")
    assert {query for (query,) in published} == {"[email]", "[phone] 注文", "[card]", "[phone] order", BARCODE}
