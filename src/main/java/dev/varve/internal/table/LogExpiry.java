package dev.varve.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Expires a table's log at once, behind a fresh checkpoint. Delta's own clean-up spares at least
 * the current day, and the log holds values: in statistics, partitions and logged conditions.
 */
public record LogExpiry(DeltaStore table) {

  /** Starts the name of a property that holds another's own value, or "" if it had none. */
  private static final String SUSPENDED = "varve.suspended.";

  /**
   * Whether any commit may show a column's value.
   *
   * @param harmless true for the {@link ColumnIds} of columns whose values may stay
   * @param vouchedFor the versions whose conditions are known to name no other values
   */
  public boolean showsValues(Predicate<String> harmless, Set<Long> vouchedFor) {
    CommitLog log = table.log();
    for (Map.Entry<Long, List<Path>> files : log.byVersion().entrySet()) {
      Predicate<JsonNode> telling =
          action ->
              !describedColumns(action).allMatch(harmless)
                  || (hasCondition(action) && !vouchedFor.contains(files.getKey()));
      if (files.getValue().stream()
          .filter(file -> CommitLog.kind(file).equals(".json"))
          .anyMatch(commit -> log.find(commit, telling).isPresent())) {
        return true;
      }
    }
    return false;
  }

  private static Stream<String> describedColumns(JsonNode action) {
    JsonNode file = action.has("add") ? action.path("add") : action.path("remove");
    JsonNode statistics = StoredJson.parse(file.path("stats").asText(""));
    return Stream.of(
            file.path("partitionValues"),
            statistics.path("minValues"),
            statistics.path("maxValues"))
        .flatMap(values -> values.properties().stream())
        .map(Map.Entry::getKey);
  }

  private static boolean hasCondition(JsonNode action) {
    JsonNode condition = action.path("commitInfo").path("operationParameters").path("predicate");
    return !condition.asText("[]").equals("[]");
  }

  /**
   * Leaves a log that describes only the files now in use. No one else may be using the table.
   *
   * @param partitioned whether the tombstones must go too, which hold their files' partitions
   */
  void run(boolean partitioned) {
    Map<String, String> settings = new HashMap<>(Map.of("delta.checkpointInterval", "1"));
    if (partitioned) {
      settings.put("delta.deletedFileRetentionDuration", "interval 0 seconds");
    }
    CommitLog log = table.log();
    List<FileStatus> oldSidecars = log.list(new Path(log.folder(), "_sidecars"));
    suspend(settings);
    long version = table.newestVersion();
    resume();

    if (log.byVersion().getOrDefault(version, List.of()).stream()
        .noneMatch(file -> CommitLog.kind(file).startsWith(".checkpoint."))) {
      throw new RefusedException(
          "Delta wrote no checkpoint of %s, so its log still holds erased values. Run `maintain` again."
              .formatted(table.name()));
    }
    // Oldest first, so that a run that dies leaves a log without a gap.
    log.byVersion().headMap(version).values().forEach(all -> all.forEach(it -> delete(log, it)));
    oldSidecars.forEach(file -> delete(log, file.getPath()));
  }

  private static void delete(CommitLog log, Path file) {
    if (Uncheck.get(() -> !log.files().delete(file, false) && log.files().exists(file))) {
      throw new UncheckedIOException(new IOException("Cannot delete " + file));
    }
  }

  /** The table's own values go into the same commit, so a run that dies cannot lose them. */
  private void suspend(Map<String, String> settings) {
    Map<String, String> own = table.properties();
    Map<String, String> properties = new HashMap<>(settings);
    settings.keySet().forEach(it -> properties.put(SUSPENDED + it, own.getOrDefault(it, "")));
    table.setProperties(properties);
  }

  /** Puts back the properties that a run has changed, even one that died. */
  public void resume() {
    Map<String, String> own = new HashMap<>();
    Set<String> unset = new TreeSet<>();
    for (Map.Entry<String, String> kept : table.properties().entrySet()) {
      if (kept.getKey().startsWith(SUSPENDED)) {
        unset.add(kept.getKey());
        String property = kept.getKey().substring(SUSPENDED.length());
        if (kept.getValue().isEmpty()) {
          unset.add(property);
        } else {
          own.put(property, kept.getValue());
        }
      }
    }
    table.setProperties(own);
    if (!unset.isEmpty()) {
      String names = unset.stream().map(DeltaStore::literal).collect(Collectors.joining(", "));
      table.alter("UNSET TBLPROPERTIES (" + names + ")");
    }
  }
}
