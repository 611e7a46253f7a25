-- The counted pages of items that the ranker ordered. A page with a sort that the user chose is left out.
select
    serp_id,
    search_date,
    surface,
    query,
    ranker,
    page,
    filters,
    shown_items,
    is_zero_hit
from {{ ref('fct_serp') }}
where
    is_counted and not {{ is_in('surface', settings.definitions.suggestion_surfaces) }}
    and ("sort" is null or {{ is_in('lower("sort")', settings.offline.relevance_sorts | map('lower')) }})
