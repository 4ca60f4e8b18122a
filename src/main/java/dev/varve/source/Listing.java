package dev.varve.source;

import dev.varve.model.RefusedException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/**
 * Finds files on any Hadoop file system. Only {@code {date}} and {@code *} are special in a path,
 * so that brackets and braces, which Hadoop's globs would take for patterns, are just characters.
 */
final class Listing {

  private static final String DATE = "{date}";
  private static final Pattern WILDCARD = Pattern.compile("\\{date}|\\*");
  private static final Pattern HIDDEN =
      Pattern.compile("\\..*|_[^=]*|~\\$.*|.*(\\._COPYING_|_\\$folder\\$)");

  private final Configuration hadoop;

  Listing(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  static boolean isDated(String path) {
    return path.contains(DATE);
  }

  boolean isDelta(String path) {
    Path log = new Path(new Path(path), "_delta_log");
    try {
      return log.getFileSystem(hadoop).exists(log);
    } catch (IOException e) {
      throw ReadFailures.unreadable(path, e);
    }
  }

  /** Whether nothing is left at an old path, or it is another spelling of a new one. */
  boolean isGoneOrSame(String old, String now) {
    try {
      Path before = new Path(old);
      Path after = new Path(now);
      FileSystem files = before.getFileSystem(hadoop);
      return !files.exists(before)
          || files.makeQualified(before).equals(after.getFileSystem(hadoop).makeQualified(after));
    } catch (IOException e) {
      throw ReadFailures.unreadable(old, e);
    }
  }

  /** The files and folders that a {@code {date}} pattern matches. */
  SortedMap<LocalDate, List<String>> byDate(String pattern) {
    Pattern whole = regex(new Path(pattern).toString());
    SortedMap<LocalDate, List<String>> found = new TreeMap<>();
    for (Path path : expand(new Path(pattern))) {
      Matcher match = whole.matcher(path.toString());
      if (match.matches()) {
        List<LocalDate> dates = new ArrayList<>();
        for (int group = 1; group <= match.groupCount(); group++) {
          dates.add(date(match.group(group), path));
        }
        if (dates.stream().distinct().count() > 1) {
          throw new RefusedException(
              "%s has more than one date. Write * for the one that is not the as-of."
                  .formatted(path));
        }
        found.computeIfAbsent(dates.get(0), day -> new ArrayList<>()).add(path.toString());
      }
    }
    return found;
  }

  /** The file at a path, or the visible files at any depth below it, in order of name. */
  List<DataFile> files(String path) {
    List<DataFile> files = new ArrayList<>();
    for (Path root : expand(new Path(path))) {
      try {
        collect(root, root.getFileSystem(hadoop).getFileStatus(root), Map.of(), files);
      } catch (FileNotFoundException e) {
        throw missing(root);
      } catch (IOException e) {
        throw ReadFailures.unreadable(root.toString(), e);
      }
    }
    return files;
  }

  private void collect(
      Path path, FileStatus status, Map<String, String> partition, List<DataFile> files) {
    if (!status.isDirectory()) {
      files.add(
          new DataFile(path.toString(), status.getLen(), status.getModificationTime(), partition));
      return;
    }
    for (FileStatus child : children(path)) {
      String name = child.getPath().getName();
      if (name.equals("_delta_log")) {
        throw new RefusedException(
            "%s is a Delta table, whose files cannot be read one by one. Make it the source's path."
                .formatted(path));
      }
      if (!HIDDEN.matcher(name).matches()) {
        Map<String, String> values = child.isDirectory() ? with(partition, name) : partition;
        collect(child(path, name), child, values, files);
      }
    }
  }

  /** Whether a Spark or Hadoop job is still writing into a folder. */
  boolean isBeingWritten(String path) {
    int wildcard = path.indexOf('*');
    String folder = wildcard < 0 ? path : path.substring(0, path.lastIndexOf('/', wildcard) + 1);
    return children(new Path(folder)).stream()
        .anyMatch(it -> it.getPath().getName().equals("_temporary"));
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

  private List<Path> expand(Path pattern) {
    if (!WILDCARD.matcher(pattern.toString()).find()) {
      return List.of(pattern);
    }
    Pattern wanted = regex(pattern.getName());
    boolean takesHidden = HIDDEN.matcher(pattern.getName()).matches();
    List<Path> found = new ArrayList<>();
    for (Path folder : expand(pattern.getParent())) {
      for (FileStatus child : children(folder)) {
        String name = child.getPath().getName();
        if (wanted.matcher(name).matches() && (takesHidden || !HIDDEN.matcher(name).matches())) {
          found.add(child(folder, name));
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

  private static Pattern regex(String pattern) {
    StringBuilder regex = new StringBuilder();
    Matcher wildcard = WILDCARD.matcher(pattern);
    int from = 0;
    while (wildcard.find()) {
      regex.append(Pattern.quote(pattern.substring(from, wildcard.start())));
      if (wildcard.group().equals(DATE)) {
        // Else * would take the first digits of a longer number, and leave a wrong date.
        regex.append(pattern.startsWith("*", wildcard.start() - 1) ? "(?<!\\d)" : "");
        regex.append("(\\d{4}-\\d{2}-\\d{2}|\\d{8})");
      } else {
        regex.append("[^/]*?");
      }
      from = wildcard.end();
    }
    // Regardless of case, or a day that was saved as .CSV would silently be left out.
    return Pattern.compile(
        regex + Pattern.quote(pattern.substring(from)), Pattern.CASE_INSENSITIVE);
  }

  private static LocalDate date(String text, Path path) {
    try {
      return LocalDate.parse(text.replace("-", ""), DateTimeFormatter.BASIC_ISO_DATE);
    } catch (DateTimeParseException e) {
      throw new RefusedException(
          "%s has %s where its date should be. Rename it with the year, the month and the day, in that order."
              .formatted(path, text),
          e);
    }
  }

  private static RefusedException missing(Path path) {
    return new RefusedException(path + " does not exist. Check the source's path.");
  }
}
