# yaml-language-server: $schema=../../conf/job.schema.json
# Type 2 with a date range and no flag. Customer 1 moves from NY to TX on 5 August and gets a
# new row. Customer 2 only changes her name, which makes no version.
key: [customer_id]
target:
  path: ../../warehouse/effective_dates
snapshots:
  path: data/effective_dates/{date}.csv

columns:
  state: 2
  name: untracked
layout:
  surrogate_key: customer_key
  valid_from: begin_date
  valid_to: end_date
  current_flag: null
  time: date
