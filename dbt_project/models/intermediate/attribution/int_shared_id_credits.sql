{# In order of preference: the user's own pages before anyone's, and those that showed the item before the others. #}
{% set ways = [('own', 'showings'), ('own', 'candidates'), ('any', 'showings'), ('any', 'candidates')] %}

with undecided as (
    select
        events.event_key as probe_id,
        shared.search_key,
        shared.has_several_users,
        events.user_id,
        events.item_id,
        events.at_us
    from {{ ref('int_events_to_credit') }} as events
    inner join {{ ref('int_shared_search_ids') }} as shared on {{ key_of('events.search_id') }} = shared.search_key
),

candidates as (
    select
        pages.row_id,
        pages.serp_id,
        shared.search_key,
        shared.has_several_users,
        pages.user_id,
        pages.at_us,
        {{ page_order('pages') }} as page_order
    from {{ ref('int_pages') }} as pages
    inner join {{ ref('int_shared_search_ids') }} as shared on pages.search_key = shared.search_key
),

showings as (
    select shown.*
    from ({{ items_shown_by(
        'candidates', ['serp_id', 'search_key', 'has_several_users', 'user_id', 'at_us', 'page_order']
    ) }}) as shown
    semi join undecided on shown.search_key = undecided.search_key and shown.item_id = undecided.item_id
),

found as (
    {% for whose, pages in ways %}
        {% set only = 'user_id is not null and has_several_users' if whose == 'own' else 'true' %}
        select
            *,
            {{ loop.index }} as preference
        from ({{ neighbouring_pages(
            '(select * from undecided where ' ~ only ~ ') as undecided',
            '(select * from ' ~ pages ~ ' where ' ~ only ~ ') as pages',
            ['search_key'] + (['user_id'] if whose == 'own' else []) + (['item_id'] if pages == 'showings' else [])
        ) }}) as neighbours
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

in_window as (
    select
        found.probe_id,
        found.preference,
        {{ page_in_window('found', 'id') }} as serp_id,
        {{ page_in_window('found', 'us') }} as serp_us,
        found.at_us,
        {{ seen_from('found.at_us', 'found.before_us') }} as before_us,
        {{ seen_from('found.at_us', 'found.after_us') }} as after_us
    from found
),

chosen as (
    select
        probe_id as event_key,
        min_by(serp_id, preference) filter (where serp_id is not null) as serp_id,
        coalesce(
            min_by(serp_us, preference) filter (where serp_id is not null),
            min(
                case when after_us - at_us < at_us - before_us then after_us else coalesce(before_us, after_us) end
            ) filter (where preference = {{ ways | length }})
        ) as serp_us
    from in_window
    group by probe_id
)

select
    chosen.event_key,
    chosen.serp_id,
    chosen.serp_us,
    candidates.user_id
from chosen
left join candidates on chosen.serp_id = candidates.serp_id
