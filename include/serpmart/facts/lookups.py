"""Small dbt sources that Python computes from the distinct values in the logs, where SQL can't."""

import pandas as pd

from serpmart.base.queries import normalize_query
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.facts.crawlers import crawlers_among
from serpmart.facts.masking import MAY_BE_PERSONAL, mask


def add_lookups(engine: Engine, settings: Settings) -> None:
    """Create `crawler_agents` and `masked_queries`. The engine must have `raw_searches`."""
    agents = engine.frame("select distinct user_agent from raw_searches where user_agent is not null").user_agent
    _add(engine, "crawler_agents", user_agent=crawlers_among(list(agents), settings.definitions))
    masked = _masked_queries(engine, settings.timezone) if settings.privacy.mask_queries else {}
    compared = [mask(normalize_query(text), settings.timezone) for text in masked.values()]
    _add(engine, "masked_queries", typed=list(masked), query_raw=list(masked.values()), query=compared)


def _masked_queries(engine: Engine, timezone: str) -> dict[str, str]:
    """Map each query that has personal data, as typed or once normalised, to its masked text."""
    suspects = engine.frame(f"""
        select query_raw from (select distinct query_raw, query from raw_searches) as queries
        where regexp_extract(query_raw || ' ' || query, '{MAY_BE_PERSONAL}', 0) <> ''""")
    masked: dict[str, str] = {}
    for typed in suspects.query_raw:
        for text in (typed, normalize_query(typed)):
            if (hidden := mask(text, timezone)) != text:
                masked.setdefault(typed, hidden)
    return masked


def _add(engine: Engine, name: str, **columns: list[str]) -> None:
    engine.put(f"{name}_rows", pd.DataFrame(columns, dtype="string"))
    engine.cache(name, f"select * from {name}_rows")
