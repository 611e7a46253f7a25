"""SQL that prepares judgments for the measures, on either engine."""

from collections.abc import Sequence

IS_FRACTION = "grade > 0 and grade % 1 <> 0"


def merged_judgments(labels: str, keys: Sequence[str]) -> str:
    """One grade for each item: the mean of its labels. A negative label counts only if there is no other."""
    columns = ", ".join([*keys, "item_id"])
    return f"""
        select {columns}, coalesce(avg(case when grade >= 0 then grade end), max(grade)) as grade,
            min(grade) <> max(grade) as is_disputed, bool_or({IS_FRACTION}) as has_fraction
        from ({labels}) as labels
        group by {columns}"""


def query_names(labels: str, keys: Sequence[str]) -> str:
    """The names that a run may use for each judged query: its text and its id. A text wins over an equal id."""
    scope = "".join(f"{key}, " for key in keys)
    return f"""
        select {scope}name, coalesce(min(case when name = query then query end), min(query)) as query
        from (
            select {scope}query as name, query from ({labels}) as texts
            union select {scope}query_id, query from ({labels}) as ids where query_id is not null
        ) as names
        group by {scope}name"""
