with kept as (
    select searches.*
    from {{ ref('stg_searches') }} as searches
    semi join {{ ref('int_reused_search_ids') }} as reused on xxhash64(searches.search_id) = reused.search_key
    anti join {{ ref('int_repeated_pages') }} as repeats on searches.row_id = repeats.row_id
),

numbered as (
    select
        row_id,
        row_number() over (
            partition by serp_id, at_us
            order by {{ joined_fields([logged_user(), 'filters', 'sort', 'user_agent', 'seed_item_id']) }}
        ) - 1 as twin_number
    from kept
)

select * from numbered
where twin_number > 0
