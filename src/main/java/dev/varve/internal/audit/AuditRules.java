package dev.varve.internal.audit;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.concat_ws;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.count_if;
import static org.apache.spark.sql.functions.filter;
import static org.apache.spark.sql.functions.last;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.VersionWindow;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Role;
import dev.varve.model.AuditReport.Rule;
import dev.varve.model.Repairs.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Each rule as a condition that is true in the rows that break it. */
public final class AuditRules {

  // The columns that the rules add to a row.
  private static final String KEY = "_varve_key";
  private static final String ID = "_varve_id";
  private static final String UNKNOWN = "_varve_unknown";
  private static final String RESERVED = "_varve_reserved";
  private static final String START = "_varve_start";
  private static final String END = "_varve_end";
  private static final String FROM = "_varve_from";
  private static final String TO = "_varve_to";
  private static final String FLAG = "_varve_flag";
  private static final String NUMBER = "_varve_number";
  private static final String OPERATION = "_varve_operation";
  private static final String DELETED = "_varve_deleted";
  private static final String INFERRED = "_varve_inferred";
  private static final String FIRST = "_varve_first";

  private final Job job;
  private final Layout layout;
  private final StructType schema;
  private final boolean keyed;

  /** The columns of role 6 whose current column the table has. */
  private final List<StructField> hybrids;

  private final WindowSpec member = Window.partitionBy(KEY, UNKNOWN).orderBy(START, END, ID);
  private final WindowSpec earlier = member.rowsBetween(Window.unboundedPreceding(), -1);
  private final WindowSpec all =
      member.rowsBetween(Window.unboundedPreceding(), Window.unboundedFollowing());

  /** Whether a row is part of a history: not withdrawn, and not for an unknown member. */
  private final Column live = not(col(UNKNOWN)).and(col(END).gt(col(START)));

  private final Column open = col(END).equalTo(VersionColumns.OPEN);

  public AuditRules(Job job, StructType schema) {
    this.job = job;
    this.layout = job.layout();
    this.schema = schema;
    this.keyed = ColumnNames.find(schema, layout.surrogateKey()).isPresent();
    this.hybrids =
        Arrays.stream(schema.fields())
            .filter(field -> job.role(field.name()) == Role.HYBRID)
            .filter(field -> ColumnNames.find(schema, companion(field)).isPresent())
            .toList();
  }

  /** The rows that all other methods speak of. Only the columns that are used get shuffled. */
  public Dataset<Row> prepare(Dataset<Row> table) {
    LayoutCodec codec = new LayoutCodec(job, schema);
    Layout.Flag flag = layout.currentFlag();
    Column id = text(keyed ? layout.surrogateKey() : null);
    Column start = when(not(col(UNKNOWN)), col(START));
    Column stray =
        col(RESERVED).and(new VersionWindow(List.of(col(KEY)), start, col(END)).overlaps());
    return table
        .select(
            col("*"),
            struct(job.key().stream().map(ColumnNames::column).toArray(Column[]::new)).as(KEY),
            id.as(ID),
            codec.namesNoOne().as(UNKNOWN),
            codec.reserved().as(RESERVED),
            codec.start().as(START),
            codec.end().as(END),
            column(layout.validFrom()).as(FROM),
            column(layout.validTo()).as(TO),
            text(flag == null ? null : flag.name()).as(FLAG),
            text(layout.version()).as(NUMBER),
            text(layout.operation()).as(OPERATION),
            codec.deleted().as(DELETED),
            codec.inferred().as(INFERRED))
        .withColumn(UNKNOWN, col(UNKNOWN).or(stray))
        .withColumn(FIRST, count_if(not(col(RESERVED))).over(earlier).equalTo(0));
  }

  Map<Rule, Column> broken() {
    Map<Rule, Column> rules = new EnumMap<>(Rule.class);
    Column isMember = not(col(UNKNOWN));
    rules.put(Rule.ONE_CURRENT, live.and(open).and(count_if(live.and(open)).over(all).gt(1)));
    rules.put(Rule.NO_OVERLAP, live.and(col(START).lt(max(when(live, col(END))).over(earlier))));
    rules.put(Rule.END_AFTER_START, isMember.and(col(END).lt(col(START))));
    rules.put(Rule.HAS_START, isMember.and(col(START).isNull()));
    if (!job.allowNullKeys()) {
      rules.put(Rule.HAS_BUSINESS_KEY, isMember.and(keyHasNull()));
    }
    if (keyed) {
      rules.put(Rule.HAS_SURROGATE_KEY, col(ID).isNull());
      // Rows without a key are spread by member, or they would all meet in one task.
      WindowSpec sameId = Window.partitionBy(col(ID), when(col(ID).isNull(), col(KEY)));
      rules.put(Rule.UNIQUE_SURROGATE_KEY, count(ID).over(sameId).gt(1));
    }
    Layout.Flag flag = layout.currentFlag();
    if (flag != null) {
      Column yes = col(FLAG).eqNullSafe(flag.value(true).toString());
      Column no = col(FLAG).eqNullSafe(flag.value(false).toString());
      rules.put(Rule.KNOWN_FLAG, isMember.and(not(yes.or(no))));
      rules.put(Rule.FLAG_AGREES, isMember.and(when(open, no).otherwise(yes)));
    }
    if (layout.version() != null) {
      rules.put(Rule.VERSION_NUMBERS, live.and(not(col(NUMBER).eqNullSafe(number()))));
    }
    if (layout.operation() != null) {
      rules.put(Rule.OPERATIONS, live.and(not(col(OPERATION).eqNullSafe(operation()))));
    }
    hybrids.forEach(field -> rules.merge(Rule.CURRENT_VALUES, stale(field), Column::or));
    // A reserved row can be the first version of a real member, but need keep no rule of one.
    rules.replaceAll(
        (rule, broken) ->
            rule == Rule.UNIQUE_SURROGATE_KEY ? broken : broken.and(not(col(RESERVED))));
    return rules;
  }

