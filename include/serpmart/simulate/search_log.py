"""The search service's log: pages, keystrokes, failures and bots; and the truth behind it."""

import numpy as np
import pandas as pd
import pyarrow as pa

from serpmart.base.days import SECOND
from serpmart.simulate.columns import identity, ids, lists, only, search_ids, times, words
from serpmart.simulate.scenario import Scenario, Scraper, SlowBackend, SlowHour
from serpmart.simulate.serving import INTERLEAVED, PAGE_SIZE, PAGES, RANKERS, Served
from serpmart.simulate.traffic import FILTERED, MISSPELT, PLAIN, RECOMMENDED, SORTED, UNSTOCKED
from serpmart.simulate.vocabulary import CATEGORIES, DEVICES, USER_AGENTS
from serpmart.simulate.world import World

PAGE_INTERVAL = 16 * SECOND
_SPELLINGS = ("text", "untidy", "misspelt", "unstocked", "first_keys", "more_keys")
_FAILED, _FIRST_KEYS, _MORE_KEYS = 7, 8, 9
_SURFACES = ("search", "recommend")
_VARIANTS = ("control", "treatment", "interleaved", None)


def search_log(world: World, served: Served, day: int) -> pa.Table:
    random = world.scenario.random("search log", day)
    search, request, at = _requests(served.searches, random)
    rows = served.searches.iloc[search]
    step, ranker = rows["step"].to_numpy(), rows["ranker"].to_numpy()
    is_slot, is_failed = step == RECOMMENDED, request == _FAILED
    page = np.where(request < PAGES, request, 0)

    def on_page(matrix: np.ndarray) -> np.ndarray:
        return matrix.reshape(-1, PAGES, PAGE_SIZE)[search, page]

    has_list = ~is_slot & ~is_failed
    is_listed = on_page(served.is_shown) & has_list[:, None]
    has_teams = has_list & (ranker == INTERLEAVED)
    in_team = is_listed & has_teams[:, None]
    promotion = on_page(served.promotion)
    has_kinds = (is_listed & (promotion >= 0)).any(axis=1)
    has_kind = is_listed & has_kinds[:, None]
    kinds = ["organic", *(getattr(effect, "kind", None) for effect in world.scenario.effects)]
    spelling = np.select(
        [request == _FIRST_KEYS, request == _MORE_KEYS],
        [_SPELLINGS.index("first_keys"), _SPELLINGS.index("more_keys")],
        _spelling(step, is_untidy=search % 20 == 0),
    )
    people = pa.table(
        {
            "search_id": search_ids(day, search, request),
            "searched_at": times(at),
            **identity(world, rows, day),
            **_description(world, rows, spelling),
            "item_ids": lists(
                words(world.items["item_id"], on_page(served.items)[is_listed]), is_listed.sum(axis=1), has_list
            ),
            "item_kinds": lists(words(kinds, promotion[has_kind] + 1), has_kind.sum(axis=1), has_kinds),
            "seed_item_id": words(world.items["item_id"], world.candidates[rows["query"].to_numpy(), 0], is_slot),
            "total_hits": only(rows["hits"], has_list),
            "page": page + 1,
            "page_size": only(np.full(len(rows), PAGE_SIZE), ~is_slot),
            "filters": words([None, "free_shipping"], (step == FILTERED).astype(int)),
            "sort": words([None, "price_asc"], (step == SORTED).astype(int)),
            "latency_ms": _latency(world.scenario, at, day, random),
            "is_failed": is_failed,
            "user_agent": words(USER_AGENTS, rows["device"].to_numpy()),
            "teams": lists(
                words(_VARIANTS, on_page(served.is_ltr_pick)[in_team].astype(int)), in_team.sum(axis=1), has_teams
            ),
        }
    )
    return pa.concat_tables([people, *_bots(world, day)], promote_options="default")


def impression_log(world: World, served: Served, day: int) -> pa.Table:
    """The recommendation slot's items. `searched_at` only says which night delivers them."""
    search, position = np.nonzero(served.is_shown & (served.searches["step"].to_numpy() == RECOMMENDED)[:, None])
    return pa.table(
        {
            "search_id": search_ids(day, search),
            "position": position + 1,
            "item_id": words(world.items["item_id"], served.items[search, position]),
            "is_viewed": served.is_examined[search, position],
            "propensity": 1 / served.searches["hits"].to_numpy()[search],
            "searched_at": times(served.searches["at"].to_numpy()[search]),
        }
    )


