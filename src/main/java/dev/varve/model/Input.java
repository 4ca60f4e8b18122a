package dev.varve.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a load reads, as the ledger remembers it: a snapshot, a change file, or a stretch
 * of a change feed.
 *
 * @param name a path, a table or a description; never holds a credential
 * @param asOf the time of a snapshot, and of changes that have none of their own
 * @param size in bytes, or 0 where the input is not made of files
 * @param modified the newest file's modification time in epoch milliseconds, or 0
 * @param tableId the id of the Delta table read, if it is one
 * @param version the last version of that table read
 * @param digest of the files' content, or null where that is not known
 * @param parts null unless the input is a folder of files, and in format 1
 */
public record Input(
    @JsonProperty("kind") Kind kind,
    @JsonProperty("name") String name,
    @JsonProperty("as_of") Instant asOf,
    @JsonProperty("size") long size,
    @JsonProperty("modified") long modified,
    @JsonProperty("table_id") @Nullable String tableId,
    @JsonProperty("version") @Nullable Long version,
    @JsonProperty("digest") @Nullable String digest,
    @JsonProperty("parts") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Parts parts)
    implements Serializable {

  /**
   * How a folder stood.
   *
   * @param listing a digest of its files' names, sizes and times
   * @param success whether its writer had left a {@code _SUCCESS} file
   */
  public record Parts(
      @JsonProperty("listing") String listing, @JsonProperty("success") boolean success)
      implements Serializable {}

  /** An input that is not a folder. */
  public Input(
      Kind kind,
      String name,
      Instant asOf,
      long size,
      long modified,
      @Nullable String tableId,
      @Nullable Long version,
      @Nullable String digest) {
    this(kind, name, asOf, size, modified, tableId, version, digest, null);
  }

  /** An input that is neither files nor a Delta table, and so is known by its name alone. */
  public static Input named(Kind kind, String name, Instant asOf) {
    return new Input(kind, name, asOf, 0, 0, null, null, null);
  }

  public Input withAsOf(Instant asOf) {
    return new Input(kind, name, asOf, size, modified, tableId, version, digest, parts);
  }

  public Input withDigest(String digest) {
    return new Input(kind, name, asOf, size, modified, tableId, version, digest, parts);
  }

  /** Whether absence from the input means anything. */
  public enum Kind {
    @JsonProperty("SNAPSHOT")
    SNAPSHOT,
    @JsonProperty("CHANGES")
    CHANGES
  }
}
