"""Explanations as plain sentences, in English (`en`) or Japanese (`ja`). The caller escapes them for its medium."""

import unicodedata
from collections.abc import Set

from serpmart.base.tables import Metric
from serpmart.explain.results import QUERY, TOP_CATEGORY, Cause, Companion, Explanation

_LONGEST_QUOTE = 80
_UNITS = {"milliseconds": (" ms", "ミリ秒"), "seconds": (" s", "秒"), "per_second": ("/s", "/秒")}

# fmt: off
_CAUSES = {
    "zero_hits": ("The share of searches that found nothing went from {before} to {after} {where}.",
                  "{where}で、ゼロ件ヒット率が{before}から{after}になりました。"),
    "tracking": ("Tracking seems to have {stopped} {where}: clicks per search went from {before} to {after}.",
                 "{where}で、計測が{stopped}とみられます。検索あたりのクリック数が{before}から{after}になりました。"),
    "latency": ("The mean response time went from {before} to {after} {where}.",
                "{where}で、平均応答時間が{before}から{after}になりました。"),
    "rate": ("{metric} went from {before} to {after} {where}.",
             "{where}で、{metric}が{before}から{after}になりました。"),
    "mix": ("Traffic mix: the share of {what} went from {before} to {after}.",
            "検索の構成が変わりました。{what}の割合が{before}から{after}になりました。"),
    "traffic": ("Searches went from {before} to {after} {where}.",
                "{where}で、検索数が{before}から{after}になりました。"),
}
_SCATTERED_MIX = ("Traffic mix: people searched for other things, across many queries.",
                  "検索の構成が変わりました。多くのクエリで検索数が少しずつ増減しています。")
_COMPANIONS = {
    "zero_hits": ("ratio", "The zero-hit rate went from {before} to {after}.",
                  "ゼロ件ヒット率が{before}から{after}になりました。"),
    "latency": ("milliseconds", "Latency p95 went from {before} to {after}.",
                "応答時間（95パーセンタイル）が{before}から{after}になりました。"),
    "slow_hours": ("milliseconds", "Responses were slow at {subject}: the median went from {before} to {after}.",
                   "{subject}台の応答が遅く、中央値が{before}から{after}になりました。"),
    "errors": ("ratio", "The error rate went from {before} to {after}.", "エラー率が{before}から{after}になりました。"),
    "index_lag": ("seconds", "Index lag p95 went from {before} to {after}.",
                  "インデックス反映遅延（95パーセンタイル）が{before}から{after}になりました。"),
    "ranker_share": ("ratio", "The ranker {subject} served {after} of the searches, against {before}.",
                     "ランカー{subject}の割合が{before}から{after}になりました。"),
    "tracking": ("score", "A tracking gap in {subject}: clicks per search went from {before} to {after}.",
                 "{subject}に計測の欠落があります。検索あたりのクリック数が{before}から{after}になりました。"),
    "unmatched": ("ratio", "The share of clicks that match no search went from {before} to {after}.",
                  "どの検索にも結び付かないクリックの割合が{before}から{after}になりました。"),
}
_PROBLEMS = {
    "zero_hit": ("Finds nothing", "ゼロ件ヒット"),
    "no_click": ("Seldom clicked", "クリックが少ない"),
    "bad_order": ("Badly ordered", "並び順が悪い"),
}
_SEGMENTS_JA = {
    "ranker": "ランカー", "sort": "並び順", "query_band": "クエリの頻度帯", "application": "アプリケーション",
    "device": "デバイス", "category": "カテゴリ", "country": "国",
}
# fmt: on


def pick(language: str, english: str, japanese: str) -> str:
    return japanese if language == "ja" else english


def name(metric: Metric, language: str) -> str:
    return pick(language, metric.name_en, metric.name_ja)


def number(value: float | None, unit: str, language: str = "en") -> str:
    if value is None:
        return "–"
    if unit == "ratio":
        return f"{value:.{2 if 0 < abs(value) < 0.1 else 1}%}"
    size = abs(value)
    digits = 0 if size >= 100 or value == round(value) else 1 if size >= 10 else 2 if size >= 1 else 3
    return f"{value:,.{digits}f}" + pick(language, *_UNITS.get(unit, ("", "")))


def difference(value: float, unit: str, language: str = "en") -> str:
    if unit == "ratio":
        return f"{100 * value:+z.2f}" + pick(language, " pt", "ポイント")
    value = round(value, 9)
    return ("-" if value < 0 else "+") + number(abs(value), unit, language)


