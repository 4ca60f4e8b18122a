package dev.varve.internal.audit;

import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Finding;
import dev.varve.model.AuditReport.Rule;
import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.spark.sql.Row;

/** Counts and samples of an audit. Its size is bounded, however many rows are at fault. */
final class RuleCounts implements Serializable {

  // The columns of a group of rows. Only a faulty group has a member and a row.
  static final String RULES = "rules";
  static final String MEMBER = "member";
  static final String ROW = "row";
  static final String ROWS = "rows";
  static final String MEMBERS = "members";
  static final String CURRENT = "current";

  private static final long serialVersionUID = 1L;
  private static final int MOST_MEMBERS = 10;
  private static final int MOST_ROWS_OF_A_MEMBER = 5;

  // Kryo, which a session may use for task results, cannot write an EnumMap.
  private final Map<Rule, Long> counts = new TreeMap<>();
  private final Map<Rule, TreeMap<String, TreeSet<String>>> samples = new TreeMap<>();
  private long rows;
  private long members;
  private long current;

  RuleCounts add(Row group) {
    long size = group.getAs(ROWS);
    rows += size;
    members += group.<Long>getAs(MEMBERS);
    current += group.<Long>getAs(CURRENT);
    for (String name : group.<String>getList(group.fieldIndex(RULES))) {
      counts.merge(Rule.valueOf(name), size, Long::sum);
      sample(Rule.valueOf(name), group.getAs(MEMBER), List.of(group.<String>getAs(ROW)));
    }
    return this;
  }

  RuleCounts merge(RuleCounts other) {
    rows += other.rows;
    members += other.members;
    current += other.current;
    other.counts.forEach((rule, count) -> counts.merge(rule, count, Long::sum));
    other.samples.forEach((rule, some) -> some.forEach((member, its) -> sample(rule, member, its)));
    return this;
  }

  /** Keeps the first in alphabetical order, so that every run shows the same samples. */
  private void sample(Rule rule, String member, Collection<String> itsRows) {
    TreeMap<String, TreeSet<String>> kept = samples.computeIfAbsent(rule, any -> new TreeMap<>());
    TreeSet<String> keptRows = kept.computeIfAbsent(member, any -> new TreeSet<>());
    keptRows.addAll(itsRows);
    while (keptRows.size() > MOST_ROWS_OF_A_MEMBER) {
      keptRows.pollLast();
    }
    if (kept.size() > MOST_MEMBERS) {
      kept.pollLastEntry();
    }
  }

  AuditReport report(String dimension, Collection<Rule> checked) {
    return new AuditReport(
        dimension, rows, members, current, checked.stream().map(this::finding).toList());
  }

  private Finding finding(Rule rule) {
    Map<String, List<String>> shown = new LinkedHashMap<>();
    samples
        .getOrDefault(rule, new TreeMap<>())
        .forEach((member, its) -> shown.put(member, List.copyOf(its)));
    return new Finding(rule, counts.getOrDefault(rule, 0L), Collections.unmodifiableMap(shown));
  }
}
