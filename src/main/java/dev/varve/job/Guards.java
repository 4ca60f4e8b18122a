package dev.varve.job;

import org.jspecify.annotations.Nullable;

/**
 * Limits that stop a load which looks like an accident. Null turns one off.
 *
 * @param maxClosed the share of the current members that a snapshot may close
 * @param maxChanged the share that a snapshot may change, or a load of changes change or close
 * @param maxDaysAhead how far in the future an observation may lie
 */
public record Guards(
    @Nullable Double maxClosed, @Nullable Double maxChanged, @Nullable Double maxDaysAhead) {

  public static final Guards DEFAULT = new Guards(0.1, null, 1.0);
}