def printable(text: str) -> str:
    """Users' text on one short line, without the characters that steer a terminal or turn the line around."""
    text = "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp") else c for c in text)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def quote(text: str, language: str) -> str:
    return pick(language, "“{}”", "「{}」").format(printable(text))


def group(dimension: str, value: str | None, language: str) -> str:
    if value is None:
        return pick(language, "rare queries", "低頻度のクエリ")
    quoted = quote(value, language)
    if dimension == QUERY and not value:
        return pick(language, "searches without a query", "クエリなしの検索")
    if dimension == QUERY:
        return pick(language, f"the query {quoted}", f"クエリ{quoted}")
    if dimension == TOP_CATEGORY:
        return pick(language, f"queries that show {quoted}", f"カテゴリ{quoted}を表示するクエリ")
    return pick(language, f"{dimension} {quoted}", _SEGMENTS_JA.get(dimension, dimension) + quoted)


def culprit(cause: Cause, language: str) -> str:
    """The group of a cause that is not across the board."""
    what = group(cause.dimension or "", cause.group, language)
    return pick(language, f"the new {what}", f"新しい{what}") if cause.is_new else what


def segment(subject: str, language: str) -> str:
    """A segment that is spelled `name=value`."""
    dimension, _, value = subject.partition("=")
    return group(dimension, value, language) if subject else pick(language, "all searches", "検索全体")


def headline(explanation: Explanation, language: str = "en") -> str:
    e, unit = explanation, explanation.metric.unit
    metric, surface = name(e.metric, language), quote(e.surface, language)
    before, after = number(e.before, unit, language), number(e.after, unit, language)
    change = difference(e.change, unit, language)
    text = pick(
        language,
        f"{metric} on {surface} was {after} on {e.day}, against {before} on {e.against} ({change}).",
        f"{surface}の{metric}は、{e.against}の{before}に対して{e.day}は{after}でした（{change}）。",
    )
    return text if e.is_beyond_noise else text + pick(language, " That could be chance.", "誤差の範囲内です。")


def cause(cause: Cause, explanation: Explanation, language: str = "en", withheld: Set[str] = frozenset()) -> str:
    """The `withheld` queries are not quoted."""
    metric = explanation.metric
    is_total = metric.numerator is None
    units = {"zero_hits": "ratio", "tracking": "score", "latency": "milliseconds", "mix": "ratio", "traffic": "count"}
    unit = units.get(cause.kind, metric.unit)
    what = culprit(cause, language) if cause.dimension else pick(language, "", "検索全体")
    if cause.group in withheld:
        what = pick(language, "a query that is not shown, for privacy", "プライバシー保護のため非表示のクエリ")
    has_stopped = (cause.after or 0) < (cause.before or 0)
    templates = _SCATTERED_MIX if cause.kind == "mix" and not cause.dimension else _CAUSES[cause.kind]
    text = pick(language, *templates).format(
        metric=pick(language, "{} per search", "検索あたりの{}").format(name(metric, language))
        if is_total
        else name(metric, language),
        what=what,
        where=pick(language, f"for {what}" if what else "across the board", what),
        stopped=pick(language, *(("stopped", "止まった") if has_stopped else ("resumed", "再開した"))),
        before=number(cause.before, unit, language),
        after=number(cause.after, unit, language),
    )
    effect = difference(cause.effect, metric.unit, language)
    text += pick(
        language,
        f" That is {effect}, or {cause.share:.0%} of the change.",
        f"影響は{effect}で、変化の{cause.share:.0%}に当たります。",
    )
    if cause.is_new:
        text += pick(
            language,
            " The earlier figure is of the searches that it took over.",
            "変化前の値は、置き換わる前の検索のものです。",
        )
    queries = [quote(query, language) for query in cause.queries if query not in withheld]
    if queries:
        text += pick(language, f" Chiefly: {', '.join(queries)}.", f"主なクエリは{''.join(queries)}です。")
    return text


def companion(companion: Companion, language: str = "en") -> str:
    unit, *templates = _COMPANIONS[companion.kind]
    subject = companion.subject
    if companion.kind != "slow_hours":
        subject = segment(subject, language) if companion.kind == "tracking" else quote(subject, language)
    before, after = number(companion.before, unit, language), number(companion.after, unit, language)
    return pick(language, *templates).format(subject=subject, before=before, after=after)


def problem(problem: str, language: str = "en") -> str:
    return pick(language, *_PROBLEMS[problem])
