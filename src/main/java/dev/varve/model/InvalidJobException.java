package dev.varve.model;

/** The job file or an argument is wrong. Nothing was written. */
public final class InvalidJobException extends VarveException {

  private static final long serialVersionUID = 1L;

  public InvalidJobException(String message) {
    super(message, null);
  }

  public InvalidJobException(String message, Throwable cause) {
    super(message, cause);
  }
}
