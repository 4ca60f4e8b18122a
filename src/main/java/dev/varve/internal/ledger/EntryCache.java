package dev.varve.internal.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.internal.table.CommitLog;
import dev.varve.internal.table.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * The entries of one version of the ledger table, in one file in its folder. Reading them through
 * Spark would take a fifth of a small load's time. The file may be deleted at any time.
 */
record EntryCache(CommitLog ledger) {

  /** What the file holds. */
  record Content(
      @JsonProperty("version") long version, @JsonProperty("entries") List<String> entries) {}

  private static final ObjectMapper JSON = StoredJson.mapper();

  /** The entries, unless the file is of another version, missing or half written. */
  Optional<List<String>> read(long version) {
    try (InputStream in = ledger.files().open(file())) {
      return Optional.of(JSON.readValue(in, Content.class))
          .filter(content -> content.version() == version)
          .map(Content::entries);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  void write(long version, List<String> entries) {
    try (OutputStream out = ledger.files().create(file(), true)) {
      JSON.writeValue(out, new Content(version, entries));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Delta and its readers pass over names that start with an underscore. */
  private Path file() {
    return new Path(ledger.table(), "_entries.json");
  }
}
