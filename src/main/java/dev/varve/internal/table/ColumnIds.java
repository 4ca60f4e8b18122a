package dev.varve.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Encoders;

/**
 * The names that a table's columns have in its files, which RENAME COLUMN leaves as they are. Delta
 * keeps them out of a DataFrame's schema, so they are read from the log.
 */
public record ColumnIds(DeltaStore table) {

  private static final String SCHEMA = "schemaString";

  /** By each column's name at a version. There are none if the log no longer reaches that far. */
  public Map<String, String> at(long version) {
    CommitLog log = table.log();
    long expected = version;
    for (var files : log.byVersion().headMap(version, true).descendingMap().entrySet()) {
      if (files.getKey() != expected--) {
        break;
      }
      Optional<String> schema =
          inJson(log, files.getValue()).or(() -> inCheckpoint(files.getValue()));
      if (schema.isPresent()) {
        return ids(StoredJson.parse(schema.get()));
      }
    }
    return Map.of();
  }

  /** A checksum always has the schema, and a commit only if it changed the table's metadata. */
  private static Optional<String> inJson(CommitLog log, List<Path> files) {
    return files.stream()
        .filter(file -> CommitLog.kind(file).matches("\\.crc|(\\.checkpoint\\..+)?\\.json"))
        .flatMap(file -> log.find(file, it -> it.findValue(SCHEMA) != null).stream())
        .map(action -> action.findValue(SCHEMA).asText())
        .findFirst();
  }

  private Optional<String> inCheckpoint(List<Path> files) {
    return new Checkpoints(table)
        .read(files, "parquet", "metaData struct<" + SCHEMA + ": string>")
        .map(actions -> actions.select("metaData." + SCHEMA).na().drop().as(Encoders.STRING()))
        .flatMap(schemas -> schemas.takeAsList(1).stream().findFirst());
  }

  private static Map<String, String> ids(JsonNode schema) {
    Map<String, String> ids = new LinkedHashMap<>();
    for (JsonNode field : schema.path("fields")) {
      String name = field.path("name").asText();
      ids.put(name, field.path("metadata").path("delta.columnMapping.physicalName").asText(name));
    }
    return ids;
  }
}
