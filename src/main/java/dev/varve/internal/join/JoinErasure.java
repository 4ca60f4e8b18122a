package dev.varve.internal.join;

import static dev.varve.internal.join.JoinInput.KEY;
import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.bool_and;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.first;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.erase.ErasableColumns;
import dev.varve.internal.erase.ErasureCommit;
import dev.varve.internal.erase.JoinedRevisions;
import dev.varve.internal.erase.LostCells;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.plan.compare.KeyFilter;
import dev.varve.internal.schema.EventColumns;
import dev.varve.internal.schema.Validity;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.VersionWindow;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import dev.varve.model.Input;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Takes the inputs' erasures to the cells of a joined table that no load recomputes, by blanking
 * each value that its input no longer holds for an erased member. It can do without knowing who was
 * erased, and so works along a chain of joins.
 */
final class JoinErasure {
  private static final String ID = "_varve_id";
  private static final String CELL = "_varve_cell";
  private static final String SOURCE = "_varve_source";
  private static final String LOST = "_varve_lost";

  /** A column of the joined table, and that of an input from which its values came. */
  private record ColumnOrigin(StructField stored, JoinInput input, StructField source) {}

  private final DimensionState state;
  private final Dimension dimension;
  private final List<JoinInput> inputs;
  private final ErasableColumns erasable;
  private final List<ColumnOrigin> origins = new ArrayList<>();
  private final List<String> untraced = new ArrayList<>();

  /** By column, true in the rows that lose its value. */
  private final Map<String, Column> blanked = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  JoinErasure(DimensionState state, List<JoinInput> inputs) {
    this(state, state.requireDimension(), inputs);
  }

  /** For the table's own rows, or for its revisions. */
  private JoinErasure(DimensionState state, Dimension dimension, List<JoinInput> inputs) {
    this.state = state;
    this.dimension = dimension;
    this.inputs = inputs;
    this.erasable = new ErasableColumns(dimension, state.definition().orElseThrow());
    for (StructField field : erasable.byDefault()) {
      originOf(field).ifPresentOrElse(origins::add, () -> untraced.add(field.name()));
    }
  }

  /** A column that the join no longer takes is known by its name alone. */
  private Optional<ColumnOrigin> originOf(StructField stored) {
    String name = erasable.attribute(stored);
    Stream<ColumnOrigin> taken =
        inputs.stream()
            .flatMap(
                input ->
                    input.columns().entrySet().stream()
                        .filter(it -> it.getKey().equalsIgnoreCase(name))
                        .flatMap(it -> from(input, it.getValue(), stored)));
    return Stream.concat(taken, inputs.stream().flatMap(it -> from(it, name, stored))).findFirst();
  }

  private static Stream<ColumnOrigin> from(JoinInput input, String source, StructField stored) {
    return ColumnNames.find(input.dimension().rows().schema(), source).stream()
        .map(it -> new ColumnOrigin(stored, input, it));
  }

  private boolean isForRevisions() {
    return !dimension.equals(state.requireDimension());
  }

  /** Where the erasure falls short, or must go further than it should. */
  List<String> warnings() {
    Optional<Dimension> revisions = new JoinedRevisions(state).asDimension();
    Set<String> columns = ColumnNames.setOf(untraced);
    revisions.ifPresent(it -> columns.addAll(new JoinErasure(state, it, inputs).untraced));
    List<String> warnings = new ArrayList<>();
    if (!columns.isEmpty()) {
      warnings.add(
          "an input's erasure cannot reach these stored columns, which no input has: %s. Run `erase` on this job too."
              .formatted(String.join(", ", columns)));
    }
    inputs.stream()
        .filter(it -> revisions.isPresent() && hidesWhoWasErased(it))
        .forEach(
            it ->
                warnings.add(
                    "the erasure in %s cannot be traced to its members, so the revisions lose some of other members' values from there too. Store the columns of `by`, and keep revisions in each join of a chain."
                        .formatted(it.job().name())));
    return warnings;
  }

  private boolean hidesWhoWasErased(JoinInput input) {
    return !JoinCursor.owed(state, input).isEmpty()
        && (!input.by().names().stream().allMatch(dimension::has)
            || (input.job().joined() != null && input.job().revisions() != Job.Revisions.KEEP));
  }

  /** Commits even if nothing is left to blank, so that no undo brings the values back. */
  LedgerEntry commit(List<Input> cursor, LoadCache cache) {
    lost(cache).keySet().forEach(erasable::requireNullable);
    new JoinedRevisions(state).blank(rows -> new JoinErasure(state, rows, inputs).lost(cache));
    return new ErasureCommit(
            state, blanked.values().stream().reduce(lit(false), Column::or), blanked)
        .answering(cursor);
  }

  private Map<String, Column> lost(LoadCache cache) {
    // The base is first: a row that loses its `by` names no partner any more.
    for (JoinInput input : inputs) {
      List<ColumnOrigin> own = origins.stream().filter(it -> it.input().equals(input)).toList();
      if (!own.isEmpty()) {
        List<String> names = own.stream().map(it -> it.stored().name()).toList();
        blanked.putAll(LostCells.byColumn(dimension, names, lost(input, own, cache)));
      }
    }
    return blanked;
  }

