"""Parsing a metric's name: `ndcg@10`, `rbp(p=0.8)`, and the forms of trec_eval and ir_measures."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.metrics.ranking.measures import MEASURES, Measure
from serpmart.metrics.ranking.scoring import Choice

DEFAULT_METRICS = ("ndcg@10", "map", "mrr", "precision@10", "recall@100", "judged@10")

_CUTOFFS = r"(?P<cutoffs>\d{1,9}(?:,\d{1,9})*)"
_FORMS = (
    re.compile(rf"(?P<name>\w+?)(?:\((?P<options>[^()]*)\))?(?:[@._]{_CUTOFFS})?"),
    re.compile(rf"(?P<name>\w+)@{_CUTOFFS}\((?P<options>[^()]*)\)"),
    re.compile(r"(?P<name>\w+)[._](?P<options>[a-z]+=.*)(?P<cutoffs>)"),
)
_BY_NAME = {
    name.lower(): measure
    for measure in MEASURES.values()
    for name in (measure.name, measure.trec_name, measure.trec_cut_name, *measure.aliases)
    if name
}
# What trec_eval reports for these names when no cutoff is given.
_USUAL_CUTOFFS = dict.fromkeys(("p", "ndcg_cut", "map_cut"), "5,10,15,20,30,100,200,500,1000") | {"unj": "5,10,20"}
_VARIETY_NAMES = ("coverage", "novelty", "diversity", "gini")
_VARIETY = re.compile(rf"(?P<name>{'|'.join(_VARIETY_NAMES)}|ild)(?:@{_CUTOFFS})?", re.IGNORECASE)


@dataclass(frozen=True)
class VarietyChoice:
    """A measure of a whole run, which `offline.variety` computes."""

    name: str
    k: int


def parse_all(names: Iterable[str]) -> dict[str, Choice | VarietyChoice]:
    """As `parse_metrics`, with the measures of a whole run too."""
    choices: dict[str, Choice | VarietyChoice] = {}
    for text in map(str.strip, names):
        if not (match := _VARIETY.fullmatch(text)):
            choices |= _parse(text)
            continue
        cutoffs, name = [int(k) for k in (match["cutoffs"] or "0").split(",")], match["name"]
        if 0 in cutoffs:
            raise UsageError(f"'{text}' needs a cutoff of 1 or more, as in {name}@10.")
        choices |= {f"{name}@{k}": VarietyChoice(name.lower().replace("ild", "diversity"), k) for k in cutoffs}
    return choices


def parse_metrics(names: Iterable[str]) -> dict[str, Choice]:
    """Map each name, as typed, to its choice. A name with several cutoffs, such as `P.5,10`, gives one for each."""
    return {label: choice for name in names for label, choice in _parse(name.strip()).items()}


def trec_label(label: str, choice: Choice) -> str:
    """The name that trec_eval prints, where it has the measure."""
    measure = choice.measure
    if choice.min_grade is not None or choice.parameter != _default(measure):
        return label
    if choice.k is None:
        return measure.trec_name or label
    return f"{measure.trec_cut_name}_{choice.k}" if measure.trec_cut_name else label


def _parse(text: str) -> dict[str, Choice]:
    match = next(filter(None, (form.fullmatch(text.replace(" ", "")) for form in _FORMS)), None)
    if not match:
        raise UsageError(f"'{text}' is not a metric. Write one as in map, ndcg@10 or rbp(p=0.8).")
    name = match["name"].lower()
    if name not in _BY_NAME:
        hint = did_you_mean(name, {*MEASURES, *_VARIETY_NAMES} - {name})
        known = f"{', '.join(MEASURES)}; and for `evaluate` alone, {', '.join(_VARIETY_NAMES)}"
        raise UsageError(f"'{text}' is not a metric.{hint} There are: {known}.")
    measure = _BY_NAME[name]
    options = _options(text, measure, match["options"] or "")
    parameter = options.get(measure.parameter.name, _default(measure)) if measure.parameter else None
    cutoffs = [int(k) for k in (match["cutoffs"] or _USUAL_CUTOFFS.get(name, "")).split(",") if k]
    if cutoffs and not measure.takes_cutoff:
        raise UsageError(f"'{text}': {measure.name} takes no cutoff.")
    if 0 in cutoffs:
        raise UsageError(f"'{text}': a cutoff is 1 or more.")
    if len(cutoffs) < 2:
        return {text: Choice(measure, next(iter(cutoffs), None), parameter, options.get("rel"))}
    stem = match["name"] + (f"({match['options']})" if options else "") + ("@" if "@" in text else ".")
    return {f"{stem}{k}": Choice(measure, k, parameter, options.get("rel")) for k in cutoffs}


def _default(measure: Measure) -> float | None:
    return measure.parameter.default if measure.parameter else None


def _options(text: str, measure: Measure, listed: str) -> dict[str, float]:
    """Parse the options in brackets. `rel` is the minimum relevant grade for this metric alone."""
    parameter = measure.parameter
    known = ["rel", parameter.name] if parameter else ["rel"]
    options = {}
    for option in filter(None, listed.split(",")):
        name, _, given = option.partition("=")
        if name not in known:
            raise UsageError(f"'{text}': {measure.name} has no option '{name}'. It has: {', '.join(known)}.")
        try:
            options[name] = value = float(given)
        except ValueError:
            raise UsageError(f"'{text}': {name} must be a number.") from None
        if name == "rel":
            check_min_grade(value)
        elif parameter and not (math.isfinite(value) and parameter.is_allowed(value)):
            raise UsageError(f"'{text}': {name} must be {parameter.allowed}.")
    return options


def check_min_grade(grade: float) -> None:
    if not 0 <= grade < math.inf:
        raise UsageError(f"The minimum relevant grade must be 0 or more, not {grade:g}.")
