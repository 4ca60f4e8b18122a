package dev.varve.internal.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.LedgerEntry;
import dev.varve.internal.ledger.LedgerHistory;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.PastLoad.Action;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Which version of each input a joined table shows. That is kept as the inputs of its loads, so it
 * commits with their rows, and an undo rewinds it.
 */
record JoinCursor(Job job, List<JoinInput> inputs) {

  /** What a load records now. */
  List<Input> present() {
    return inputs.stream().map(it -> at(it, it.dimension().version())).toList();
  }

  /** For each input, the version that the table shows. Empty if it is not known to show any. */
  Optional<List<Long>> shownBy(DimensionState joined) {
    return lastLoad(joined)
        .filter(load -> joined.ledger().isOnlyWriterAfter(load.deltaVersion()))
        .filter(
            load ->
                joined.history().commitsAfter(load.deltaVersion()).stream()
                    .noneMatch(it -> it.action() == Action.ADOPT))
        .map(LedgerEntry::inputs)
        .filter(read -> read.size() == inputs.size())
        .filter(
            read ->
                IntStream.range(0, read.size())
                    .allMatch(i -> continues(inputs.get(i), read.get(i))))
        .map(read -> read.stream().map(Input::version).toList());
  }

  private static Optional<LedgerEntry> lastLoad(DimensionState joined) {
    return joined.history().standing().stream()
        .filter(it -> it.action() == Action.LOAD && !it.inputs().isEmpty())
        .reduce((earlier, later) -> later);
  }

  /** Whether an input has only had commits added since it was read, and is joined as it was. */
  private boolean continues(JoinInput input, Input read) {
    return read.version() != null
        && read.version() <= input.dimension().version()
        && Objects.equals(read.digest(), at(input, read.version()).digest());
  }

  /** Those erasures of an input whose values may be left in the table. */
  static List<LedgerEntry> owed(DimensionState joined, JoinInput input) {
    // What was erased before the table's first load never got there.
    Optional<LedgerEntry> first =
        joined.history().entries().stream().filter(it -> it.action() != Action.INFER).findFirst();
    if (first.isEmpty()) {
      return List.of();
    }
    List<LedgerEntry> answers = new ArrayList<>(List.of(first.get()));
    joined.history().standing().stream()
        .filter(it -> it.action() == Action.ERASE)
        .forEach(answers::add);
    return input.state().history().commits().stream()
        .filter(it -> it.action() == Action.ERASE)
        .filter(erasure -> answers.stream().noneMatch(it -> cameAfter(it, erasure)))
        .toList();
  }

  /** Once a backup has taken an input's place its versions repeat, so the time counts too. */
  private static boolean cameAfter(LedgerEntry entry, LedgerEntry erasure) {
    return !entry.committedAt().isBefore(erasure.committedAt())
        && entry.inputs().stream()
            .filter(it -> erasure.tableId().equals(it.tableId()))
            .anyMatch(it -> it.version() != null && it.version() >= erasure.deltaVersion());
  }

  private Input at(JoinInput input, long version) {
    LedgerHistory history = input.state().history();
    LedgerEntry newest = history.entries().get(history.entries().size() - 1);
    Instant asOf =
        history.applied().stream()
            .map(Input::asOf)
            .max(Comparator.naturalOrder())
            .orElse(newest.committedAt());
    // The attempts tell the same version of another past, as after a restore from a backup.
    List<String> past =
        history.commits().stream()
            .filter(it -> it.deltaVersion() <= version)
            .map(LedgerEntry::attempt)
            .toList();
    String defined =
        List.of(settings(), settings(input), newest.tableId(), newest.generation(), past)
            .toString();
    return new Input(
        Input.Kind.TIMELINES,
        input.job().target().name(),
        asOf,
        0,
        0,
        newest.tableId(),
        version,
        UUID.nameUUIDFromBytes(defined.getBytes(UTF_8)).toString());
  }

  /** All of the job that can change, and bears on the rows of members that no input has touched. */
  private List<Object> settings() {
    return List.of(
        job.type(), job.columns(), job.types(), job.deletes(), job.newColumns(), job.timezone());
  }

  private static List<Object> settings(JoinInput input) {
    MatchKey given = MatchKey.of(input.dimension().rows().schema(), input.columns().values());
    return List.of(
        input.by().names(),
        input.key().names(),
        input.columns(),
        given.fields().stream().map(it -> it.dataType().catalogString()).toList(),
        input.job().deletes(),
        input.job().allowNullKeys(),
        input.job().unknownMember());
  }
}
