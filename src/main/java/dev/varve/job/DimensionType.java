package dev.varve.job;

/** A job's {@code type}: the role of every column that it does not name. */
public enum DimensionType {
  STATIC("static", Role.KEEP_FIRST),
  GROWING("growing", Role.KEEP_FIRST),
  TYPE_1("1", Role.OVERWRITE),
  TYPE_2("2", Role.VERSION),
  TYPE_3("3", Role.PREVIOUS),
  TYPE_6("6", Role.HYBRID);

  private final String label;
  private final Role role;

  DimensionType(String label, Role role) {
    this.label = label;
    this.role = role;
  }

  /** The type as a job file spells it. */
  public String label() {
    return label;
  }

  public Role role() {
    return role;
  }

  /** Whether a delete, or absence from a snapshot, ends a member. */
  public boolean endsMembers() {
    return this != STATIC && this != GROWING;
  }
}
