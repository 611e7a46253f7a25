models:
  - name: int_logins
    description: >-
      One row for each page or event with no account whose client logged in within 24 hours: the nearest such account,
      or NULL where many accounts share the client. row_key is the serp_id or event_key.

unit_tests:
  - name: a_client_takes_its_nearest_login
    model: int_logins
    given:
      - input: ref('int_kept_pages')
        format: csv
        rows: |
          serp_id,client_id,at_us,local_day
          2,c,10,0
          3,c,90,0
          5,c,90000000000,1
          6,kiosk,20,0
      - input: ref('int_kept_events')
        rows: []
      - input: ref('int_client_logins')
        format: csv
        rows: |
          client_id,user_id,at_us,local_day
          c,early,0,0
          c,late,100,0
          kiosk,,0,0
    expect:
      format: csv
      rows: |
        row_key,user_id
        2,early
        3,late
        6,
