package dev.varve.internal.jobs;

import dev.varve.internal.text.BaseFolder;
import dev.varve.job.Job;
import dev.varve.job.Target;
import dev.varve.model.InvalidJobException;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Finds and reads job files. */
public record JobFiles(Configuration hadoop, Function<String, Job> reader) {

  public static boolean isYaml(String name) {
    return name.matches("(?is).*\\.ya?ml");
  }

  /** The name of a file's job, even if the file cannot be read. */
  public static String name(String file) {
    return file.replaceAll("^.*/|\\.[^./]*$", "");
  }

  /** The job files that some files and folders stand for: at least one. */
  public List<String> list(List<String> given) {
    List<String> files = given.stream().flatMap(it -> list(it).stream()).toList();
    if (files.isEmpty()) {
      throw new InvalidJobException("The defaults are no job. Name a job file or its folder.");
    }
    return files;
  }

  private List<String> list(String given) {
    Path path = new Path(BaseFolder.working(hadoop).resolve(given));
    try {
      FileSystem files = path.getFileSystem(hadoop);
      if (!files.exists(path) || !files.getFileStatus(path).isDirectory()) {
        // A shell's *.yaml names the defaults too.
        return path.getName().startsWith("_defaults.") ? List.of() : List.of(given);
      }
      List<String> jobs =
          Arrays.stream(files.listStatus(path))
              .filter(FileStatus::isFile)
              .map(file -> file.getPath().getName())
              .filter(name -> isYaml(name) && !name.startsWith("_") && !name.startsWith("."))
              .sorted()
              .map(name -> given + (given.endsWith("/") ? "" : "/") + name)
              .toList();
      if (jobs.isEmpty()) {
        throw new InvalidJobException("The folder " + given + " holds no job file (*.yaml).");
      }
      return jobs;
    } catch (IOException e) {
      throw new InvalidJobException("Cannot read " + given + ": " + e.getMessage(), e);
    }
  }

  Job read(String file) {
    return reader.apply(file);
  }

  /** The same text for different spellings of one target. */
  String identity(Target target) {
    if (target.kind() == Target.Kind.TABLE) {
      return target
          .name()
          .toLowerCase(Locale.ROOT)
          .replace("`", "")
          .replaceFirst("^(spark_catalog\\.)?(default\\.)?", "");
    }
    return canonical(target.name());
  }

  /** The same for a file. */
  String identity(String file) {
    return canonical(BaseFolder.working(hadoop).resolve(file));
  }

  private String canonical(String absolute) {
    Path path = new Path(absolute).makeQualified(FileSystem.getDefaultUri(hadoop), new Path("/"));
    boolean local = "file".equals(path.toUri().getScheme());
    return local
        ? Uncheck.get(new File(path.toUri().getPath())::getCanonicalPath)
        : path.toString();
  }
}
