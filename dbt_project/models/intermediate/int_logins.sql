with with_client as (
    select
        row_id,
        client_id,
        user_id,
        at_us,
        local_day,
        0 as tie_order
    from {{ ref('stg_searches') }}
    where client_id is not null
    union all
    select
        row_id,
        client_id,
        user_id,
        at_us,
        local_day,
        1 as tie_order
    from {{ ref('stg_events') }}
    where client_id is not null
),

kept as (
    select with_client.*
    from with_client
    anti join {{ ref('int_repeats') }} as repeats on with_client.row_id = repeats.row_id
    where {{ in_window('with_client.at_us') }}
),

-- A client with this many accounts in a day is a kiosk or a constant, and says nothing about who a row's user is.
shared_clients as (
    select
        client_id,
        local_day
    from kept
    where user_id is not null
    group by client_id, local_day
    having count(*) > 10 and count(distinct user_id) > 10
),

personal as (
    select kept.*
    from kept
    anti join shared_clients on kept.client_id = shared_clients.client_id and kept.local_day = shared_clients.local_day
),

anonymous as (
    select
        *,
        row_id as probe_id
    from personal
    where user_id is null
),

logins as (
    select
        *,
        user_id as target_id
    from personal
    where user_id is not null
),

found as (
    {{ neighbours(
        '(select * from anonymous where client_id in (select client_id from logins)) as probes',
        '(select * from logins where client_id in (select client_id from anonymous)) as targets',
        ['client_id'],
        ['is_probe', 'tie_order', 'user_id']
    ) }}
)

select
    probe_id as row_id,
    case when before_id is null or after_us - at_us < at_us - before_us then after_id else before_id end as user_id
from found
where least(at_us - before_us, after_us - at_us) <= {{ one_day() }}
union all
select
    kept.row_id,
    null as user_id
from kept
semi join shared_clients on kept.client_id = shared_clients.client_id and kept.local_day = shared_clients.local_day
where kept.user_id is null
