package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.element_at;
import static org.apache.spark.sql.functions.greatest;
import static org.apache.spark.sql.functions.hex;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.source.delta.ChangeFeed;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.Casts.Cast;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/** Turns one part into the columns of {@link SourceBatch}, noting each row's first fault. */
final class Projection {

  private static final DataType ORDER_TYPE = DataTypes.createArrayType(StringType);

  private final Job job;
  private final Source source;
  private final Scan part;
  private final Shape shape;
  private final List<Instant> asOfs;
  private final Casts casts;
  private final boolean feed;

  /** What can be wrong with a row, in the order in which it is reported. */
  private final List<Column> faults = new ArrayList<>(List.of(col(Scan.FAULT)));

  Projection(ReadContext reading, Scan part, Shape shape, List<Instant> asOfs) {
    this.job = reading.job();
    this.source = reading.steps(part.kind()).source();
    this.feed = part.origin() == Scan.Origin.FEED;
    this.part = part;
    this.shape = shape;
    this.asOfs = asOfs;
    this.casts = new Casts(job, part);
  }

  Dataset<Row> rows() {
    if (!job.key().isEmpty()) { // Only init reads without a key, and it stores nothing.
      Storable.require(shape, part);
    }
    Column key = key();
    Column at = at();
    Column order = order();
    Column values = values();
    Column fault = coalesce(faults.toArray(Column[]::new));
    Column bad = fault.isNotNull();
    List<Column> columns =
        new ArrayList<>(
            List.of(
                key.as(SourceBatch.KEY),
                values.as(SourceBatch.VALUES),
                col(Scan.EXTRACT).as(SourceBatch.EXTRACT),
                at.as(SourceBatch.AT),
                order.as(SourceBatch.ORDER),
                col(Scan.DELETED).as(SourceBatch.DELETED),
                when(bad, concat(place(), fault)).as(SourceBatch.PROBLEM),
                when(bad, part.raw()).as(SourceBatch.RAW),
                (part.kind() == Input.Kind.CHANGES ? part.file() : when(bad, part.file()))
                    .as(SourceBatch.FILE)));
    if (feed) {
      columns.addAll(List.of(col(ChangeFeed.GONE), col(ChangeFeed.VERSION)));
    }
    Dataset<Row> rows = casts.staged().rows().select(columns.toArray(Column[]::new));
    return feed ? ChangeFeed.netOfEachCommit(rows) : rows;
  }

  private Column key() {
    List<Column> fields = new ArrayList<>();
    Column unreadable = lit(false);
    for (StructField field : shape.key().fields()) {
      Cast cast = checked(casts.to(field.name(), field.dataType()));
      Column value = cast.value();
      if (!job.allowNullKeys()) {
        unreadable = unreadable.or(value.isNull());
        faults.add(
            when(
                value.isNull(),
                "the key column %s is null. Correct it, leave the row out with where, or set allow_null_keys."
                    .formatted(field.name())));
      } else {
        Column failed = cast.fault() == null ? lit(false) : cast.fault().isNotNull();
        unreadable = unreadable.or(failed).or(value.isNull().and(col(Scan.KEY_LOST)));
      }
      if (part.origin().isText()
          && cast.type().equals(StringType)
          && !job.types().containsKey(field.name())) {
        faults.add(TextKeys.roundingFault(field.name(), value));
      }
      value = TextKeys.composed(value, cast.type());
      // Adding zero turns -0.0 into 0.0, which compares equal to it but hashes differently.
      boolean floating = cast.type().equals(FloatType) || cast.type().equals(DoubleType);
      fields.add(named(floating ? value.plus(lit(0).cast(cast.type())) : value, field));
    }
    return when(not(unreadable), struct(fields.toArray(Column[]::new)));
  }

