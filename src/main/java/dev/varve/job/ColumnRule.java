package dev.varve.job;

import org.jspecify.annotations.Nullable;

/**
 * One entry of a job's {@code columns}.
 *
 * @param companion the name of role 3's previous column or role 6's current column, where it is not
 *     the one that the layout gives
 * @param shared whether it is for all jobs of a folder, so that this one need not have the column
 */
public record ColumnRule(Role role, @Nullable String companion, boolean shared) {}
