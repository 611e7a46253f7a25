"""Guessing which of serpmart's columns, or which kind of event, a user's name stands for."""

import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher

from serpmart.readers.content import fold

_TIME = "timestamp ts time datetime event_time event_timestamp logged_at created_at date 日時 時刻"
# Usual names for each column, the likeliest first.
_USUAL_NAMES = {
    "search_id": "query_id request_id req_id qid serp_id search_request_id 検索ID",
    "searched_at": f"search_time query_time requested_at 検索日時 {_TIME}",
    "occurred_at": f"event_at clicked_at 発生日時 {_TIME}",
    "shown_at": _TIME,
    "predicted_at": _TIME,
    "timestamp": _TIME,
    "user_id": "user uid member_id customer_id account_id login_id 会員ID ユーザーID 会員番号",
    "client_id": "anonymous_id visitor_id device_id cookie_id browser_id user_pseudo_id user_token cid",
    "session_id": "session sid visit_id セッションID",
    "query": "q keyword keywords search_term search_query query_text user_query term kw 検索語 キーワード",
    "item_ids": "results result_ids items product_ids doc_ids skus hits object_ids 検索結果",
    "item_id": "product_id sku item doc_id object_id product_code item_code 商品ID 商品コード 商品番号",
    "total_hits": "hits total num_found nb_hits hit_count result_count num_results total_results total_count ヒット数",
    "page": "page_no page_num page_number page_index p ページ ページ番号",
    "page_size": "per_page hits_per_page limit size",
    "offset": "start from",
    "filters": "facets refinements 絞り込み",
    "sort": "sort_by order_by sort_order 並び順",
    "surface": "placement widget",
    "latency_ms": "latency took took_ms duration_ms elapsed_ms response_time_ms response_ms qtime",
    "is_failed": "failed is_error",
    "user_agent": "ua http_user_agent agent",
    "ranker": "algorithm ranking_model",
    "experiment": "experiment_id experiment_name ab_test test_name exp",
    "variant": "arm bucket variation variant_name ab_group test_group",
    "type": "event event_name event_type action action_name kind 種別 イベント",
    "position": "rank pos ordinal 順位 表示順",
    "dwell_ms": "dwell_time_ms time_on_page_ms",
    "order_id": "transaction_id order order_no order_number purchase_id 注文ID 注文番号",
    "quantity": "qty units 数量 個数",
    "revenue": "line_total amount subtotal sales price unit_price 金額 売上 単価",
    "currency": "currency_code 通貨",
    "category": "category_name genre product_type カテゴリ カテゴリー",
    "price": "unit_price sale_price 価格 単価",
    "parent_item_id": "parent_id parent_sku item_group_id",
}
_LEAST_SIMILARITY = 0.85
_NOT_AN_ACT = re.compile(r"remov|delet|cancel|fail|start|begin|view|(^|[^a-z])un[a-z]|削除|取消")
_KINDS = {
    "refund": "refund|return|返品|返金",
    "action": "cart|basket|bag|wish|favou?rite|like|bookmark|share|カート|お気に入り",
    "conversion": "purchas|order|buy|bought|transaction|convers|checkout.?(complete|success)|購入|注文",
    "refine": "filter|sort|facet|絞り込み|並び替え",
    "click": "click|tap|select|クリック|タップ",
}


def likely_columns(theirs: Mapping[str, Collection[str]]) -> dict[str, str]:
    """Match the user's columns with ours, each at most once. `theirs` has the columns of ours that each could fill."""
    scores = sorted((-_likeness(name, ours), name, ours) for name, fitting in theirs.items() for ours in fitting)
    matches: dict[str, str] = {}
    for score, name, ours in scores:
        if score and name not in matches and ours not in matches.values():
            matches[name] = ours
    return matches


def likely_kind(event_name: str) -> str | None:
    if _NOT_AN_ACT.search(event_name):
        return None
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, event_name)), None)


def _likeness(name: str, ours: str) -> float:
    """From 0 to 1. A nested name such as `member.id` is tried whole, and without its first steps."""
    steps = name.split(".")
    endings = [fold("".join(steps[start:])) for start in range(len(steps))]
    if "*" in steps:  # the ids within a list of objects, such as results.*.sku
        is_id = fold(steps[-1]) in ("id", "itemid", *map(fold, _USUAL_NAMES["item_id"].split()))
        return 0.9 * (is_id and ours in ("item_ids", "item_id"))
    usual = list(map(fold, [ours, *_USUAL_NAMES.get(ours, "").split()]))
    scores = [1 - usual.index(ending) / 100 - n / 1000 for n, ending in enumerate(endings) if ending in usual]
    similarity = SequenceMatcher(None, endings[0], usual[0]).ratio()
    is_own_id = name.lower() == "id" and ours in ("search_id", "item_id")
    return max([*scores, 0.8 * similarity * (similarity >= _LEAST_SIMILARITY), 0.1 * is_own_id])
