"""Which user agents belong to crawlers."""

import re
from collections.abc import Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.config.definitions import Definitions

# RE2 is fast with this many patterns at a time, and slow with the whole list.
_PATTERNS_AT_ONCE = 400
# The name and version of a crawler that is in no list, such as PriceBot/1.0.
_SELF_DECLARED = r"(?i:(bot|crawler|spider)/\d)"
# Apps and back ends send people's searches through HTTP libraries. These libraries are made only for crawling.
_CRAWLING_LIBRARY = re.compile("crawl|scrap|bot|httrack|larbin|colly|mechanize|trafilatura", re.IGNORECASE)
# These patterns of the list also match people: an Android build, three browsers, and a WordPress site's HTTP client.
_PEOPLE = {r"AP3A\.240617\.008", "MetaIAB Facebook", "Fluid", "Sogou", r"WordPress\/"}


def crawlers_among(agents: Sequence[str], definitions: Definitions) -> list[str]:
    """Return the agents that are declared crawlers or match `bot_agents`, except those that match `human_agents`."""
    if not agents:
        return []
    texts = pa.array(agents, pa.string())
    listed = zip(*(pc.match_substring_regex(texts, pattern).to_pylist() for pattern in _patterns()), strict=True)
    return [
        agent
        for agent, matches in zip(agents, listed, strict=True)
        if (any(matches) or _has_any(agent, definitions.bot_agents)) and not _has_any(agent, definitions.human_agents)
    ]


def _has_any(agent: str, parts: list[str]) -> bool:
    return any(part.lower() in agent.lower() for part in parts)


@cache
def _patterns() -> list[str]:
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    patterns = [_SELF_DECLARED] + [
        entry["pattern"]
        for entry in CRAWLER_USER_AGENTS_DATA
        if entry["pattern"] not in _PEOPLE
        if "http-library" not in entry["tags"] or _CRAWLING_LIBRARY.search(entry["pattern"])
    ]
    return ["|".join(patterns[n : n + _PATTERNS_AT_ONCE]) for n in range(0, len(patterns), _PATTERNS_AT_ONCE)]
