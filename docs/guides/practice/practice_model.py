"""A small recommender: the items that other users had together with this user's own. It writes model.csv."""

import duckdb

duckdb.sql("""
    with
    history as (select distinct user_id, item_id from 'split/train.csv'),
    together as (
        select first.item_id as had, second.item_id, count(*) as users
        from history as first join history as second using (user_id)
        group by all
    ),
    scored as (
        select history.user_id, together.item_id, sum(users) as score
        from history join together on history.item_id = together.had
        where history.user_id in (select user_id from 'split/test.csv')
        group by all
    )
    select user_id, item_id, row_number() over (partition by user_id order by score desc, item_id) as rank
    from scored anti join history using (user_id, item_id)
    qualify rank <= 10
""").write_csv("model.csv")
