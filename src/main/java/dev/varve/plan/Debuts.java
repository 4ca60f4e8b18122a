package dev.varve.plan;

import dev.varve.model.Debut;
import dev.varve.model.Extract;
import dev.varve.model.RefusedException;
import dev.varve.model.Stored;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When each attribute first appeared. Only observations from before then may lack it. */
final class Debuts {

  private final Brief brief;
  private final Tally tally;
  private final Stored stored;
  private final Map<String, Debut> debuts = new LinkedHashMap<>();

  Debuts(Brief brief, Tally tally, Stored stored) {
    this.brief = brief;
    this.tally = tally;
    this.stored = stored;
    for (int column = 0; column < brief.addedInLoad().size(); column++) {
      String name = brief.attribute(column);
      Debut known = stored.debuts().get(name);
      // A column that no observation has ever had was added to the table by hand.
      boolean offered = brief.extracts().stream().anyMatch(it -> !it.lacks().contains(name));
      Instant at =
          Stream.concat(Stream.ofNullable(known).map(Debut::at), timesWith(name))
              .min(Comparator.naturalOrder())
              .orElse(offered ? brief.extracts().get(0).asOf() : Debut.ALWAYS.at());
      debuts.put(name, new Debut(at, brief.addedInLoad().get(column)));
    }
  }

  Map<String, Debut> all() {
    return debuts;
  }

  /** Refuses an extract that lacks a column which had appeared by its time, or is alone in one. */
  void check(int position) {
    Extract extract = brief.extracts().get(position);
    Instant latest = extract.isSnapshot() ? extract.asOf() : tally.extracts.get(position).latest;
    List<String> missing =
        debuts.entrySet().stream()
            .filter(entry -> extract.lacks().contains(entry.getKey()))
            .filter(entry -> latest != null && !latest.isBefore(entry.getValue().at()))
            .map(Map.Entry::getKey)
            .toList();
    if (!missing.isEmpty()) {
      throw new RefusedException(
          """
          %s lacks the stored %s %s. If it has another name there, map it with `rename`. \
          If it is gone for good, give it role `ignore` under `columns`, which keeps its stored \
          values."""
              .formatted(
                  extract.name(),
                  missing.size() == 1 ? "column" : "columns",
                  String.join(", ", missing)),
          extract);
    }
    checkNotGoneAgain(extract);
  }

  private void checkNotGoneAgain(Extract extract) {
    for (String name : debuts.keySet()) {
      boolean stillThere =
          stored.debuts().containsKey(name)
              || brief.extracts().stream()
                  .filter(it -> !it.lacks().contains(name))
                  .anyMatch(it -> !it.isSnapshot() || !stored.hasSnapshotAfter(it.asOf()));
      if (!stillThere && !extract.lacks().contains(name)) {
        throw new RefusedException(
            """
            %s has the column %s, which the later snapshots already loaded lack. If they call it \
            something else, map it with `rename`; else give it role `ignore` under `columns`."""
                .formatted(extract.name(), name),
            extract);
      }
    }
  }

  private Stream<Instant> timesWith(String name) {
    return IntStream.range(0, brief.extracts().size())
        .filter(i -> !brief.extracts().get(i).lacks().contains(name))
        .boxed()
        .flatMap(i -> Stream.ofNullable(earliest(i)));
  }

  private @Nullable Instant earliest(int position) {
    Extract extract = brief.extracts().get(position);
    return extract.isSnapshot() ? extract.asOf() : tally.extracts.get(position).earliest;
  }
}
