# yaml-language-server: $schema=../../conf/job.schema.json
# Only new members are taken. On the second day SE is new, FR is spelled differently and PT is
# absent: one row is inserted, and nothing else happens.
key: [code]
target:
  path: ../../warehouse/slowly_growing
snapshots:
  path: data/slowly_growing/{date}.csv

type: growing
