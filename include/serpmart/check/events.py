"""Whether events mean what their mapping says: their kinds, their searches and items, and their revenue."""

import re
from collections import defaultdict
from collections.abc import Iterator

from serpmart.base.days import MINUTE
from serpmart.check.columns import Columns
from serpmart.check.names import likely_kind
from serpmart.check.results import Finding, Result, format_share
from serpmart.check.trial import Trial
from serpmart.engines.sql import is_in, literal

# A share is judged only if at least this many rows would be expected to match.
_ENOUGH = 10
_ENOUGH_LINES = 3
_PRICE_NAME = re.compile(r"(?i)^(?!.*(total|line)).*(price|単価)")


def of_kind(trial: Trial, kind: str) -> str:
    return is_in("events.type", [name for name, own in trial.settings.events.by_type().items() if own == kind])


def check_names(trial: Trial, result: Result) -> Iterator[Finding]:
    kinds, guessed = trial.settings.events.by_type(), defaultdict(list)
    names = "select type, count(*), count(coalesce(item_id, order_id)) from events group by type order by 2 desc, 1"
    for name, rows, with_item in trial.db.sql(names).fetchall():
        result.event_names.append((name, kinds.get(name), rows))
        # A click on no item is a click on a banner or a menu.
        if name not in kinds and (kind := likely_kind(name)) and (with_item or kind == "refine"):
            guessed[kind].append(name)
    for kind, found in guessed.items():
        known = [name for name, own in kinds.items() if own == kind]
        yield Finding(
            f"Events named {', '.join(found)} have no kind, so no metric counts them. They look like the kind {kind}.",
            {("events", kind): [*known, *found]},
        )
    if result.event_names and not guessed and not any(kind for _, kind, _ in result.event_names):
        yield Finding("No event name has a kind. List your names under `events`, as in {click: [product_tap]}.")


def check_clicks(trial: Trial, columns: Columns, result: Result) -> Iterator[Finding]:
    """Count the clicks that find their search, and those that find their item in its list."""
    folders = [trial.sampled[name] for (name,) in trial.db.sql("select distinct folder from searches").fetchall()]
    if not folders:
        return
    is_click, in_span, reach = of_kind(trial, "click"), _in_sampled_hours(), min(f.share_of_files for f in folders)
    if (share := min(folder.start_share for folder in folders)) < 1:
        in_order = "select coalesce(abs(corr(row_id, at_us)) > 0.9, false) as is_sorted from searches where is_of_start"
        reach *= 1 if trial.one(f"select bool_and(is_sorted) from ({in_order} group by delivery_id)")[0] else share
    trial.db.execute(f"""
        create temp view shown as
        select search_id, unnest(item_ids) as item_id from searches
        union all select search_id, item_id from impressions;
        create temp table clicks as
        select folder, search_id, item_id, search_id in (select search_id from searches) as has_search,
            search_id in (select search_id from shown) as has_list,
            exists (from shown where shown.search_id = events.search_id and shown.item_id in (events.item_id, parent))
                as has_item,
            item_id in (select item_id from shown) or parent in (select item_id from shown) as is_shown
        from events
        left join (select item_id, min(parent_item_id) as parent from items group by item_id) using (item_id)
        where {is_click} and is_of_start and {in_span}""")
    # A click on a variant finds its parent in the list, but a sample of the catalogue has few of the variants.
    knows_parents = (
        not trial.one("select count(parent_item_id) from items")[0] or trial.sampled["items"].start_share == 1
    )
    for folder, clicks, named, found, listed, placed, unnamed, shown in trial.db.sql("""
        select folder, count(*), count(search_id), count(*) filter (has_search),
            count(item_id) filter (has_list), count(*) filter (has_item),
            count(item_id) filter (search_id is null and exists (from shown)),
            count(*) filter (search_id is null and is_shown)
        from clicks group by folder order by folder""").fetchall():
        result.clicks.append(f"inbox/{folder} has {clicks:,} in the hours of the sampled searches.")
        if named:
            result.clicks.append(f"{_share(found, named)} with a search_id find their search.")
            if reach < 0.9:
                result.clicks.append("The sample has only part of those hours' searches, so the true share is higher.")
        if listed:
            result.clicks.append(f"{_share(placed, listed)} on a known list find their item in it.")
        if unnamed:
            result.clicks.append(f"{_share(shown, unnamed)} without a search_id are on an item that was shown.")
        if named * reach >= _ENOUGH and found < named * reach / 2:
            reason = f"inbox/{folder}: only {_share(found, named)} clicks find their search, so search_id is probably"
            yield _other_column(trial, columns, folder, "search_id", "searches", f"{reason} another id.")
        elif knows_parents and (
            (listed >= _ENOUGH and placed < listed / 2) or (unnamed * reach >= _ENOUGH and not shown)
        ):
            reason = f"inbox/{folder}: only {_share(placed + shown, listed + unnamed)} clicks find their item, so"
            yield _other_column(trial, columns, folder, "item_id", "shown", f"{reason} item_id is probably another id.")


