"""Messages outlive `forget` in a scheduler's logs, so none quotes a file's content."""

import gzip

from tests.ingest.stores import land, put
from tests.ingest.test_selects import write_select

SECRET = "hanako"
TIME = "2026-12-01 10:00"
FILES = {
    "searches/no_header.csv": f"s1,{TIME},{SECRET}\n",
    "searches/no_header_and_a_known_word.csv": f"{SECRET},{TIME},page\n",
    "searches/keys.json": f'{{"{SECRET}@example.com": 1}}\n',
    "searches/open_quote.csv": f'search_id,searched_at\n"{SECRET},x\n' + f"s1,{TIME}\n" * 3,
    "searches/times.csv": "search_id,searched_at\n" + f"s1,{SECRET}\n" * 11,
    "searches/numbers.csv": f"search_id;searched_at;latency_ms\ns1;{TIME};{SECRET} 1.234\n",
    "searches/long_rows.csv": "search_id,searched_at,query,sort\n" + f"s1,{TIME},{SECRET}, jr,\n" * 3,
    "searches/cut.json": f'[{{"query": "{SECRET}',
    "searches/binary": b"\x7fELF\2\1\1\0" + SECRET.encode() + bytes(range(32)),
    "searches/garbage_after.gz": gzip.compress(b"search_id\n") + SECRET.encode(),
    "app/value.csv": f"id,time,q\ns1,{TIME},{SECRET}\n",
    "app/no_header.csv": f"s1,{TIME},q{SECRET}\n",
    "items/unreadable.csv": "item_id,name,updated_at\n" + f"A,{SECRET},{SECRET}\n" * 11,
    "blocklist/no_header.csv": f"{SECRET},recalled\n",
    "blocklist/rounded.csv": f"item_id,reason\n4.90123E+12,{SECRET}\n",
}


def test_no_refusal_or_warning_quotes_a_cell_or_raw_bytes(shop):
    write_select(shop, "select id as search_id, time as searched_at, q::int as page from delivery")
    doubtful = {
        "items/a.csv": f"item_id,price\nA,1\n{SECRET},{SECRET}\n",
        "items/b.csv": f"item_id,price\n{SECRET},2\n",
    }
    for name, content in (FILES | doubtful).items():
        put(shop, name, content)
    report = land(shop)
    assert sorted(message.split()[0].removeprefix("inbox/") for message in report.refused) == sorted(FILES)
    assert (
        "inbox/items/a.csv: price is not a number, so the item has none. Rows kept: 1, from row 2." in report.warnings
    )
    messages = [*report.refused, *report.warnings]
    assert [text for text in messages if SECRET in text or "b'" in text or not text.isprintable()] == []
