package dev.varve.fault;

import io.delta.storage.HDFSLogStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;

/** Delta's own log store, except that a writer stops for good at the step that its folder names. */
public final class StallingLogStore extends HDFSLogStore {

  /** The file that appears in a dimension's folder once its writer has stopped. */
  static final String STALLED = "stalled";

  /** Where a writer stops. A file of this name beside the dimension chooses it. */
  enum Step {
    /** The events and rejects are committed, and the MERGE has not begun. */
    BEFORE_THE_MERGE,
    /** The MERGE has written its data files, but not its commit. */
    DURING_THE_MERGE,
    /** The dimension is committed, and the ledger table is not. */
    BEFORE_THE_LEDGER
  }

  public StallingLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(
      org.apache.hadoop.fs.Path file,
      Iterator<String> actions,
      Boolean overwrite,
      Configuration hadoop)
      throws IOException {
    Path table = Path.of(file.toUri().getPath()).getParent().getParent();
    boolean commit = file.getName().matches("\\d+\\.json");
    if (commit && table.endsWith("dim")) {
      stallAt(Step.DURING_THE_MERGE, table);
    }
    super.write(file, actions, overwrite, hadoop);
    if (commit && table.endsWith("dim")) {
      stallAt(Step.BEFORE_THE_LEDGER, table);
    } else if (commit && table.endsWith("dim_varve_rejects")) {
      stallAt(Step.BEFORE_THE_MERGE, table);
    }
  }

  private static void stallAt(Step step, Path table) {
    if (Files.exists(table.resolveSibling(step.name()))) {
      Child.touch(table.resolveSibling(STALLED));
      while (true) {
        LockSupport.park();
      }
    }
  }
}
