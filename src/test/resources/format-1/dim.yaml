key: [id]
target: {path: dim}
snapshots: {path: 'snapshots/{date}.csv'}
changes: {path: changes, effective_at: at, order_by: [lsn], delete_when: op = 'D'}
types: {lsn: bigint}
bad_rows: quarantine
