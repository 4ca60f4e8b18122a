package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.element_at;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.hex;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.year;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.TimelineRules;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Envelope;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns one scan into the columns of {@link SourceBatch}, noting each row's first fault. */
final class ObservationRows {

  private final Job job;
  private final Source source;
  private final Scan scan;
  private final Shape shape;
  private final CheckedCasts casts;
  private final boolean feed;

  ObservationRows(ReadContext reading, Scan given, Shape shape) {
    this.job = reading.job();
    this.source = reading.steps(given.kind()).source();
    this.scan = StoredGaps.apply(job, source, given, shape.attributes());
    this.shape = shape;
    this.casts = new CheckedCasts(job, scan);
    this.feed = scan.origin() == Scan.Origin.FEED;
  }

  /** With the note {@link CheckedCasts#ROUNDED}. Faults are reported in the order of the steps. */
  Dataset<Row> of(List<Extract> extracts) {
    RowKeys keys = new RowKeys(job, source, scan, shape, casts);
    Column key = keys.key();
    Column rounded = casts.isRounded();
    boolean snapshot = scan.kind() == Input.Kind.SNAPSHOT;
    Column at = snapshot ? asOf(extracts) : effectiveTime(extracts);
    Column until = until();
    Column ownTime = time(snapshot ? source.effectiveAt() : null, "effective_at", lit(true));
    Column order = order();
    Column values = values(shape.attributes());
    Optional<Column> former = keys.former();
    Column fault = casts.fault();
    Column bad = fault.isNotNull();
    Column file = scan.kind() == Input.Kind.CHANGES ? scan.file() : when(bad, scan.file());
    Stream<Column> columns =
        Stream.of(
            key.as(SourceBatch.KEY),
            values.as(SourceBatch.VALUES),
            col(Scan.EXTRACT).as(SourceBatch.EXTRACT),
            at.as(SourceBatch.AT),
            until.as(SourceBatch.UNTIL),
            ownTime.as(SourceBatch.OWN_TIME),
            order.as(SourceBatch.ORDER),
            col(Scan.DELETED).as(SourceBatch.DELETED),
            Gaps.note(scan, Scan.UNSENT).as(SourceBatch.UNSENT),
            Gaps.note(scan, Scan.LEFT_OUT).as(SourceBatch.LEFT_OUT),
            when(bad, concat(place(), fault)).as(SourceBatch.PROBLEM),
            when(bad, scan.raw()).as(SourceBatch.RAW),
            file.as(SourceBatch.FILE),
            rounded.as(CheckedCasts.ROUNDED));
    Stream<Column> commit = feed ? Stream.of(col(Scan.GONE), col(Scan.VERSION)) : Stream.empty();
    Stream<Column> moved = former.stream().map(it -> when(not(bad), it).as(KeyChanges.FORMER));
    Dataset<Row> rows =
        casts
            .rows()
            .select(Stream.of(columns, commit, moved).flatMap(it -> it).toArray(Column[]::new));
    rows = former.isPresent() ? KeyChanges.withDeletes(rows, shape.attributes()) : rows;
    return feed ? netOfEachCommit(rows) : rows;
  }

  private Column values(StructType attributes) {
    Set<String> present = ColumnNames.setOf(scan.columns());
    List<Column> fields = new ArrayList<>();
    for (StructField field : attributes.fields()) {
      Column value =
          present.contains(field.name())
              ? casts.to(field.name(), field.dataType(), not(col(Scan.DELETED)))
              : lit(null).cast(field.dataType());
      fields.add(value.as(field.name(), Metadata.empty()));
    }
    return Structs.of(fields.toArray(Column[]::new));
  }

  private Column effectiveTime(List<Extract> extracts) {
    Source.Ranges ranges = source.ranges();
    String column = ranges == null ? source.effectiveAt() : ranges.from();
    if (column == null) {
      return feed ? col(Scan.COMMITTED) : asOf(extracts);
    }
    String setting = ranges == null ? "effective_at" : "timelines.from";
    Column at = time(column, setting, lit(true));
    if (feed) {
      // A row that is gone carries the time of its last update, which is not when it went.
      at = when(col(Scan.GONE), greatest(at, col(Scan.COMMITTED))).otherwise(at);
    }
    casts.faultIf(
        at.isNull(),
        "column %s, the %s, is null. Correct it, or give it a default in select."
            .formatted(column, setting));
    return at;
  }

