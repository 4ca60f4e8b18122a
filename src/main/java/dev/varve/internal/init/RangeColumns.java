package dev.varve.internal.init;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.year;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.text.UsualName;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/** Two columns between whose times a row may hold. */
record RangeColumns(StructField from, StructField to) {

  /** The microsecond at which a row starts. */
  static final String START = "start";

  /** Its end as written, inclusive or not, or {@link #OPEN}. */
  static final String END = "end";

  /** Later than any time, with room to subtract one. */
  static final long OPEN = Long.MAX_VALUE / 2;

  private static final int YEARS_AHEAD = 10;
  private static final int MOST_PAIRS = 10;

  /** The pairs whose names speak most clearly of a version's range. */
  static List<RangeColumns> byName(List<StructField> columns) {
    List<RangeColumns> pairs =
        pairs(columns)
            .filter(it -> UsualName.FROM.fits(it.from) && UsualName.TO.fits(it.to))
            .toList();
    int clearest = pairs.stream().mapToInt(RangeColumns::clarity).max().orElse(0);
    return pairs.stream().filter(it -> it.clarity() == clearest).limit(MOST_PAIRS).toList();
  }

  /** The pairs of columns such as {@code valid_from_key}, which may hold numbers like 20240131. */
  static List<RangeColumns> ofDateKeys(List<StructField> columns) {
    return pairs(columns.stream().filter(LoaderColumns::isWhole).toList())
        .filter(it -> UsualName.FROM.begins(it.from) && UsualName.TO.begins(it.to))
        .limit(MOST_PAIRS)
        .toList();
  }

  /** Any two, for names in another language. */
  static List<RangeColumns> byPosition(List<StructField> columns) {
    return pairs(columns)
        .filter(it -> columns.indexOf(it.from) < columns.indexOf(it.to))
        .limit(MOST_PAIRS)
        .toList();
  }

  private static Stream<RangeColumns> pairs(List<StructField> columns) {
    return columns.stream().flatMap(from -> columns.stream().map(to -> new RangeColumns(from, to)));
  }

  /** Whether only a tool that keeps versions would call them so. */
  boolean isTools() {
    return isTools(from) && isTools(to);
  }

  /** Whether they are a dbt snapshot's. A dbt model may have other columns of dbt's. */
  boolean isDbts() {
    return UsualName.DBT.fits(from) && UsualName.DBT.fits(to);
  }

  private static boolean isTools(StructField column) {
    return UsualName.TOOL.fits(column) || column.name().startsWith("__");
  }

  private int clarity() {
    return Stream.of(from, to)
        .mapToInt(it -> isTools(it) ? 2 : UsualName.VALIDITY.fits(it) ? 1 : 0)
        .sum();
  }

  boolean speaksOfVersions() {
    return clarity() > 0;
  }

  boolean has(StructField column) {
    return from.equals(column) || to.equals(column);
  }

  /** With {@link #START} and {@link #END}, and without the rows that hold at no time. */
  Dataset<Row> addTo(Dataset<Row> rows) {
    Column end = Proposal.value(to).cast(TimestampType);
    Column near = year(end).leq(Year.now(ZoneOffset.UTC).getValue() + YEARS_AHEAD);
    return rows.withColumn(START, micros(from))
        .withColumn(END, when(near, unix_micros(end)).otherwise(OPEN))
        .where(col(START).leq(col(END)));
  }

  /** The same for a table without dates, whose rows have always held. */
  static Dataset<Row> always(Dataset<Row> rows) {
    return rows.withColumn(START, lit(0L)).withColumn(END, lit(OPEN));
  }

  static Column micros(StructField time) {
    return unix_micros(Proposal.value(time).cast(TimestampType));
  }

  static Column isOpen() {
    return col(END).equalTo(OPEN);
  }
}
