package dev.varve.internal.adopt;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_compact;
import static org.apache.spark.sql.functions.array_distinct;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lead;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.audit.AuditRules;
import dev.varve.internal.audit.Correction;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Wording;
import dev.varve.job.Layout;
import dev.varve.model.Repairs.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** The rules of repair: from a table with unique surrogate keys, the rows that they change. */
final class MendedRows {

  /** Array of text: each {@link Kind} that applies. */
  static final String KINDS = "_varve_kinds";

  /** Struct of the columns that a repair can set, as they are stored. */
  static final String OLD = "_varve_old";

  /** The same, as they are to be. */
  static final String NEW = "_varve_new";

  /** Boolean: whether the row yields to one with the same start and the same attributes. */
  static final String DOUBLED = "_varve_doubled";

  /** Boolean: whether the row was open, and its member is left with none that is. */
  static final String ENDS_MEMBER = "_varve_ends_member";

  private static final String NEXT = "_varve_next";
  private static final String RETIMED = "_varve_retimed";
  private static final String MENDED_END = "_varve_mended_end";

  private final Dimension table;
  private final Layout layout;
  private final LayoutCodec codec;
  private final Shape shape;
  private final AuditRules rules;

  MendedRows(Dimension table, Shape shape) {
    this.table = table;
    this.layout = table.job().layout();
    this.codec = table.codec();
    this.shape = shape;
    this.rules = new AuditRules(table.job(), table.rows().schema());
  }

  /** The key, surrogate key and start of each, with the columns above. */
  Dataset<Row> find() {
    List<Column> kinds = new ArrayList<>(List.of(col(RETIMED)));
    Map<String, Column> values = new LinkedHashMap<>();
    retimed().keySet().forEach(name -> values.put(name, column(name)));
    for (Correction it : rules.corrections()) {
      StructField field = field(it.column());
      kinds.add(when(it.needed(), Wording.word(it.kind())));
      values.put(field.name(), replaced(field, it.needed(), it.value()));
    }
    Dataset<Row> rows =
        withMendedEnds(table.rows())
            .withColumn(OLD, structOf(values.keySet(), ColumnNames::column))
            .withColumns(retimed());
    Column[] named =
        Stream.concat(
                table.job().key().stream(), Stream.of(layout.surrogateKey(), layout.validFrom()))
            .map(name -> column(field(name).name()))
            .toArray(Column[]::new);
    return rules
        .prepare(rows)
        .select(
            ArrayUtils.addAll(
                named,
                array_distinct(array_compact(array(kinds.toArray(Column[]::new)))).as(KINDS),
                col(OLD),
                structOf(values.keySet(), values::get).as(NEW),
                col(DOUBLED),
                col(ENDS_MEMBER)))
        .where(size(col(KINDS)).gt(0));
  }

  /**
   * A version ends no later than the next starts. That also withdraws all but the last of those
   * with one start. Reserved rows need keep no rule, and so take no part.
   */
  private Dataset<Row> withMendedEnds(Dataset<Row> rows) {
    Column start = codec.start();
    Column end = codec.end();
    Column member = not(codec.namesNoOne().or(codec.reserved()));
    Column live = member.and(new Validity(start, end).isLive());
    Column values =
        Hashes.ofStruct(
            structOf(List.of(shape.attributes().fieldNames()), ColumnNames::column),
            shape.attributes());
    WindowSpec versions = Window.partitionBy(table.keyColumns());
    Column next =
        lead(when(live, struct(start.as("start"), values.as("values"))), 1, null, true)
            .over(versions.orderBy(start, column(layout.surrogateKey())));
    Column nextStart = col(NEXT).getField("start");
    Column backward = member.and(end.lt(start));
    Column sameStart = live.and(nextStart.equalTo(start));
    Column overlap = live.and(nextStart.lt(end));
    Column lastEnd = max(when(live, col(MENDED_END))).over(versions);
    return rows.withColumn(NEXT, next)
        .withColumns(
            Map.of(
                MENDED_END,
                when(backward, start).when(overlap, nextStart).otherwise(end),
                RETIMED,
                when(backward, Wording.word(Kind.BACKWARD))
                    .when(sameStart, Wording.word(Kind.SAME_START))
                    .when(overlap, Wording.word(Kind.OVERLAP)),
                DOUBLED,
                sameStart.and(col(NEXT).getField("values").equalTo(values)).eqNullSafe(true)))
        .withColumn(
            ENDS_MEMBER,
            live.and(end.equalTo(VersionColumns.OPEN)).and(lastEnd.lt(VersionColumns.OPEN)));
  }

  /** The new end, and what else a load alters in a row that it withdraws. */
  private Map<String, Column> retimed() {
    Column retimed = col(RETIMED).isNotNull();
    Column end = col(MENDED_END);
    Column withdrawn = retimed.and(end.equalTo(codec.start()));
    Map<String, Column> values = new LinkedHashMap<>();
    StructField to = field(layout.validTo());
    values.put(to.name(), replaced(to, retimed, codec.closedEnd(end)));
    stored(layout.version())
        .filter(StructField::nullable)
        .ifPresent(it -> values.put(it.name(), replaced(it, withdrawn, lit(null))));
    stored(Layout.INFERRED)
        .ifPresent(it -> values.put(it.name(), replaced(it, withdrawn, lit(false))));
    // Loads go by the true start, and would take a row that ends before it for a withdrawn one.
    Column outlived = retimed.and(codec.tick(col(Layout.TRUE_START)).geq(end));
    stored(Layout.TRUE_START)
        .ifPresent(it -> values.put(it.name(), replaced(it, outlived, lit(null))));
    return values;
  }

  private static Column replaced(StructField field, Column where, Column value) {
    return when(where, value.cast(field.dataType().asNullable())).otherwise(column(field.name()));
  }

  private static Column structOf(Collection<String> names, Function<String, Column> value) {
    return Structs.of(names.stream().map(it -> value.apply(it).as(it)).toArray(Column[]::new));
  }

  private StructField field(String name) {
    return stored(name).orElseThrow();
  }

  private Optional<StructField> stored(@Nullable String name) {
    return Optional.ofNullable(name).flatMap(it -> ColumnNames.find(table.rows().schema(), it));
  }
}
