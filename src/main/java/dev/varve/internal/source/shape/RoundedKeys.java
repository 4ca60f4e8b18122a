package dev.varve.internal.source.shape;

import static dev.varve.internal.schema.SourceBatch.EXTRACT;
import static dev.varve.internal.schema.SourceBatch.KEY;
import static dev.varve.internal.schema.SourceBatch.PROBLEM;
import static dev.varve.internal.schema.SourceBatch.RAW;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.format_string;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.printf;
import static org.apache.spark.sql.functions.regexp_extract;
import static org.apache.spark.sql.functions.translate;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.job.Job;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Keys that have lost their last digits, as in a spreadsheet. Such a row is bad, but stands for
 * some member, which must not seem absent from its snapshot when the row is quarantined.
 */
public final class RoundedKeys {

  /** Such as 4.00638E+11. The exponent's sign tells it from a code such as 12E345. */
  private static final String ROUNDED = "\\d(?:[.,]\\d+[eE][+-]|[eE]\\+)\\d+";

  /** A spreadsheet keeps fifteen digits of a number. */
  private static final int DIGITS = 15;

  private static final String MEMBER = "member";
  private static final String FORM = "form";

  private RoundedKeys() {}

  /** Whether text is such a number, or {@code select} has made it from one that has decimals. */
  public static Column isRounded(Column text) {
    // Few keys have an exponent's sign, and looking for one is far quicker than the pattern.
    Column signed = text.contains("+").or(text.contains("E-")).or(text.contains("e-"));
    return signed.and(
        text.rlike(
            "^0*" + ROUNDED + "$|(?<![\\p{L}\\d.])0*(?=\\d[.,])" + ROUNDED + "(?![\\p{L}\\d])"));
  }

  static Column fault(String column, Column text) {
    return format_string(
        "column %s: '%s' looks like a key that a spreadsheet has rounded. Export it in full, or if it is meant, make the column a string in types.",
        lit(column), text);
  }

  /** Whether a bad row could close a member, rather than refuse the load. */
  static boolean mayClose(Job job, List<Extract> extracts) {
    return job.badRows() == Job.BadRows.QUARANTINE
        && extracts.stream().anyMatch(Extract::isSnapshot);
  }

  /** Refuses a key that was to come from a rounded number, and drops the note that tells so. */
  static Dataset<Row> refuseNumbers(Job job, Dataset<Row> rows, List<Extract> extracts) {
    if (mayClose(job, extracts)) {
      refuseInSnapshots(rows.where(col(KEY).isNull().and(col(CheckedCasts.ROUNDED))), extracts);
    }
    return rows.drop(CheckedCasts.ROUNDED);
  }

  /**
   * A {@link SourceBatch#OTHER_READING} for each member whose text in a key column rounds to that
   * of a bad row. Empty if no row has such text.
   *
   * @param members the keys that a row may stand for
   */
  static Optional<Dataset<Row>> otherReadings(
      SourceBatch read, String column, Dataset<Row> members) {
    Column shown = col(KEY).getField(column);
    Dataset<Row> rounded = read.rows().where(col(PROBLEM).isNotNull().and(isRounded(shown)));
    if (rounded.isEmpty()) {
      return Optional.empty();
    }
    refuseInSnapshots(rounded.where(not(shown.rlike("^" + ROUNDED + "$"))), read.extracts());
    Column decimals = length(regexp_extract(shown, "[.,](\\d+)", 1));
    Column full = col(MEMBER).getField(column);
    Column[] forms =
        IntStream.range(0, DIGITS).mapToObj(i -> scientific(full, lit(i))).toArray(Column[]::new);
    return Optional.of(
        rounded
            .dropDuplicates(KEY, EXTRACT)
            .withColumn(FORM, scientific(translate(shown, ",", "."), decimals))
            .join(members.toDF(MEMBER).distinct().withColumn(FORM, explode(array(forms))), FORM)
            .where(keysMayAgree(read.shape().key()))
            .withColumn(KEY, col(MEMBER))
            .withColumn(RAW, lit(SourceBatch.OTHER_READING))
            .drop(FORM, MEMBER));
  }

  /** For bad rows that do not tell which members they may stand for. */
  private static void refuseInSnapshots(Dataset<Row> bad, List<Extract> extracts) {
    long snapshots = extracts.stream().filter(Extract::isSnapshot).count();
    for (Row row : bad.where(col(EXTRACT).lt(snapshots)).select(EXTRACT, PROBLEM).takeAsList(1)) {
      throw extracts
          .get(row.<Integer>getAs(EXTRACT))
          .refusal(
              row.getAs(PROBLEM)
                  + " The row cannot be quarantined, since the member that it stands for would close.");
    }
  }

  private static Column keysMayAgree(StructType key) {
    Column agree = lit(true);
    for (StructField column : key.fields()) {
      Column shown = col(KEY).getField(column.name());
      Column same = shown.eqNullSafe(col(MEMBER).getField(column.name()));
      agree = agree.and(column.dataType().equals(StringType) ? same.or(isRounded(shown)) : same);
    }
    return agree;
  }

  /** Text that is a number, as 4.00638e+11 with so many decimals. Null for any other text. */
  private static Column scientific(Column text, Column decimals) {
    Column pattern = concat(lit("%."), decimals.cast(StringType), lit("e"));
    return when(
        text.rlike("^\\d+(\\.\\d+)?([eE][+-]?\\d+)?$"), printf(pattern, text.cast(DoubleType)));
  }
}
