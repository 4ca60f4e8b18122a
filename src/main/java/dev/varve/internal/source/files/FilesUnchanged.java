package dev.varve.internal.source.files;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.model.Input;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Checks that the files of a read are as they were listed, and that no folder has gained one.
 *
 * @param files by their paths, without scheme or host
 */
public record FilesUnchanged(
    Map<String, DataFile> files, List<Input> folders, SerializableConfiguration hadoop)
    implements SourceBatch.Check {

  @Override
  public void run() {
    files.values().forEach(file -> file.requireUnchanged(hadoop.value()));
    folders.forEach(it -> new FileListing(hadoop.value()).contents(it.name()).requireToBe(it));
  }

  @Override
  public void runFor(String uri) {
    // A Delta table's files are not among them, and never change.
    DataFile file = files.get(URI.create(uri).getPath());
    if (file != null) {
      file.requireUnchanged(hadoop.value());
    }
  }
}
