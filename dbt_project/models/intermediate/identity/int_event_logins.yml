models:
  - name: int_event_logins
    description: >-
      One row for each event that takes its user from a login.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}}
    columns:
      - {name: built_date, data_type: date}
      - {name: at_us, data_type: bigint}
      - {name: event_key, data_type: bigint}
      - {name: user_id, data_type: string}
