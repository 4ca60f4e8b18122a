package dev.varve.audit;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.filter;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.when;

import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Names;
import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Rule;
import dev.varve.model.RefusedException;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Checks the rules of a dimension on any rows that a job's layout describes, in one scan. */
public final class Audit {

  private Audit() {}

  /**
   * Audits a table. One that another tool keeps need not have a surrogate key, unless the job names
   * one.
   */
  public static AuditReport of(Job job, Dataset<Row> table) {
    StructType schema = table.schema();
    boolean keyless =
        job.layout().surrogateKey().equals(Layout.DEFAULT.surrogateKey())
            && Names.find(schema, Layout.LOAD_ID).isEmpty();
    if (!keyless && Names.find(schema, job.layout().surrogateKey()).isEmpty()) {
      throw new RefusedException(
          """
          %s has no column %s, which `layout.surrogate_key` names. Correct the name. If `adopt` is \
          to add the column, `adopt --dry-run` audits the table without it."""
              .formatted(job.target().name(), job.layout().surrogateKey()));
    }
    return ofColumnsPresent(job, table);
  }

  /** Audits a table, leaving out the rules on surrogate keys if it has none. */
  public static AuditReport ofColumnsPresent(Job job, Dataset<Row> table) {
    RequiredColumns.check(job, table.schema());
    Checks checks = new Checks(job, table.schema());
    Map<Rule, Column> broken = checks.broken();
    Column[] names =
        broken.entrySet().stream()
            .map(rule -> when(rule.getValue(), rule.getKey().name()))
            .toArray(Column[]::new);
    Column faulty = size(col(Tally.RULES)).gt(0);
    // All sound rows fall into one group, which each task has summed before the shuffle.
    Dataset<Row> groups =
        checks
            .prepare(table)
            .withColumn(Tally.RULES, filter(array(names), (Column name) -> name.isNotNull()))
            .groupBy(
                col(Tally.RULES),
                when(faulty, checks.memberText()).as(Tally.MEMBER),
                when(faulty, checks.rowText()).as(Tally.ROW))
            .agg(
                count("*").as(Tally.ROWS),
                count_if(checks.firstOfMember()).as(Tally.MEMBERS),
                count_if(checks.current()).as(Tally.CURRENT));
    return groups
        .javaRDD()
        .treeAggregate(new Tally(), Tally::add, Tally::merge)
        .report(job.name(), broken.keySet());
  }
}
