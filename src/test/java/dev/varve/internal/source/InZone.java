package dev.varve.internal.source;

import java.util.TimeZone;
import java.util.function.Supplier;

/** Does something in a JVM of another time zone. */
final class InZone {

  private InZone() {}

  static <T> T berlin(Supplier<T> work) {
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
    try {
      return work.get();
    } finally {
      TimeZone.setDefault(before);
    }
  }
}
