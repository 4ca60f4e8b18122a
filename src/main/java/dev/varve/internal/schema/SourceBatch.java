package dev.varve.internal.schema;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * What a load has read, in one form whatever the source.
 *
 * <p>{@code rows} has the columns named below, in that order, and gives the same rows in the same
 * partitions each time it is read. Users' column names occur only as fields of its structs. A bad
 * row is a row like any other, so that finding it takes no pass of its own.
 *
 * @param shape the stored shape, with types widened and new attributes appended as the rows need
 * @param extracts the snapshots, oldest first, then the changes; or else one of timelines
 * @param pathScopes {@link #EXTRACT} and the scope columns, in their stored names and types, for
 *     each snapshot whose path gives its whole scope
 * @param inputsUnchanged fails if a file is no longer the one that was listed
 * @param release frees what was materialised for these rows
 */
public record SourceBatch(
    Dataset<Row> rows,
    Shape shape,
    List<Extract> extracts,
    Optional<Dataset<Row>> pathScopes,
    ReadProgress progress,
    Check inputsUnchanged,
    Runnable release)
    implements AutoCloseable {

  /** Struct of the shape's key. Null in a truncate, and in a bad row whose key cannot be read. */
  public static final String KEY = "key";

  /** Struct of the shape's attributes, null in the fields that the extract lacks. */
  public static final String VALUES = "values";

  /** Int: the position in {@code extracts}. */
  public static final String EXTRACT = "extract";

  /**
   * Timestamp: a change's effective time, a snapshot's as-of or a range's start. Null only in a bad
   * row.
   */
  public static final String AT = "at";

  /** Timestamp: a range's end as its source gives it. Null if it is open, and in any other row. */
  public static final String UNTIL = "until";

  /** Timestamp: in a snapshot, the row's own time. Null if it has none, and in a change. */
  public static final String OWN_TIME = "own_time";

  /**
   * Array of strings, empty in a snapshot: what orders changes at one time. An element is null,
   * {@code #} and a decimal number, or {@code '} and text.
   */
  public static final String ORDER = "order";

  /** Boolean, never null: whether the row deletes its member or, if it has no key, every member. */
  public static final String DELETED = "deleted";

  /** Array of strings: the attributes that a change marks as not sent. Null or empty if none. */
  public static final String UNSENT = "unsent";

  /** The same for those that its record leaves out, besides those that its extract lacks. */
  public static final String LEFT_OUT = "left_out";

  /** String: what is wrong with a bad row, where, and what to do about it. Null in a good row. */
  public static final String PROBLEM = "problem";

  /** String: a bad row as it was read. Null in a good row. */
  public static final String RAW = "raw";

  /** String: the file that a change or a bad row came from. */
  public static final String FILE = "file";

  /**
   * No column, but a value of {@link #RAW}: this is no row of its own, but another key that a bad
   * row may have meant. It only keeps that member from seeming absent.
   */
  public static final String OTHER_READING = "";

  public static final DataType TEXTS = DataTypes.createArrayType(DataTypes.StringType);

  /** A check that can also run on an executor, and throws if it fails. */
  public interface Check extends Runnable, Serializable {

    /** Checks no more than concerns one file, which Spark names by its URI. */
    default void runFor(String file) {
      run();
    }
  }

  public SourceBatch {
    extracts = List.copyOf(extracts);
  }

  /** No observations, for a load that only records something. */
  public static SourceBatch none(SparkSession spark, Shape shape) {
    StructType schema =
        new StructType()
            .add(KEY, shape.key())
            .add(VALUES, shape.attributes())
            .add(EXTRACT, DataTypes.IntegerType)
            .add(AT, DataTypes.TimestampType)
            .add(UNTIL, DataTypes.TimestampType)
            .add(OWN_TIME, DataTypes.TimestampType)
            .add(ORDER, TEXTS)
            .add(DELETED, DataTypes.BooleanType)
            .add(UNSENT, TEXTS)
            .add(LEFT_OUT, TEXTS)
            .add(PROBLEM, DataTypes.StringType)
            .add(RAW, DataTypes.StringType)
            .add(FILE, DataTypes.StringType);
    return new SourceBatch(
        spark.createDataFrame(List.<Row>of(), schema),
        shape,
        List.of(),
        Optional.empty(),
        ReadProgress.NONE,
        () -> {},
        () -> {});
  }

  /** The same without the deletes and truncates, unless they are bad rows. */
  public SourceBatch withoutDeletes() {
    Dataset<Row> rest = rows.where(not(col(DELETED)).or(col(PROBLEM).isNotNull()));
    return new SourceBatch(rest, shape, extracts, pathScopes, progress, inputsUnchanged, release);
  }

  /** True in a row that deletes every member. */
  public static Column isTruncate() {
    return col(KEY).isNull().and(col(DELETED)).and(col(PROBLEM).isNull());
  }

  @Override
  public void close() {
    release.run();
  }
}
