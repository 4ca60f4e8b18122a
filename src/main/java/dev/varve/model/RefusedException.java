package dev.varve.model;

import dev.varve.internal.schema.Extract;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The data cannot be loaded as it is. The refused load wrote nothing. */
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

  public RefusedException(String message, Extract atFault) {
    super(message, null);
    this.snapshot = atFault.isSnapshot() ? atFault.asOf() : null;
  }

  /** The as-of of the snapshot at fault, where it is known. */
  public Optional<Instant> snapshot() {
    return Optional.ofNullable(snapshot);
  }
}
