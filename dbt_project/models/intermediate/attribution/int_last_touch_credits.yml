models:
  - name: int_last_touch_credits
    description: >-
      One row for each action or conversion without a search id that takes the page of its user's latest
      credited click or action on the item or its parent.

unit_tests:
  - name: a_conversion_follows_the_latest_touch_on_its_item_or_parent
    model: int_last_touch_credits
    given:
      - input: ref('int_search_id_credits')
        format: csv
        rows: |
          event_key,kind,kind_order,user_id,search_id,item_id,parent_item_id,at_us,named_serp_id,named_serp_us
          1,click,1,u,s1,red,,10,100,0
          2,click,1,u,s2,shirt,,30,200,20
          3,conversion,3,u,,red,shirt,40,,
          4,conversion,3,u,,red,shirt,86400000021,,
      - input: ref('int_shown_credits')
        rows: []
    expect:
      format: csv
      rows: |
        event_key,serp_id
        3,200
