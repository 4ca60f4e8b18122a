package dev.varve.model;

/** The data cannot be loaded as it is. The refused load wrote nothing. */
public final class RefusedException extends VarveException {

  private static final long serialVersionUID = 1L;

  public RefusedException(String message) {
    super(message, null);
  }

  public RefusedException(String message, Throwable cause) {
    super(message, cause);
  }
}
