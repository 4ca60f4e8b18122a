package dev.varve.internal.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.job.UnknownMember;
import dev.varve.model.RefusedException;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The unknown member as a job had it written.
 *
 * @param values by column, as the job spelled them
 */
public record UnknownRow(
    @JsonProperty("key") long key, @JsonProperty("values") Map<String, String> values)
    implements Serializable {
  /** That of {@code unknown_member: true}. */
  public static final UnknownRow PLAIN = new UnknownRow(Layout.UNKNOWN_KEY, Map.of());

  /**
   * What a job asks of a table. A value that a folder shares waits for its column.
   *
   * @param provisional whether all values do, as only facts have given the table columns so far
   */
  public static Optional<UnknownRow> of(Job job, Shape shape, boolean provisional) {
    UnknownMember wanted = job.unknown();
    if (wanted == null) {
      return Optional.empty();
    }
    Set<String> columns = ColumnNames.setOf(shape.attributes());
    columns.addAll(job.key());
    Map<String, String> values = new TreeMap<>();
    for (UnknownMember.Value value : wanted.values()) {
      if (columns.contains(value.column()) || !(value.shared() || provisional)) {
        values.put(ColumnNames.fold(value.column()), value.text());
      }
    }
    return Optional.of(new UnknownRow(wanted.key(), values));
  }

  /** Refuses a job that would leave facts without their row, or take it for a member. */
  public void check(Job job) {
    UnknownMember wanted = job.unknown();
    if (wanted == null ? !equals(PLAIN) : wanted.key() != key) {
      throw new RefusedException(
          "The job has %s, but %s has its unknown member under the key %d, to which facts may point. Set unknown_member: {key: %3$d}, or load into a new target."
              .formatted(
                  wanted == null ? "no unknown_member" : "unknown_member.key: " + wanted.key(),
                  job.target().name(),
                  key));
    }
  }
}
