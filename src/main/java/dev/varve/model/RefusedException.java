package dev.varve.model;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The data cannot be loaded as it is. The refused load wrote nothing, but earlier loads of its run
 * stand.
 */
public final class RefusedException extends VarveException {

  private static final long serialVersionUID = 1L;

  private final @Nullable Instant snapshot;

  public RefusedException(String message) {
    super(message, null);
    this.snapshot = null;
  }

  public RefusedException(String message, Throwable cause) {
    super(message, cause);
    this.snapshot = null;
  }

  public RefusedException(String message, Instant snapshot) {
    super(message, null);
    this.snapshot = snapshot;
  }

  /** The as-of of the snapshot at fault, where it is known. */
  public Optional<Instant> snapshot() {
    return Optional.ofNullable(snapshot);
  }
}
