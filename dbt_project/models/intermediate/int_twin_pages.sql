with numbered as (
    select
        searches.row_id,
        row_number() over (
            partition by searches.serp_id
            order by
                searches.at_us,
                {{ joined_fields([
                    'coalesce(searches.user_id, searches.client_id, searches.session_id)',
                    'searches.filters', 'searches.sort', 'searches.user_agent'
                ]) }}
        ) - 1 as twin_number
    from {{ ref('stg_searches') }} as searches
    semi join {{ ref('int_reused_ids') }} as reused on searches.search_id = reused.search_id
    anti join {{ ref('int_repeats') }} as repeats on searches.row_id = repeats.row_id
)

select * from numbered
where twin_number > 0
