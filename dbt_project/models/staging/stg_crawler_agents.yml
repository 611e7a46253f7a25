models:
  - name: stg_crawler_agents
    description: >-
      One row for each logged user agent that belongs to a crawler.
