"""What to simulate: the shop's size and dates, and the effects planted in it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np

from serpmart.base.days import day_start, to_micros


@dataclass(frozen=True)
class Effect:
    days: Sequence[int]
    """The days that it applies to, numbered from 0."""


@dataclass(frozen=True)
class BlockedItemLeak(Effect):
    """One blocked item is shown at the top of the queries that match it."""


@dataclass(frozen=True)
class SlowHour(Effect):
    """Responses take `factor` times as long for one hour of the local clock."""

    hour: int = 14
    factor: float = 8


@dataclass(frozen=True)
class IndexingStall(Effect):
    """Catalogue changes made between two hours of the local clock are indexed only after the second."""

    from_hour: int = 4
    until_hour: int = 20


@dataclass(frozen=True)
class PopularityShift(Effect):
    """The rankers favour best sellers."""

    weight: float = 3


@dataclass(frozen=True)
class Experiment(Effect):
    name: str
    users: tuple[float, float] = (0, 1)
    """The slice of the users that takes part. Give experiments on the same days slices that don't overlap."""


@dataclass(frozen=True)
class ABTest(Experiment):
    """Half of the users (`control`) keep bm25, and half (`treatment`) get ltr."""

    name: str = "ltr_ab"


@dataclass(frozen=True)
class Interleaving(Experiment):
    """Team-draft lists of bm25 (team `control`) and ltr (`treatment`). The variant and ranker are `interleaved`."""

    name: str = "ltr_interleaving"


@dataclass(frozen=True)
class RankerRegression(Effect):
    """One category's results come worst first."""

    category: str = "fashion"


@dataclass(frozen=True)
class ZeroHitBurst(Effect):
    """A share of one category's searches find nothing."""

    category: str = "kitchen"
    share: float = 0.8


@dataclass(frozen=True)
class MixShift(Effect):
    """One category's queries are `factor` times as likely, and no query's rates change. Gifts are seldom clicked."""

    category: str = "gifts"
    factor: float = 10


@dataclass(frozen=True)
class SlowBackend(Effect):
    """Responses take `factor` times as long all day, and a share of the clicks is lost to impatience."""

    factor: float = 4
    click_loss: float = 0.2


@dataclass(frozen=True)
class LostTracking(Effect):
    """One device sends no events."""

    device: str = "app"


@dataclass(frozen=True)
class Scraper(Effect):
    """One user with an ordinary browser's name asks for this many pages."""

    pages: int = 1100


@dataclass(frozen=True)
class PromotedSlots(Effect):
    """The items at these positions of a search have this kind, and are clicked `appeal` times as often."""

    positions: Sequence[int] = (1, 7)
    kind: str = "sponsored"
    appeal: float = 0.4


@dataclass(frozen=True)
class Suggestions(Effect):
    """A share of the queries are first offered five suggestions, and `acceptance` of those lists are clicked."""

    share: float = 0.3
    acceptance: float = 0.6


@dataclass(frozen=True)
class UnloggedRefinements(Effect):
    """Sorting and filtering send no event."""


EffectT = TypeVar("EffectT", bound=Effect)


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    first_day: dt.date = dt.date(2026, 12, 1)
    days: int = 14
    searches_per_day: int = 2000
    """People's searches on the `search` surface, on average over a week."""
    timezone: str = "UTC"
    ltr_gain: float = 0.6
    """The share of bm25's ranking error that ltr doesn't have. At 0 they rank alike, and experiments have no lift."""
    effects: Sequence[Effect] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def date(self, day: int) -> dt.date:
        return self.first_day + dt.timedelta(days=day)

    def settings(self) -> dict[str, Any]:
        return {"timezone": self.timezone, "segments": ["device", "category"]}

    def start(self, day: int) -> int:
        """Microseconds since the epoch, as are all times inside the simulator."""
        return day_start(self.date(day), self.zone)

    def clock(self, day: int, hour: int) -> int:
        return to_micros(dt.datetime.combine(self.date(day), dt.time(), self.zone) + dt.timedelta(hours=hour))

    def random(self, purpose: str, day: int = 0) -> np.random.Generator:
        """A separate random stream for each purpose and day, so that an effect changes nothing else."""
        return np.random.default_rng([self.seed, crc32(purpose.encode()), day])

    def planted(self, kind: type[EffectT], day: int) -> list[EffectT]:
        return [effect for effect in self.effects if isinstance(effect, kind) and day in effect.days]

    def touching(self, kind: type[EffectT], days: np.ndarray) -> list[tuple[EffectT, np.ndarray]]:
        """Each effect of a kind, with a mask of the rows whose day it applies to."""
        return [(effect, np.isin(days, effect.days)) for effect in self.effects if isinstance(effect, kind)]
