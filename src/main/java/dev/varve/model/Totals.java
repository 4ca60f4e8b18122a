package dev.varve.model;

/**
 * What a load must know of the whole table, carried from load to load to save a scan.
 *
 * @param highestKey the highest surrogate key ever issued, whether or not a row still has it
 * @param current the number of current members, without placeholders and those marked deleted
 * @param unknownMember whether the table has the row with key -1
 * @param hashesTrusted false from another writer's commit until a snapshot has checked every member
 */
public record Totals(
    long highestKey, long rows, long current, boolean unknownMember, boolean hashesTrusted) {

  public static final Totals EMPTY = new Totals(0, 0, 0, false, true);
}
