package dev.varve.model;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What an audit found.
 *
 * @param members business keys, whether present now or not
 * @param current open versions, without placeholders and those that mark a delete
 * @param findings one for each rule that applies to the table, broken or not
 */
public record AuditReport(
    String dimension, long rows, long members, long current, List<Finding> findings) {

  /** What must hold in a dimension. */
  public enum Rule {
    ONE_CURRENT("a member has at most one current version"),
    NO_OVERLAP("a member's versions do not overlap"),
    END_AFTER_START("no version ends before it starts"),
    HAS_START("every version has a start"),
    HAS_BUSINESS_KEY("no business key is null"),
    HAS_SURROGATE_KEY("every row has a surrogate key"),
    UNIQUE_SURROGATE_KEY("surrogate keys are unique"),
    KNOWN_FLAG("the flag has one of the layout's two values"),
    FLAG_AGREES("the flag agrees with the end"),
    VERSION_NUMBERS("a member's versions are numbered 1, 2, ..."),
    OPERATIONS("the operation is update after an adjoining version, else insert"),
    CURRENT_VALUES("the current columns of role 6 hold the newest value");

    private final String text;

    Rule(String text) {
      this.text = text;
    }

    public String text() {
      return text;
    }
  }

  /**
   * How one rule fared.
   *
   * @param rows how many rows break it
   * @param samples up to ten of their members, such as {@code id=7}, each with a few such rows
   */
  public record Finding(Rule rule, long rows, Map<String, List<String>> samples) {

    /** The rule, the count and the samples, in a few lines for people. */
    public String describe() {
      StringBuilder text =
          new StringBuilder(
              String.format(
                  Locale.ROOT,
                  "%,d %s the rule that %s:",
                  rows,
                  rows == 1 ? "row breaks" : "rows break",
                  rule.text()));
      samples.forEach(
          (member, its) -> text.append("\n  %s: %s".formatted(member, String.join("; ", its))));
      long more = rows - samples.values().stream().mapToLong(List::size).sum();
      return text + (more == 0 ? "" : String.format(Locale.ROOT, "\n  and %,d more", more));
    }
  }

  /** The findings of the rules that are broken. */
  public List<Finding> violations() {
    return findings.stream().filter(finding -> finding.rows() > 0).toList();
  }

  public boolean sound() {
    return violations().isEmpty();
  }
}
