package dev.varve.internal.adopt;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array_contains;
import static org.apache.spark.sql.functions.array_join;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.countDistinct;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LoadedAt;
import dev.varve.internal.text.Wording;
import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Finding;
import dev.varve.model.AuditReport.Rule;
import dev.varve.model.RefusedException;
import dev.varve.model.Repairs;
import dev.varve.model.Repairs.Kind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A planned repair of one version of a table. It writes nothing. */
final class Repair {

  /** No rule says which row should have a key, or what a missing start or key was. */
  private static final Set<Rule> BEYOND_REPAIR =
      Set.of(
          Rule.HAS_START, Rule.HAS_BUSINESS_KEY, Rule.HAS_SURROGATE_KEY, Rule.UNIQUE_SURROGATE_KEY);

  private static final String MENDED_ID = "_varve_mended_id";

  private final Dimension table;
  private final Dataset<Row> mends;
  private final Row counts;
  private final Map<String, Column> loadedAt;

  private Repair(Dimension table, Dataset<Row> mends) {
    this.table = table;
    this.mends = mends;
    this.loadedAt = LoadedAt.next(table);
    Column members = countDistinct(when(col(MendedRows.ENDS_MEMBER), struct(table.keyColumns())));
    Stream<Column> kinds =
        Stream.of(Kind.values())
            .map(
                it ->
                    count_if(array_contains(col(MendedRows.KINDS), Wording.word(it)))
                        .as(it.name()));
    Stream<Column> others =
        Stream.of(count_if(col(MendedRows.DOUBLED)).as("doubled"), members.as("ended"));
    this.counts =
        mends
            .agg(count("*").as("rows"), Stream.concat(kinds, others).toArray(Column[]::new))
            .first();
  }

  /** Takes a table with surrogate keys, whose audit found nothing {@link #beyond} repair. */
  static Repair plan(Dimension table, Shape shape, AuditReport audit, LoadCache cache) {
    Dataset<Row> mends = new MendedRows(table, shape).find();
    return new Repair(table, audit.sound() ? mends.limit(0) : cache.cache(mends));
  }

  /** The findings that a repair cannot mend. */
  static List<Finding> beyond(AuditReport audit) {
    return audit.violations().stream().filter(it -> BEYOND_REPAIR.contains(it.rule())).toList();
  }

  /**
   * A job with too narrow a key, or the wrong column in its layout, makes a sound table look broken
   * all over. Withdrawing a doubled row loses nothing, however many there are.
   */
  void requireSmallShareOf(long rows) {
    long altered = counted("rows") - counted("doubled");
    long lost = counted(Kind.SAME_START.name()) - counted("doubled");
    if ((altered >= 10 && altered * 10 > rows) || (lost >= 2 && lost * 2 >= rows)) {
      throw new RefusedException(
          """
          A repair would alter %s of the %s of %s:
          %s
          So many point to a wrong job. Check that `key` has all the columns that tell members \
          apart, and `layout`. If both are right, repeat with AdoptOptions.force, in a dry run first."""
              .formatted(
                  Wording.number(counted("rows")),
                  Wording.count(rows, "row"),
                  table.job().target().name(),
                  report().describe()));
    }
  }

  /** The table as it is going to be. */
  Dimension mended() {
    return new Dimension(table.job(), table.version(), joined().drop(MENDED_ID, MendedRows.NEW));
  }

  /**
   * The surrogate key and the columns to set, of the mended rows and those that meet a condition.
   *
   * @param values more columns to set, as expressions over the table's rows
   */
  Dataset<Row> changes(Column alsoWhere, Map<String, Column> values) {
    Column[] columns =
        Stream.of(List.of(surrogateKey()), settable(), loadedAt.keySet(), values.keySet())
            .flatMap(Collection::stream)
            .map(name -> values.getOrDefault(name, column(name)).as(name))
            .toArray(Column[]::new);
    return joined().where(col(MENDED_ID).isNotNull().or(alsoWhere)).select(columns);
  }

  private Dataset<Row> joined() {
    Map<String, Column> values = new LinkedHashMap<>();
    for (String name : settable()) {
      Column mended = col(MendedRows.NEW).getField(name);
      values.put(name, when(col(MENDED_ID).isNull(), column(name)).otherwise(mended));
    }
    loadedAt.forEach(
        (name, time) ->
            values.put(name, when(col(MENDED_ID).isNull(), column(name)).otherwise(time)));
    Column id = column(surrogateKey());
    return table
        .rows()
        .join(
            mends.select(id.as(MENDED_ID), col(MendedRows.NEW)), id.equalTo(col(MENDED_ID)), "left")
        .withColumns(values);
  }

  Repairs report() {
    Map<Kind, Long> kinds = new EnumMap<>(Kind.class);
    Stream.of(Kind.values())
        .filter(it -> counted(it.name()) > 0)
        .forEach(it -> kinds.put(it, counted(it.name())));
    return new Repairs(counted("rows"), Collections.unmodifiableMap(kinds), listing());
  }

  private Dataset<Row> listing() {
    Column id = column(surrogateKey());
    Column from = column(table.job().layout().validFrom());
    List<Column> columns = new ArrayList<>(List.of(table.keyColumns()));
    columns.addAll(List.of(id, array_join(col(MendedRows.KINDS), " ").as("_repairs"), from));
    for (String name : settable()) {
      columns.add(col(MendedRows.OLD).getField(name).as("old_" + name));
      columns.add(col(MendedRows.NEW).getField(name).as("new_" + name));
    }
    return mends
        .select(columns.toArray(Column[]::new))
        .orderBy(ArrayUtils.addAll(table.keyColumns(), from, id));
  }

  List<String> warnings() {
    return counted("ended") == 0
        ? List.of()
        : List.of(
            "The repair leaves %s without an open version, as the last one to start is closed. A load that lists such a member brings it back."
                .formatted(Wording.count(counted("ended"), "current member")));
  }

  private List<String> settable() {
    return List.of(((StructType) mends.schema().apply(MendedRows.NEW).dataType()).fieldNames());
  }

  private String surrogateKey() {
    return table.job().layout().surrogateKey();
  }

  private long counted(String name) {
    return counts.<Long>getAs(name);
  }
}
