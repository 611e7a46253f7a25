models:
  - name: int_continuing_pages
    description: >-
      One row for each page that continues a session, with when that began. Any other page begins its own.

unit_tests:
  - name: a_chain_of_activity_is_cut_after_a_day_and_then_at_midnight
    model: int_continuing_pages
    given:
      - input: ref('int_pages')
        rows: []
      - input: ref('int_timeline')
        format: csv
        rows: |
          user_key,row_key,at_us,is_serp,is_after_gap
          7,1,1000,true,true
          7,2,86400000999,true,false
          7,3,86400001000,true,false
          7,4,172800000005,true,false
    expect:
      format: csv
      rows: |
        serp_id,session_us
        2,1000
        3,86400001000
        4,172800000000
