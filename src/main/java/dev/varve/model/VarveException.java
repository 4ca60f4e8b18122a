package dev.varve.model;

import org.jspecify.annotations.Nullable;

/** A failure that Varve understands. Its message says what is wrong, where, and what to do. */
public abstract sealed class VarveException extends RuntimeException
    permits InvalidJobException, RefusedException, ConflictException {

  private static final long serialVersionUID = 1L;

  VarveException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
