package dev.varve.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.text.BaseFolder;
import dev.varve.job.Node.Mapping;
import dev.varve.model.InvalidJobException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Turns a job file into a {@link Job}, or throws {@link InvalidJobException}. */
public final class JobFile {

  /** The file whose settings apply to every job in its folder. */
  public static final String DEFAULTS = "_defaults.yaml";

  private static final int MAX_SIZE = 1 << 20;

  private JobFile() {}

  /**
   * Reads a job from text.
   *
   * @param folder the absolute path at which the job's relative paths start
   */
  public static Job parse(String name, String yaml, String folder) {
    return parse(name, yaml, folder, System.getenv());
  }

  static Job parse(String name, String yaml, String folder, Map<String, String> environment) {
    checkSize(name, yaml.length());
    return job(
        YamlTree.parse(name, yaml),
        new JobHome(name, new BaseFolder(folder), environment, file -> false));
  }

  /**
   * Reads a job, over its folder's defaults, from any Hadoop file system. A relative {@code path}
   * starts at the working folder of this process.
   */
  public static Job read(String path, Configuration hadoop) {
    try {
      Path given = new Path(BaseFolder.working(hadoop).resolve(path));
      FileSystem files = BaseFolder.plainFiles(given, hadoop);
      Path file = files.makeQualified(given);
      if (files.getFileStatus(file).isDirectory()) {
        throw new InvalidJobException(path + " is a folder. Name one job file.");
      }
      Mapping settings = settings(files, file, path);
      for (String defaults : List.of(DEFAULTS, "_defaults.yml")) {
        Path shared = new Path(file.getParent(), defaults);
        if (files.exists(shared)) {
          settings =
              Defaults.under(settings, settings(files, shared, BaseFolder.spell(shared, hadoop)));
        }
      }
      String name = file.getName().replaceFirst("(?<=.)\\.[^.]*$", "");
      BaseFolder folder = new BaseFolder(BaseFolder.spell(file.getParent(), hadoop));
      return job(
          settings,
          new JobHome(name, folder, System.getenv(), other -> exists(new Path(other), hadoop)));
    } catch (FileNotFoundException e) {
      throw new InvalidJobException("Cannot open the job file " + path + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw new InvalidJobException("Cannot read the job file " + path + ": " + e.getMessage(), e);
    }
  }

  private static boolean exists(Path file, Configuration hadoop) {
    try {
      return BaseFolder.plainFiles(file, hadoop).exists(file);
    } catch (IOException e) {
      throw new InvalidJobException(
          "Cannot look for the job file " + file + ": " + e.getMessage(), e);
    }
  }

  private static Mapping settings(FileSystem files, Path file, String shown) throws IOException {
    try (InputStream in = files.open(file)) {
      byte[] bytes = in.readNBytes(MAX_SIZE + 1);
      checkSize(shown, bytes.length);
      return YamlTree.parse(shown, UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      throw new InvalidJobException(shown + " is not UTF-8 text. Save it as UTF-8.", e);
    }
  }

  private static void checkSize(String file, int size) {
    if (size > MAX_SIZE) {
      throw new InvalidJobException(file + " is larger than the 1 MiB that a job file may have.");
    }
  }

  private static Job job(Mapping settings, JobHome home) {
    return JobSettings.read(new Setting("", settings.place(), settings, home, false));
  }
}
