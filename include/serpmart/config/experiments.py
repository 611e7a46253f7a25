"""The `experiments` section of `serpmart.yml`."""

from datetime import date
from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from serpmart.config.base import Section


class Plan(Section):
    control: str = "control"
    """The variant, or interleaving team, that the others are compared with, in any letter case."""
    split: dict[str, PositiveFloat] = {}
    """The intended split, such as {control: 90, new: 10}, in any letter case. Without one, the arms should be equal."""
    start: date | None = None
    """The first day that counts; else the first on which the experiment is logged, or logged after 28 days without."""
    end: date | None = None
    """The last day that counts; else the 90th."""
    primary_metric: str = "ctr"
    """The metric that decides."""
    guardrails: list[str] = []
    """Metrics that must not get worse, such as [cvr, mean_latency_ms]. error_rate is always one."""
    guard_revenue: bool = True
    """Whether revenue is a guardrail too, where it is logged."""
    segments: list[str] | None = None
    """The segments to check and split the test by; else all. Leave out any that the variant itself changes."""
    effect: float = Field(default=0.05, gt=0)
    """The smallest relative lift worth finding. A test that rules it out is told to stop. 0.05 is 5%."""
    alpha: float = Field(default=0.05, ge=0.0001, le=0.2)
    """The accepted chance of a false verdict."""
    planned_users: int = Field(default=10_000, ge=100)
    """Always-valid intervals are tightest near this many users, and valid at any number. Set it before the start."""
    cuped_days: int = Field(default=14, ge=0, le=90)
    """How many days before the start are used to adjust for each user's usual behaviour. 0 turns CUPED off."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError("end is before start.")
        if len(self.split) == 1:
            raise ValueError("split must name every variant, the control included.")
        return self


class Experiments(Section):
    defaults: Plan = Field(default_factory=Plan)
    """How every experiment found in the logs is read."""
    plans: dict[str, Plan] = {}
    """What differs for one experiment, such as {new_ranker: {control: bm25, primary_metric: cvr}}."""
    policies: dict[str, str] = {}
    """Policies to estimate from logged propensities: SQL for the chance of showing the item, as {uniform: 1 / 34}."""

    def plan(self, experiment: str) -> Plan:
        own = self.plans.get(experiment)
        return self.defaults.model_copy(update=own.model_dump(exclude_unset=True)) if own else self.defaults
