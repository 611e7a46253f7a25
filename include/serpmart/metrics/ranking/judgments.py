"""SQL that prepares judgments for the measures, on either engine."""

from collections.abc import Sequence

# Bounds on a score count the unjudged items down to this place. Those below count as irrelevant.
DOUBT_DEPTH = 100
IS_FRACTION = "grade > 0 and grade % 1 <> 0"


def is_partial(zero_share: float, judged_share: float) -> bool:
    """Whether judgments cover only the results that someone looked at, so that an unjudged item's grade is unknown.

    A complete collection lists the relevant items, and says "not relevant" by leaving an item out. Judgments of a
    system's results differ in two ways: many of their grades are 0, or they cover most of that system's top ten.
    """
    return zero_share >= 0.2 or judged_share > 0.5


def merged_judgments(labels: str, keys: Sequence[str]) -> str:
    """One grade for each item: the mean of people's labels, or else of models'. A negative label is the last choice."""
    columns = ", ".join([*keys, "item_id"])
    by_people = "case when not is_model then grade end"
    return f"""
        select {columns},
            coalesce(
                avg(case when grade >= 0 then {by_people} end), avg(case when grade >= 0 then grade end), max(grade)
            ) as grade,
            min({by_people}) <> max({by_people}) as is_disputed, bool_or({IS_FRACTION}) as has_fraction,
            not bool_or(grade >= 0 and not is_model) and max(grade) >= 0 as is_model_grade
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
