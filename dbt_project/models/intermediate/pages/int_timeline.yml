models:
  - name: int_timeline
    description: >-
      One row for each page, each return after a gap and each short click, in a user's activity. A page is in a burst
      where another page comes within the typing limit.
