{# In order of preference: the user's own pages before anyone's, and those that showed the item before the others. #}
{% set ways = [('own', 'showings'), ('own', 'candidates'), ('any', 'showings'), ('any', 'candidates')] %}
{% set of_shared_ids = 'user_id is not null and search_id in (select search_id from shared_ids)' %}

with undecided as (
    select
        events.event_key as probe_id,
        events.search_id,
        events.user_id,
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
    from ({{ items_shown_by('candidates', ['serp_id', 'search_id', 'user_id', 'at_us', 'page_order']) }}) as shown
    semi join undecided on shown.search_id = undecided.search_id and shown.item_id = undecided.item_id
),

shared_ids as (
    select search_id
    from candidates
    group by search_id
    having min(coalesce(user_id, '')) <> max(coalesce(user_id, ''))
),

found as (
    {% for whose, pages in ways %}
        {% set only = of_shared_ids if whose == 'own' else 'true' %}
        select
            *,
            {{ loop.index }} as preference
        from ({{ neighbouring_pages(
            '(select * from undecided where ' ~ only ~ ') as undecided',
            '(select * from ' ~ pages ~ ' where ' ~ only ~ ') as pages',
            ['search_id'] + (['user_id'] if whose == 'own' else []) + (['item_id'] if pages == 'showings' else [])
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
        case
            when found.after_us - found.at_us < found.at_us - found.before_us then found.after_us
            else coalesce(found.before_us, found.after_us)
        end as nearest_us
    from found
),

chosen as (
    select
        probe_id as event_key,
        min_by(serp_id, preference) filter (where serp_id is not null) as serp_id,
        coalesce(
            min_by(serp_us, preference) filter (where serp_id is not null),
            min(nearest_us) filter (where preference = {{ ways | length }})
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
