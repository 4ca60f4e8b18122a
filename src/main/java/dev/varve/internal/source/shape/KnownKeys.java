package dev.varve.internal.source.shape;

import static dev.varve.internal.schema.SourceBatch.EXTRACT;
import static dev.varve.internal.schema.SourceBatch.KEY;
import static dev.varve.internal.schema.SourceBatch.PROBLEM;
import static dev.varve.internal.schema.SourceBatch.RAW;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max_by;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.printf;
import static org.apache.spark.sql.functions.regexp_extract;
import static org.apache.spark.sql.functions.translate;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/** Finds the members that observations mean, where their {@link TextKeys} are spelled otherwise. */
public final class KnownKeys {

  private static final String MEMBER = "member";
  private static final String FORM = "form";

  /** A spreadsheet keeps fifteen digits of a number. */
  private static final int DIGITS = 15;

  private final SourceBatch read;
  private final Optional<Dataset<Row>> versions;
  private final List<String> textColumns;
  private final LoadCache cache;

  private KnownKeys(SourceBatch read, Optional<Dataset<Row>> versions, LoadCache cache) {
    this.read = read;
    this.versions = versions;
    this.cache = cache;
    this.textColumns =
        Stream.of(read.shape().key().fields())
            .filter(it -> it.dataType().equals(StringType))
            .map(StructField::name)
            .toList();
  }

  /**
   * The observations as the planner must see them.
   *
   * @param versions the table as {@link VersionColumns}, if there is one
   * @param inherited whether the table may hold keys that no load would now spell so
   */
  public static SourceBatch match(
      Job job,
      SourceBatch read,
      Optional<Dataset<Row>> versions,
      boolean inherited,
      LoadCache cache) {
    KnownKeys known = new KnownKeys(read, versions, cache);
    Dataset<Row> rows = read.rows();
    List<KeySpelling> spellings = new ArrayList<>();
    if (inherited && !known.textColumns.isEmpty()) {
      spellings.add(KeySpelling.accents(read.shape()));
      KeySpelling.emptyFractions(read.shape()).ifPresent(spellings::add);
    }
    KeySpelling.loose(read.shape()).ifPresent(spellings::add);
    for (KeySpelling spelling : spellings) {
      rows = known.spelledAsStored(rows, spelling);
    }
    if (job.badRows() == Job.BadRows.QUARANTINE
        && read.extracts().stream().anyMatch(Extract::isSnapshot)) {
      known.refuseInSnapshots(
          read.rows().where(col(KEY).isNull().and(col(PROBLEM).contains(Numbers.LAST_DIGITS))));
      for (String column : known.textColumns) {
        rows = job.types().containsKey(column) ? rows : known.withOtherReadings(rows, column);
      }
    }
    return new SourceBatch(rows, read.shape(), read.extracts(), read.unchanged(), read.release());
  }

  /** A member keeps the spelling that it has. */
  private Dataset<Row> spelledAsStored(Dataset<Row> rows, KeySpelling spelling) {
    Dataset<Row> stored = versions.orElse(null);
    if (stored == null || stored.where(spelling.inDoubt()).isEmpty()) {
      return rows;
    }
    Dataset<Row> spellings =
        stored
            .groupBy(spelling.form().as(FORM))
            .agg(max_by(col(KEY), spelling.preference()).as(KEY))
            .where(spelling.inDoubt())
            .withColumnRenamed(KEY, MEMBER);
    Column same = col(KEY).isNotNull().and(spelling.form().equalTo(col(FORM)));
    return cache.materialise(
        rows.join(spellings, spelling.applies().and(same), "left")
            .withColumn(KEY, coalesce(col(MEMBER), col(KEY)))
            .drop(FORM, MEMBER));
  }

  /**
   * A rounded key may stand for any member whose key rounds to it, so none of them is absent from
   * its snapshot. Those that an earlier extract of this load brings count too.
   */
  private Dataset<Row> withOtherReadings(Dataset<Row> rows, String column) {
    Column shown = col(KEY).getField(column);
    Dataset<Row> rounded =
        read.rows().where(col(PROBLEM).isNotNull().and(TextKeys.isRounded(shown)));
    if (rounded.isEmpty()) {
      return rows;
    }
    refuseInSnapshots(rounded.where(not(shown.rlike("^" + TextKeys.ROUNDED + "$"))));
    Column decimals = length(regexp_extract(shown, "[.,](\\d+)", 1));
    Dataset<Row> unknown =
        rounded
            .dropDuplicates(KEY, EXTRACT)
            .withColumn(FORM, scientific(translate(shown, ",", "."), decimals));

    Dataset<Row> listed = rows.where(col(PROBLEM).isNull()).select(KEY);
    Column full = col(MEMBER).getField(column);
    Column[] forms =
        IntStream.range(0, DIGITS).mapToObj(i -> scientific(full, lit(i))).toArray(Column[]::new);
    Dataset<Row> members =
        versions
            .map(it -> it.select(KEY).union(listed))
            .orElse(listed)
            .toDF(MEMBER)
            .distinct()
            .select(col(MEMBER), explode(array(forms)).as(FORM));

    Dataset<Row> readings =
        unknown
            .join(members, FORM)
            .where(keysMayAgree())
            .withColumn(KEY, col(MEMBER))
            .withColumn(RAW, lit(SourceBatch.OTHER_READING))
            .drop(FORM, MEMBER);
    return rows.unionByName(cache.freeze(readings));
  }

  /** For bad rows that stand for some member, but do not tell which. */
  private void refuseInSnapshots(Dataset<Row> bad) {
    long snapshots = read.extracts().stream().filter(Extract::isSnapshot).count();
    for (Row row : bad.where(col(EXTRACT).lt(snapshots)).select(EXTRACT, PROBLEM).takeAsList(1)) {
      throw read.extracts()
          .get(row.<Integer>getAs(EXTRACT))
          .refusal(
              row.getAs(PROBLEM)
                  + " The row cannot be quarantined, since the member that it stands for would close.");
    }
  }

  private Column keysMayAgree() {
    Column agree = lit(true);
    for (String column : read.shape().key().fieldNames()) {
      Column shown = col(KEY).getField(column);
      Column same = shown.eqNullSafe(col(MEMBER).getField(column));
      agree = agree.and(textColumns.contains(column) ? same.or(TextKeys.isRounded(shown)) : same);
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