  /** Text need not be a time to say that there is no end, as with SQL Server's seven decimals. */
  private Column until() {
    String column = source.ranges() == null ? null : source.ranges().to();
    Column open =
        column != null
                && ColumnNames.find(scan.columns(), column)
                    .orElseThrow()
                    .dataType()
                    .equals(StringType)
            ? ColumnNames.column(column).rlike("^\\s*($|" + TimelineRules.OPEN_YEAR + "-)")
            : lit(false);
    Column end = time(column, "timelines.to", not(open));
    return when(year(end).lt(TimelineRules.OPEN_YEAR), end);
  }

  /** The column that a setting names, if it names one, in the rows where it {@code counts}. */
  private Column time(@Nullable String column, String setting, Column counts) {
    if (column == null) {
      return lit(null).cast(TimestampType);
    }
    // A writer that has only nulls must guess their type.
    if (casts.typeOf(column) instanceof NumericType
        && !scan.rows().where(ColumnNames.column(column).isNotNull()).isEmpty()) {
      throw new RefusedException(
          "%s names %s, which is a number in %s, so its unit is unknown. Make it a time in select, such as timestamp_millis(%s)."
              .formatted(setting, column, scan.name(), column));
    }
    return casts.to(column, TimestampType, counts);
  }

  private Column asOf(List<Extract> extracts) {
    List<Instant> asOfs = extracts.stream().map(Extract::asOf).toList();
    if (scan.extracts().stream().map(asOfs::get).distinct().count() == 1) {
      return lit(asOfs.get(scan.extracts().iterator().next()));
    }
    Column all = array(asOfs.stream().map(it -> lit(it)).toArray(Column[]::new));
    return element_at(all, col(Scan.EXTRACT).plus(1));
  }

  private Column order() {
    List<Column> ranks = new ArrayList<>(source.orderBy().stream().map(this::rank).toList());
    if (feed) {
      ranks.add(number(col(Scan.VERSION)));
    }
    return array(ranks.toArray(Column[]::new)).cast(DataTypes.createArrayType(StringType));
  }

  private Column rank(String column) {
    DataType type = casts.typeOf(column);
    if (type.equals(StringType) && !job.types().containsKey(column) && !Envelope.owns(column)) {
      throw new RefusedException(
          "%s names %s, which is text in %s, and as text 9 sorts after 10. Give it a type in types: bigint for numbers, or string to sort as text."
              .formatted(source.orderSetting(), column, scan.name()));
    }
    if (Types.isTime(type)) {
      return number(unix_micros(casts.to(column, TimestampType)));
    }
    Column value = casts.to(column, type);
    if (Types.isFloating(type)) {
      Column endless = value.minus(value).isNaN();
      casts.faultIf(
          endless,
          "column " + column + ", in " + source.orderSetting() + ", is not a finite number.");
      return when(not(endless), number(value));
    }
    if (type instanceof NumericType || type.equals(NullType) || type.equals(BooleanType)) {
      return number(type.equals(BooleanType) ? value.cast(IntegerType) : value);
    }
    if (type.equals(StringType) || type.equals(BinaryType)) {
      return concat(lit("'"), type.equals(BinaryType) ? hex(value) : value);
    }
    throw new RefusedException(
        "%s names %s, which is %s in %s. Pick the fields to order by with select."
            .formatted(source.orderSetting(), column, type.simpleString(), scan.name()));
  }

  /** Such as "customers.csv, line 7: ". */
  private Column place() {
    String unit = scan.origin().isText() ? ", line " : ", row ";
    Column row = concat(lit(unit), col(Scan.ROW).cast(StringType));
    return concat(scan.file(), coalesce(row, lit("")), lit(": "));
  }

  private static Column number(Column value) {
    return concat(lit("#"), value.cast(StringType));
  }

  /**
   * Drops what a commit took away from a member that it also wrote. What is left of such rows ends
   * a member, be it by a delete, by an update of the key or by one that {@code where} leaves out.
   */
  private static Dataset<Row> netOfEachCommit(Dataset<Row> rows) {
    String written = Scan.NOTE + "written";
    return rows.withColumn(
            written,
            max(not(col(Scan.GONE))).over(Window.partitionBy(SourceBatch.KEY, Scan.VERSION)))
        .where(not(col(Scan.GONE).and(col(written))))
        .drop(written, Scan.GONE, Scan.VERSION);
  }
}
