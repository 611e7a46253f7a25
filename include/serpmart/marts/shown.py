"""What each query showed: the one full pass over the impressions."""

from serpmart.marts.mart import DayContext
from serpmart.marts.outcomes import name_known


def name_shown(context: DayContext) -> None:
    name_known(context)
    context.ref("shown_items")
