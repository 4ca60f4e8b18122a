package dev.varve.internal.source.csv;

import dev.varve.internal.source.FileSource.Listed;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.source.text.TextScan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.Input;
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
public final class CsvReader {

  private CsvReader() {}

  public static List<Scan> read(
      ReadContext reading, Input.Kind kind, List<Listed> files, Map<String, String> given) {
    SourceTransforms steps = reading.steps(kind);
    TextOptions options = TextOptions.of(steps.setting(), given);
    Map<Set<String>, List<CsvRows>> groups = new LinkedHashMap<>();
    for (Listed listed : files) {
      DataFile file = listed.file();
      Optional<Header> found;
      try (Lines lines = Lines.open(FileSplit.whole(file), options.charset(), reading.hadoop())) {
        found = Header.find(file.path(), lines, options, steps, reading.job());
      }
      if (found.isEmpty()) {
        reading.extract(listed.input(), Set.of());
        continue;
      }
      List<String> columns = new ArrayList<>(found.get().columns());
      ColumnNames.requireDistinct(columns, file.path());
      Set<String> own = ColumnNames.setOf(columns);
      file.partition().keySet().stream().filter(it -> !own.contains(it)).forEach(columns::add);
      Set<String> layout = columns.stream().map(ColumnNames::fold).collect(Collectors.toSet());
      List<CsvRows> group = groups.computeIfAbsent(layout, it -> new ArrayList<>());
      List<String> order = group.isEmpty() ? columns : group.get(0).columns();
      Set<String> key = steps.keySources();
      for (FileSplit piece : FileSplit.cut(reading, file, options, options.quote())) {
        group.add(
            new CsvRows(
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

  private static Scan part(ReadContext reading, Input.Kind kind, List<CsvRows> files) {
    StructType columns =
        DataTypes.createStructType(
            files.get(0).columns().stream()
                .map(it -> DataTypes.createStructField(it, DataTypes.StringType, true))
                .toList());
    return new Scan(
        kind,
        Scan.Origin.DELIMITED,
        files.get(0).piece().file().path(),
        TextScan.rows(reading, files, columns),
        files.stream().map(CsvRows::extract).collect(Collectors.toSet()));
  }
}
