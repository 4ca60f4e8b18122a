package dev.varve.internal.adopt;

import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.varve.internal.audit.Audit;
import dev.varve.internal.audit.NewDates;
import dev.varve.internal.audit.RequiredColumns;
import dev.varve.internal.ledger.Definition;
import dev.varve.internal.ledger.ErasureRecord;
import dev.varve.internal.ledger.EventsCheck;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.Ledger;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LoadRecord;
import dev.varve.internal.ledger.PostCommitSteps;
import dev.varve.internal.revisions.Revisions;
import dev.varve.internal.schema.Coverage;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.Grain;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.TableTotals;
import dev.varve.internal.schema.UnknownRow;
import dev.varve.internal.source.shape.UnknownCells;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.table.Commit;
import dev.varve.internal.table.DeltaStore;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.table.LocationCheck;
import dev.varve.job.Job;
import dev.varve.model.AdoptOptions;
import dev.varve.model.AdoptReport;
import dev.varve.model.AdoptReport.Status;
import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Finding;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import dev.varve.model.Repairs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Encoders;

/** Takes over, in place, a dimension that another tool built, or one that needs mending. */
public final class Adoption {

  private static final String BY_HAND =
      "Mend these rows, or the job's `key` and `layout`, and run again. `audit --out` lists them all.";

  private final DeltaStore table;
  private final Job job;
  private final AdoptOptions options;
  private final Ledger ledger;
  private final LostRecords losses;
  private final PostCommitSteps afterCommit = new PostCommitSteps();
  private final Dimension stored;
  private final boolean hasLoads;
  private final boolean owned;
  private final boolean undated;

  /** The table with dates, if need be with new ones. */
  private final Dimension dated;

  private final Optional<Definition> known;

  public Adoption(DeltaStore table, Job job, AdoptOptions options) {
    this.table = table;
    this.job = job;
    this.options = options;
    ledger = Ledger.open(table);
    stored = Dimension.at(table, job, ledger.version().orElseThrow(() -> noTable(table)));
    losses = new LostRecords(table, ledger, new EventsCheck(table, ledger).lost());
    hasLoads = !ledger.history().standing().isEmpty();
    owned = hasLoads && ledger.isComplete() && losses.withoutEvents().isEmpty();
    known = hasLoads ? ledger.definition(stored) : ledger.history().definition();
    undated = !hasLoads && NewDates.areLackedBy(stored);
    dated = undated ? NewDates.addedTo(stored) : stored;
  }

  public AdoptReport execute() {
    checkJob();
    AuditReport found = Audit.ofColumnsPresent(job, dated.rows());
    requireMendable(found);
    if (undated && !found.sound()) {
      NewDates.refuseOverlookedVersions(stored);
    }
    Dimension keyed = withKeys(found);
    Shape shape = keyed.shape(known.map(it -> it.companions().keySet()).orElse(Set.of()));
    try (LoadCache cache = new LoadCache(table.spark())) {
      Optional<Repair> repair =
          options.repair()
              ? Optional.of(Repair.plan(keyed, shape, found, cache))
              : Optional.empty();
      Optional<Repair> mending = repair.filter(any -> !found.sound());
      mending.filter(any -> !options.force()).ifPresent(it -> it.requireSmallShareOf(found.rows()));
      Dimension adopted = mending.map(Repair::mended).orElse(keyed);
      AuditReport audit = found.sound() ? found : auditMended(adopted);
      TableTotals totals = totals(adopted, found);
      if (!owned && hasKeys() && totals.unknown().isEmpty()) {
        refuseMemberAsUnknown(shape);
      }
      Optional<Repairs> repairs = repair.map(Repair::report);
      repairs.ifPresent(it -> options.beforeCommit().accept(it.listing()));

      Status status = status(found);
      if (status == Status.REPAIRED && ledger.orphans().isEmpty()) {
        Revisions.catchUp(table.spark(), job); // The damaged state was believed too.
      }
      if (status == Status.ADOPTED || status == Status.REPAIRED) {
        commit(shape, totals, new AdoptionWrite(table, stored, adopted, mending));
      } else if (!options.dryRun()) {
        // The table's log may have stood in for a ledger that was deleted, which is then written
        // anew, or have shown that the table is a backup, which the ledger then accepts.
        ledger.catchUp();
      }
      return new AdoptReport(
          status,
          audit,
          hasKeys() ? null : job.layout().surrogateKey(),
          Stream.of(dated.rows().columns()).filter(name -> !stored.has(name)).toList(),
          totals.highestKey(),
          List.of(shape.attributes().fieldNames()),
          repairs.orElse(null),
          Stream.of(
                  losses.warnings(),
                  mending.map(Repair::warnings).orElse(List.of()),
                  afterCommit.warnings())
              .flatMap(List::stream)
              .toList());
    }
  }

  private void checkJob() {
    if (hasLoads) {
      known.ifPresent(definition -> definition.check(job));
      ledger.history().unknownMember().ifPresent(it -> it.check(job));
      return;
    }
    RequiredColumns.check(job, dated.rows().schema());
    if (undated) {
      NewDates.refuseOverlookedDates(stored);
    }
    new AdoptionCheck(table, dated).refuse();
    if (!undated) {
      new LayoutCheck(stored).refuseMisreading();
    }
    LocationCheck.requireOwnFolders(table);
  }

