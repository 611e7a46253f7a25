models:
  - name: int_logins
    description: >-
      One row for each search or event with no user whose client logged in within 24 hours: the nearest such
      user, or NULL where many accounts share the client.

unit_tests:
  - name: a_client_takes_its_nearest_login
    model: int_logins
    given:
      - input: ref('stg_searches')
        format: csv
        rows: |
          row_id,client_id,user_id,at_us
          1,c,early,0
          2,c,,10
          3,c,,90
          4,c,late,100
          5,c,,90000000000
      - input: ref('stg_events')
        rows: []
      - input: ref('int_repeats')
        rows: []
    expect:
      format: csv
      rows: |
        row_id,user_id
        2,early
        3,late
