package dev.varve.job;

/** What a load does when a column's value changes. */
public enum Role {
  /** The first value stays. */
  KEEP_FIRST("0"),
  /** Overwritten in all of the member's versions. */
  OVERWRITE("1"),
  /** The current version closes and a new one opens. */
  VERSION("2"),
  /** Overwritten, and the value it replaces goes to a column of its own. */
  PREVIOUS("3"),
  /** Versioned, and a column of its own holds the newest value in all versions. */
  HYBRID("6"),
  /** Overwritten in the current version only. */
  UNTRACKED("untracked"),
  /** The load is refused. */
  FIXED("fixed"),
  /** Never stored. */
  IGNORE("ignore");

  private final String label;

  Role(String label) {
    this.label = label;
  }

  /** The role as a job file spells it. */
  public String label() {
    return label;
  }

  /** Whether a change of value opens a version. */
  public boolean versioned() {
    return this == VERSION || this == HYBRID;
  }

  /** Whether the member's first value stays. */
  public boolean keepsFirst() {
    return this == KEEP_FIRST || this == FIXED;
  }

  /** Whether the table holds on to a value that the source no longer gives for any time. */
  boolean remembers() {
    return keepsFirst() || this == PREVIOUS;
  }

  /** Whether a new value takes the old one's place, and leaves no version behind. */
  public boolean overwrites() {
    return this == OVERWRITE || this == PREVIOUS || this == UNTRACKED;
  }

  /** Whether the value belongs to the member, and so is the same in all its versions. */
  public boolean memberWide() {
    return this == KEEP_FIRST || this == OVERWRITE || this == PREVIOUS || this == FIXED;
  }
}
