with undecided as (
    select
        events.event_key as probe_id,
        events.search_id,
        events.item_id,
        events.at_us
    from {{ ref('int_kept_events') }} as events
    semi join {{ ref('int_reused_ids') }} as reused on events.search_id = reused.search_id
),

candidates as (
    select
        pages.row_id,
        pages.serp_id,
        pages.search_id,
        pages.user_id,
        pages.at_us,
        {{ page_order('pages') }} as page_order
    from {{ ref('int_pages') }} as pages
    semi join undecided on pages.search_id = undecided.search_id
),

showings as (
    select shown.*
    from ({{ items_shown_by('candidates', ['serp_id', 'search_id', 'at_us', 'page_order']) }}) as shown
    semi join undecided on shown.search_id = undecided.search_id and shown.item_id = undecided.item_id
),

with_item as (
    {{ neighbouring_pages('undecided', 'showings', ['search_id', 'item_id']) }}
),

any_page as (
    {{ neighbouring_pages('undecided', 'candidates', ['search_id']) }}
),

chosen as (
    select
        any_page.probe_id as event_key,
        coalesce({{ page_in_window('with_item', 'id') }}, {{ page_in_window('any_page', 'id') }}) as serp_id,
        coalesce(
            {{ page_in_window('with_item', 'us') }},
            {{ page_in_window('any_page', 'us') }},
            case
                when any_page.after_us - any_page.at_us < any_page.at_us - any_page.before_us then any_page.after_us
            end,
            any_page.before_us,
            any_page.after_us
        ) as serp_us
    from any_page
    inner join with_item on any_page.probe_id = with_item.probe_id
)

select
    chosen.event_key,
    chosen.serp_id,
    chosen.serp_us,
    candidates.user_id
from chosen
left join candidates on chosen.serp_id = candidates.serp_id
