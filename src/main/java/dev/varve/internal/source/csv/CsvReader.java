package dev.varve.internal.source.csv;

import static java.util.stream.Collectors.toSet;
import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.createStructField;
import static org.apache.spark.sql.types.DataTypes.createStructType;

import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.InputFile;
import dev.varve.internal.source.shape.ReadContext;
import dev.varve.internal.source.shape.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Splitter;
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
import org.jspecify.annotations.Nullable;

/** CSV and its kin. Files with the same columns share a scan, whatever their order and dialect. */
public final class CsvReader {

  private CsvReader() {}

  /**
   * Reads the files of one kind of source.
   *
   * @param leading a column that a file without a header may have before those that the options
   *     list, or null. A file with rows of the listed width lacks it.
   */
  public static List<Scan> read(
      ReadContext reading,
      Input.Kind kind,
      List<InputFile> files,
      Map<String, String> given,
      @Nullable String leading) {
    SourceTransforms steps = reading.steps(kind);
    TextOptions options = TextOptions.of(steps.setting(), given, reading.ofFacts());
    HeaderSearch search = new HeaderSearch(reading.job(), steps, options, leading);
    Map<Set<String>, TextScan> scans = new LinkedHashMap<>();
    for (InputFile listed : files) {
      FileSplit whole = FileSplit.whole(listed.file(), options.encoding());
      Optional<Header> found;
      try (Lines lines = whole.lines(reading.hadoop())) {
        found = search.find(lines, listed.input().scope().keySet());
      }
      if (found.isEmpty()) {
        reading.register(listed.input(), Set.of());
        continue;
      }
      Header header = found.get();
      List<String> columns = columns(header, listed.file());
      Set<String> layout = columns.stream().map(ColumnNames::fold).collect(toSet());
      TextScan scan = scans.computeIfAbsent(layout, it -> allText(columns));
      List<String> order = List.of(scan.columns().fieldNames());
      List<Integer> key = search.positions(header.names(), steps.keySources());
      int extract = reading.register(listed.input(), layout);
      if (!options.exact()) {
        reading.tidied().add(extract);
      }
      for (FileSplit split : Splitter.split(reading, whole, options.quote())) {
        scan.add(split, extract, lines -> new CsvRows(lines, options, header, order, key)::next);
      }
    }
    return scans.values().stream()
        .map(it -> it.scan(reading, kind, Scan.Origin.DELIMITED))
        .toList();
  }

  /** The header's columns, and then those that only partition folders give. */
  private static List<String> columns(Header header, DataFile file) {
    List<String> columns = new ArrayList<>(header.names());
    columns.removeIf(String::isEmpty);
    ColumnNames.requireDistinct(columns, file.path());
    Set<String> own = ColumnNames.setOf(columns);
    file.partition().keySet().stream().filter(it -> !own.contains(it)).forEach(columns::add);
    return columns;
  }

  private static TextScan allText(List<String> columns) {
    return new TextScan(
        createStructType(
            columns.stream().map(it -> createStructField(it, StringType, true)).toList()));
  }
}
