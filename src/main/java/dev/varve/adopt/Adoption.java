package dev.varve.adopt;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.types.DataTypes.LongType;

import dev.varve.audit.Audit;
import dev.varve.audit.RequiredColumns;
import dev.varve.job.Grain;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.ledger.Attempt;
import dev.varve.ledger.Definition;
import dev.varve.ledger.EventsTable;
import dev.varve.ledger.Ledger;
import dev.varve.ledger.Work;
import dev.varve.model.AdoptReport;
import dev.varve.model.AdoptReport.Status;
import dev.varve.model.AuditReport;
import dev.varve.model.Counts;
import dev.varve.model.Debut;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
import dev.varve.model.Totals;
import dev.varve.table.Amendment;
import dev.varve.table.DeltaStore;
import dev.varve.table.Dimension;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Takes over, in place, a dimension that another tool built. */
public record Adoption(DeltaStore table, Job job) {

  public AdoptReport execute(boolean dryRun) {
    Ledger ledger = Ledger.open(table);
    long version = ledger.version().orElseThrow(this::noTable);
    Dimension found = Dimension.at(table, job, version);
    if (ledger.isComplete() && !ledger.standing().isEmpty()) {
      return alreadyOwned(ledger, found, dryRun);
    }

    RequiredColumns.check(job, found.rows().schema());
    new Obstacles(table, found).refuse();
    new Conventions(found).refuseMisreading();
    AuditReport audit = audit(found);

    boolean keyed = found.has(job.layout().surrogateKey());
    Totals totals = keyed ? ledger.totals(found) : NewKeys.totals(audit, ledger.highestKey());
    Shape shape = (keyed ? found : NewKeys.outline(found)).shape(companions(ledger));
    if (!dryRun) {
      commit(ledger, found, shape, totals);
    }
    return new AdoptReport(
        dryRun ? Status.PLANNED : Status.ADOPTED,
        audit,
        keyed ? null : job.layout().surrogateKey(),
        totals.highestKey(),
        List.of(shape.attributes().fieldNames()));
  }

  /**
   * The table's log may have stood in for a ledger that was deleted, which is then written anew.
   */
  private AdoptReport alreadyOwned(Ledger ledger, Dimension dimension, boolean dryRun) {
    ledger.definition().ifPresent(definition -> definition.check(job));
    DeltaStore events = EventsTable.of(table).store();
    boolean hadEvents =
        ledger.entries().stream()
            .anyMatch(it -> it.work() != null && it.work().newestEvent() != null);
    if (hadEvents && !events.exists()) {
      throw new RefusedException(
          """
          Varve has loaded %s before, but %s is gone. Restore it from a backup. Failing that, copy \
          the rows into a new table, adopt that, and repeat any erasures."""
              .formatted(table.name(), events.name()));
    }
    AuditReport audit = audit(dimension);
    if (!dryRun) {
      ledger.catchUp();
    }
    return new AdoptReport(
        Status.ALREADY_OWNED,
        audit,
        null,
        ledger.totals(dimension).highestKey(),
        List.of(dimension.shape(companions(ledger)).attributes().fieldNames()));
  }

  private AuditReport audit(Dimension dimension) {
    AuditReport audit = Audit.ofColumnsPresent(job, dimension.rows());
    if (!audit.sound()) {
      throw new RefusedException(
          "%s cannot be adopted as it is.\n%s\nMend these rows, or the job's `key` and `layout`, and run again."
              .formatted(
                  table.name(),
                  audit.violations().stream()
                      .map(AuditReport.Finding::describe)
                      .collect(Collectors.joining("\n"))));
    }
    return audit;
  }

  private void commit(Ledger ledger, Dimension found, Shape shape, Totals totals) {
    Map<String, Debut> debuts = new LinkedHashMap<>();
    Arrays.stream(shape.attributes().fieldNames()).forEach(it -> debuts.put(it, Debut.ALWAYS));
    // Members erased under a ledger that has been lost must stay erased.
    EventsTable events = EventsTable.of(table);
    Optional<Dataset<Row>> erasures = events.allErasures(shape.key());
    Work work =
        new Work(
            PastLoad.Action.ADOPT,
            history(found),
            List.of(),
            Counts.NONE,
            Map.of(),
            erasures.isPresent() ? Instant.now() : null,
            totals,
            Definition.of(job, debuts, ledger.definition()));
    ledger.commit(
        work,
        attempt -> {
          erasures.ifPresent(rows -> events.append(rows, attempt));
          write(found, ledger.highestKey(), attempt);
        });
  }

  /** The stored history as an input, so that the ledger knows how far it reaches. */
  private List<Input> history(Dimension found) {
    Row latest = found.rows().agg(max(found.codec().start())).first();
    if (latest.isNullAt(0)) {
      return List.of();
    }
    Instant asOf = Grain.of(job).start(latest.getLong(0));
    return List.of(Input.named(Input.Kind.CHANGES, "the adopted table", asOf));
  }

  private void write(Dimension found, long issued, Attempt attempt) {
    // A copy of another dimension brings the ids of its loads, which would pass for this one's.
    Map<String, Column> values =
        found.has(Layout.LOAD_ID) ? Map.of(Layout.LOAD_ID, lit(null).cast(LongType)) : Map.of();
    Amendment amendment = new Amendment(table, found);
    if (!found.has(job.layout().surrogateKey())) {
      amendment.overwrite(NewKeys.addedTo(found, issued).withColumns(values), attempt.stamp());
      return;
    }
    Column foreign = values.isEmpty() ? lit(false) : col(Layout.LOAD_ID).geq(attempt.loadId());
    try {
      amendment.commit(foreign, values, attempt.stamp());
    } catch (Exception e) { // Scala throws checked exceptions without declaring them
      if (e instanceof AnalysisException refusal) {
        throw cannotInsert(refusal);
      }
      throw e;
    }
  }

  private static Set<String> companions(Ledger ledger) {
    return ledger.definition().map(it -> it.companions().keySet()).orElse(Set.of());
  }

  private RefusedException cannotInsert(AnalysisException refusal) {
    return new RefusedException(
        """
        Delta would not let Varve insert versions into %s: %s
        If %s is GENERATED ALWAYS, copy the rows into a table where it is not, and adopt that."""
            .formatted(table.name(), refusal.getSimpleMessage(), job.layout().surrogateKey()),
        refusal);
  }

  private RefusedException noTable() {
    return new RefusedException(
        "There is no Delta table at %s to adopt. Check `target`; Parquet needs CONVERT TO DELTA first."
            .formatted(table.name()));
  }
}
