models:
  - name: int_repeats
    description: >-
      One row for each search or event that repeats an earlier one.

unit_tests:
  - name: a_key_repeats_only_within_its_window
    model: int_repeats
    given:
      - input: ref('stg_searches')
        format: csv
        rows: |
          row_id,search_id,surface,page,query,at_us,total_hits,is_failed
          1,s,search,1,hat,0,5,false
          2,s,search,1,hat,1000000,6,false
          3,s,search,2,hat,2000000,5,false
          4,s,search,1,hat,90000000000,5,false
      - input: ref('int_reused_ids')
        rows: [{search_id: s}]
      - input: ref('int_resent_order_lines')
        rows: []
      - input: ref('stg_events')
        format: csv
        rows: |
          row_id,event_key,fields_key,event_id,type,item_id,at_us
          5,50,5,order,purchase,A,0
          6,60,6,order,purchase,B,0
          7,70,7,,click,A,0
          8,70,7,,click,A,1
    expect:
      format: csv
      rows: |
        row_id,is_conflict
        2,true
        8,false
