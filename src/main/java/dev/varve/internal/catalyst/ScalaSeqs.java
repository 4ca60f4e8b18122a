package dev.varve.internal.catalyst;

import java.util.stream.Stream;

/** Scala's own converters differ between the versions that Spark is built for. */
final class ScalaSeqs {

  private ScalaSeqs() {}

  static <T> Stream<T> stream(scala.collection.Iterable<T> items) {
    Stream.Builder<T> all = Stream.builder();
    items.foreach(all::add);
    return all.build();
  }
}
