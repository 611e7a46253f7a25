sources:
  - name: workspace
    description: What a stage reads around its days, as views that serpmart makes.
    schema: "{{ target.schema }}"
    tables:
      - {name: raw_searches, description: The stored rows of the search logs.}
      - {name: raw_impressions, description: The stored rows of the impression logs.}
      - {name: raw_events, description: The stored rows of the event logs.}
      - {name: raw_order_events, description: "The same over more days, to find order lines that are sent again."}
      - {name: raw_predictions, description: The stored rows of the prediction logs.}
      - {name: item_parents, description: Each version of a catalogue item that is a variant of another.}
      - {name: crawler_agents, description: The logged user agents that belong to crawlers.}
      - {name: masked_queries, description: "The logged queries that hold personal data, with their masked text."}
