package dev.varve.internal.source;

import dev.varve.internal.source.columnar.ColumnarReader;
import dev.varve.internal.source.csv.CsvReader;
import dev.varve.internal.source.envelope.Envelopes;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.Format;
import dev.varve.internal.source.files.InputFile;
import dev.varve.internal.source.files.PathContents;
import dev.varve.internal.source.json.JsonReader;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.text.Compression;
import dev.varve.job.Location;
import dev.varve.model.Input;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Hands the files of some inputs to the readers of their formats. */
final class FileSource {

  private FileSource() {}

  static List<Scan> read(ReadContext reading, Input.Kind kind, List<Input> inputs) {
    Location.Path settings =
        reading.steps(kind).source().location() instanceof Location.Path path
            ? path
            : new Location.Path("", null, Map.of());
    Map<Format, List<InputFile>> byFormat = new EnumMap<>(Format.class);
    for (Input input : inputs) {
      for (DataFile file : files(reading, input)) {
        byFormat
            .computeIfAbsent(
                Format.of(file, settings.format(), reading.ofFacts()), it -> new ArrayList<>())
            .add(new InputFile(input, file));
      }
    }
    List<Scan> scans = new ArrayList<>();
    byFormat.forEach(
        (format, files) ->
            scans.addAll(
                switch (format) {
                  case CSV ->
                      CsvReader.read(
                          reading,
                          kind,
                          files,
                          settings.options(),
                          Envelopes.leadingColumn(reading, kind));
                  case JSON ->
                      JsonReader.read(
                          reading,
                          kind,
                          files,
                          settings.options(),
                          Envelopes.unwrapper(reading, kind));
                  default ->
                      new ColumnarReader(reading, kind, format, settings.options()).read(files);
                }));
    return scans;
  }

  private static List<DataFile> files(ReadContext reading, Input input) {
    PathContents contents = new FileListing(reading.hadoop()).contents(input.name());
    contents.requireToBe(input);
    reading.watch(input, contents.files());
    // Spark leaves an empty file for a partition that has no rows.
    return contents.files().stream()
        .filter(file -> file.size() > 0 || Compression.isCutToNothing(file))
        .toList();
  }
}
