{{ config(materialized='view') }}

{{ row_counts('impressions', ref('int_matched_impressions'), ref('int_repeated_impressions')) }}
