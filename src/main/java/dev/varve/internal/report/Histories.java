package dev.varve.internal.report;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.hex;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.substring;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.VersionListing;
import dev.varve.internal.table.VersionWindow;
import dev.varve.model.InvalidJobException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Fetches the newest versions of a few members, with their values cut short. */
record Histories(Dimension dimension, Shape shape) {

  static final int MOST_VERSIONS = 10;

  private static final int BUSIEST = 6;
  private static final int MOST_MEMBERS = 50;

  /**
   * One member.
   *
   * @param count how many versions it has in all
   * @param newest oldest first, and one more than are shown, to which the next is compared
   */
  record Member(String name, long count, List<ShownVersion> newest) {}

  record ShownVersion(
      long id, long start, long end, boolean deleted, boolean inferred, List<Value> values) {}

  /** The start of a value, and a hash by which a change further on still shows. */
  record Value(@Nullable String text, long hash) {}

  /** The chosen rows that belong to a history, so neither withdrawn ones nor the unknown member. */
  private Dataset<Row> versions(Column chosen) {
    return dimension
        .codec()
        .decode(dimension.rows().where(chosen), shape)
        .where(Validity.stored().isLive());
  }

  /** The versions that count as members', so without the reserved rows of another tool. */
  Dataset<Row> counted() {
    return versions(not(dimension.codec().reserved()));
  }

  /** The named members, or the busiest if none is. Part of a key names the busiest that have it. */
  List<Member> of(List<Map<String, String>> named) {
    if (named.size() > MOST_MEMBERS) {
      throw new InvalidJobException(
          "A report shows at most %d members. Use `show` for more.".formatted(MOST_MEMBERS));
    }
    List<Row> chosen =
        named.isEmpty()
            ? busiest(Map.of())
            : named.stream()
                .flatMap(key -> required(key).stream())
                .distinct()
                .limit(MOST_MEMBERS)
                .toList();
    Map<Integer, List<Row>> byPlace =
        newestVersions(chosen).stream()
            .collect(Collectors.groupingBy(row -> row.<Integer>getAs("place")));
    return IntStream.range(0, chosen.size())
        .mapToObj(i -> member(chosen.get(i).getAs("count"), Objects.requireNonNull(byPlace.get(i))))
        .toList();
  }

  private List<Row> required(Map<String, String> key) {
    List<Row> found = busiest(key);
    if (found.isEmpty()) {
      throw new InvalidJobException(
          "%s has no member with %s.".formatted(dimension.job().name(), key));
    }
    return found;
  }

  private List<Row> busiest(Map<String, String> key) {
    return versions(VersionListing.hasKey(dimension.job(), dimension.rows().schema(), key))
        .groupBy(VersionColumns.KEY)
        .count()
        .orderBy(col("count").desc(), col(VersionColumns.KEY))
        .takeAsList(BUSIEST);
  }

  private List<Row> newestVersions(List<Row> members) {
    List<Row> numbered =
        IntStream.range(0, members.size())
            .mapToObj(i -> RowFactory.create(i, members.get(i).getAs(VersionColumns.KEY)))
            .toList();
    StructType type = new StructType().add("place", "int").add(VersionColumns.KEY, shape.key());
    Dataset<Row> places = dimension.rows().sparkSession().createDataFrame(numbered, type);
    Column age =
        row_number().over(Window.partitionBy("place").orderBy(col(VersionColumns.START).desc()));
    Column end =
        new VersionWindow(List.of(col("place")), col(VersionColumns.START), col(VersionColumns.END))
            .meantEnd(Grain.of(dimension.job()), col(VersionColumns.INHERITED));
    return versions(lit(true))
        .join(broadcast(places), VersionColumns.KEY)
        .withColumn(VersionColumns.END, end)
        .withColumn("age", age)
        .where(col("age").leq(MOST_VERSIONS + 1))
        .select(
            col("place"),
            col(VersionColumns.ID),
            col(VersionColumns.START),
            col(VersionColumns.END),
            col(VersionColumns.DELETED),
            col(VersionColumns.INFERRED),
            values(VersionColumns.KEY, shape.key()),
            values(VersionColumns.VALUES, shape.attributes()))
        .collectAsList();
  }

  private static Column values(String struct, StructType type) {
    Stream<Column> values = Stream.of(type.fields()).map(field -> value(col(struct), field));
    return array(values.toArray(Column[]::new)).as(struct);
  }

  private static Column value(Column struct, StructField field) {
    Column value = struct.getField(field.name());
    Column text = field.dataType().equals(DataTypes.BinaryType) ? hex(value) : value.cast("string");
    return struct(substring(text, 1, ReportText.LONGEST + 1).as("text"), xxhash64(text).as("hash"));
  }

  private Member member(long count, List<Row> rows) {
    List<Value> key = values(rows.get(0), VersionColumns.KEY);
    String name =
        key.stream().map(it -> String.valueOf(it.text())).collect(Collectors.joining(" · "));
    List<ShownVersion> newest =
        rows.stream()
            .map(
                it ->
                    new ShownVersion(
                        it.getAs(VersionColumns.ID),
                        it.getAs(VersionColumns.START),
                        it.getAs(VersionColumns.END),
                        it.getAs(VersionColumns.DELETED),
                        it.getAs(VersionColumns.INFERRED),
                        values(it, VersionColumns.VALUES)))
            .sorted(Comparator.comparingLong(ShownVersion::start))
            .toList();
    return new Member(ReportText.cut(name), count, newest);
  }

  private static List<Value> values(Row row, String column) {
    return row.<Row>getList(row.fieldIndex(column)).stream()
        .map(value -> new Value(value.getAs("text"), value.getAs("hash")))
        .toList();
  }
}
