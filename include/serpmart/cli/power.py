from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.cli.options import WorkspaceFolder

if TYPE_CHECKING:
    from serpmart.experiments.power import Duration

_USUAL_EFFECTS = (0.01, 0.02, 0.05, 0.1, 0.2)


def _share_option(explanation: str) -> Any:
    return typer.Option(parser=_parse_share, metavar="PERCENT", help=explanation)


def _parse_share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share <= 1:
        raise typer.BadParameter(f"'{text}' is not a share above 0 and up to 100%, such as 5% or 0.05.")
    return share


def power(
    folder: WorkspaceFolder = Path(),
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="By default the plan's primary metric.")] = None,
    lift: Annotated[list[float] | None, _share_option("A relative lift to find, such as 5%. Repeatable.")] = None,
    preference: Annotated[list[float] | None, _share_option("An interleaving preference to find. Repeatable.")] = None,
    traffic: Annotated[float | None, _share_option("The share of users in the test. By default all.")] = None,
    surface: Annotated[str | None, typer.Option(metavar="NAME", help="Where the test runs. By default on all.")] = None,
    experiment: Annotated[str | None, typer.Option(metavar="NAME", help="Use this plan of serpmart.yml.")] = None,
) -> None:
    """Print the days that an A/B test or an interleaving test would need, from this workspace's own users."""
    from serpmart.experiments.power import ab_duration, interleaving_duration
    from serpmart.experiments.wording import metric_name
    from serpmart.phrases import Phrases
    from serpmart.pipeline.history import ASSUMED_TASTE, read_history
    from serpmart.workspace import Workspace

    workspace = Workspace.open(folder)
    section, say, share = workspace.settings.experiments, Phrases("en"), traffic or 1
    if experiment is not None and experiment not in section.plans:
        raise UsageError(f"experiments.plans has no '{experiment}'.{did_you_mean(experiment, list(section.plans))}")
    plan = section.defaults if experiment is None else section.plan(experiment)
    plan = plan.model_copy(update={"primary_metric": metric or plan.primary_metric})
    history = read_history(workspace, plan, surface)
    usual, days, measured = sorted({*_USUAL_EFFECTS, plan.effect}), history.days, history.outcome.metric
    cuped = f"CUPED on the {history.past_days} days before" if history.past_days else "no CUPED"
    split = "/".join(f"{weight:g}" for weight in plan.split.values()) or "50/50"

    print(f"Days until a test that is read daily finds the effect 4 times in 5, with {100 * share:g}% of users.")
    print(f"From {history.metric.users[len(days) - 1]:,.0f} users, {days[0]} to {days[-1]}, with {cuped}.")
    print(f"\nA/B test, split {split}: {metric_name(say, measured)}, now {say.amount(history.value, measured.unit)}")
    _print_table("Lift", lift or usual, lambda size: ab_duration(history.metric, size, plan, share), len(days))
    if growth := history.preference:
        print("\nInterleaving, counting the users who click")
        sizes = preference or usual
        _print_table("Preference", sizes, lambda size: interleaving_duration(growth, size, plan, share), len(days))
        if not history.is_taste_measured:
            print(f"Until you have interleaved, users' own preferences are assumed to vary by {ASSUMED_TASTE:.0%}.")


def _print_table(title: str, sizes: Sequence[float], duration: "Callable[[float], Duration | None]", seen: int) -> None:
    from serpmart.experiments.power import MOST_DAYS

    print(f"{title:>10}  {'Days':>8}  {'Users':>11}")
    for size in sizes:
        found = duration(size)
        days, users = (str(found.days), f"{found.users:,}") if found else (f"over {MOST_DAYS}", "")
        remark = f"extrapolated from {seen} days" if found and found.days > seen else ""
        print(f"{100 * size:>9g}%  {days:>8}  {users:>11}  {remark}".rstrip())
