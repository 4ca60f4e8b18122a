package dev.varve.ledger;

import dev.varve.table.Stamp;

/**
 * One try at a load.
 *
 * @param stamp goes on its commit to the dimension
 */
public record Attempt(String id, Stamp stamp) {

  public long loadId() {
    return stamp.loadId();
  }
}
