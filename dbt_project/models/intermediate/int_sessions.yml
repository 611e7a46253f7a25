models:
  - name: int_sessions
    description: >-
      One row for each page that has a session.

unit_tests:
  - name: a_chain_of_activity_is_cut_after_a_day_and_then_at_midnight
    model: int_sessions
    given:
      - input: ref('int_pages')
        rows: []
      - input: ref('int_timeline')
        format: csv
        rows: |
          user_id,row_key,at_us,is_serp,is_after_gap
          u,1,1000,true,true
          u,2,86400000999,true,false
          u,3,86400001000,true,false
          u,4,172800000005,true,false
    expect:
      format: csv
      rows: |
        serp_id,session_us
        1,1000
        2,1000
        3,86400001000
        4,172800000000