  /** The position among {@code own} and the surrogate key of each cell to blank. */
  private Dataset<Row> lost(JoinInput input, List<ColumnOrigin> own, LoadCache cache) {
    Map<String, Column> cells = new LinkedHashMap<>(Map.of(ID, dimension.codec().id()));
    List<Column> sources = new ArrayList<>(List.of(input.key().value().as(KEY)));
    List<Column> lost = new ArrayList<>();
    Column any = lit(false);
    for (int i = 0; i < own.size(); i++) {
      ColumnOrigin it = own.get(i);
      Column cell = col(CELL + i);
      Column source = col(SOURCE + i);
      cells.put(CELL + i, when(isLeftBehind(it.stored()), column(it.stored().name())));
      sources.add(column(it.source().name()).as(SOURCE + i));
      Column held = same(cell, it.stored().dataType(), source, it.source().dataType());
      lost.add(when(bool_and(cell.isNotNull().and(not(held))), (long) i));
      any = any.or(cell.isNotNull());
    }
    Dataset<Row> rows = dimension.rows().where(dimension.codec().isMember()).withColumns(cells);
    Dataset<Row> suspects =
        cache.cache(
            rows.where(any).withColumns(naming(input.by())).where(isConcerned(input, cache)));
    KeyFilter named = KeyFilter.of(suspects, input.by().hash());
    Dataset<Row> stored = input.stored(hash -> named.test(cache, hash));
    // An input's revisions show that a value went by a correction, and not by an erasure.
    Dataset<Row> holders =
        (isForRevisions()
                ? new RevisionsTable(input.state()).ofStandingLoads()
                : Optional.<Dataset<Row>>empty())
            .map(revised -> stored.union(revised.where(named.test(cache, input.key().hash()))))
            .orElse(stored)
            .select(sources.toArray(Column[]::new));
    return suspects
        .join(holders, input.by().value().equalTo(col(KEY)), "left")
        .groupBy(ID)
        .agg(array(lost.toArray(Column[]::new)).as(LOST))
        .select(explode(col(LOST)).as(LOST), col(ID))
        .where(col(LOST).isNotNull());
  }

  /** True in the rows whose member in an input may have been erased, or cannot be told. */
  private Column isConcerned(JoinInput input, LoadCache cache) {
    Column unnamed =
        input.by().names().stream().map(it -> column(it).isNull()).reduce(lit(false), Column::or);
    Column owes = lit(!JoinCursor.owed(state, input).isEmpty());
    return wasErased(input, cache).or(unnamed.and(owes.or(wasErased(inputs.get(0), cache))));
  }

  /** A join that has answered erasures does not know whose they were. */
  private Column wasErased(JoinInput input, LoadCache cache) {
    List<LedgerEntry> owed = JoinCursor.owed(state, input);
    if (owed.isEmpty() || owed.stream().anyMatch(it -> !it.inputs().isEmpty())) {
      return lit(!owed.isEmpty());
    }
    Dataset<Row> keys = input.state().erasures().select(EventColumns.KEY + ".*");
    return KeyFilter.isAmong(
        input.by().hash(), keys.select(input.key().hash()).as(Encoders.LONG()), cache);
  }

  /** What a row's own columns still say of its member in an input. */
  private Map<String, Column> naming(MatchKey by) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (StructField field : by.fields()) {
      Column kept = not(blanked.getOrDefault(field.name(), lit(false)));
      Column value =
          ColumnNames.find(dimension.rows().schema(), field.name())
              .filter(it -> MatchKey.areComparable(it.dataType(), field.dataType()))
              .map(it -> when(kept, column(it.name())))
              .orElse(lit(null));
      columns.put(field.name(), value.cast(field.dataType()));
    }
    return columns;
  }

  /** True in the rows in which a column may have a value that the last load did not give it. */
  private Column isLeftBehind(StructField field) {
    Job job = dimension.job();
    String attribute = erasable.attribute(field);
    boolean companion = !attribute.equalsIgnoreCase(field.name());
    if (isForRevisions()
        || job.role(attribute) == Role.IGNORE
        || (companion && job.companion(attribute).isEmpty())) {
      return lit(true);
    }
    LayoutCodec codec = dimension.codec();
    Column live = new Validity(codec.start(), codec.end()).isLive();
    if (!state.keepsVersions()) { // The versions that it once kept are frozen.
      VersionWindow window =
          new VersionWindow(List.of(dimension.keyColumns()), codec.start(), codec.end());
      return not(live).or(window.nextStart().notEqual(VersionColumns.OPEN));
    }
    if (!companion && !job.role(attribute).memberWide()) {
      return not(live);
    }
    // The member's newest value may come from another partner than the one that a row names.
    Column value = column(field.name());
    Column newest = first(when(live, value), true).over(Window.partitionBy(dimension.keyColumns()));
    return not(live.or(same(value, field.dataType(), newest, field.dataType())));
  }

  /** Never null. The joined table may have a wider type, and Spark compares no maps or variants. */
  private static Column same(Column one, DataType type, Column other, DataType otherType) {
    if ((type instanceof NumericType && otherType instanceof NumericType)
        || (type instanceof DatetimeType && otherType instanceof DatetimeType)) {
      return one.eqNullSafe(other);
    }
    return text(one, type).eqNullSafe(text(other, otherType));
  }

  private static Column text(Column value, DataType type) {
    // JSON leaves out the fields that only one side has, as they are null.
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType
        ? to_json(value)
        : value.cast(StringType);
  }
}
