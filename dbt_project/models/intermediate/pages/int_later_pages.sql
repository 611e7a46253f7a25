{% set of_search = ['surface', 'query', 'seed_item_id', 'filters', 'sort'] %}

-- A later page finds its first page through its user, or else through its search id.
with links as (
    {% for link in ['user_id', 'search_id'] %}
        select
            pages.serp_id,
            pages.page,
            pages.at_us,
            pages.is_counted,
            pages.{{ of_search | join(', pages.') }},
            '{{ link }}' as link_name,
            pages.{{ link }} as link,
            {{ page_order('pages') }} as page_order
        from {{ ref('int_flagged_pages') }} as pages
        semi join (
            select {{ link }} from {{ ref('int_pages') }}
            where page > 1 and {{ is_built('local_day') }}
        ) as later on pages.{{ link }} = later.{{ link }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

later_pages as (
    select
        serp_id as probe_id,
        at_us,
        {{ of_search | join(', ') }},
        link_name,
        link
    from links
    where page > 1
),

first_pages as (
    select * from links
    where page = 1 and is_counted
),

found as (
    {{ neighbouring_pages('later_pages', 'first_pages', ['link_name', 'link'] + of_search, ['link_name']) }}
),

ranked as (
    select
        found.probe_id as serp_id,
        firsts.serp_id as first_serp_id,
        firsts.at_us as search_us,
        firsts.page_size as first_page_size,
        firsts.shown_items as first_length,
        row_number() over (
            partition by found.probe_id order by found.link_name desc
        ) as recency
    from {{ ref('int_flagged_pages') }} as firsts
    inner join found on firsts.serp_id = found.before_id
    where found.at_us - found.before_us <= {{ limit('paging') }}
)

select
    serp_id,
    first_serp_id,
    search_us,
    first_page_size,
    first_length
from ranked
where recency = 1
