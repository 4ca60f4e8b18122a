package dev.varve.internal.diff;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.audit.NewDates;
import dev.varve.internal.audit.RequiredColumns;
import dev.varve.internal.history.Rules;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.StoredValues;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A table to compare. It need not be Varve's, or sound, or have a surrogate key. */
final class DiffTable {
  static final String KEY = "key";
  static final String VALUES = "values";

  /** Long: the true start in the table's own ticks, or null in a damaged row. */
  static final String START = "start";

  static final String END = "end";

  /** Boolean: false in a delete marker and a placeholder. */
  static final String PRESENT = "present";

  static final String INHERITED = "inherited";

  /** Boolean: whether the row is on the old side. */
  static final String OLD = "old";

  /** An end from here on is open, even if the job has no {@code open_end}. */
  static final LocalDateTime NEVER = LocalDateTime.of(TimelineRules.OPEN_YEAR, 1, 1, 0, 0);

  private final Dimension dimension;
  private final StructType attributes;
  private final boolean dated;

  DiffTable(Dimension stored) {
    this.dated = !NewDates.areLackedBy(stored);
    if (!dated) {
      NewDates.refuseOverlookedDates(stored);
    }
    this.dimension = dated ? stored : NewDates.addedTo(stored);
    this.attributes = stored.attributes(List.of());
    RequiredColumns.check(job(), dimension.rows().schema());
  }

  Job job() {
    return dimension.job();
  }

  StructType key() {
    return new StructType(job().key().stream().map(this::field).toArray(StructField[]::new));
  }

  StructType attributes() {
    return attributes;
  }

  boolean keepsVersions() {
    return dated && Rules.of(job(), List.of(attributes.fieldNames())).versioned();
  }

  /** False for a table of one row a member that has none of the layout's columns. */
  boolean isDated() {
    return dated;
  }

  /**
   * The rows that are neither withdrawn nor for an unknown member, in the types that both sides
   * share. They are resolved in the table's own session, and so keep its time zone.
   */
  Dataset<Row> rows(ColumnPairs columns, boolean old) {
    LayoutCodec codec = dimension.codec();
    Column end = codec.end();
    return dimension
        .rows()
        .where(not(codec.namesNoOne().or(end.eqNullSafe(codec.start()))))
        .select(
            struct(converted(columns.key())).as(KEY),
            Structs.of(converted(columns.values())).as(VALUES),
            codec.trueStart().as(START),
            when(end.geq(Grain.of(job()).tick(NEVER)), VersionColumns.OPEN).otherwise(end).as(END),
            Validity.showsMember(codec.deleted(), codec.inferred()).as(PRESENT),
            codec.inherited().as(INHERITED),
            lit(old).as(OLD));
  }

  /** Whether a member starts at the layout's {@code first_start}, with no true start behind it. */
  boolean hasLostStarts() {
    LocalDateTime first = job().layout().firstStart();
    LayoutCodec codec = dimension.codec();
    Column member = not(codec.namesNoOne().or(codec.reserved()).or(codec.inferred()));
    return first != null
        && !dimension
            .rows()
            .where(member.and(codec.trueStart().equalTo(Grain.of(job()).tick(first))))
            .isEmpty();
  }

  private Column[] converted(StructType shared) {
    return Stream.of(shared.fields())
        .map(it -> StoredValues.of(field(it.name()), it.dataType()).as(it.name()))
        .toArray(Column[]::new);
  }

  private StructField field(String name) {
    return ColumnNames.find(dimension.rows().schema(), name).orElseThrow();
  }
}
