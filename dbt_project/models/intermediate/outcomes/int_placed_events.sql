with first_exits as (
    select * from (
        select
            *,
            row_number() over (partition by event_key order by exit_us, exit_id nulls last, exit_key) as exit_number
        from {{ ref('int_click_exits') }}
    ) as numbered
    where exit_number = 1
),

-- Only pages that have an event are held in memory.
pages as (
    select pages.*
    from {{ ref('int_placed_pages') }} as pages
    semi join {{ ref('int_credited_events') }} as events on pages.serp_id = events.serp_id
),

on_pages as (
    select
        credits.*,
        serps.serp_id as page_id,
        serps.first_serp_id,
        serps.search_day,
        serps.surface,
        serps.is_counted,
        serps.start_position,
        serps.shown_items,
        coalesce(serps.search_day, credits.local_day) as metric_day,
        serps.slot_shift + coalesce(slots.item_slot, slots.parent_slot) as listed_position,
        slots.item_slot is null and slots.parent_slot is not null as is_by_parent,
        {{ own_position('credits', 'serps') }} as own_position
    from {{ ref('int_credited_events') }} as credits
    left join pages as serps
        on credits.serp_id = serps.serp_id and credits.at_us < {{ horizon('serps.search_day') }}
    left join {{ ref('int_event_slots') }} as slots on credits.event_key = slots.event_key
    where {{ is_built('serps.search_day') }} or {{ is_built('credits.local_day') }}
)

select
    on_pages.metric_day,
    on_pages.event_key,
    on_pages.event_id,
    on_pages.type,
    on_pages.kind,
    on_pages.at_us,
    on_pages.local_day,
    on_pages.user_id,
    on_pages.search_id,
    on_pages.page_id as serp_id,
    on_pages.first_serp_id,
    on_pages.search_day,
    on_pages.surface,
    on_pages.item_id,
    case
        when on_pages.is_by_parent and on_pages.page_id is not null then on_pages.parent_item_id
    end as shown_parent_id,
    cast(coalesce(on_pages.listed_position, on_pages.own_position) as int) as position,
    on_pages.listed_position is not null or coalesce(
        on_pages.item_id is null and on_pages.own_position - on_pages.start_position <= on_pages.shown_items, false
    ) as is_shown,
    coalesce(on_pages.shown_items > 0, false) as could_be_listed,
    case when on_pages.page_id is null then 'none' else on_pages.attribution end as attribution,
    coalesce(on_pages.is_counted, false) as is_counted,
    case
        when on_pages.kind = 'click'
            then coalesce(
                on_pages.dwell_ms,
                case when exits.exit_us < {{ horizon('on_pages.metric_day') }} then exits.dwell_ms end
            )
    end as dwell_ms,
    case when on_pages.kind = 'click' then short_clicks.event_key is not null end as is_short_click,
    on_pages.at_us - on_pages.named_serp_us as since_serp_us,
    on_pages.order_id,
    on_pages.order_key,
    on_pages.line_id,
    on_pages.quantity,
    on_pages.revenue,
    on_pages.currency
from on_pages
left join first_exits as exits on on_pages.event_key = exits.event_key
left join {{ ref('int_short_clicks') }} as short_clicks on on_pages.event_key = short_clicks.event_key