def truth(world: World, served: Served, day: int) -> pa.Table:
    searches = served.searches
    return pa.table(
        {
            "search_id": search_ids(day, np.arange(len(searches))),
            "searched_at": times(searches["at"]),
            "search_date": np.datetime64(world.scenario.first_day) + searches["day"].to_numpy(),
            "user": searches["user"].to_numpy(),
            **_description(world, searches, _spelling(searches["step"].to_numpy(), is_untidy=False)),
            "hits": searches["hits"].to_numpy(),
            "pages": searches["pages"].to_numpy(),
            "click_chance": searches["click_chance"].to_numpy(),  # of any click on the first page
            "first_page_clicks": served.is_clicked[:, :PAGE_SIZE].sum(axis=1),
            "clicks": served.is_clicked.sum(axis=1),  # tracked or not
            "ng_impressions": (served.is_shown & (served.items == world.leaked)).sum(axis=1),
        }
    )


def _requests(searches: pd.DataFrame, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each request's search, number and time."""
    luck = random.random(len(searches))
    is_typed = (luck < 0.08) & (searches["step"].to_numpy() == PLAIN)
    kinds = [(page, searches["pages"].to_numpy() > page, page * PAGE_INTERVAL) for page in range(PAGES)]
    kinds += [
        (_FAILED, luck > 0.995, -2 * SECOND),
        (_FIRST_KEYS, is_typed, -1_600_000),
        (_MORE_KEYS, is_typed, -700_000),
    ]
    search, kind = np.nonzero(np.column_stack([is_made for _, is_made, _ in kinds]))
    numbers, delays = np.array([(number, delay) for number, _, delay in kinds]).T
    return search, numbers[kind], searches["at"].to_numpy()[search] + delays[kind]


def _spelling(step: np.ndarray, is_untidy: np.ndarray | bool) -> np.ndarray:
    wrong = [_SPELLINGS.index("misspelt"), _SPELLINGS.index("unstocked")]
    return np.select([step == MISSPELT, step == UNSTOCKED], wrong, np.where(is_untidy, _SPELLINGS.index("untidy"), 0))


def _description(world: World, rows: pd.DataFrame, spelling: np.ndarray) -> dict[str, pa.Array]:
    step, ranker, experiment = (rows[name].to_numpy() for name in ("step", "ranker", "experiment"))
    texts = pd.concat([world.queries[name] for name in _SPELLINGS])
    names = [getattr(effect, "name", None) for effect in world.scenario.effects]
    return {
        "surface": words(_SURFACES, (step == RECOMMENDED).astype(int)),
        "query": words(texts, spelling * len(world.queries) + rows["query"].to_numpy(), step != RECOMMENDED),
        "device": words(DEVICES, rows["device"].to_numpy()),
        "category": words(CATEGORIES, rows["category"].to_numpy()),
        "ranker": words(RANKERS, ranker),
        "experiment": words(names, experiment, experiment >= 0),
        "variant": words(_VARIANTS, ranker, experiment >= 0),
    }


def _latency(scenario: Scenario, at: np.ndarray, day: int, random: np.random.Generator) -> np.ndarray:
    latency = random.lognormal(np.log(80), 0.45, len(at))
    for today in (day, day + 1):
        for backend in scenario.planted(SlowBackend, today):
            latency[(scenario.start(today) <= at) & (at < scenario.start(today + 1))] *= backend.factor
        for slow in scenario.planted(SlowHour, today):
            latency[(scenario.clock(today, slow.hour) <= at) & (at < scenario.clock(today, slow.hour + 1))] *= (
                slow.factor
            )
    return latency.round(1)


def _bots(world: World, day: int) -> list[pa.Table]:
    """The requests of a crawler with a bot's user agent, and of any scrapers, which have a browser's."""
    scenario = world.scenario
    random = scenario.random("bots", day)
    is_servable = world.servable(day)

    def requests(name: str, count: int, agent: str) -> pa.Table:
        at = random.integers(scenario.start(day), scenario.start(day + 1), count)
        query = random.integers(len(world.queries), size=count)
        is_listed = is_servable[query] & (is_servable[query].cumsum(axis=1) <= PAGE_SIZE)
        items = words(world.items["item_id"], world.candidates[query][is_listed])
        return pa.table(
            {
                "search_id": ids(f"{name}-{day}-", np.arange(count)),
                "searched_at": times(at),
                "client_id": pa.repeat(name, count),
                "surface": pa.repeat("search", count),
                "query": words(world.queries["text"], query),
                "item_ids": lists(items, is_listed.sum(axis=1), np.full(count, True)),
                "total_hits": is_servable[query].sum(axis=1),
                "page": np.full(count, 1),
                "latency_ms": _latency(scenario, at, day, random),
                "is_failed": np.full(count, False),
                "user_agent": pa.repeat(agent, count),
            }
        )

    scrapers = enumerate(scenario.planted(Scraper, day))
    return [
        requests("crawler", random.poisson(0.02 * scenario.searches_per_day), USER_AGENTS[-1]),
        *(requests(f"scraper{number}", scraper.pages, USER_AGENTS[1]) for number, scraper in scrapers),
    ]
