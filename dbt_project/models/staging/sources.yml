sources:
  - name: workspace
    description: The stored log rows and catalogue versions in a chunk's window, as views that serpmart makes.
    schema: "{{ target.schema }}"
    tables:
      - name: raw_searches
      - name: raw_impressions
      - name: raw_events
      - name: raw_predictions
      - name: ref_items
      - name: crawler_agents
      - name: masked_queries
