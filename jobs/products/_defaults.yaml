# yaml-language-server: $schema=../../conf/job.schema.json
# Shared by the jobs in this folder. A joined job does not get the snapshots.
target:
  path: ../../warehouse/products/{job}
snapshots:
  path: data/{job}/{date}.csv
layout:
  time: date
