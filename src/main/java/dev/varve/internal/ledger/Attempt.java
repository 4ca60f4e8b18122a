package dev.varve.internal.ledger;

import dev.varve.internal.table.CommitTag;

/**
 * One try at a load.
 *
 * @param stamp goes on its commit to the dimension
 */
public record Attempt(String id, CommitTag stamp) {

  public long loadId() {
    return stamp.loadId();
  }
}
