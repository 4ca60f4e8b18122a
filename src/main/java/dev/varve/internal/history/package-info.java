/**
 * The time rules, for one member at a time and in plain Java.
 *
 * <p>An observation at time t sets the member's state from t until that member's next observation.
 * {@link dev.varve.internal.history.History} applies that rule; the other classes here serve it.
 */
package dev.varve.internal.history;
