package dev.varve.internal.source.shape;

import java.io.Serializable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Turns a value into another type without loss, or says why it cannot. */
public interface Conversion extends Serializable {

  /** A value that has no equal in the other type. */
  final class Unfit extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** The message is the value and then {@code why}. */
    public Unfit(Object value, String why) {
      super("'" + StringUtils.abbreviate(value.toString(), 100) + "' " + why, null, false, false);
    }
  }

  /** Throws {@link Unfit} rather than round, guess or give null. */
  Object apply(Object value);

  default @Nullable Object orNull(@Nullable Object value) {
    try {
      return value == null ? null : apply(value);
    } catch (Unfit e) {
      return null;
    }
  }

  /** What is wrong with a value, or nothing. */
  default String whyNot(@Nullable Object value) {
    try {
      if (value != null) {
        apply(value);
      }
      return "";
    } catch (Unfit e) {
      return String.valueOf(e.getMessage());
    }
  }

  default Conversion then(Conversion next) {
    return value -> next.apply(apply(value));
  }
}
