"""The explorer's pages."""

from serpmart.web.content import Page
from serpmart.web.pages import item, items, log, marts, overview, queries, query, systems

PAGES = {
    page.name: page
    for page in (
        Page("report", overview.overview),
        Page("queries", queries.queries),
        Page("query", query.query, under="queries"),
        Page("items", items.items, ignores=("segment", "against")),
        Page("item", item.item, ignores=("segment",), under="items"),
        Page("attribute", items.attribute, ignores=("segment",), under="items"),
        Page("systems", systems.systems, ignores=("segment", "against", "surface")),
        Page("log", log.log, ignores=("segment",)),
        Page("tables", marts.tables, ignores=("segment", "against")),
    )
}
MAIN_MENU = [name for name, page in PAGES.items() if not page.under]
