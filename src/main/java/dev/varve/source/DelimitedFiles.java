package dev.varve.source;

import dev.varve.job.Names;
import dev.varve.model.Input;
import dev.varve.source.FileSource.Listed;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** CSV and its kin. Files with the same columns share a scan, whatever their order and dialect. */
final class DelimitedFiles {

  private DelimitedFiles() {}

  static List<Part> read(
      Reading reading, Input.Kind kind, List<Listed> files, Map<String, String> given) {
    Steps steps = reading.steps(kind);
    TextOptions options = TextOptions.of(steps.setting(), given);
    Map<Set<String>, List<DelimitedFile>> groups = new LinkedHashMap<>();
    for (Listed listed : files) {
      DataFile file = listed.file();
      Optional<Header> found;
      try (Lines lines = Lines.open(Piece.whole(file), options.charset(), reading.hadoop())) {
        found = Header.find(file.path(), lines, options, steps, reading.job());
      }
      if (found.isEmpty()) {
        reading.extract(listed.input(), Set.of());
        continue;
      }
      List<String> columns = new ArrayList<>(found.get().columns());
      Names.requireDistinct(columns, file.path());
      Set<String> own = Names.setOf(columns);
      file.partition().keySet().stream().filter(it -> !own.contains(it)).forEach(columns::add);
      Set<String> layout = columns.stream().map(Names::fold).collect(Collectors.toSet());
      List<DelimitedFile> group = groups.computeIfAbsent(layout, it -> new ArrayList<>());
      List<String> order = group.isEmpty() ? columns : group.get(0).columns();
      Set<String> key = steps.keySources();
      for (Piece piece : Piece.cut(reading, file, options, options.quote())) {
        group.add(
            new DelimitedFile(
                piece,
                options,
                found.get(),
                order,
                order.stream().filter(it -> key.contains(steps.renamed(it))).toList(),
                reading.extract(listed.input(), layout)));
      }
    }
    return groups.values().stream().map(group -> part(reading, kind, group)).toList();
  }

  private static Part part(Reading reading, Input.Kind kind, List<DelimitedFile> files) {
    StructType columns =
        DataTypes.createStructType(
            files.get(0).columns().stream()
                .map(it -> DataTypes.createStructField(it, DataTypes.StringType, true))
                .toList());
    return new Part(
        kind,
        Part.Origin.DELIMITED,
        files.get(0).piece().file().path(),
        TextScan.rows(reading, files, columns),
        files.stream().map(DelimitedFile::extract).collect(Collectors.toSet()));
  }
}
