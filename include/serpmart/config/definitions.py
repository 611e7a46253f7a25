"""The settings that decide what counts as a user, a search, a session and a credited event."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from serpmart.base.currencies import SHARED_SIGNS
from serpmart.config.base import Section

_Text = Annotated[str, Field(min_length=1)]
_PLACEHOLDER_IDS = [
    *("guest", "anonymous", "anon", "unknown", "undefined", "default", "null", "nil", "none", "false", "not_set"),
    *("[object Object]", "0", "-1", "0" * 16, "0" * 32, "00000000-0000-0000-0000-000000000000"),
]


class EventKinds(Section):
    click: list[str] = ["click", "tap", "item_click", "click_through", "select_item"]
    """Opening a shown item."""
    action: list[str] = ["like", "comment", "bookmark", "share", "add_to_cart"]
    """Interest in an item short of a conversion."""
    conversion: list[str] = ["purchase", "conversion"]
    """What search is for."""
    refund: list[str] = ["refund"]
    """Money given back for an order."""
    refine: list[str] = ["filter", "sort"]
    """Narrowing or reordering the results."""
    exit: list[str] = ["page_exit", "dwell"]
    """Leaving a clicked item, which gives the click its dwell."""

    def by_type(self) -> dict[str, str]:
        """Event type to kind. A name that the user placed outranks the same name in a default list."""
        kinds = sorted(type(self).model_fields, key=lambda kind: kind in self.model_fields_set)
        return {name.lower(): kind for kind in kinds for name in getattr(self, kind)}

    @model_validator(mode="after")
    def _refuse_two_kinds_for_one_name(self) -> Self:
        kinds = self.by_type()
        for kind in sorted(self.model_fields_set):
            for name in getattr(self, kind):
                if kinds[name.lower()] != kind:
                    raise ValueError(f"'{name}' is listed under both {kind} and {kinds[name.lower()]}.")
        return self


class Definitions(Section):
    placeholder_ids: list[str] = _PLACEHOLDER_IDS
    """User, client, session and order ids that stand for none, in any letter case."""
    bot_agents: list[_Text] = []
    """A user agent that contains one of these, in any letter case, is a bot too."""
    human_agents: list[_Text] = []
    """A user agent that contains one of these is not a bot, whatever else it matches."""
    bot_serps_per_day: int = Field(1000, ge=1)
    """A user with more SERPs than this in a day is a bot on that day."""
    repeat_minutes: float = Field(30, ge=0, le=1440)
    """A page that is logged again this soon, with the same id, request and user, counts once."""
    order_repeat_days: float = Field(7, ge=1, le=90)
    """An order line that is logged again this soon, as by a reloaded receipt, counts once."""
    typing_seconds: float = Field(3, ge=0, le=60)
    """A query edited this soon, with nothing done on its results, was still being typed. 0 turns the rule off."""
    fold_kana: bool = False
    """Compare katakana in queries as hiragana."""
    paging_minutes: float = Field(120, gt=0, le=1440)
    """How long after a first page a later page still belongs to it."""
    session_gap_minutes: float = Field(30, gt=0, le=1440)
    """The idle time that ends a session, where none is logged."""
    attribution_hours: float = Field(24, gt=0, le=720)
    """How long after a SERP an event can be credited to it."""
    clock_skew_minutes: float = Field(5, ge=0, le=60)
    """How long before the SERP that it names an event can be stamped."""
    satisfied_seconds: float = Field(30, gt=0, le=1800)
    """The dwell from which a click is satisfied, and under which a return makes it a short click."""
    infinite_scroll_surfaces: list[str] = []
    """Surfaces that load later pages unasked, so that a later page isn't an act of the user."""
    recommendation_surfaces: list[str] = []
    """Surfaces where nobody types, so that no page is left out as typing. A page with a seed_item_id needs no entry."""
    suggestion_surfaces: list[str] = ["suggestions"]
    """Surfaces whose results are suggested queries, and not items."""
    refund_days: int = Field(90, ge=0, le=730)
    """How long after an order a refund still restates the order's day."""
    currency: _Text | None = None
    """The currency to report revenue in, such as JPY. Needed only if the logs name several."""
    exchange_rates: dict[_Text, PositiveFloat] = {}
    """What one unit of each other currency is worth in `currency`, such as {USD: 150}."""
    cutoffs: list[int] = Field([1, 3, 5, 10, 20], min_length=1, max_length=20)
    """The values of k in the click ranking metrics."""

    @property
    def rates(self) -> dict[str, float]:
        """The rate of each currency or sign. `$` or `¥` means the workspace's own currency, if that is written so."""
        own = [self.currency.upper()] if self.currency else []
        own += [sign for sign, codes in SHARED_SIGNS.items() if set(own) & set(codes)]
        return dict.fromkeys(own, 1.0) | {name.upper(): rate for name, rate in self.exchange_rates.items()}

    @model_validator(mode="after")
    def _refuse_odd_cutoffs(self) -> Self:
        if min(self.cutoffs) < 1 or len(set(self.cutoffs)) < len(self.cutoffs):
            raise ValueError("cutoffs must be different numbers from 1 up.")
        return self

    @model_validator(mode="after")
    def _refuse_rates_without_a_currency(self) -> Self:
        if self.exchange_rates and not self.currency:
            raise ValueError("exchange_rates needs currency, the one that they convert to.")
        return self
