"""Typing, against different requests that are sent together. Each case has a surface and a user of its own."""

import pytest

from tests.support import Shop, at, search

# The seconds between requests, and their queries. Only the last is a search.
TYPED = {
    "backspacing": (0.2, ["hat", "ha", "h", "c", "ca", "cap"]),
    "an emptied box": (0.2, ["ha", "h", None]),
    "keys that arrive together": (0.005, ["s", "sh", "sho"]),
    "a corrected letter": (1, ["shoez", "shoes"]),
    "a word put in front": (0.3, ["shoes", "r shoes", "re shoes", "red shoes"]),
    "a completion": (1, ["sho", "running shoes"]),
    "romaji and candidates": (0.3, ["h", "は", "はs", "はし", "橋", "箸", "端"]),
    "only the conversion": (1, ["とうきょう", "東京"]),
    "unfinished romaji": (1, ["ふとｎ", "布団"]),
    "a long vowel": (1, ["赤 せーたー", "赤 セーター"]),
    "flick input": (0.3, ["か", "く", "くつ", "靴"]),
    "half a card number, pasted": (2, ["411111111111", "shoes"]),
    "hangul": (0.2, ["ㅅ", "사", "삭", "사고", "사과"]),
    "pinyin": (0.2, ["sho", "shou", "shouji", "手机"]),
}
# Each is a search.
REQUESTED = {
    "at one instant": (0, ["boots", "coats", "hats"]),
    "together": (0.02, ["boots", "coats", "hats"]),
    "on scrolling": (1, ["boots", "coats", "hats"]),
    "a word within another": (1, ["men", "women"]),
    "one ending": (1, ["red shoes", "blue shoes"]),
    "one beginning, together": (0.02, ["category:boots", "category:coats"]),
    "japanese": (1, ["靴", "帽子", "セーター", "財布"]),
    "hiragana, together": (0.02, ["おすすめ", "新着"]),
    "then one with no query": (1, ["boots", None]),
}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("typing"))
    rows = [
        search(f"{name} {n}", at("09:00:01", seconds=n * gap), name, query, surface=name)
        for name, (gap, queries) in (TYPED | REQUESTED).items()
        for n, query in enumerate(queries)
    ]
    shop.deliver("searches", rows)
    assert shop.run().is_ok
    return dict(shop.rows("select surface, list(query order by search_id) from fct_search group by surface"))


@pytest.mark.parametrize("name", TYPED)
def test_typing_is_one_search(searched, name):
    assert searched[name] == TYPED[name][1][-1:]


@pytest.mark.parametrize("name", REQUESTED)
def test_carousels_with_queries_are_separate_searches(searched, name):
    assert searched[name] == REQUESTED[name][1]
