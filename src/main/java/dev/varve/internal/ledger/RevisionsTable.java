package dev.varve.internal.ledger;

import static java.util.Comparator.comparingLong;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import dev.varve.internal.spark.ScopedConf;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.CommitTag;
import dev.varve.internal.table.DeltaSettings;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.Redaction;
import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The sibling table of the rows that have been replaced, and of the {@link RevisionStep}s that
 * replaced them. No column of it is ever altered: each type that a column of the dimension has had
 * is a column here, which names the other's id in its metadata.
 */
public final class RevisionsTable {
  /** Long: the load that replaced the row. Null for an undo, or another writer. */
  public static final String REPLACED_BY = "_replaced_by";

  /** Timestamps: when the row was written, and when its replacement was begun. */
  public static final String KNOWN_FROM = "_known_from";

  public static final String KNOWN_TO = "_known_to";

  /** String: a {@link RowKind} in lower case. */
  public static final String KIND = "_kind";

  /** String: that of the row's step. */
  public static final String ATTEMPT = "_attempt";

  /** Long: the surrogate key. */
  public static final String ID = "_surrogate_key";

  /** So many of the columns above get statistics. */
  private static final int INDEXED = 4;

  private static final String STEP = "_step";
  private static final String COLUMN_ID = "varve.id";
  private static final String COLUMN_NAME = "varve.name";

  /** What a row says. */
  public enum RowKind {
    /** The dimension had this row. */
    REPLACED,
    /** It had none with this surrogate key. */
    ABSENT,
    /** This is the step itself. */
    STEP;

    public Column is() {
      return col(KIND).equalTo(Wording.word(this));
    }
  }

  /**
   * What a step has to say of the earlier state.
   *
   * @param id the surrogate key of each replaced row
   * @param knownFrom when each was written
   * @param absent one column: the surrogate keys up to the step's highest that had no row
   */
  public record StepRows(PastRows replaced, Column id, Column knownFrom, Dataset<Row> absent) {}

  private final DimensionState state;
  private final DeltaStore store;

  public RevisionsTable(DimensionState state) {
    this.state = state;
    this.store = state.table().sibling("_varve_revisions");
  }

  public DeltaStore store() {
    return store;
  }

  /** All rows, whether or not their steps count. Empty until a step has had columns to keep. */
  public Optional<PastRows> read() {
    return store
        .readIfExists()
        .map(it -> new PastRows(it, columns(it.schema()), names()))
        .filter(it -> !it.columns().isEmpty());
  }

  /** The rows that standing loads replaced, in the table's own columns, which can hold them all. */
  public Optional<Dataset<Row>> ofStandingLoads() {
    Column standing =
        col(ATTEMPT)
            .isInCollection(state.history().standing().stream().map(LedgerEntry::attempt).toList());
    return replaced(standing, state.requireDimension().rows().schema());
  }

  private Optional<Dataset<Row>> replaced(Column condition, StructType columns) {
    List<PastColumn> wanted =
        Stream.of(columns.fields()).map(it -> PastColumn.of(it, state.lineage().ids())).toList();
    return read()
        .map(it -> it.rows().where(RowKind.REPLACED.is().and(condition)).select(it.as(wanted)));
  }

  /** The business key of each replaced row as a struct, but for those too wide for the table. */
  public Optional<Dataset<Row>> keys() {
    StructType key = state.shape().key();
    Column[] parts =
        Stream.of(key.fieldNames()).map(it -> ColumnNames.column(it).as(it)).toArray(Column[]::new);
    boolean neverNarrowed = state.history().entries().stream().allMatch(it -> it.work() != null);
    return (neverNarrowed ? replaced(lit(true), key) : ofStandingLoads())
        .map(it -> it.select(struct(parts)));
  }

  /** The steps that count, from the newest back, as far as each leads to the one before. */
  public List<RevisionStep> chain() {
    List<String> texts = new ArrayList<>();
    try (ScopedConf unused =
        DeltaSettings.forRows(store.spark(), state.history().lastKnownRows())) {
      store
          .readIfExists()
          .map(it -> it.where(RowKind.STEP.is()).select(STEP).as(Encoders.STRING()))
          .ifPresent(it -> texts.addAll(it.collectAsList()));
    }
    Map<String, RevisionStep> steps = counting(texts);
    return Stream.iterate(
            steps.values().stream().max(comparingLong(RevisionStep::version)),
            Optional::isPresent,
            step -> step.map(RevisionStep::previous).map(steps::get))
        .map(Optional::orElseThrow)
        .toList();
  }

  /** The first of those. It is also the metadata of its commit, so this seldom takes a job. */
  public Optional<RevisionStep> newest() {
    long version = store.newestVersion();
    if (version == CommitLog.NONE) {
      return Optional.empty();
    }
    List<String> noted =
        store.log().commit(version).map(Commit::metadata).stream()
            .filter(it -> it.startsWith(RevisionStep.PREFIX))
            .toList();
    return counting(noted).values().stream().findAny().or(() -> chain().stream().findFirst());
  }

