package dev.varve.internal.schema;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a load must know of the whole table, carried from load to load to save a scan.
 *
 * @param highestKey the highest surrogate key ever issued, whether or not a row still has it
 * @param current the number of current members, without placeholders and those marked deleted
 * @param unknownMember whether the table has the row for facts that match no member
 * @param hashesTrusted false from another writer's commit until a snapshot has checked every member
 * @param unknownRow how that row was written, unless it is {@link UnknownRow#PLAIN}
 */
public record TableTotals(
    @JsonProperty("highest_key") long highestKey,
    @JsonProperty("rows") long rows,
    @JsonProperty("current") long current,
    @JsonProperty("unknown_member") boolean unknownMember,
    @JsonProperty("hashes_trusted") boolean hashesTrusted,
    @JsonProperty("unknown_row") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable UnknownRow unknownRow) {

  public static final TableTotals EMPTY = new TableTotals(0, 0, 0, false, true);

  public TableTotals(
      long highestKey, long rows, long current, boolean unknownMember, boolean hashesTrusted) {
    this(highestKey, rows, current, unknownMember, hashesTrusted, null);
  }

  /** The unknown member, if the table has one. */
  public Optional<UnknownRow> unknown() {
    return Optional.of(unknownRow == null ? UnknownRow.PLAIN : unknownRow)
        .filter(any -> unknownMember);
  }

  /** The totals once the unknown member has been inserted, or else updated. */
  public TableTotals with(UnknownRow row, boolean inserted) {
    UnknownRow special = row.equals(UnknownRow.PLAIN) ? null : row;
    return new TableTotals(
        highestKey, rows + (inserted ? 1 : 0), current, true, hashesTrusted, special);
  }
}
