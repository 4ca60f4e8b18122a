package dev.varve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.SideFile;
import dev.varve.internal.table.StoredJson;
import java.util.List;
import java.util.Optional;

/**
 * The entries of one version of the ledger table, in one file in its folder. Reading them through
 * Spark would take a fifth of a small load's time.
 */
record EntryCache(CommitLog ledger) {

  /** What the file holds. */
  record Content(
      @JsonProperty("version") long version, @JsonProperty("entries") List<String> entries) {}

  private static final ObjectMapper JSON = StoredJson.mapper();

  /** The entries, unless the file is of another version, missing or half written. */
  Optional<List<String>> read(long version) {
    String text = file().read().orElse("");
    try {
      return Optional.of(JSON.readValue(text, Content.class))
          .filter(content -> content.version() == version)
          .map(Content::entries);
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  void write(long version, List<String> entries) {
    file().write(JSON.valueToTree(new Content(version, entries)).toString());
  }

  private SideFile file() {
    return new SideFile(ledger, "_entries.json");
  }
}
