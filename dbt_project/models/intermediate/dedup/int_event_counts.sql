{{ config(materialized='view') }}

{{ row_counts('events', ref('stg_events'), ref('int_repeated_events')) }}
