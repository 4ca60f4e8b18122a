package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.udf;

import java.io.Serializable;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Turns a value into another type without loss, or says why it cannot. */
public interface Conversion extends Serializable {

  /** A value that has no equal in the other type. */
  class Unfit extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** The message is the value and then {@code why}. */
    public Unfit(Object value, String why) {
      super("'" + StringUtils.abbreviate(value.toString(), 100) + "' " + why, null, false, false);
    }
  }

  /** A number that lost its last digits before it came here, and so stands for many. */
  final class Rounded extends Unfit {

    private static final long serialVersionUID = 1L;

    Rounded(Object value, String why) {
      super(value, why);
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

  /** What is wrong with a value, if anything. */
  default Optional<Unfit> whyNot(@Nullable Object value) {
    try {
      Optional.ofNullable(value).ifPresent(this::apply);
      return Optional.empty();
    } catch (Unfit e) {
      return Optional.of(e);
    }
  }

  default Conversion then(Conversion next) {
    return value -> next.apply(apply(value));
  }

  /** As a Spark function, which gives null for a value that is unfit. */
  default Column of(Column value, DataType to) {
    UDF1<@Nullable Object, @Nullable Object> convert = this::orNull;
    return udf(convert, to).apply(value);
  }
}
