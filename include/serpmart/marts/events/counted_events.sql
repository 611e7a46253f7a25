-- The counted clicks, actions and conversions, each with the item that its page showed.
{% if has_rows(ref('doubtful_places')) %}
    select
        search_date, surface, serp_id, first_serp_id, position, occurred_at, event_id, event_key,
        coalesce(case when is_shown then placed.item_id end, events.item_id) as item_id,
        kind, is_shown, revenue
    from {{ ref('logged_outcomes') }} as events
    left join {{ ref('placed_items') }} as placed using (serp_id, position)
{% else %}
    select * from {{ ref('logged_outcomes') }}
{% endif %}
