package dev.varve.internal.audit;

import static org.apache.spark.sql.functions.array_join;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.VersionListing;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Rule;
import dev.varve.model.RefusedException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Checks the rules of a dimension on any rows that a job's layout describes, in one scan. */
public final class Audit {

  private static final String RULES = "_rules";

  private Audit() {}

  /**
   * Audits a table. One that another tool keeps need not have a surrogate key, unless the job names
   * one.
   */
  public static AuditReport of(Job job, Dataset<Row> table) {
    requireNamedKey(job, table.schema());
    return ofColumnsPresent(job, dated(job, table));
  }

  /** The rows that break a rule, by key and start, after a column that names those rules. */
  public static Dataset<Row> offendingRows(Job job, Dataset<Row> stored) {
    Dataset<Row> table = dated(job, stored);
    requireNamedKey(job, table.schema());
    RequiredColumns.check(job, table.schema());
    AuditRules checks = new AuditRules(job, table.schema());
    Column rules = array_join(checks.brokenNames(Wording::word), " ").as(RULES);
    Column[] columns = Stream.of(table.columns()).map(ColumnNames::column).toArray(Column[]::new);
    Dataset<Row> rows =
        checks
            .prepare(table)
            .select(ArrayUtils.addFirst(columns, rules))
            .where(col(RULES).notEqual(""));
    return VersionListing.of(rows, job, Map.of(), null);
  }

  /** Another tool's table without dates is audited with those that an adoption would give it. */
  private static Dataset<Row> dated(Job job, Dataset<Row> table) {
    Dimension dimension = new Dimension(job, CommitLog.NONE, table);
    if (dimension.has(Layout.LOAD_ID) || !NewDates.areLackedBy(dimension)) {
      return table;
    }
    NewDates.refuseOverlookedDates(dimension);
    return NewDates.addedTo(dimension).rows();
  }

  private static void requireNamedKey(Job job, StructType schema) {
    boolean keyless =
        job.layout().surrogateKey().equals(Layout.DEFAULT.surrogateKey())
            && ColumnNames.find(schema, Layout.LOAD_ID).isEmpty();
    if (!keyless && ColumnNames.find(schema, job.layout().surrogateKey()).isEmpty()) {
      throw new RefusedException(
          """
          %s has no column %s, which `layout.surrogate_key` names. Correct the name. If `adopt` is \
          to add the column, a dry run of `adopt` audits the table without it."""
              .formatted(job.target().name(), job.layout().surrogateKey()));
    }
  }

  /** Audits a table, leaving out the rules on surrogate keys if it has none. */
  public static AuditReport ofColumnsPresent(Job job, Dataset<Row> table) {
    RequiredColumns.check(job, table.schema());
    AuditRules checks = new AuditRules(job, table.schema());
    Column faulty = size(col(RuleCounts.RULES)).gt(0);
    // All sound rows fall into one group, which each task has summed before the shuffle.
    Dataset<Row> groups =
        checks
            .prepare(table)
            .withColumn(RuleCounts.RULES, checks.brokenNames(Rule::name))
            .groupBy(
                col(RuleCounts.RULES),
                when(faulty, checks.memberText()).as(RuleCounts.MEMBER),
                when(faulty, checks.rowText()).as(RuleCounts.ROW))
            .agg(
                count("*").as(RuleCounts.ROWS),
                count_if(checks.firstOfMember()).as(RuleCounts.MEMBERS),
                count_if(checks.current()).as(RuleCounts.CURRENT));
    return groups
        .javaRDD()
        .treeAggregate(new RuleCounts(), RuleCounts::add, RuleCounts::merge)
        .report(job.name(), checks.broken().keySet());
  }
}
