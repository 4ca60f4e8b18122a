package dev.varve.cli.command;

import dev.varve.model.ConflictException;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;

/** How a command ended, in the order in which one outcome hides another. */
public enum ExitStatus {
  /** Anything unforeseen. */
  FAILED(1),
  /** The arguments or a job file are wrong. */
  INVALID(2),
  /** The data was refused, an audit failed, or two tables differ. */
  REFUSED(3),
  /** Other writers got in first. Running again is safe. */
  CONFLICT(4),
  /** Also when nothing changed. */
  DONE(0);

  private final int code;

  ExitStatus(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static ExitStatus of(Throwable failure) {
    if (failure instanceof InvalidJobException) {
      return INVALID;
    }
    if (failure instanceof RefusedException) {
      return REFUSED;
    }
    return failure instanceof ConflictException ? CONFLICT : FAILED;
  }

  public ExitStatus worse(ExitStatus other) {
    return compareTo(other) <= 0 ? this : other;
  }
}
