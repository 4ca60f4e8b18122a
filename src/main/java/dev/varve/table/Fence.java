package dev.varve.table;

import dev.varve.model.ConflictException;
import dev.varve.model.Observations.Check;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Fails if a table has a commit after the one that a plan was made on.
 *
 * <p>Delta notices only the commits made after a MERGE has begun. Run inside the MERGE, this check
 * covers the time before that, for the price of looking up one file name in the log.
 */
record Fence(String table, String nextCommit, SerializableConfiguration hadoop) implements Check {

  static Fence after(DeltaStore table, long version) {
    String file = String.format(Locale.ROOT, "_delta_log/%020d.json", version + 1);
    return new Fence(
        table.name(),
        new Path(table.location(), file).toString(),
        new SerializableConfiguration(table.hadoopConfiguration()));
  }

  @Override
  public void run() {
    try {
      Path path = new Path(nextCommit);
      if (path.getFileSystem(hadoop.value()).exists(path)) {
        throw new ConflictException("Another writer changed " + table + " during the load.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
