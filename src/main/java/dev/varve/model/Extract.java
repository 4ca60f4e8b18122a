package dev.varve.model;

import java.io.Serializable;
import java.time.Instant;
import java.util.Set;

/**
 * A part of a load's rows with one set of columns: a snapshot, or changes that were read together.
 *
 * @param name what messages call it
 * @param asOf the time of a snapshot
 * @param lacks the attributes that it has no column for, by their stored names
 */
public record Extract(Input.Kind kind, String name, Instant asOf, Set<String> lacks)
    implements Serializable {

  public Extract {
    lacks = Set.copyOf(lacks);
  }

  public boolean isSnapshot() {
    return kind == Input.Kind.SNAPSHOT;
  }
}
