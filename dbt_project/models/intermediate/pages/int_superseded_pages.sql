{# As typed: a space after a word is a keystroke too, though the query compares as the same. #}
{% set typed = "coalesce(query_raw, '') || cast(masked_key as string)" %}
{% set next_values = {'at_us': 'at_us', 'typed': typed, 'query': "coalesce(query, '')", 'masked_key': 'masked_key'} %}
{# What an input method may still replace: one character that is no kanji, or text that ends in hiragana. #}
{% set unconverted = '^[^一-鿿]$|[ぁ-ゖ][ーa-zａ-ｚ]*$' %}
{# Requests that are closer than this were sent together. #}
{% set keystroke_us = 100000 %}

with bursts as (
    select pages.*
    from {{ ref('int_pages') }} as pages
    semi join {{ ref('int_timeline') }} as timeline on pages.serp_id = timeline.row_key and timeline.is_in_burst
    where
        {{ limit('typing') }} > 0 and {{ near_built('pages.at_us', back=['paging', 'typing'], ahead=['typing']) }}
        and pages.seed_item_id is null and not {{ is_one_of('pages.surface', var('recommendation_surfaces')) }}
),

followed as (
    select
        serp_id,
        user_id,
        surface,
        at_us,
        page,
        query,
        query_raw,
        masked_key,
        {% for name, value in next_values.items() %}
            {{ skipping_nulls('lead', 'case when not is_failed then ' ~ value ~ ' end') }} over in_order
                as next_{{ name }},
        {% endfor %}
        {{ typed }} as typed
    from bursts
    window in_order as (partition by user_id, surface order by at_us, search_id, page, query nulls first, twin_number)
),

compared as (
    select
        *,
        query is not null and typed <> next_typed
        and next_at_us - at_us <= {{ limit('typing') }} and {{ is_measured('next_at_us - at_us') }} as is_replaced,
        case
            when next_query <> '' and (instr(next_query, query) = 1 or instr(query, next_query) = 1) then true
            -- Masked text can't be compared, and a half-typed card number must be known as typing.
            when masked_key <> 0 or next_masked_key <> 0 or {{ may_start_a_card('query') }} then true
            when next_at_us - at_us < {{ keystroke_us }} then false
            when instr(' ' || next_query, ' ' || left(query, 3)) > 0 then true
            else regexp_extract(query_raw, '{{ unconverted }}', 0) <> ''
        end as is_edited
    from followed
),

judged as (
    select
        serp_id,
        page,
        is_replaced,
        -- While a user types, any text may follow: another candidate of an input method, or a new start.
        bool_or(is_replaced and is_edited) over (
            partition by user_id, surface order by at_us
            range between {{ limit('typing') }} preceding and current row
        ) as is_typing,
        -- Times without seconds can't show typing.
        bool_or({{ has_seconds('at_us') }}) over (
            partition by user_id, surface order by at_us
            range between {{ limit('typing') }} preceding and {{ limit('typing') }} following
        ) as has_seconds
    from compared
),

replaced as (
    select serp_id
    from judged
    where page = 1 and is_replaced and is_typing and has_seconds
),

acted_on as (
    select credits.serp_id
    from {{ ref('int_credited_events') }} as credits
    semi join replaced on credits.serp_id = replaced.serp_id
    where credits.kind is not null
)

select replaced.serp_id
from replaced
anti join acted_on on replaced.serp_id = acted_on.serp_id
