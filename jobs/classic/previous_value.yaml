# yaml-language-server: $schema=../../conf/job.schema.json
# Type 3. Employee 101 changes branch and 104 is new. A later change of 101's name leaves the
# previous branch as it is.
key: [emp_id]
target:
  path: ../../warehouse/previous_value
snapshots:
  path: data/previous_value/{date}.csv

type: 1
columns:
  branch: 3
