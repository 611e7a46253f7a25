models:
  - name: int_known_kinds
    description: >-
      One row for each day and surface, saying which kinds of event were logged by then, so that the others'
      metrics are NULL and not 0.
