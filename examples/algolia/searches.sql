-- Insights has no event for a search. Log each response to a search with clickAnalytics on, and add its `timestamp`.
select
    logged ->> 'queryID' as search_id,
    logged ->> 'timestamp' as searched_at,
    logged ->> 'authenticatedUserToken' as user_id,
    coalesce(logged ->> 'userToken', url_decode(regexp_extract(logged ->> 'params', '(^|&)userToken=([^&]*)', 2)))
        as client_id,
    logged ->> 'query' as query,
    logged ->> '$.hits[*].objectID' as item_ids,
    logged ->> 'nbHits' as total_hits,
    -- Algolia's pages count from 0.
    try_cast(logged ->> 'page' as int) + 1 as page,
    logged ->> 'hitsPerPage' as page_size,
    logged ->> 'offset' as "offset",
    url_decode(array_to_string(
        regexp_extract_all(logged ->> 'params', '(?:^|&)((?:f|facetF|numericF|tagF)ilters=[^&]+)', 1), '&'
    )) as filters,
    logged ->> 'processingTimeMS' as latency_ms,
    coalesce(logged ->> 'indexUsed', logged ->> 'index') as ranker,
    logged ->> 'abTestID' as experiment,
    logged ->> 'abTestVariantID' as variant
from _rows
-- A request for no hits only asks for facets.
where json_type(logged, 'hits') = 'ARRAY' and (logged ->> 'hitsPerPage') is distinct from '0'
