"""The metrics whose change can be split: sums over searches, and ratios of two sums."""

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config import Settings
from serpmart.marts.click_scores import click_metrics
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Distinct, Ratio, Total

Splittable = Total | Ratio


def splittable_metrics(settings: Settings) -> dict[str, Splittable]:
    ranking = [metric for k in settings.definitions.cutoffs for metric in click_metrics(k)]
    return {m.name: m for m in (*search_metrics(settings), *ranking) if not isinstance(m, Distinct)}


def find_metric(settings: Settings, name: str) -> Splittable:
    known = splittable_metrics(settings)
    if name in known:
        return known[name]
    if any(metric.name == name for metric in search_metrics(settings)):
        raise UsageError(f"{name} is a distinct count, so the parts of its change wouldn't add up. Try searches.")
    if name.startswith("latency"):
        raise UsageError(f"{name} can't be split, as percentiles don't add up. Try mean_latency_ms.")
    at_cutoff = [known_name for known_name in known if known_name.startswith(f"{name}_at_")]
    hint = did_you_mean(name.replace("@", "_at_") + ("_at_10" if at_cutoff else ""), known)
    raise UsageError(f"'{name}' is not a total or a ratio of searches.{hint or ' Try ctr, cvr or zero_hit_rate.'}")
