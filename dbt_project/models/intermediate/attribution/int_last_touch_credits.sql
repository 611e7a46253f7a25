{% set event_columns = 'events.event_key, events.event_id, events.kind_order, events.at_us' %}
{# An action can inherit its page from an earlier action; each round follows that chain one link further. #}
{% set rounds = 3 %}

with seekers as (
    select *
    from {{ ref('int_search_id_credits') }}
    where search_id is null and kind in ('action', 'conversion') and user_id is not null and item_id is not null
),

probes as (
    select
        {{ event_columns }},
        events.kind,
        events.user_id,
        events.item_id
    from seekers as events
    union all
    select
        {{ event_columns }},
        events.kind,
        events.user_id,
        events.parent_item_id as item_id
    from seekers as events
    where events.parent_item_id is not null
),

touches_0 as (
    select
        {{ event_columns }},
        events.user_id,
        events.item_id,
        coalesce(events.named_serp_id, showing.serp_id) as serp_id,
        coalesce(events.named_serp_us, showing.serp_us) as serp_us
    from {{ ref('int_search_id_credits') }} as events
    semi join probes on events.user_id = probes.user_id and events.item_id = probes.item_id
    left join {{ ref('int_shown_credits') }} as showing
        on events.event_key = showing.event_key and events.kind = 'click'
    where events.kind in ('click', 'action') and coalesce(events.named_serp_id, showing.serp_id) is not null
),

{% for round in range(1, rounds + 1) %}
    actions_{{ round }} as (
        select
            {{ event_columns }},
            events.user_id,
            events.item_id,
            coalesce(touched.serp_id, showing.serp_id) as serp_id,
            coalesce(touched.serp_us, showing.serp_us) as serp_us,
            touched.serp_id is not null as is_touched
        from seekers as events
        left join (
            {{ last_touch("(select * from probes where kind = 'action')", 'touches_' ~ (round - 1)) }}
        ) as touched on events.event_key = touched.event_key
        left join {{ ref('int_shown_credits') }} as showing on events.event_key = showing.event_key
        where events.kind = 'action' and coalesce(touched.serp_id, showing.serp_id) is not null
    ),

    touches_{{ round }} as (
        select * from touches_0
        union all
        select
            {{ event_columns }},
            events.user_id,
            events.item_id,
            events.serp_id,
            events.serp_us
        from actions_{{ round }} as events
    ),
{% endfor %}

conversions as (
    {{ last_touch("(select * from probes where kind = 'conversion')", 'touches_' ~ rounds) }}
)

select
    event_key,
    serp_id,
    serp_us
from actions_{{ rounds }}
where is_touched
union all
select
    event_key,
    serp_id,
    serp_us
from conversions
