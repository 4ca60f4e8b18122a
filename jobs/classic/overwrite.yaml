# yaml-language-server: $schema=../../conf/job.schema.json
# Type 1. The new price replaces the old one in the same row, under the same surrogate key.
key: [sku]
target:
  path: ../../warehouse/overwrite
snapshots:
  path: data/overwrite/{date}.csv

type: 1
types:
  price: decimal(8,2)
