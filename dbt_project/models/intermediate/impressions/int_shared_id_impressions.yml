models:
  - name: int_shared_id_impressions
    description: >-
      One row for each logged impression whose search id several pages have, with the page that it is on.
