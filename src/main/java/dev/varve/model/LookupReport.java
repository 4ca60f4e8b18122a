package dev.varve.model;

import java.util.List;

/**
 * How facts fared in a lookup.
 *
 * @param column the column that holds the surrogate key
 * @param unmatched facts without a version, whose key is null or that of the unknown member
 * @param rekeyed facts that came with another value in the column
 * @param inferred placeholders inserted
 * @param samples the keys and times of up to ten unmatched facts
 */
public record LookupReport(
    String dimension,
    String column,
    long matched,
    long unmatched,
    long rekeyed,
    long inferred,
    List<String> samples) {

  public long facts() {
    return matched + unmatched;
  }
}
