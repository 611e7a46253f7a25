models:
  - name: int_repeated_pages
    description: >-
      One row for each stored search that repeats an earlier one.

unit_tests:
  - name: a_page_repeats_only_for_the_same_user_and_request
    model: int_repeated_pages
    given:
      - input: ref('stg_searches')
        format: csv
        rows: |
          row_id,search_id,user_id,page,query,at_us,total_hits,is_failed
          1,s,u,1,hat,0,5,false
          2,s,u,1,hat,1000000,6,false
          3,s,u,2,hat,2000000,5,false
          4,s,v,1,hat,3000000,5,false
          5,s,u,1,hat,9000000000,5,false
      - input: ref('int_reused_search_ids')
        format: sql
        rows: select xxhash64('s') as search_key
    expect:
      format: csv
      rows: |
        row_id,is_conflict
        2,true