  private Map<String, RevisionStep> counting(List<String> texts) {
    if (state.dimension().isEmpty()) {
      return Map.of();
    }
    LedgerHistory history = state.history();
    Map<String, LedgerEntry> entries = new HashMap<>();
    history.commits().forEach(it -> entries.put(it.attempt(), it));
    Map<String, RevisionStep> steps = new HashMap<>();
    CommitLog log = state.table().log();
    for (String text : texts) {
      RevisionStep step = RevisionStep.parse(text);
      LedgerEntry entry = entries.get(step.entry());
      if (entry == null) {
        continue;
      }
      if (step.isLoad() && !entry.wasOvertaken(log)) {
        steps.put(step.attempt(), step.completedBy(entry));
      } else if (!step.isLoad() && !history.lostToBackup(step.generation(), step.version())) {
        steps.put(step.attempt(), step);
      }
    }
    return steps;
  }

  /** Records a step, in one commit of at most so many files. */
  public void append(RevisionStep step, Optional<StepRows> rows, int files) {
    SparkSession spark = store.spark();
    Dataset<Row> itself =
        spark.range(0, 1, 1, 1).select(own(step, RowKind.STEP, lit(null), lit(null)));
    // The replaced rows are first, since a union takes its columns' metadata from that side.
    Dataset<Row> all = rows.map(it -> encode(step, it).unionByName(itself, true)).orElse(itself);
    try (ScopedConf unused = ScopedConf.apply(spark, Redaction.newTableOfAnyColumns(INDEXED))) {
      CommitTag.withMetadata(spark, step.toJson(), () -> store.append(all.coalesce(files)));
    }
  }

  private Dataset<Row> encode(RevisionStep step, StepRows rows) {
    Column[] own = own(step, RowKind.REPLACED, rows.id(), rows.knownFrom());
    return rows.replaced()
        .rows()
        .select(ArrayUtils.addAll(own, placed(rows.replaced())))
        .unionByName(
            rows.absent().toDF(ID).select(own(step, RowKind.ABSENT, col(ID), lit(null))), true);
  }

  private Column[] own(RevisionStep step, RowKind kind, Column id, Column knownFrom) {
    return new Column[] {
      lit(step.isLoad() ? state.ledger().nextLoadId() : null).cast(LongType).as(REPLACED_BY),
      knownFrom.cast(TimestampType).as(KNOWN_FROM),
      lit(step.until()).as(KNOWN_TO),
      lit(Wording.word(kind)).as(KIND),
      lit(step.attempt()).as(ATTEMPT),
      id.cast(LongType).as(ID),
      lit(kind == RowKind.STEP ? step.toJson() : null).cast(StringType).as(STEP)
    };
  }

  /** Each column under its name here. A new one gets its own, with a number if that is taken. */
  private Column[] placed(PastRows replaced) {
    StructType stored = store.readIfExists().map(Dataset::schema).orElseGet(StructType::new);
    Map<List<String>, String> known = new HashMap<>();
    columns(stored).forEach((name, it) -> known.put(List.of(it.id(), it.dataType().sql()), name));
    Set<String> taken = ColumnNames.setOf(stored);
    taken.addAll(List.of(REPLACED_BY, KNOWN_FROM, KNOWN_TO, KIND, ATTEMPT, ID, STEP));
    List<Column> placed = new ArrayList<>();
    List<DataType> added = new ArrayList<>();
    replaced
        .columns()
        .forEach(
            (source, column) -> {
              String name = known.get(List.of(column.id(), column.dataType().sql()));
              if (name == null) {
                name = column.name();
                for (int n = 2; !taken.add(name); n++) {
                  name = column.name() + "_" + n;
                }
                added.add(column.dataType());
              }
              Metadata origin =
                  new MetadataBuilder()
                      .putString(COLUMN_ID, column.id())
                      .putString(COLUMN_NAME, column.name())
                      .build();
              placed.add(ColumnNames.column(source).as(name, origin));
            });
    if (!stored.isEmpty()) {
      store.allow(added);
    }
    return placed.toArray(Column[]::new);
  }

  private static Map<String, PastColumn> columns(StructType stored) {
    Map<String, PastColumn> columns = new LinkedHashMap<>();
    for (StructField field : stored.fields()) {
      Metadata origin = field.metadata();
      if (origin.contains(COLUMN_ID)) {
        columns.put(
            field.name(),
            new PastColumn(
                origin.getString(COLUMN_ID),
                origin.getString(COLUMN_NAME),
                field.dataType().json()));
      }
    }
    return columns;
  }

  private Map<String, String> names() {
    return state.lineage().names();
  }
}
