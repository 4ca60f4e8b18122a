package dev.varve.model;

/** Another writer got in first. Running again is safe. */
public final class ConflictException extends VarveException {

  private static final long serialVersionUID = 1L;

  public ConflictException(String message) {
    super(message, null);
  }

  public ConflictException(String message, Throwable cause) {
    super(message, cause);
  }
}
