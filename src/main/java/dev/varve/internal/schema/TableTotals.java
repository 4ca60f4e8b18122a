package dev.varve.internal.schema;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * What a load must know of the whole table, carried from load to load to save a scan.
 *
 * @param highestKey the highest surrogate key ever issued, whether or not a row still has it
 * @param current the number of current members, without placeholders and those marked deleted
 * @param unknownMember whether the table has the row with key -1
 * @param hashesTrusted false from another writer's commit until a snapshot has checked every member
 */
public record TableTotals(
    @JsonProperty("highest_key") long highestKey,
    @JsonProperty("rows") long rows,
    @JsonProperty("current") long current,
    @JsonProperty("unknown_member") boolean unknownMember,
    @JsonProperty("hashes_trusted") boolean hashesTrusted) {

  public static final TableTotals EMPTY = new TableTotals(0, 0, 0, false, true);
}
