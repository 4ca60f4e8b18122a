# yaml-language-server: $schema=../conf/job.schema.json
# Debezium's change events for a PostgreSQL table, one JSON envelope a line. The second file holds
# an event that arrived late, which is spliced into the history.
key: [id]
target:
  path: ../warehouse/dim_account
changes:
  path: data/debezium
  where: op IN ('r', 'c', 'u', 'd')    # read, create, update, delete
  select:
    id: coalesce(after.id, before.id)    # a delete has only the row before
    owner: after.owner
    plan: after.plan
    op: op
    changed_at: timestamp_millis(source.ts_ms)
    lsn: source.lsn
  effective_at: changed_at
  order_by: [lsn]
  delete_when: op = 'd'

columns:
  owner: 1
types:    # in a file with only inserts, nothing else would show what "before" holds
  before: &row struct<id:bigint, owner:string, plan:string>
  after: *row
