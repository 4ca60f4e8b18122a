package dev.varve.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a load reads, as the ledger remembers it: a snapshot, a change file, a stretch of
 * a change feed, an export of timelines, or an input of a join.
 *
 * @param name a path, a table or a description; never holds a credential
 * @param asOf the time of a snapshot, and of changes that have none of their own
 * @param size in bytes, or 0 where the input is not made of files
 * @param modified the newest file's modification time in epoch milliseconds, or 0
 * @param tableId the id of the Delta table read, if it is one
 * @param version the last version of that table read
 * @param digest of the files' content, or null where that is not known
 * @param parts null unless the input is a folder of files, and in format 1
 * @param scope the texts that a snapshot's path gives for scope columns; an empty one means null
 * @param feed null unless the input is part of a change feed. The ledger stores it in the name.
 * @param position null unless the input is an incremental read
 * @param due null unless these timelines were loaded before, and are read again for their held
 *     ranges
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
    @JsonProperty("parts") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Parts parts,
    @JsonProperty("scope") @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> scope,
    @JsonProperty(value = "feed", access = JsonProperty.Access.WRITE_ONLY) @Nullable FeedRange feed,
    @JsonProperty("position") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Position position,
    @JsonProperty("due") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Due due)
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

  /**
   * Some versions of a table's change feed.
   *
   * @param whole whether version {@code first} is read as all the table's rows, not as its changes
   */
  public record FeedRange(
      @JsonProperty("table") String table,
      @JsonProperty("whole") boolean whole,
      @JsonProperty("first") long first,
      @JsonProperty("last") long last)
      implements Serializable {}

  /**
   * How far a source has been read: before a load while its input is pending, and then after it.
   *
   * @param source a digest of the settings that say which rows are read, and by which column
   * @param highest that column's value, or null while there has been none
   */
  public record Position(
      @JsonProperty("source") String source,
      @JsonProperty("lookback") String lookback,
      @JsonProperty("highest") @Nullable String highest)
      implements Serializable {
    public Position at(String highest) {
      return new Position(source, lookback, highest);
    }
  }

  /**
   * Why timelines are read again.
   *
   * @param heldAs the name under which their ranges were held, which differs if the file has moved
   * @param since when the first of those was due
   */
  public record Due(@JsonProperty("held_as") String heldAs, @JsonProperty("since") Instant since)
      implements Serializable {}

  public Input {
    scope = scope == null ? Map.of() : Map.copyOf(scope); // The ledger leaves out an empty one.
  }

  /** An input that is neither a folder nor part of a change feed. */
  public Input(
      Kind kind,
      String name,
      Instant asOf,
      long size,
      long modified,
      @Nullable String tableId,
      @Nullable Long version,
      @Nullable String digest) {
    this(
        kind, name, asOf, size, modified, tableId, version, digest, null, Map.of(), null, null,
        null);
  }

  /** An input that is neither files nor a Delta table, and so is known by its name alone. */
  public static Input named(Kind kind, String name, Instant asOf) {
    return new Input(kind, name, asOf, 0, 0, null, null, null);
  }

  public Input withAsOf(Instant asOf) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  public Input withDigest(String digest) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  public Input withParts(Parts parts) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  public Input withPosition(Position position) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  public Input withScope(Map<String, String> scope) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  public Input withDue(Due due) {
    return new Input(
        kind, name, asOf, size, modified, tableId, version, digest, parts, scope, feed, position,
        due);
  }

  /** Some versions of the change feed of this input's table. */
  public Input withFeed(FeedRange feed) {
    String versions = " of version " + feed.first() + " to " + feed.last() + ")";
    String described = feed.table() + (feed.whole() ? " (rows" : " (changes") + versions;
    return new Input(
        kind, described, asOf, 0, 0, tableId, feed.last(), null, null, scope, feed, null, null);
  }

  /**
   * What an input speaks of: every member at one time, some at a time each, or some at all times.
   */
  public enum Kind {
    @JsonProperty("SNAPSHOT")
    SNAPSHOT("snapshots"),
    @JsonProperty("CHANGES")
    CHANGES("changes"),
    @JsonProperty("TIMELINES")
    TIMELINES("timelines");

    private final String setting;

    Kind(String setting) {
      this.setting = setting;
    }

    /** The section of a job file that describes such inputs. */
    public String setting() {
      return setting;
    }
  }
}
