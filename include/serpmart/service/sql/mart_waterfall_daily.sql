with quality as (
    select
        metric_date,
        case table_name when 'searches' then 'searches' else 'clicks' end as flow,
        rows_read, rows_rejected, rows_duplicate, rows_kept, check_type, event_kind, events
    from {{ ref('mart_data_quality_daily', first=first, last=last) }}
    where check_type in ('rows', 'event_type') and table_name in ('searches', 'events')
),

logged as (
    select
        metric_date,
        flow,
        sum(rows_read) as delivered,
        -sum(rows_rejected) as rejected,
        -sum(rows_duplicate) as duplicate,
        case
            when flow = 'clicks' then sum(case when event_kind = 'click' then events else 0 end) - sum(rows_kept)
        end as not_click
    from quality
    group by metric_date, flow
),

logged_steps as (
    {% for step in ("delivered", "rejected", "duplicate", "not_click") %}
        select metric_date, flow, '{{ step }}' as step, '' as surface, {{ step }} as change from logged
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

-- The facts' rows by why they are left out. A row with several reasons is under the first; a counted one has none.
reasons as (
    select
        search_date as metric_date,
        'searches' as flow,
        surface,
        case
            when is_failed then 'failed'
            when is_bot then 'bot'
            when is_superseded then 'typing'
            when serp_id <> first_serp_id then 'later_page'
        end as step
    from {{ ref('fct_serp', first=first, last=last) }}
    union all
    select
        metric_date,
        'clicks' as flow,
        coalesce(surface, '') as surface,
        case when serp_id is null then 'no_search' when not is_counted then 'uncounted_page' end as step
    from {{ ref('fct_interaction', first=first, last=last) }}
    where kind = 'click'
),

fact_steps as (
    select metric_date, flow, step, surface, -count(*) as change from reasons
    group by metric_date, flow, step, surface
),

known_steps as (
    select * from logged_steps
    union all
    select * from fact_steps
),

-- Logs are counted on their own day, and facts on the day of their search. The difference moved between days.
changes as (
    select * from known_steps
    union all
    select metric_date, flow, 'other_day' as step, '' as surface, -sum(change) as change
    from known_steps
    group by metric_date, flow
),

numbers as (
    {% for flow in steps %}
        {% for step in steps[flow] %}
            select '{{ flow }}' as flow, '{{ step }}' as step, {{ loop.index }} as step_number
            {% if not loop.last %}union all{% endif %}
        {% endfor %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select *
from changes
inner join numbers using (flow, step)
where change <> 0 and {{ is_in('metric_date', days) }}
