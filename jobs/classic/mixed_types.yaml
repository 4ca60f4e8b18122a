# yaml-language-server: $schema=../../conf/job.schema.json
# Types 1 and 2 in one table, with inclusive ends. The move on 4 August ends the old row on
# 3 August. The email then changes and is later removed, each time in both rows.
key: [id]
target:
  path: ../../warehouse/mixed_types
snapshots:
  path: data/mixed_types/{date}.csv

columns:
  location: 2
  email: 1
layout:
  time: date
  end: inclusive