  private Column values() {
    List<Column> fields = new ArrayList<>();
    Set<String> present = ColumnNames.setOf(part.columns());
    for (StructField field : shape.attributes().fields()) {
      if (present.contains(field.name())) {
        Cast cast = casts.to(field.name(), field.dataType());
        fields.add(named(cast.value(), field));
        if (cast.fault() != null) {
          faults.add(when(not(col(Scan.DELETED)), cast.fault()));
        }
      } else {
        fields.add(named(lit(null).cast(field.dataType()), field));
      }
    }
    return Structs.of(fields.toArray(Column[]::new));
  }

  private Column at() {
    String column = source.effectiveAt();
    if (column == null) {
      return feed ? col(ChangeFeed.COMMITTED) : asOf();
    }
    if (typeOf(column) instanceof NumericType) {
      throw new RefusedException(
          "effective_at names %s, which is a number in %s, so its unit is unknown. Make it a time in select, such as timestamp_millis(%s)."
              .formatted(column, part.name(), column));
    }
    Column at = checked(casts.to(column, TimestampType)).value();
    if (feed) {
      // A row that is gone carries the time of its last update, which is not when it went.
      at = when(col(ChangeFeed.GONE), greatest(at, col(ChangeFeed.COMMITTED))).otherwise(at);
    }
    faults.add(
        when(
            at.isNull(),
            "column %s, the effective_at, is null. Correct it, or give it a default in select."
                .formatted(column)));
    return at;
  }

  private Column asOf() {
    if (part.extracts().stream().map(asOfs::get).distinct().count() == 1) {
      return lit(asOfs.get(part.extracts().iterator().next()));
    }
    Column all = array(asOfs.stream().map(it -> lit(it)).toArray(Column[]::new));
    return element_at(all, col(Scan.EXTRACT).plus(1));
  }

  private Column order() {
    List<Column> ranks = new ArrayList<>(source.orderBy().stream().map(this::rank).toList());
    if (feed) {
      ranks.add(number(col(ChangeFeed.VERSION)));
    }
    return array(ranks.toArray(Column[]::new)).cast(ORDER_TYPE);
  }

  private Column rank(String column) {
    DataType type = typeOf(column);
    if (type.equals(StringType) && !job.types().containsKey(column)) {
      throw new RefusedException(
          "order_by names %s, which is text in %s, and as text 9 sorts after 10. Give it a type in types: bigint for numbers, or string to sort as text."
              .formatted(column, part.name()));
    }
    if (Types.isTime(type)) {
      return number(unix_micros(checked(casts.to(column, TimestampType)).value()));
    }
    Column value = checked(casts.declared(column)).value();
    if (type.equals(FloatType) || type.equals(DoubleType)) {
      Column endless = value.minus(value).isNaN();
      faults.add(when(endless, "column " + column + ", in order_by, is not a finite number."));
      return when(not(endless), number(value));
    }
    if (type instanceof NumericType || type.equals(NullType) || type.equals(BooleanType)) {
      return number(type.equals(BooleanType) ? value.cast(IntegerType) : value);
    }
    if (type.equals(StringType) || type.equals(BinaryType)) {
      return concat(lit("'"), type.equals(BinaryType) ? hex(value) : value);
    }
    throw new RefusedException(
        "order_by names %s, which is %s in %s. Pick the fields to order by with select."
            .formatted(column, type.simpleString(), part.name()));
  }

  /** Such as "customers.csv, line 7: ". */
  private Column place() {
    String unit = part.origin().isText() ? ", line " : ", row ";
    Column row = concat(lit(unit), col(Scan.ROW).cast(StringType));
    return concat(part.file(), coalesce(row, lit("")), lit(": "));
  }

  private DataType typeOf(String column) {
    var declared = job.types().get(column);
    return Types.plain(
        declared != null
            ? declared.type()
            : ColumnNames.find(part.columns(), column).orElseThrow().dataType());
  }

  private Cast checked(Cast cast) {
    if (cast.fault() != null) {
      faults.add(cast.fault());
    }
    return cast;
  }

  private static Column number(Column value) {
    return concat(lit("#"), value.cast(StringType));
  }

  private static Column named(Column value, StructField field) {
    return value.as(field.name(), Metadata.empty());
  }
}
