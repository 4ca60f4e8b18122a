package dev.varve.model;

import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * How to take over a table. Start from {@link #DEFAULT}.
 *
 * @param dryRun check and report, but write nothing
 * @param repair mend a broken history, also in a table that is Varve's already
 * @param force repair even a large share of the rows
 * @param beforeCommit is given a repair's {@link Repairs#listing}, and stops the repair by
 *     throwing. It is called again if another writer comes first.
 */
public record AdoptOptions(
    boolean dryRun, boolean repair, boolean force, Consumer<Dataset<Row>> beforeCommit) {

  public static final AdoptOptions DEFAULT = new AdoptOptions(false, false, false, listing -> {});

  public AdoptOptions withDryRun(boolean dryRun) {
    return new AdoptOptions(dryRun, repair, force, beforeCommit);
  }

  public AdoptOptions withRepair(boolean repair) {
    return new AdoptOptions(dryRun, repair, force, beforeCommit);
  }

  public AdoptOptions withForce(boolean force) {
    return new AdoptOptions(dryRun, repair, force, beforeCommit);
  }

  public AdoptOptions withBeforeCommit(Consumer<Dataset<Row>> beforeCommit) {
    return new AdoptOptions(dryRun, repair, force, beforeCommit);
  }
}
