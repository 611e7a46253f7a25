models:
  - name: int_timeline
    description: >-
      The moments of each user's activity that sessions and short clicks need, which are pages, returns after a
      gap and short clicks.
