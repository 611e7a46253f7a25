models:
  - name: int_superseded_pages
    description: >-
      One row for each page whose query was still being typed.

unit_tests:
  - name: a_query_edited_at_once_is_typing_unless_something_was_done
    model: int_superseded_pages
    given:
      - input: ref('int_pages')
        format: csv
        rows: |
          serp_id,user_id,surface,page,query,query_raw,at_us,is_failed,masked_key
          1,u,search,1,a,a,0,false,0
          2,u,search,1,ap,ap,1000000,false,0
          3,u,search,1,app,app,2000000,false,0
          4,u,search,1,apple,apple,5000001,false,0
          5,u,search,1,pear,pear,5000002,false,0
      - input: ref('int_timeline')
        format: csv
        rows: |
          row_key,is_in_burst
          1,true
          2,true
          3,true
          4,true
          5,true
      - input: ref('int_credited_events')
        format: csv
        rows: |
          serp_id,kind
          2,click
    expect:
      format: csv
      rows: |
        serp_id
        1
