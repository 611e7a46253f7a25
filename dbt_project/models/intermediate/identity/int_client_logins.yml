models:
  - name: int_client_logins
    description: >-
      One row for each login that can be the nearest to a row of its client. A client that many accounts share has one
      row for that day, with no user.
