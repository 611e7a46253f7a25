"""Team-draft interleaving, for the service that shows the results. It needs only the standard library."""

from collections.abc import Hashable, Iterable
from random import Random
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item", bound=Hashable)


class Interleaved(NamedTuple, Generic[Item]):
    """The list to show and, for each item, the team that picked it. Log them under these names."""

    item_ids: list[Item]
    teams: list[str | None]


def interleave(
    a: Iterable[Item], b: Iterable[Item], seed: int | str | bytes, names: tuple[str, str] = ("a", "b")
) -> Interleaved[Item]:
    """Merge two rankings so that clicks show which is better.

    In each round a coin decides who picks first, and each team takes its best item that isn't shown yet. Once a
    ranking is used up, the rest of the other follows with no team, so that the longer ranking has no advantage.

    The same seed gives the same list in any process. Use the search's id.
    """
    if names[0] == names[1]:
        raise ValueError("The two teams need different names.")
    coin = Random(seed)
    # Reversed, so that `pop` gives a team's best item.
    waiting = {names[0]: list(a)[::-1], names[1]: list(b)[::-1]}
    picked: dict[Item, str | None] = {}

    def best_two(team: str) -> list[Item]:
        """The team's next pick, and its pick if the other team takes that one."""
        ranking = waiting[team]
        best: list[Item] = []
        while ranking and len(best) < 2:
            if (item := ranking.pop()) not in picked and item not in best:
                best.append(item)
        ranking.extend(reversed(best))
        return best

    while True:
        choices = {team: best_two(team) for team in names}
        one, other = choices.values()
        # A round is played only if both teams get an item whichever way the coin falls, so that every position is fair.
        if not one or not other or (one[0] == other[0] and min(len(one), len(other)) < 2):
            break
        for team in names if coin.random() < 0.5 else names[::-1]:
            picked[next(item for item in choices[team] if item not in picked)] = team
    for ranking in waiting.values():
        for item in reversed(ranking):
            picked.setdefault(item, None)
    return Interleaved(list(picked), list(picked.values()))
