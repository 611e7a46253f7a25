-- Each event with its item as it was when the page was served.
with reached as (
    select search_date, surface, events.first_serp_id, kind, events.item_id, parent_item_id, categories
    from {{ ref('counted_events') }} as events
    inner join {{ ref('served_pages') }} as pages on events.serp_id = pages.serp_id
    left join {{ ref('ref_items') }} as items
        on events.item_id = items.item_id and served_us >= valid_from_us and served_us < valid_to_us
),

-- A target that lists only categories is unknown on a day without a catalogue.
days as (
    select *, metric_date in (select metric_date from {{ ref('day_catalogue') }}) as has_catalogue
    from {{ ref('known_by_item_id') }}
),

totals as (
    {% for name in targets %}
        {% set target = targets[name] %}
        {% set is_known = 'true' if target.items else 'has_catalogue' %}
        select
            days.metric_date,
            days.surface,
            {{ literal(name) }} as target,
            searches,
            case
                when {{ is_known }} and coalesce(item_views, actions, conversions) is not null
                    then coalesce(reached_searches, 0)
            end as target_searches,
            case
                when {{ is_known }} and conversions is not null
                    then coalesce(converted_searches, 0)
            end as target_converted_searches
        from days
        left join (
            select
                search_date,
                surface,
                count(distinct first_serp_id) as reached_searches,
                count(distinct first_serp_id) filter (where kind = 'conversion') as converted_searches
            from reached
            where
                {{ is_in('item_id', target.items) }}
                or {{ is_in('parent_item_id', target.items) }}
                {% for category in target.categories %}
                    or array_contains(categories, lower({{ literal(category) }}))
                {% endfor %}
            group by search_date, surface
        ) as led on days.metric_date = led.search_date and days.surface = led.surface
        {% if not loop.last %}
    union all
    {% endif %}
    {% endfor %}
)

select *, {{ ratios(columns) }} from totals
