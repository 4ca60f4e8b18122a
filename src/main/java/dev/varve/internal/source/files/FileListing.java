package dev.varve.internal.source.files;

import dev.varve.internal.source.pending.PathContents;
import dev.varve.internal.table.CommitLog;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/** Finds the files of a {@link PathPattern} on any Hadoop file system. */
public final class FileListing {

  private static final String COPYING = "._COPYING_";
  private static final Pattern HIDDEN =
      Pattern.compile("\\..*|_[^=]*|~\\$.*|.*(\\._COPYING_|_\\$folder\\$)");

  private final Configuration hadoop;
  private final Set<String> matched = new HashSet<>();
  private final Set<String> nearMisses = new TreeSet<>();

  public FileListing(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  public boolean isDelta(String path) {
    Path folder = new Path(path);
    try {
      return CommitLog.isIn(folder.getFileSystem(hadoop), folder);
    } catch (IOException e) {
      throw ReadFailures.unreadable(path, e);
    }
  }

  /** Whether a file has left its old path, or that is only another spelling of its new one. */
  public boolean hasLeft(Input old, String now) {
    try {
      Path before = new Path(old.name());
      Path after = new Path(now);
      FileSystem files = before.getFileSystem(hadoop);
      if (files.makeQualified(before).equals(after.getFileSystem(hadoop).makeQualified(after))) {
        return true;
      }
      FileStatus there = files.getFileStatus(before);
      return there.isFile() && !DataFile.sameTime(there.getModificationTime(), old.modified());
    } catch (FileNotFoundException e) {
      return true;
    } catch (IOException e) {
      throw ReadFailures.unreadable(old.name(), e);
    }
  }

  /** Whether a path's folder is missing from an object store, where it ends with its last file. */
  public boolean isEmptyPrefix(String path) {
    Path root = new Path(PathPattern.root(path));
    try {
      FileSystem files = root.getFileSystem(hadoop);
      return !files.getUri().getScheme().matches("file|hdfs|viewfs") && !files.exists(root);
    } catch (IOException e) {
      throw ReadFailures.unreadable(path, e);
    }
  }

  /** The files and folders that a {@code {date}} pattern matches. */
  public SortedMap<LocalDate, List<String>> byDate(String pattern) {
    PathPattern whole = new PathPattern(new Path(pattern).toString());
    SortedMap<LocalDate, List<String>> found = new TreeMap<>();
    for (Path path : expand(new Path(pattern), new ArrayList<>())) {
      whole
          .date(path.toString())
          .ifPresent(
              day -> found.computeIfAbsent(day, it -> new ArrayList<>()).add(path.toString()));
    }
    return found;
  }

  /** The file at a path, or the visible files at any depth below it, in order of name. */
  public List<DataFile> files(String path) {
    return contents(path).files();
  }

  /** The same, with what lies hidden among them. */
  public PathContents contents(String path) {
    List<DataFile> files = new ArrayList<>();
    List<String> hidden = new ArrayList<>();
    boolean folder = PathPattern.hasWildcard(path);
    for (Path root : expand(new Path(path), hidden)) {
      try {
        FileStatus status = root.getFileSystem(hadoop).getFileStatus(root);
        folder |= status.isDirectory();
        collect(root, status, Map.of(), files, hidden);
      } catch (FileNotFoundException e) {
        throw missing(root);
      } catch (IOException e) {
        throw ReadFailures.unreadable(root.toString(), e);
      }
    }
    return new PathContents(files, hidden, folder);
  }

  /** What looked as if it was meant for one of the paths listed so far, and matched none. */
  public List<String> passedOver() {
    return nearMisses.stream().filter(it -> !matched.contains(it)).toList();
  }

  private void collect(
      Path path,
      FileStatus status,
      Map<String, String> partition,
      List<DataFile> files,
      List<String> hidden) {
    matched.add(path.toString());
    if (!status.isDirectory()) {
      files.add(
          new DataFile(path.toString(), status.getLen(), status.getModificationTime(), partition));
      return;
    }
    for (FileStatus child : children(path)) {
      String name = child.getPath().getName();
      if (CommitLog.isLog(child)) {
        throw new RefusedException(
            "%s is a Delta table, whose files cannot be read one by one. Make it the source's path."
                .formatted(path));
      }
      if (HIDDEN.matcher(name).matches()) {
        hidden.add(child(path, name).toString());
      } else {
        Map<String, String> values = child.isDirectory() ? with(partition, name) : partition;
        collect(child(path, name), child, values, files, hidden);
      }
    }
  }

  private static Map<String, String> with(Map<String, String> partition, String folder) {
    int equals = folder.indexOf('=');
    if (equals < 1) {
      return partition;
    }
    String value = ExternalCatalogUtils.unescapePathName(folder.substring(equals + 1));
    Map<String, String> values = new LinkedHashMap<>(partition);
    values.put(
        ExternalCatalogUtils.unescapePathName(folder.substring(0, equals)),
        value.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()) ? "" : value);
    return values;
  }

  private List<Path> expand(Path pattern, List<String> hidden) {
    if (!PathPattern.hasWildcard(pattern.toString())) {
      return List.of(pattern);
    }
    PathPattern wanted = new PathPattern(pattern.getName());
    boolean takesHidden = HIDDEN.matcher(pattern.getName()).matches();
    List<Path> found = new ArrayList<>();
    for (Path folder : expand(pattern.getParent(), hidden)) {
      for (FileStatus child : children(folder)) {
        String name = child.getPath().getName();
        Path path = child(folder, name);
        boolean visible = takesHidden || !HIDDEN.matcher(name).matches();
        if (visible && wanted.matches(name)) {
          found.add(path);
          matched.add(path.toString());
        } else if (visible && wanted.nearlyMatches(name)) {
          nearMisses.add(path.toString());
        } else if (!visible
            && (!name.endsWith(COPYING) || wanted.matches(name.replace(COPYING, "")))) {
          hidden.add(path.toString());
        }
      }
    }
    return found;
  }

  private List<FileStatus> children(Path folder) {
    try {
      return Arrays.stream(folder.getFileSystem(hadoop).listStatus(folder))
          // Listing a file gives the file itself.
          .filter(it -> !it.getPath().toUri().getPath().equals(folder.toUri().getPath()))
          .sorted(Comparator.comparing(it -> it.getPath().getName()))
          .toList();
    } catch (FileNotFoundException e) {
      throw missing(folder);
    } catch (IOException e) {
      throw ReadFailures.unreadable(folder.toString(), e);
    }
  }

  /** Spelt as the job spells the folder. A colon in the name must not be taken for a scheme. */
  private static Path child(Path folder, String name) {
    return new Path(folder + "/" + name);
  }

  private static RefusedException missing(Path path) {
    return new RefusedException(path + " does not exist. Check the source's path.");
  }
}
