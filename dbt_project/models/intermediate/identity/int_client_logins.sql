{{ config(materialized='view') }}

with logins as {{ inlined() }} (
    {% for rows in ['int_kept_pages', 'int_kept_events'] %}
        select
            local_day,
            client_id,
            user_id,
            at_us,
            {{ loop.index }} as tie_order
        from {{ ref(rows) }}
        where client_id is not null and user_id is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

accounts as (
    select
        local_day,
        client_id,
        user_id,
        min(at_us) as first_us,
        max(at_us) as last_us
    from logins
    group by local_day, client_id, user_id
),

-- A client with over 10 accounts in a day is a kiosk or a constant, and says nothing about who a row's user is.
several_accounts as (
    select
        local_day,
        client_id,
        min(first_us) as first_us,
        count(*) > 10 as is_shared
    from accounts
    group by local_day, client_id
    having count(*) > 1
),

-- With one account, the day's first and last logins give every row the same nearest user as all of them would.
needed as (
    select
        accounts.local_day,
        accounts.client_id,
        accounts.user_id,
        explode({{ array_of(['accounts.first_us', 'accounts.last_us']) }}) as at_us,
        1 as tie_order
    from accounts
    anti join several_accounts as several
        on accounts.client_id = several.client_id and accounts.local_day = several.local_day
    union all
    select logins.*
    from logins
    semi join several_accounts as several
        on logins.client_id = several.client_id and logins.local_day = several.local_day and not several.is_shared
    union all
    select
        local_day,
        client_id,
        null as user_id,
        first_us as at_us,
        1 as tie_order
    from several_accounts
    where is_shared
)

select
    {{ as_date('local_day') }} as built_date,
    *
from needed
