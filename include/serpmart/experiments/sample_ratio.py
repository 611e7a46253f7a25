"""Checks that the arms have the intended shares of users."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from serpmart.experiments.segments import Segments
from serpmart.experiments.sequential import FAULTS
from serpmart.experiments.verdict import Caveat, Verdict, find_name

# If one arm is this many times another, an undeclared rollout is more likely than a faulty equal split.
_ROLLOUT_RATIO = 2
# An undeclared variant with at most this share of the largest arm's users is taken for a typing mistake.
_STRAY_SHARE = 0.02
# Pearson's χ² needs this many users to be expected in each cell.
_LEAST_EXPECTED = 5


@dataclass(frozen=True)
class SplitCheck:
    chi_squared: float | None = None
    p_value: float | None = None
    # Set where the verdicts are withheld.
    fault: Verdict | None = None
    note: str | None = None
    caveat: Caveat | None = None
    # The segment in which the arms differ.
    segment: str | None = None


def find_strays(users: Mapping[str, int], declared: Iterable[str]) -> list[str]:
    """The tiny variants that the plan doesn't name. The two largest are never strays."""
    by_size = sorted(users, key=lambda name: (-users[name], name))
    # Of several letter cases of a declared name, the largest is the one that is meant.
    spellings = {name.casefold(): name for name in reversed(by_size)}
    named = {spellings.get(name.casefold()) for name in declared}
    return [name for name in by_size[2:] if name not in named and users[name] <= _STRAY_SHARE * users[by_size[0]]]


def as_logged(split: Mapping[str, float], logged: list[str]) -> dict[str, float]:
    """The split, with each variant in the letter case that the logs give it."""
    renamed: dict[str, float] = {}
    for declared, share in split.items():
        free = [name for name in logged if name == declared or name not in (*split, *renamed)]
        renamed[find_name(free, declared) or declared] = share
    return renamed


def check_split(users: Mapping[str, int], split: Mapping[str, float], excluded: int = 0) -> SplitCheck:
    """Pearson's χ² against the declared split, else an equal one. `users` lists declared arms that are empty too."""
    if undeclared := sorted(set(users) - set(split) if split else ()):
        return SplitCheck(None, 0.0, Verdict.SAMPLE_RATIO_MISMATCH, f"The split doesn't name {', '.join(undeclared)}.")
    if not any(users.values()) or len(users) < 2:
        return SplitCheck()
    weights = split or dict.fromkeys(users, 1.0)
    shares = {arm: weight / sum(weights.values()) for arm, weight in weights.items()}
    chi_squared, p_value = _pearson(users, shares)
    if p_value >= FAULTS.alpha:
        return SplitCheck(chi_squared, p_value)
    if not split and max(users.values()) >= _ROLLOUT_RATIO * min(users.values()):
        note = "The arms are far from equal. If that is intended, declare the split in serpmart.yml."
        return SplitCheck(chi_squared, p_value, Verdict.UNDECLARED_SPLIT, note)
    if _fits_with_the_excluded(users, shares, excluded):
        note = (
            f"Leaving out the {excluded:,} users seen in two variants costs a small arm most; with them the split fits."
            " Give each user_id one variant on every device, or use an equal split."
        )
        return SplitCheck(chi_squared, p_value, Verdict.SAMPLE_RATIO_MISMATCH, note, Caveat.UNEVEN_EXCLUSION)
    note = f"The arms' sizes don't fit {'the declared' if split else 'an equal'} split. Check assignment and logging."
    return SplitCheck(chi_squared, p_value, Verdict.SAMPLE_RATIO_MISMATCH, note)


def check_balance(whole: SplitCheck, segments: Segments) -> SplitCheck:
    """Add to a check of the whole split that of each segment: the arms should have the same mix of its values."""
    if whole.fault or not segments:
        return whole
    p_value, name = min(
        (len(segments) * _mix_p_value([[arm.users for arm in arms.values()] for arms in values.values()]), name)
        for name, values in segments.items()
    )
    if p_value >= FAULTS.alpha:
        return whole
    note = (
        f"The arms have different mixes of {name}. Check assignment and logging."
        f" If the variant itself changes {name}, leave it out of the plan's segments."
    )
    fault = Verdict.SAMPLE_RATIO_MISMATCH
    return replace(whole, p_value=p_value, fault=fault, note=note, caveat=Caveat.UNBALANCED, segment=name)


def _mix_p_value(users: list[list[int]]) -> float:
    """The always-valid p-value of Pearson's test of independence. `users` has a row for each value."""
    table = np.array(users)
    table = table[:, table.any(axis=0)]
    if table.size:
        table = table[table.sum(axis=1) * table.sum(axis=0).min() >= _LEAST_EXPECTED * table.sum()]
        table = table[:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    chi_squared = ((table - expected) ** 2 / expected).sum()
    return FAULTS.p_value(chi_squared**0.5, table.sum(), (table.shape[0] - 1) * (table.shape[1] - 1))


def _pearson(users: Mapping[str, float], shares: Mapping[str, float]) -> tuple[float, float]:
    """χ², and a p-value that may be read every day."""
    total = sum(users.values())
    chi_squared = sum((users[arm] - total * share) ** 2 / (total * share) for arm, share in shares.items())
    return chi_squared, FAULTS.p_value(chi_squared**0.5, total, len(users) - 1)


def _fits_with_the_excluded(users: Mapping[str, int], shares: Mapping[str, float], excluded: int) -> bool:
    """Whether the split fits when the users seen in two arms are added back.

    A user who is assigned twice starts in an arm and then leaves it with the chance share * (1 - share).
    """
    if len(set(shares.values())) == 1:
        return False
    leaving = {arm: share * (1 - share) for arm, share in shares.items()}
    restored = {arm: users[arm] + excluded * chance / sum(leaving.values()) for arm, chance in leaving.items()}
    return _pearson(restored, shares)[1] >= FAULTS.alpha
