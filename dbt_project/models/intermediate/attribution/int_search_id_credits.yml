models:
  - name: int_search_id_credits
    description: >-
      One row for each event, with the page that its search id names and, where it has no user, that page's. The
      page is NULL where none is within the attribution window, and named_serp_us is then the nearest one's time.
