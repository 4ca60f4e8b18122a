package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;

/**
 * How far below the highest loaded value an incremental read starts. At most one part is not zero.
 *
 * @param time for a column of times or dates
 * @param amount for a column of numbers
 */
public record Lookback(Duration time, BigDecimal amount) {
  public static final Lookback NONE = new Lookback(Duration.ZERO, BigDecimal.ZERO);

  public Lookback {
    if (time.isNegative() || amount.signum() < 0 || (!time.isZero() && amount.signum() > 0)) {
      throw new InvalidJobException("A lookback is either a time or a number, and not negative.");
    }
  }

  static Lookback of(Setting setting) {
    String text = setting.text();
    Optional<Duration> time = setting.duration();
    if (time.isPresent()) {
      return new Lookback(time.get(), BigDecimal.ZERO);
    }
    if (text.matches("\\d+(\\.\\d+)?")) {
      return new Lookback(Duration.ZERO, new BigDecimal(text));
    }
    throw setting.problem(
        "is \"%s\", but must be whole seconds, minutes, hours or days, such as 90 minutes, or a number for a column of numbers."
            .formatted(text));
  }

  @Override
  public String toString() {
    return time.isZero() ? amount.toPlainString() : time.toString();
  }
}
