select user_agent from {{ source('workspace', 'crawler_agents') }}
