models:
  - name: stg_masked_queries
    description: >-
      One row for each typed query that holds personal data, with its masked forms.
