"""Whether users fell into the arms as intended."""

from collections.abc import Mapping
from dataclasses import dataclass

from scipy.special import chdtrc

from serpmart.experiments.verdict import FAULT_P_VALUE, Verdict

# Arms this far apart are more often a rollout that nobody declared than an equal split gone wrong.
_LOPSIDED = 2


@dataclass(frozen=True)
class SplitCheck:
    chi_squared: float | None = None
    p_value: float | None = None
    # Set where the verdicts are withheld.
    fault: Verdict | None = None
    note: str | None = None


def check_split(users: Mapping[str, int], split: Mapping[str, float]) -> SplitCheck:
    """Pearson's χ² against the declared split, else an equal one. `users` lists declared arms that are empty too."""
    if strays := sorted(set(users) - set(split) if split else ()):
        return SplitCheck(None, 0.0, Verdict.SAMPLE_RATIO_MISMATCH, f"The split doesn't name {', '.join(strays)}.")
    total = sum(users.values())
    if not total or len(users) < 2:
        return SplitCheck()
    weights = split or dict.fromkeys(users, 1.0)
    expected = {arm: total * weight / sum(weights.values()) for arm, weight in weights.items()}
    chi_squared = sum((users[arm] - count) ** 2 / count for arm, count in expected.items())
    p_value = float(chdtrc(len(users) - 1, chi_squared))
    if p_value >= FAULT_P_VALUE:
        return SplitCheck(chi_squared, p_value)
    if not split and max(users.values()) >= _LOPSIDED * min(users.values()):
        note = "The arms are far from equal. If that is intended, declare the split in serpmart.yml."
        return SplitCheck(chi_squared, p_value, Verdict.UNDECLARED_SPLIT, note)
    note = f"The arms' sizes don't fit {'the declared' if split else 'an equal'} split. Check assignment and logging."
    return SplitCheck(chi_squared, p_value, Verdict.SAMPLE_RATIO_MISMATCH, note)
