{{ config(materialized='view') }}

{{ row_counts('searches', ref('stg_searches'), ref('int_repeated_pages')) }}
