package dev.varve.internal.table;

import dev.varve.internal.catalyst.SessionInternals;
import dev.varve.job.Target;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;

/**
 * Lets one Varve process at a time write to a dimension on a local disk, where two writers can
 * overwrite each other's Delta commit. Other file systems order commits themselves.
 */
public final class WriteLock {

  /** A file lock belongs to the whole process, so its threads queue here first. */
  private static final ConcurrentMap<java.nio.file.Path, Object> THREADS =
      new ConcurrentHashMap<>();

  private WriteLock() {}

  /** Runs {@code write}, which must not take the lock again, while holding it. */
  public static <T> T holding(DeltaStore table, Supplier<T> write) {
    try {
      Optional<java.nio.file.Path> file = lockFile(table);
      if (file.isEmpty()) {
        return write.get();
      }
      synchronized (THREADS.computeIfAbsent(file.get(), any -> new Object())) {
        try (FileChannel channel =
            FileChannel.open(file.get(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          channel.lock(); // released with the channel, or by the system if the process dies
          return write.get();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot lock " + table.name() + ": " + e, e);
    }
  }

  private static Optional<java.nio.file.Path> lockFile(DeltaStore table) throws IOException {
    if (table.target().kind() == Target.Kind.TABLE && !table.exists()) {
      return Optional.empty(); // the catalog lets only one writer create it
    }
    Path location = table.location();
    Path full =
        location.getFileSystem(SessionInternals.hadoopConf(table.spark())).makeQualified(location);
    if (!"file".equals(full.toUri().getScheme())) {
      return Optional.empty();
    }
    java.nio.file.Path parent = java.nio.file.Path.of(full.getParent().toUri().getPath());
    return Optional.of(
        Files.createDirectories(parent).toRealPath().resolve("." + full.getName() + ".lock"));
  }
}
