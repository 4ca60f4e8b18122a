package dev.varve.replay;

/**
 * The choices of a job that bear on its history. Its attributes are {@code colour} (role 2), {@code
 * tier} (role 6) and {@code email} (role 1); unless it is versioned, all have role 1.
 */
public record Setup(
    boolean versioned, String deletes, boolean dates, boolean inclusive, boolean sentinels) {

  public String yaml() {
    return """
        key: [id]
        target: {path: dim}
        snapshots: {path: "snapshots/{date}.csv"}
        changes:
          {path: changes, effective_at: at, order_by: [lsn], delete_when: op = 'D', same_time: correct}
        types: {id: int, at: timestamp, lsn: int}
        %s
        deletes: %s
        bad_rows: quarantine
        guards: {max_closed: null}
        layout: {version: number, operation: began, time: %s, end: %s%s}
        """
        .formatted(
            versioned ? "columns: {tier: 6, email: 1}" : "type: 1",
            deletes,
            dates ? "date" : "timestamp",
            inclusive ? "inclusive" : "exclusive",
            sentinels ? ", open_end: 9999-12-31, first_start: 1900-01-01" : "");
  }
}
