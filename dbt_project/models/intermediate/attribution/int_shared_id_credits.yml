models:
  - name: int_shared_id_credits
    description: >-
      One row for each event whose search id is reused, with the page that it means.
