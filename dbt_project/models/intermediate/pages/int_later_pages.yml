models:
  - name: int_later_pages
    description: >-
      One row for each later page that belongs to a counted first page.

unit_tests:
  - name: a_later_page_joins_the_latest_first_page_of_its_query
    model: int_later_pages
    given:
      - input: ref('int_flagged_pages')
        format: csv
        rows: |
          serp_id,search_id,user_id,surface,query,page,at_us,is_counted
          1,a,u,search,hat,1,0,true
          2,b,u,search,hat,1,10,true
          3,c,u,search,cap,1,20,true
          4,d,u,search,hat,2,30,true
          5,e,u,search,hat,3,7200000011,true
      - input: ref('int_pages')
        format: csv
        rows: |
          search_id,user_id,page,local_day
          d,u,2,0
          e,u,3,0
    expect:
      format: csv
      rows: |
        serp_id,first_serp_id
        4,2
