"""`serpmart check`: how a sample of the waiting logs would be read. Nothing is stored."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart.base.errors import format_count
from serpmart.check import events, times
from serpmart.check.columns import Columns
from serpmart.check.results import Finding, Result
from serpmart.check.trial import Sampled, Trial
from serpmart.experiments.verdict import find_name
from serpmart.workspace import Workspace

_SET_TO_0 = re.compile(r"set (inputs\.\w+\.\w+) to 0\b")
_USUAL_CONTROLS = ("baseline", "base", "default", "current", "original", "old", "off", "ctrl", "a", "0")


def check(workspace: Workspace) -> Result:
    with TemporaryDirectory(prefix="serpmart-check-") as scratch:
        trial = Trial(workspace, Path(scratch))
        with closing(trial.db):
            columns = Columns(trial)
            result = Result({name: _describe(one) for name, one in trial.sampled.items()}, columns.mapped)
            for text in trial.messages:
                result.findings.append(Finding(text, {tuple(key.split(".")): 0 for key in _SET_TO_0.findall(text)}))
            result.findings += columns.findings
            result.findings += events.check_names(trial, result)
            result.findings += events.check_clicks(trial, columns, result)
            result.findings += events.check_revenue(trial, result)
            result.findings += times.check_hours(trial, result)
            result.findings += times.check_click_delay(trial)
            result.findings += _check_controls(trial)
    return result


def _describe(sampled: Sampled) -> str:
    if not sampled.files:
        return f"{'the first rows' if sampled.start_share < 1 else 'the rows'} that its source gives"
    state = "waiting" if sampled.is_waiting else "read already; none is waiting"
    latest = f"the last {len(sampled.cuts)} of " * (len(sampled.cuts) < sampled.files)
    return f"{'a sample of ' * (sampled.start_share < 1)}{latest}{format_count(sampled.files, 'file')} {state}"


def _check_controls(trial: Trial) -> Iterator[Finding]:
    for experiment, variants in trial.db.sql("""
        select arm.key, list(distinct arm.value order by arm.value)
        from (select unnest(map_entries(experiments)) as arm from searches where teams is null)
        where arm.value is not null group by 1 having count(distinct arm.value) > 1 order by 1""").fetchall():
        control = trial.settings.experiments.plan(experiment).control
        if not find_name(variants, control):
            likely = next(filter(None, (find_name(variants, name) for name in _USUAL_CONTROLS)), None)
            yield Finding(
                f"The experiment {experiment} has no variant named {control}. "
                f"Set experiments.plans.{experiment}.control to {' or '.join(variants[:10])}.",
                {("experiments", "plans", experiment, "control"): likely} if likely else {},
            )
