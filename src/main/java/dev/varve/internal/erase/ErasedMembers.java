package dev.varve.internal.erase;

import static dev.varve.internal.erase.ListedMembers.MEMBER;
import static dev.varve.internal.schema.EventColumns.KEY;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.sum;

import dev.varve.internal.erase.KeyList.Listed;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.EventsTable;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.ledger.RejectsTable;
import dev.varve.internal.ledger.RevisionsTable;
import dev.varve.internal.source.shape.TextKeys;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/**
 * Those of a list who are erased.
 *
 * @param keys as {@link KeyText}, in each spelling that is stored
 * @param versions their rows in the dimension
 * @param unknown the listed keys of which there is no trace, whether or not they are erased
 * @param skipped those of them that are not
 */
record ErasedMembers(List<String> keys, long members, long versions, long unknown, long skipped) {
  private static final int SAMPLES = 5;
  private static final String COMPOSED = "composed";
  private static final String VERSIONS = "versions";

  /**
   * Refuses a key without a trace, unless it is sound, looks like no other and may be skipped, or
   * is given alone for a member that may have left no row.
   */
  static ErasedMembers find(
      DimensionState state, KeyList list, ListedMembers listed, boolean skipUnknown) {
    Job job = state.requireDimension().job();
    StructType type = state.shape().key();
    Dataset<Row> traces = traces(state, listed);
    List<Row> found = sightings(traces, listed, type);
    Map<String, Set<String>> spellings =
        found.stream()
            .collect(
                groupingBy(
                    it -> it.<String>getAs(MEMBER),
                    mapping(it -> it.<String>getAs(COMPOSED), toSet())));
    refuse(
        job,
        list.keys().stream()
            .filter(it -> spellings.getOrDefault(it.form(), Set.of()).size() > 1)
            .toList(),
        "%s has several members, with a null and with empty text, for %s. Nothing was erased.");
    // A load that quarantined a rounded key has left it among the rejects, as no one's.
    Set<String> inTable =
        found.stream()
            .filter(it -> it.<Long>getAs(VERSIONS) > 0)
            .map(it -> it.<String>getAs(MEMBER))
            .collect(toSet());
    List<Listed> absent =
        list.keys().stream().filter(it -> !spellings.containsKey(it.form())).toList();
    refuse(
        job,
        list.keys().stream().filter(it -> !it.sound() && !inTable.contains(it.form())).toList(),
        "%s can have no member for %s. A value is missing, does not fit the key's type, or was rounded by a spreadsheet. Nothing was erased. Give each key in full.");
    if (!list.alone()) {
      Map<String, List<String>> meant = Lookalikes.find(absent, traces, col(KEY), type);
      refuse(
          job,
          absent.stream()
              .filter(it -> meant.containsKey(it.form()))
              .map(
                  it ->
                      "%s (stored: %s)"
                          .formatted(
                              shown(job, it.typed()),
                              shown(job, meant.getOrDefault(it.form(), List.of())))),
          "%s has a member that differs only in leading zeros, letter case or outer spaces for %s. Nothing was erased. Spell each key as it is stored, or take it off the list if it is someone else's.");
    }
    boolean anyway = mayHaveLeftNoRow(state);
    if (!skipUnknown && !(anyway && list.alone())) {
      refuse(
          job,
          absent,
          "%s has no member for %s. Nothing was erased. Check the keys with `show`, or give a list --skip-unknown to "
              + (anyway
                  ? "erase these too, as a member may have been removed or undone."
                  : "erase only those that are there."));
    }
    List<String> unknown = absent.stream().map(Listed::key).distinct().toList();
    List<String> unseen = anyway ? unknown : List.of();
    return new ErasedMembers(
        Stream.concat(found.stream().map(it -> it.<String>getAs(KEY)), unseen.stream())
            .sorted()
            .toList(),
        spellings.size() + (long) unseen.size(),
        found.stream().mapToLong(it -> it.<Long>getAs(VERSIONS)).sum(),
        unknown.size(),
        anyway ? 0 : unknown.size());
  }

  /** The key of each version, and with no version those that only the sibling tables have. */
  private static Dataset<Row> traces(DimensionState state, ListedMembers listed) {
    StructType type = state.shape().key();
    Dimension dimension = state.requireDimension();
    Dataset<Row> versions =
        dimension
            .rows()
            .where(dimension.codec().isMember())
            .select(listed.storedKey().as(KEY), lit(1).as(VERSIONS));
    Optional<Dataset<Row>> rejected = RejectsTable.of(state.table()).keys(type);
    Optional<Dataset<Row>> held = // All its ranges may be yet to come.
        Optional.ofNullable(state.history().coverage().held())
            .flatMap(any -> EventsTable.of(state.table()).members(type));
    Optional<Dataset<Row>> revised = new RevisionsTable(state).keys().map(it -> it.toDF(KEY));
    return Stream.of(rejected, held, revised)
        .flatMap(Optional::stream)
        .map(keys -> keys.withColumn(VERSIONS, lit(0)))
        .reduce(versions, Dataset::union);
  }

  /** A row for each spelling in which a listed key is stored. */
  private static List<Row> sightings(Dataset<Row> traces, ListedMembers listed, StructType type) {
    return traces
        .where(listed.has(col(KEY)))
        .groupBy(
            KeyText.of(col(KEY)).as(KEY),
            KeyText.of(TextKeys.composed(col(KEY), type)).as(COMPOSED),
            listed.member(col(KEY)).as(MEMBER))
        .agg(sum(VERSIONS).as(VERSIONS))
        .collectAsList();
  }

  /** Its values can then still come back, by an undo or from a file that is pending again. */
  private static boolean mayHaveLeftNoRow(DimensionState state) {
    return state.requireDimension().job().deletes() == Job.Deletes.REMOVE
        || state.history().entries().stream().anyMatch(it -> it.action() == PastLoad.Action.UNDO);
  }

  private static void refuse(Job job, List<Listed> keys, String message) {
    refuse(job, keys.stream().map(it -> shown(job, it.typed())), message);
  }

  /** The message takes the dimension's name, and then the number of keys with some of them. */
  private static void refuse(Job job, Stream<String> shown, String message) {
    List<String> keys = shown.sorted().toList();
    if (!keys.isEmpty()) {
      String samples = keys.stream().limit(SAMPLES).collect(joining("; "));
      String some = keys.size() > SAMPLES ? ", such as " : ": ";
      throw new RefusedException(
          message.formatted(job.name(), Wording.count(keys.size(), "key") + some + samples));
    }
  }

  private static String shown(Job job, List<String> values) {
    return IntStream.range(0, job.key().size())
        .mapToObj(i -> job.key().get(i) + "=" + Wording.shorten(values.get(i), 100))
        .collect(joining(", "));
  }
}
