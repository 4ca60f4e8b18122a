package dev.varve.model;

import java.util.List;

/**
 * The result of erasing a member.
 *
 * @param columns those blanked, previous and current columns among them
 * @param versions the member's rows in the dimension
 * @param rejects the quarantined rows that were blanked
 */
public record EraseReport(
    String dimension, long loadId, List<String> columns, long versions, long rejects) {}
