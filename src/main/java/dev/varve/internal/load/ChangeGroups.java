package dev.varve.internal.load;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.spark.LoadCache;
import dev.varve.job.DimensionType;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Parts a great many change files into loads. Files that speak of one member at one time stay in
 * one load, since in two the later would pass for a correction of the earlier.
 */
record ChangeGroups(Job job, ChangeFiles changeFiles) {

  /** The files that must not join the load of the file before them. */
  Set<Input> starts(List<Input> pending) {
    List<Input> files = pending.stream().filter(it -> it.kind() == Input.Kind.CHANGES).toList();
    int most = ChangeFiles.most(changeFiles.spark());
    // These rules judge a load's changes as a whole, and slices would slip through.
    boolean judgedWhole = job.guards().maxChanged() != null || job.type() == DimensionType.STATIC;
    if (files.size() <= most || judgedWhole) {
      return Set.of();
    }
    int[] tiedTo;
    try {
      tiedTo = ties(files);
    } catch (RefusedException e) {
      return Set.of(); // The load will meet the same fault, and knows what to save from it.
    }
    Set<Input> starts = new HashSet<>();
    for (int file = 0, start = 0, reach = -1; file < files.size(); file++) {
      if (file - start >= most && file > reach) {
        starts.add(files.get(file));
        start = file;
      }
      reach = Math.max(reach, tiedTo[file]);
    }
    return starts;
  }

  /** For each file, the position of the last one that has to be in its load. */
  private int[] ties(List<Input> files) {
    // As text, since files that are read apart may give a key different types.
    Column moment = xxhash64(col(SourceBatch.KEY).cast("string"), col(SourceBatch.AT));
    int[] tiedTo = new int[files.size()];
    try (LoadCache cache = new LoadCache(changeFiles.spark())) {
      List<Dataset<Row>> moments = new ArrayList<>();
      changeFiles.read(
          files,
          (rows, shape) ->
              moments.add(
                  cache.freeze(
                      rows.where(col(SourceBatch.PROBLEM).isNull())
                          .select(moment.as("moment"), col(ChangeFiles.POSITION)))));
      moments.stream()
          .reduce(Dataset::union)
          .orElseThrow()
          .groupBy("moment")
          .agg(min(ChangeFiles.POSITION).as("first"), max(ChangeFiles.POSITION).as("last"))
          .groupBy("first")
          .agg(max("last").as("last"))
          .collectAsList()
          .forEach(tie -> tiedTo[tie.<Integer>getAs("first")] = tie.getAs("last"));
    }
    return tiedTo;
  }
}
