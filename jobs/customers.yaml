# yaml-language-server: $schema=../conf/job.schema.json
# Three monthly exports of a customer table. A move or a new tier makes a version.
key: [customer_id]
target:
  path: ../warehouse/dim_customer
snapshots:
  path: data/customers/{date}.csv

type: 2
columns:
  name: 1    # corrected in every version
  email: 1
types:
  customer_id: bigint
layout:
  time: date
