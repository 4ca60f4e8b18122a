package dev.varve.internal.history;

import org.jspecify.annotations.Nullable;

/**
 * What one snapshot or change says of one member.
 *
 * @param values null if the member is deleted or absent
 */
public record Observation(Rank rank, @Nullable Values values) {}
