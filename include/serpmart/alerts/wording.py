"""An alert or a concern as a plain sentence."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from serpmart.alerts.reading import Alert
from serpmart.alerts.watched import watchable
from serpmart.base.errors import spell_count
from serpmart.config import Settings
from serpmart.experiments.verdict import Verdict
from serpmart.explain.wording import name, number, pick, quote, segment

_LONGEST_MESSAGE = 600
_WHY_UNJUDGED: dict[str, tuple[str, str]] = {
    Verdict.NO_CONTROL: ("no variant has the control's name", "対照群が見つからない"),
    Verdict.UNDECLARED_SPLIT: ("its uneven split is not declared", "割付比が未設定の"),
    Verdict.UNFAIR_TEAMS: ("its teams are not shown equally", "チームの表示に偏りがある"),
}


def check_text(check: Mapping[str, Any], language: str) -> str:
    """Of a row of mart_data_quality_daily. A workspace's own check may have only one text."""
    return (check.get(f"message_{language}") or check["message"] or check["check_name"])[:_LONGEST_MESSAGE]


def missing_text(log: str, day: date, language: str = "en") -> str:
    return pick(
        language,
        f"No {log} logged in the afternoon of {day} or later have reached the inbox.",
        f"{day}の午後以降のログ（{log}）が inbox に届いていません。",
    )


def stale_text(newest: date, today: date, language: str) -> str:
    age = (today - newest).days
    return pick(
        language,
        f"The newest day is {newest}, {age} days before {today}. Later logs have not arrived, or were not built.",
        f"最新のデータは{newest}（{today}の{age}日前）のものです。以降のログは、届いていないか未集計です。",
    )


def refused_text(folder: str, files: int, language: str) -> str:
    english, japanese = "What it holds is in no figure.", "その内容は数値に含まれていません。"
    if files > 1:
        english = "What they hold is in no figure."
    if folder == "blocklist":
        english, japanese = "Blocked items may be shown unnoticed.", "NGアイテムの表示を見落とすおそれがあります。"
    return pick(
        language,
        f"Refused {spell_count(files, 'file')} in inbox/{folder}. {english} See why with serpmart status.",
        f"inbox/{folder} のファイル{files}件を取り込めませんでした。{japanese}理由は serpmart status で確認できます。",
    )


def harm_text(row: Mapping[str, Any], settings: Settings, language: str) -> str:
    """Of a row of mart_experiment_daily."""
    metric = watchable(settings).get(row["metric"])
    what, unit = (name(metric, language), metric.unit) if metric else (row["metric"], "score")
    if metric and not metric.numerator:
        what = pick(language, f"{what} per user", f"1人あたり{what}")
    experiment, variant = quote(row["experiment"], language), quote(row["variant"], language)
    value, control = number(row["value"], unit, language), number(row["control_value"], unit, language)
    if row["role"] == "guardrail":
        english, japanese = "A guardrail is breached", "ガードレール違反があります"
    else:
        english, japanese = "The primary metric is worse", "主要指標が悪化しています"
    return pick(
        language,
        f"{english} in the experiment {experiment}. {what} is {value} for {variant}, and {control} for the control.",
        f"実験{experiment}で{japanese}。{what}は、対照群の{control}に対して{variant}は{value}です。",
    )


def unjudged_text(experiment: str, verdict: str, language: str) -> str:
    experiment, why = quote(experiment, language), pick(language, *_WHY_UNJUDGED[verdict])
    return pick(
        language,
        f"The experiment {experiment} can't be judged: {why}.",
        f"実験{experiment}は、{why}ため判定できません。",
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
