with anonymous as (
    {% for rows, key in [('int_kept_pages', 'serp_id'), ('int_kept_events', 'event_key')] %}
        select
            {{ key }} as probe_id,
            {{ loop.first }} as is_page,
            local_day,
            client_id,
            user_id,
            at_us,
            0 as tie_order
        from {{ ref(rows) }}
        where
            user_id is null and {{ is_built('local_day') }}
            and client_id in (select logins.client_id from {{ ref('int_client_logins') }} as logins)
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

logins as (
    select
        *,
        user_id as target_id,
        false as is_page
    from {{ ref('int_client_logins') }}
    where user_id is not null and client_id in (select anonymous.client_id from anonymous)
),

of_shared_clients as (
    select
        anonymous.probe_id,
        anonymous.is_page,
        anonymous.at_us
    from anonymous
    semi join {{ ref('int_client_logins') }} as shared
        on anonymous.client_id = shared.client_id and anonymous.local_day = shared.local_day and shared.user_id is null
),

found as (
    {{ neighbours('anonymous', 'logins', ['client_id'], ['is_probe', 'tie_order', 'user_id', 'is_page'], ['is_page']) }}
),

named as (
    select
        found.probe_id,
        found.is_page,
        found.at_us,
        case
            when found.after_us - found.at_us < found.at_us - found.before_us then found.after_id
            else coalesce(found.before_id, found.after_id)
        end as user_id
    from found
    anti join of_shared_clients on found.probe_id = of_shared_clients.probe_id
    where least(found.at_us - found.before_us, found.after_us - found.at_us) <= {{ limit('day') }}
    union all
    select
        *,
        null as user_id
    from of_shared_clients
)

select
    is_page,
    at_us,
    probe_id as row_key,
    user_id
from named
