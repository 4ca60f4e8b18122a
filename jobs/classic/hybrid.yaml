# yaml-language-server: $schema=../../conf/job.schema.json
# Type 6. Each version keeps the tier of its time, and current_tier holds today's in all of them.
key: [customer_id]
target:
  path: ../../warehouse/hybrid
snapshots:
  path: data/hybrid/{date}.csv

columns:
  tier: 6
