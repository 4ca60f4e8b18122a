package dev.varve.erase;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.Names;
import dev.varve.ledger.Attempt;
import dev.varve.ledger.Definition;
import dev.varve.ledger.Entry;
import dev.varve.ledger.EventsTable;
import dev.varve.ledger.RejectsTable;
import dev.varve.ledger.State;
import dev.varve.ledger.Work;
import dev.varve.model.Debut;
import dev.varve.model.EraseReport;
import dev.varve.model.Events;
import dev.varve.model.PastLoad;
import dev.varve.table.Amendment;
import dev.varve.table.Dimension;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;

/**
 * Blanks one member's attributes wherever they are stored, and keeps later loads from refilling
 * them.
 */
public final class Erase {

  private final State state;
  private final Dimension dimension;
  private final Job job;

  public Erase(State state) {
    this.state = state;
    this.dimension = state.requireDimension();
    this.job = dimension.job();
  }

  /**
   * Erases a member.
   *
   * @param key a value for each of the key's columns, as text
   * @param attributes the ones to blank, or none for all
   */
  public EraseReport execute(Map<String, String> key, List<String> attributes) {
    Definition definition = state.ledger().definition().orElseThrow();
    List<String> columns = new Erasable(dimension, definition).columns(attributes);
    Member member = Member.find(state, key);
    Column rejects = member.inRejects(columns);
    long rejected = member.countRejects(rejects);

    Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
    Work work =
        Work.withoutInputs(
            PastLoad.Action.ERASE, now, state.ledger().totals(dimension), definition);
    // The dimension comes last: until then it has the values by which a rerun finds the rejects.
    Entry entry =
        state
            .ledger()
            .commit(
                work,
                attempt -> {
                  EventsTable.of(state.table()).append(event(member, attributes, now), attempt);
                  if (rejected > 0) {
                    RejectsTable.of(state.table()).blank(rejects);
                  }
                  new Amendment(state.table(), dimension)
                      .commit(
                          member.inTable(), blanks(columns, definition, attempt), attempt.stamp());
                });
    return new EraseReport(job.name(), entry.loadId(), columns, member.versions(), rejected);
  }

  private static Dataset<Row> event(Member member, List<String> attributes, Instant now) {
    return member
        .key()
        .select(
            col(Events.KEY),
            lit(Events.Kind.ERASED.name()).as(Events.KIND),
            lit(now).as(Events.AT),
            array(attributes.stream().map(it -> lit(it)).toArray(Column[]::new))
                .cast(DataTypes.createArrayType(StringType))
                .as(Events.DETAIL));
  }

  private Map<String, Column> blanks(List<String> columns, Definition definition, Attempt attempt) {
    Map<String, Column> values = new LinkedHashMap<>();
    Stream.concat(columns.stream(), Stream.of(Layout.HASH))
        .flatMap(name -> Names.find(dimension.rows().schema(), name).stream())
        .forEach(field -> values.put(field.name(), lit(null).cast(field.dataType())));
    if (dimension.has(Layout.LOAD_ID)) {
      // A row from before a column was added keeps its id, which shows that its null is no value.
      long newestColumn =
          definition.debuts().values().stream().mapToLong(Debut::loadId).max().orElse(0);
      Column loadId = col(Layout.LOAD_ID);
      Column complete = coalesce(loadId, lit(0L)).geq(newestColumn);
      values.put(Layout.LOAD_ID, when(complete, attempt.loadId()).otherwise(loadId));
    }
    return values;
  }
}
