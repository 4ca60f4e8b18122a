package dev.varve.internal.revisions;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.posexplode;
import static org.apache.spark.sql.functions.when;

import dev.varve.internal.erase.ErasedCells;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.PastColumn;
import dev.varve.internal.ledger.PastRows;
import dev.varve.internal.ledger.RevisionStep;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.ledger.RevisionsTable.RowKind;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Layout;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;

/** A dimension's table as it stood at a time, but for the values that have been erased since. */
public record KnownAt(DimensionState state, Instant time) {
  private static final String ID = "_varve_id";
  private static final String ORDER = "_varve_order";
  private static final String FIRST = "_varve_first";

  public Dataset<Row> rows() {
    TableVersions versions = new TableVersions(state);
    List<RevisionStep> chain = new RevisionsTable(state).chain();
    PastRows rows = fromRevisions(chain, versions).orElseGet(() -> byTimeTravel(versions, chain));
    return withoutLaterStamps(ErasedCells.hide(state, rows).rows(), versions);
  }

  /** An erasure has overwritten when, and by which load, its rows were written before. */
  private Dataset<Row> withoutLaterStamps(Dataset<Row> rows, TableVersions versions) {
    List<Long> later =
        versions
            .erasures(CommitLog.NONE)
            .filter(it -> it.committedAt().isAfter(time))
            .map(LedgerEntry::loadId)
            .toList();
    if (later.isEmpty()) {
      return rows;
    }
    Map<String, Column> stamps = new HashMap<>();
    ColumnNames.find(rows.schema(), Layout.LOAD_ID)
        .ifPresent(
            it ->
                stamps.put(
                    it.name(), when(not(col(it.name()).isInCollection(later)), col(it.name()))));
    Optional.ofNullable(state.requireDimension().job().layout().loadedAt())
        .flatMap(name -> ColumnNames.find(rows.schema(), name))
        .ifPresent(
            it -> {
              Column stamp = ColumnNames.column(it.name());
              stamps.put(it.name(), when(stamp.leq(lit(time).cast(it.dataType())), stamp));
            });
    return rows.withColumns(stamps);
  }

  private Optional<PastRows> fromRevisions(List<RevisionStep> chain, TableVersions versions) {
    if (chain.isEmpty()) {
      return Optional.empty();
    }
    Optional<List<Commit>> unkept = versions.changesAfter(chain.get(0).version());
    List<RevisionStep> later = chain.stream().takeWhile(it -> it.settled().isAfter(time)).toList();
    if (later.isEmpty()) {
      return unkept.filter(List::isEmpty).map(none -> versions.present());
    }
    RevisionStep first = later.get(later.size() - 1);
    if (time.isBefore(first.since())
        || !time.isBefore(first.until())
        || first.columns().isEmpty()) {
      return Optional.empty();
    }
    return unkept.flatMap(versions::before).map(it -> takeBack(later, it));
  }

  /**
   * Of the steps after the time, the first to name a surrogate key says what its row was. A row
   * that none names is still the same.
   *
   * @param steps newest first
   */
  private PastRows takeBack(List<RevisionStep> steps, PastRows newest) {
    RevisionStep first = steps.get(steps.size() - 1);
    PastRows stored = new RevisionsTable(state).read().orElseThrow();
    Dataset<Row> order =
        state
            .table()
            .spark()
            .range(1)
            .select(
                posexplode(lit(steps.stream().map(RevisionStep::attempt).toArray(String[]::new))))
            .toDF(ORDER, RevisionsTable.ATTEMPT);
    Dataset<Row> named =
        stored.rows().where(not(RowKind.STEP.is())).join(broadcast(order), RevisionsTable.ATTEMPT);
    Column storedId = col(RevisionsTable.ID);
    Dataset<Row> replaced =
        named
            .where(existed(storedId, first))
            .withColumn(FIRST, max(ORDER).over(Window.partitionBy(storedId)))
            .where(col(ORDER).equalTo(col(FIRST)).and(RowKind.REPLACED.is()));
    Column id = new LayoutCodec(state.requireDimension().job(), newest.rows().schema()).id();
    Dataset<Row> same =
        newest
            .rows()
            .where(existed(id, first))
            .join(named.select(storedId.as(ID)), id.eqNullSafe(col(ID)), "left_anti");
    Dataset<Row> rows =
        same.select(newest.as(first.columns())).union(replaced.select(stored.as(first.columns())));
    return PastRows.of(
        rows,
        first.columns().stream().collect(toMap(PastColumn::name, PastColumn::id)),
        state.lineage());
  }

  private static Column existed(Column id, RevisionStep step) {
    return id.isNull().or(id.leq(step.highestKey()));
  }

  private PastRows byTimeTravel(TableVersions versions, List<RevisionStep> chain) {
    List<Commit> later = new ArrayList<>();
    versions.log().takeWhile(it -> it.at().isAfter(time)).forEach(it -> later.add(0, it));
    if (!later.isEmpty() && state.table().log().commit(later.get(0).version() - 1).isEmpty()) {
      String begun = shown(later.get(0).at());
      throw later.get(0).version() == 0
          ? refusal("The table was created only at %s.".formatted(begun))
          : outOfReach("Delta's log begins at %s.".formatted(begun), chain);
    }
    List<Commit> changes = later.stream().filter(versions.changing()).toList();
    String why =
        !changes.isEmpty() && versions.hasPassedOnErasure(changes.get(0).version())
            ? "Delta's version of that time has values that an input has erased."
            : "The files of that time have been vacuumed.";
    return versions.before(changes).orElseThrow(() -> outOfReach(why, chain));
  }

  private RefusedException outOfReach(String why, List<RevisionStep> chain) {
    if (chain.isEmpty()) {
      return refusal(why + " With `revisions: keep` in the job, the past is kept from now on.");
    }
    RevisionStep oldest = chain.get(chain.size() - 1);
    return refusal(
        time.isBefore(oldest.since())
            ? "%s The revisions begin at %s.".formatted(why, shown(oldest.since()))
            : why + " The revisions lack that state, as it was not left by a load that kept them.");
  }

  private RefusedException refusal(String why) {
    return new RefusedException(
        "Cannot show %s as it stood at %s. %s"
            .formatted(state.requireDimension().job().name(), shown(time), why));
  }

  private String shown(Instant instant) {
    ZoneId zone = state.requireDimension().job().timezone();
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(zone));
  }
}
