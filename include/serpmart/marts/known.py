"""The query of the days and surfaces whose shown items are unknown, for the audit."""

from serpmart.marts.queries import queries

UNKNOWN_ITEMS = queries()["unmatched_lists"].template.render(ref=str)