  /** The first load would refuse it, when the old loader has been stopped. */
  private void refuseMemberAsUnknown(Shape shape) {
    UnknownRow.of(job, shape, false)
        .ifPresent(it -> new UnknownCells(job, shape).refuseMember(dated.unknownMember(shape), it));
  }

  private void requireMendable(AuditReport audit) {
    List<Finding> beyond = Repair.beyond(audit);
    if (!beyond.isEmpty()) {
      throw options.repair()
          ? broken("cannot be repaired", beyond, BY_HAND)
          : broken("cannot be adopted as it is", audit.violations(), BY_HAND);
    }
    if (!audit.sound() && !options.repair()) {
      throw broken(
          owned ? "is damaged" : "cannot be adopted as it is",
          audit.violations(),
          "If the job's `key` and `layout` are right, `adopt --repair --dry-run` shows how these rows would be mended.");
    }
  }

  private AuditReport auditMended(Dimension mended) {
    AuditReport audit = Audit.ofColumnsPresent(job, mended.rows());
    if (!audit.sound()) {
      throw broken("would still be broken after a repair", audit.violations(), BY_HAND);
    }
    return audit;
  }

  private RefusedException broken(String verdict, List<Finding> findings, String remedy) {
    List<String> lines = new ArrayList<>(List.of(table.name() + " " + verdict + "."));
    if (undated) {
      lines.add(
          "It has no column %s or %s, so each row would be its member's only version."
              .formatted(job.layout().validFrom(), job.layout().validTo()));
    }
    findings.forEach(it -> lines.add(it.describe()));
    lines.add(remedy);
    return new RefusedException(String.join("\n", lines));
  }

  private boolean hasKeys() {
    return owned || stored.has(job.layout().surrogateKey());
  }

  private Dimension withKeys(AuditReport found) {
    if (hasKeys()) {
      return dated;
    }
    // Numbering sorts the table, which the dry run of a sound one can do without.
    return options.dryRun() && found.sound()
        ? NewKeys.outline(dated)
        : NewKeys.addedTo(dated, ledger.history().highestKey());
  }

  private TableTotals totals(Dimension adopted, AuditReport found) {
    long issued = ledger.history().highestKey();
    if (!found.sound()) {
      return adopted.survey(issued, ledger.history().unknownMember());
    }
    return hasKeys() ? ledger.totals(adopted) : NewKeys.totals(found, issued);
  }

  private Status status(AuditReport found) {
    if (owned && found.sound()) {
      return Status.ALREADY_OWNED;
    }
    return options.dryRun() ? Status.PLANNED : owned ? Status.REPAIRED : Status.ADOPTED;
  }

  /**
   * The repair of Varve's own table is recorded as an adoption too: no undo crosses it, and joins
   * compare versions across it. It leaves the load ids, which tell a new column's null from a
   * value.
   */
  private void commit(Shape shape, TableTotals totals, AdoptionWrite write) {
    List<ErasureRecord> erased = owned ? List.of() : losses.erasures(shape.key());
    LoadRecord work =
        new LoadRecord(
            PastLoad.Action.ADOPT,
            owned ? List.of() : history(),
            List.of(),
            Counts.NONE,
            Map.of(),
            erased.isEmpty() ? null : Instant.now(),
            totals,
            owned ? known.orElseThrow() : Definition.of(job, debuts(shape), known),
            erased,
            losses.withoutEvents().stream().map(LedgerEntry::loadId).toList(),
            Coverage.NONE);
    ledger.commit(
        work,
        attempt -> {
          // Later loads read the events that were lost, so there must be a table, if an empty one.
          if (!erased.isEmpty() || !losses.withoutEvents().isEmpty()) {
            EventsTable.of(table)
                .append(ErasureRecord.events(table.spark(), erased, shape.key()), attempt);
          }
          write.commit(attempt);
        },
        afterCommit);
  }

  /** An attribute has always been there, unless the ledger knows better. */
  private Map<String, FirstSeen> debuts(Shape shape) {
    Map<String, FirstSeen> debuts = new LinkedHashMap<>();
    if (hasLoads) {
      debuts.putAll(known.orElseThrow().debuts());
    }
    if (!hasLoads || !ledger.isComplete()) {
      for (String name : shape.attributes().fieldNames()) {
        debuts.putIfAbsent(name, FirstSeen.ALWAYS);
      }
    }
    return debuts;
  }

  /** The stored history as an input, so that the ledger knows how far it reaches. */
  private List<Input> history() {
    return (undated ? lastWritten() : latestStart())
        .map(asOf -> Input.named(Input.Kind.CHANGES, "the adopted table", asOf)).stream().toList();
  }

  private Optional<Instant> latestStart() {
    LayoutCodec codec = stored.codec();
    Column believed = not(codec.reserved()).and(codec.start().leq(codec.end()));
    Long latest = stored.rows().where(believed).agg(max(codec.start())).as(Encoders.LONG()).first();
    return Optional.ofNullable(latest).map(Grain.of(job)::start);
  }

  /** A table without dates shows what was true when it was last loaded. */
  private Optional<Instant> lastWritten() {
    return table
        .log()
        .backFrom(stored.version())
        .filter(Commit::loadsRows)
        .map(Commit::at)
        .findFirst();
  }

  private static RefusedException noTable(DeltaStore table) {
    return new RefusedException(
        "There is no Delta table at %s to adopt. Check `target`; Parquet needs CONVERT TO DELTA first."
            .formatted(table.name()));
  }
}