def check_revenue(trial: Trial, result: Result) -> Iterator[Finding]:
    """Find revenue that doesn't grow with quantity."""
    for folder, several, as_unit, as_total in trial.db.sql(f"""
        with
            lines as (from events where {of_kind(trial, "conversion")} and revenue > 0),
            prices as (
                select item_id, median(price) as price
                from (select item_id, price from items union all select item_id, revenue from lines where quantity = 1)
                group by item_id
            )
        select folder, count(*), count(*) filter (abs(revenue / price - 1) < 0.1),
            count(*) filter (revenue / price > 0.75 * quantity)
        from lines left join prices using (item_id) where quantity >= 2 group by folder order by folder""").fetchall():
        own = trial.folders[folder]
        if getattr(own.row_reading, "revenue_per", "line") == "unit":
            continue
        uses = (use for mapped in result.mapped if mapped.folder == folder for use in mapped.columns)
        source = next((use.source for use in uses if use.name == "revenue"), "")
        if as_unit >= _ENOUGH_LINES and as_unit > 2 * as_total:
            evidence = f"{as_unit:,} of {several:,} lines of several units have the revenue of one unit"
        elif _PRICE_NAME.match(source) and not as_total:
            evidence = f"it is read from {source}"
        else:
            continue
        text = f"inbox/{folder}: revenue looks like a unit price, not the line's total: {evidence}."
        if own.selects:
            yield Finding(f"{text} Multiply it by the quantity in {own.select_path('events')}.")
        else:
            yield Finding(f"{text} Set revenue_per to unit.", {("inputs", folder, "revenue_per"): "unit"})


def _in_sampled_hours() -> str:
    """The condition that an event is within a run of sampled searches. Earlier and later ones are of other searches."""
    return f"""exists (
        from (select min(at_us) as first_us, max(at_us) as last_us from searches where is_of_start group by delivery_id)
        where events.at_us between first_us and last_us + least((last_us - first_us) // 50, {30 * MINUTE})
            or events.search_id in (select search_id from searches where is_of_start))"""


def _other_column(trial: Trial, columns: Columns, folder: str, ours: str, table: str, reason: str) -> Finding:
    """Suggest the column of the events whose values are those that the searches have, if there is one."""
    input = "ubi" if folder == "ubi" else "events"
    sources = [use.source for one in columns.mapped if one.folder == folder for use in one.columns]
    for (name,) in trial.db.sql(f"""
        select name from own_cells
        where folder = {literal(folder)} and input = '{input}' and not {is_in("name", sources)}
        group by name having count(distinct cell) filter (cell in (select {ours} from {table}))
            > greatest(count(distinct cell) / 2, 2)
        order by count(distinct cell) desc, name limit 1""").fetchall():
        return columns.advice(folder, input, name, ours, f"{reason} The column {name} has the searches' ids.")
    return Finding(f"{reason} Both logs must have the same ids, with the same letter case and leading zeros.")


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({format_share(part / whole)})"
