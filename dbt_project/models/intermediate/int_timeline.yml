models:
  - name: int_timeline
    description: >-
      The moments of each user's activity that later models need, which are pages, returns after a gap and short
      clicks. A page is in a burst where other activity comes within the typing limit.
