select distinct filters from {{ ref('fct_search') }}
where filters is not null
