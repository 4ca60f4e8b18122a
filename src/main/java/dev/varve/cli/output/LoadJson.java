package dev.varve.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadReport;
import dev.varve.model.PastLoad;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Loads as JSON. Schedulers read these names, so every line of a kind has them all. */
public final class LoadJson {

  private LoadJson() {}

  public static ObjectNode of(LoadReport load) {
    ObjectNode line =
        outcome(load.dimension(), load.loadId(), word(load.status()), load.asOf(), load.counts())
            .put("delta_version", load.deltaVersion())
            .put("seconds", load.took().toMillis() / 1000.0)
            .putNull("error");
    load.warnings().stream().map(OptionNames::asFlags).forEach(line.putArray("warnings")::add);
    return line;
  }

  public static ObjectNode of(String dimension, Throwable failure, String explanation) {
    ObjectNode line =
        outcome(dimension, null, status(failure), null, Counts.NONE)
            .putNull("delta_version")
            .putNull("seconds")
            .put("error", explanation);
    line.putArray("warnings");
    return line;
  }

  public static ObjectNode of(String dimension, PastLoad load) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("dimension", dimension)
            .put("load_id", load.loadId())
            .put("action", word(load.action()))
            .put("undone", load.undone())
            .put("committed_at", load.committedAt().toString())
            .put("as_of", Objects.toString(load.asOf(), null));
    putCounts(line, load.counts()).put("delta_version", load.deltaVersion());
    putInputs(line, "inputs", load.inputs());
    putInputs(line, "skipped", load.skipped());
    load.changesByColumn().forEach(line.putObject("changes_by_column")::put);
    return line;
  }

  public static String status(Throwable failure) {
    return failure instanceof RefusedException ? "refused" : "failed";
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static ObjectNode outcome(
      String dimension, @Nullable Long id, String status, @Nullable Instant asOf, Counts counts) {
    return putCounts(
        JsonNodeFactory.instance
            .objectNode()
            .put("dimension", dimension)
            .put("load_id", id)
            .put("status", status)
            .put("as_of", Objects.toString(asOf, null)),
        counts);
  }

  private static ObjectNode putCounts(ObjectNode line, Counts counts) {
    return line.put("rows_read", counts.rowsRead())
        .put("new", counts.added())
        .put("changed", counts.changed())
        .put("overwritten", counts.overwritten())
        .put("closed", counts.closed())
        .put("returned", counts.returned())
        .put("unchanged", counts.unchanged())
        .put("moved", counts.moved())
        .put("quarantined", counts.quarantined());
  }

  private static void putInputs(ObjectNode line, String field, List<Input> inputs) {
    inputs.stream().map(Input::name).forEach(line.putArray(field)::add);
  }
}