  /** The names of the rules that a row breaks, as an array. */
  Column brokenNames(Function<Rule, String> name) {
    Column[] names =
        broken().entrySet().stream()
            .map(rule -> when(rule.getValue(), name.apply(rule.getKey())))
            .toArray(Column[]::new);
    return filter(array(names), (Column each) -> each.isNotNull());
  }

  /** How to make the rules on flags, numbers, operations and current columns hold. */
  public List<Correction> corrections() {
    Map<Rule, Column> broken = broken();
    Function<Rule, Column> breaks = rule -> broken.getOrDefault(rule, lit(false));
    List<Correction> all = new ArrayList<>();
    Layout.Flag flag = layout.currentFlag();
    if (flag != null) {
      Column wrong = breaks.apply(Rule.KNOWN_FLAG).or(breaks.apply(Rule.FLAG_AGREES));
      Column value = when(open, flag.value(true)).otherwise(flag.value(false));
      all.add(new Correction(Kind.FLAG, flag.name(), wrong, value));
    }
    if (layout.version() != null) {
      Column wrong = breaks.apply(Rule.VERSION_NUMBERS);
      all.add(new Correction(Kind.VERSION, layout.version(), wrong, number()));
    }
    if (layout.operation() != null) {
      Column wrong = breaks.apply(Rule.OPERATIONS);
      all.add(new Correction(Kind.OPERATION, layout.operation(), wrong, operation()));
    }
    for (StructField field : hybrids) {
      Column wrong = stale(field).and(not(col(RESERVED)));
      all.add(new Correction(Kind.CURRENT_VALUE, companion(field), wrong, newest(field)));
    }
    return all;
  }

  private Column number() {
    return count_if(live).over(earlier).plus(1).cast(StringType);
  }

  private Column operation() {
    Column lastEnd = max(when(live.and(not(col(DELETED))), col(END))).over(earlier);
    return when(lastEnd.equalTo(col(START)), "update").otherwise("insert");
  }

  private Column keyHasNull() {
    return job.key().stream()
        .map(name -> col(KEY).getField(name).isNull())
        .reduce(lit(false), Column::or);
  }

  /** A column that has only just been given role 6 is null until a load reaches the member. */
  private Column stale(StructField field) {
    Column held = column(companion(field));
    Column agrees = comparable(held, field).eqNullSafe(comparable(newest(field), field));
    return live.and(count(held).over(all).gt(0)).and(not(agrees));
  }

  /** In a struct, since the newest value may be null. */
  private Column newest(StructField field) {
    Column value = struct(column(field.name()).as("value"));
    return last(when(live, value), true).over(all).getField("value");
  }

  Column firstOfMember() {
    return col(FIRST).and(not(col(UNKNOWN).or(col(RESERVED))));
  }

  Column current() {
    return live.and(open).and(not(col(DELETED).or(col(INFERRED)).or(col(RESERVED))));
  }

  /** Such as {@code shop=7, sku=A}. */
  Column memberText() {
    return concat_ws(
        ", ",
        job.key().stream()
            .map(name -> concat(lit(name + "="), shown(col(KEY).getField(name))))
            .toArray(Column[]::new));
  }

  /** Such as {@code row 12 from 2026-03-01 to null}. */
  Column rowText() {
    return concat(
        keyed ? concat(lit("row "), shown(col(ID)), lit(" ")) : lit(""),
        lit("from "),
        shown(col(FROM)),
        lit(" to "),
        shown(col(TO)));
  }

  /** Spark compares neither maps nor variants. */
  private static Column comparable(Column value, StructField field) {
    boolean asJson = field.dataType().catalogString().matches("(?s)(.*[<:])?(map<|variant).*");
    return asJson ? to_json(value) : value;
  }

  private String companion(StructField field) {
    return job.companion(field.name()).orElseThrow();
  }

  private static Column text(@Nullable String name) {
    return (name == null ? lit(null) : column(name)).cast(StringType);
  }

  private static Column shown(Column value) {
    return coalesce(value.cast(StringType), lit("null"));
  }
}
