package dev.varve.cli.output;

import static dev.varve.internal.text.Wording.word;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.text.CountNames;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadReport;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Loads as JSON. Schedulers read these names, so every line of a kind has them all. */
public final class LoadJson {

  private LoadJson() {}

  public static ObjectNode of(LoadReport load) {
    return outcome(load.dimension(), load.loadId(), word(load.status()), load.asOf(), load.counts())
        .put("delta_version", load.deltaVersion())
        .put("seconds", load.took().toMillis() / 1000.0)
        .putNull("error")
        .putPOJO("warnings", load.warnings().stream().map(OptionNames::asFlags).toList());
  }

  public static ObjectNode notDone(String dimension, String status, String explanation) {
    return outcome(dimension, null, status, null, Counts.NONE)
        .putNull("delta_version")
        .putNull("seconds")
        .put("error", explanation)
        .putPOJO("warnings", List.of());
  }

  public static ObjectNode of(String dimension, PastLoad load) {
    ObjectNode line =
        line(dimension, load.loadId())
            .put("action", word(load.action()))
            .put("undone", load.undone())
            .put("committed_at", load.committedAt().toString())
            .put("as_of", Objects.toString(load.asOf(), null));
    return putCounts(line, load.counts())
        .put("delta_version", load.deltaVersion())
        .putPOJO("inputs", load.inputs().stream().map(Input::name).toList())
        .putPOJO("skipped", load.skipped().stream().map(Input::name).toList())
        .putPOJO("changes_by_column", load.changesByColumn());
  }

  public static String status(Throwable failure) {
    return failure instanceof RefusedException ? "refused" : "failed";
  }

  private static ObjectNode outcome(
      String dimension, @Nullable Long id, String status, @Nullable Instant asOf, Counts counts) {
    ObjectNode line = line(dimension, id).put("status", status);
    return putCounts(line.put("as_of", Objects.toString(asOf, null)), counts);
  }

  private static ObjectNode line(String dimension, @Nullable Long id) {
    return JsonNodeFactory.instance.objectNode().put("dimension", dimension).put("load_id", id);
  }

  private static ObjectNode putCounts(ObjectNode line, Counts counts) {
    line.put("rows_read", counts.rowsRead());
    CountNames.outcomes(counts).forEach(line::put);
    return line;
  }
}
