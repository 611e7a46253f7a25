models:
  - name: int_search_sequences
    description: >-
      One row for each search of a session with several pages, with its place among that session's searches on its
      surface.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: serp_id, data_type: bigint}
      - {name: is_session_start, data_type: boolean}
      - {name: is_session_clicked, data_type: boolean}
      - {name: is_refined, data_type: boolean}
      - {name: is_refinement, data_type: boolean}
      - {name: is_journey_clicked, data_type: boolean}
      - {name: next_query, data_type: string}
      - {name: is_next_clicked, data_type: boolean}
