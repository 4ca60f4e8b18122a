package dev.varve.model;

import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Facts joined to one version of a dimension's table. Later loads do not alter them. */
public final class KeyedFacts {

  private final Dataset<Row> rows;
  private final Supplier<LookupReport> report;

  public KeyedFacts(Dataset<Row> rows, Supplier<LookupReport> report) {
    this.rows = rows;
    this.report = report;
  }

  /** Each fact once, with its surrogate key. Like any DataFrame, it is computed when used. */
  public Dataset<Row> rows() {
    return rows;
  }

  /** Counts the matches, in a pass of its own over the facts' keys and times. */
  public LookupReport report() {
    return report.get();
  }
}
