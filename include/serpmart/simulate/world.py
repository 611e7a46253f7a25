"""What stays the same from day to day: the items, the queries with their true relevance, and the people."""

import numpy as np
import pandas as pd

from serpmart.base.days import DAY, HOUR
from serpmart.simulate.scenario import Scenario
from serpmart.simulate.vocabulary import BRANDS, CATALOGUE, MODIFIERS, Product

CANDIDATES = 40
"""The most items that a query matches."""
_ITEMS_PER_PRODUCT = 50
_OF_OWN_PRODUCT = 32
_CATEGORIES = list(CATALOGUE.values())
_PRODUCTS = [(number, product) for number, category in enumerate(_CATEGORIES) for product in category.products]


class World:
    """Items, queries and users are frames, referred to by row number. The matrices are query × candidate."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.items = _items(scenario)
        self.queries = _queries(scenario)
        self.users = _users(scenario)

        random = scenario.random("relevance")
        self.candidates = _candidates(self.queries, self.items, random)
        shape = self.candidates.shape
        matched = np.where(self.queries["is_bare"], CANDIDATES, random.integers(7, CANDIDATES + 1, shape[0]))
        self.is_match = np.arange(CANDIDATES) < matched[:, None]
        self.fit = 0.5 * self.per_candidate("quality") + random.normal(0, 0.85, shape)
        self.fit[:, _OF_OWN_PRODUCT:] -= 1.5
        appeal = np.array([category.appeal for category in _CATEGORIES])[self.queries["category"]]
        self.relevance = appeal[:, None] * (0.01 + 0.5 / (1 + np.exp(-2 * (self.fit - 1.3))))
        self.grades = np.digitize(self.fit, [0.3, 0.9, 1.5])
        self._ranking_error = random.normal(0, 1.6, shape)

        old = np.flatnonzero(self.items["created"] < scenario.start(0) - DAY)
        self.leaked = next(item for item in self.candidates[self.queries["demand"].argmax()] if item in old)
        self.blocked = np.union1d(random.choice(old, 11, replace=False), [self.leaked])

    def per_candidate(self, column: str) -> np.ndarray:
        return self.items[column].to_numpy()[self.candidates]

    def scores(self, is_ltr: bool) -> np.ndarray:
        return self.fit + self._ranking_error * (1 - self.scenario.ltr_gain * is_ltr)

    def servable(self, day: int) -> np.ndarray:
        """A new item is served from the day after it is made."""
        is_indexed = self.per_candidate("created") < self.scenario.start(day) - HOUR
        return self.is_match & is_indexed & ~np.isin(self.candidates, self.blocked)


def _items(scenario: Scenario) -> pd.DataFrame:
    random = scenario.random("items")
    product = np.repeat(np.arange(len(_PRODUCTS)), _ITEMS_PER_PRODUCT)
    count = len(product)
    category = np.array([number for number, _ in _PRODUCTS])[product]
    price = np.array([entry.price for entry in _CATEGORIES])[category] * random.lognormal(0, 0.5, count)
    age_days = np.where(random.random(count) < 0.04, -random.uniform(0, 60, count), random.uniform(2, 400, count))
    return pd.DataFrame(
        {
            "item_id": [f"i{number:05}" for number in range(count)],
            "title": [_title(number, _PRODUCTS[kind][1]) for number, kind in enumerate(product)],
            "brand": [BRANDS[number % len(BRANDS)] for number in range(count)],
            "product": product,
            "category": category,
            "price": price.round(-1),
            "seller": random.zipf(1.5, count) % 30,
            "ships_free": random.random(count) < 0.7,
            "has_variant": random.random(count) < 0.1,
            "quality": random.normal(size=count),
            "popularity": random.normal(size=count),
            "created": scenario.start(0) - (age_days * DAY).astype(np.int64),
        }
    )


def _title(number: int, product: Product) -> str:
    name = product.japanese if number % 3 == 0 else product.english
    return f"{BRANDS[number % len(BRANDS)]} {name} {100 + 10 * (number % _ITEMS_PER_PRODUCT)}"


def _spellings(product: Product, modifier: str, is_japanese: bool) -> dict[str, str]:
    if is_japanese:
        text = f"{product.japanese} {modifier}".strip()
        return {
            "text": text,
            "untidy": text.replace(" ", "\u3000") + "\u3000",
            "misspelt": f"{product.reading[:-1]}ｎ {modifier}".strip(),
            "first_keys": product.reading[0],
            "more_keys": product.reading,
        }
    word = product.english
    text = f"{modifier} {word}".strip()
    return {
        "text": text,
        "untidy": text.title() + " ",
        "misspelt": f"{modifier} {word[0]}{word[2]}{word[1]}{word[2:]}".strip(),
        "first_keys": text[:1],
        "more_keys": text[:3],
    }


def _queries(scenario: Scenario) -> pd.DataFrame:
    queries = pd.DataFrame(
        {
            "product": number,
            "category": category,
            "is_bare": rank == 0,
            "demand": (0.6 if is_japanese else 0.4) / (1 + rank) ** 1.5,
            "unstocked": _CATEGORIES[category].unstocked[is_japanese],
            **_spellings(product, modifier[is_japanese], is_japanese),
        }
        for number, (category, product) in enumerate(_PRODUCTS)
        for rank, modifier in enumerate(MODIFIERS)
        for is_japanese in (False, True)
    )
    queries["demand"] *= scenario.random("queries").lognormal(0, 0.8, len(_PRODUCTS))[queries["product"]]
    share = np.array([category.demand for category in _CATEGORIES])[queries["category"]]
    queries["demand"] *= share / queries.groupby("category")["demand"].transform("sum")
    return queries


def _candidates(queries: pd.DataFrame, items: pd.DataFrame, random: np.random.Generator) -> np.ndarray:
    """Mostly items of the product asked for, then a few others of its category."""
    draw = random.random((len(queries), len(items)), dtype=np.float32)
    is_own = queries["product"].to_numpy()[:, None] == items["product"].to_numpy()
    is_near = (queries["category"].to_numpy()[:, None] == items["category"].to_numpy()) & ~is_own
    own = np.argsort(draw - is_own, axis=1)[:, :_OF_OWN_PRODUCT]
    near = np.argsort(draw - is_near, axis=1)[:, : CANDIDATES - _OF_OWN_PRODUCT]
    return np.hstack([own, near])


def _users(scenario: Scenario) -> pd.DataFrame:
    random = scenario.random("users")
    count = 2 * scenario.searches_per_day
    device = random.choice(3, count, p=[0.45, 0.3, 0.25])
    # At most 1.9, so that no chance of a click passes 1 and the position-based model holds exactly.
    propensity = (0.15 + 1.55 * random.beta(1.2, 1.1, count)) * np.array([0.9, 1.1, 1.05])[device]
    return pd.DataFrame(
        {
            "activity": random.lognormal(0, 1.3, count).clip(max=40),
            "propensity": propensity,
            "device": device,
            "is_member": random.random(count) < 0.75,
            "slice": random.random(count),
            "is_treated": random.random(count) < 0.5,
        }
    )
