# yaml-language-server: $schema=../../conf/job.schema.json
# Type 2 with a Y/N flag and an operation column. Employee 1 gets a raise. Employee 2 goes from
# (AB, 1) to (A, B1), a change that a hash of the concatenated values would miss.
key: [emp_id]
target:
  path: ../../warehouse/hash_and_flag
snapshots:
  path: data/hash_and_flag/{date}.csv

columns:
  role: 2
  sal: 2
  name: untracked
layout:
  surrogate_key: s_key
  valid_from: start_date
  valid_to: end_date
  current_flag: {name: flag, values: [Y, N]}
  operation: operation
