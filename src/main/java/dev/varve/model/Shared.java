package dev.varve.model;

import java.io.Serializable;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** A broadcast value that can be asked for once a row. {@link Broadcast#value} takes a lock. */
public final class Shared<T> implements Serializable {

  private static final long serialVersionUID = 1L;

  private final Broadcast<T> broadcast;
  private transient @Nullable T value;

  Shared(Broadcast<T> broadcast) {
    this.broadcast = broadcast;
  }

  public T get() {
    if (value == null) {
      value = broadcast.value();
    }
    return value;
  }
}
