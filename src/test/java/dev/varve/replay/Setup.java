package dev.varve.replay;

import java.util.Set;

/**
 * The choices of a job that bear on its history. Its attributes are {@code colour} (role 2), {@code
 * tier} (6), {@code email} (1), {@code channel} (0), {@code branch} (3) and {@code note}
 * (untracked). Unless it is versioned, the first two have role 1.
 */
public record Setup(
    boolean versioned,
    String deletes,
    boolean dates,
    boolean inclusive,
    boolean sentinels,
    Set<Trait> traits) {

  /** The text that stands for a column which is not sent. */
  public static final String MARKER = "same";

  public Setup(
      boolean versioned,
      String deletes,
      boolean dates,
      boolean inclusive,
      boolean sentinels,
      Trait... traits) {
    this(versioned, deletes, dates, inclusive, sentinels, Set.of(traits));
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean patches() {
    return has(Trait.PATCHES) || has(Trait.CLEARING_PATCHES);
  }

  /** Whether a null may be no value, and be filled later. */
  public boolean fills() {
    return patches() || has(Trait.NEW_COLUMNS);
  }

  boolean isPlain() {
    return traits.isEmpty();
  }

  boolean marks() {
    return deletes.equals("mark");
  }

  public boolean ignores() {
    return deletes.equals("ignore");
  }

  boolean removes() {
    return deletes.equals("remove");
  }

  /** A job that lets a change correct one of an earlier load. */
  public String yaml() {
    return yaml("correct");
  }

  public String yaml(String sameTime) {
    return """
        key: [id]
        target: {path: dim}
        snapshots: {%s%s}
        changes:
          {path: changes, effective_at: at, %s: [lsn], delete_when: op = 'D', same_time: %s%s%s}
        types: {id: int, at: timestamp, lsn: int, tier: string, email: string, channel: string, branch: string, note: string}
        type: %s
        columns: {tier: %s, email: 1, channel: 0, branch: 3, note: untracked}
        deletes: %s
        bad_rows: quarantine
        guards: {max_closed: null, max_rejected: null}
        layout: {version: number, operation: began, time: %s, end: %s%s}
        """
        .formatted(
            has(Trait.SCOPES)
                ? "path: 'snapshots/{tier}/{date:yyyy-MM-dd-HH}.csv', scope: tier"
                : "path: 'snapshots/{date}.csv', taken_at: '00:00'",
            has(Trait.OWN_TIMES) ? ", effective_at: at" : "",
            has(Trait.SEQUENCE) ? "sequence" : "order_by",
            sameTime,
            has(Trait.TRUNCATES) ? ", truncate_when: op = 'T'" : "",
            patches()
                ? ", partial: {marker: %s, absent: %s}"
                    .formatted(MARKER, has(Trait.PATCHES) ? "keep" : "clear")
                : "",
            versioned ? 2 : 1,
            versioned ? 6 : 1,
            deletes,
            dates ? "date" : "timestamp",
            inclusive ? "inclusive" : "exclusive",
            sentinels ? ", open_end: 9999-12-31, first_start: 1900-01-01" : "");
  }
}
