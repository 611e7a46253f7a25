"""An alert, or what kept a day from being published, as a plain sentence."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from serpmart.alerts.reading import Alert
from serpmart.alerts.watched import watchable
from serpmart.config import Settings
from serpmart.explain.wording import name, number, pick, quote, segment

_LONGEST_MESSAGE = 600


def check_text(check: Mapping[str, Any], language: str) -> str:
    """Of a row of mart_data_quality_daily. A workspace's own check may have only one text."""
    return (check.get(f"message_{language}") or check["message"] or check["check_name"])[:_LONGEST_MESSAGE]


def missing_text(log: str, day: date, language: str = "en") -> str:
    return pick(
        language,
        f"No {log} logged in the afternoon of {day} or later have reached the inbox.",
        f"{day}の午後以降のログ（{log}）が inbox に届いていません。",
    )


def alert_text(alert: Alert, settings: Settings, language: str = "en") -> str:
    surface, subject = quote(alert.surface, language), quote(alert.subject, language)
    if alert.kind == "blocked_item":
        times = number(alert.value, "count")
        where = pick(language, f"on {surface}", surface)
        if alert.metric == "uncounted_ng_impressions":
            where += pick(language, ", to bots or while users typed", "のボット向けまたは入力途中のページ")
        often = "once" if alert.value == 1 else f"{times} times"
        return pick(
            language, f"Blocked items were shown {often} {where}.", f"{where}でNGアイテムが{times}回表示されました。"
        )
    if alert.kind == "sample_ratio":
        return pick(
            language,
            f"The arms of the experiment {subject} don't have the intended sizes. Check assignment and logging.",
            f"実験{subject}の各群の人数が、意図した割合と合いません。割り当てとログを確認してください。",
        )
    if alert.kind == "offline":
        before, after = number(alert.expected, "score"), number(alert.value, "score")
        return pick(
            language,
            f"Offline {alert.metric} of {subject} fell to {after}, from {before} on {alert.against_date}.",
            f"{subject}のオフライン評価{alert.metric}が、{alert.against_date}の{before}から{after}に下がりました。",
        )
    return _departure(alert, settings, language)


def _departure(alert: Alert, settings: Settings, language: str) -> str:
    # The metric may have been taken out of the settings since.
    metric = watchable(settings).get(alert.metric)
    what, unit = (name(metric, language), metric.unit) if metric else (alert.metric, "score")
    if alert.subject:
        within = segment(alert.subject, language)
        what = pick(language, f"{what} for {within}", f"{within}の{what}")
    if alert.surface:
        surface = quote(alert.surface, language)
        what = pick(language, f"{what} on {surface}", f"{surface}で、{what}")
    value, expected, low, high = (
        number(figure, unit, language)
        for figure in (alert.value, alert.expected, alert.expected_low, alert.expected_high)
    )
    verbs = ("fell", "下がりました") if alert.value < (alert.expected or 0) else ("rose", "上がりました")
    return pick(
        language,
        f"{what} {verbs[0]} to {value}. Expected: {expected} ({low} to {high}).",
        f"{what}が{value}に{verbs[1]}。予測は{expected}（{low}〜{high}）でした。",
    )
