package dev.varve.internal.ledger;

import dev.varve.internal.table.CommitTag;

/**
 * One try at a load.
 *
 * @param tag goes on its commit to the dimension
 */
public record Attempt(String id, CommitTag tag) {

  public long loadId() {
    return tag.loadId();
  }
}
