package dev.varve.internal.source.json;

import static org.apache.spark.sql.types.DataTypes.StringType;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.source.FileSource.Listed;
import dev.varve.internal.source.files.DataFile;
import dev.varve.internal.source.files.Format;
import dev.varve.internal.source.json.JsonRecords.Entry;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.source.shape.SourceTransforms;
import dev.varve.internal.source.shape.Types;
import dev.varve.internal.source.text.FileSplit;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.TextOptions;
import dev.varve.internal.source.text.TextScan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.ColumnType;
import dev.varve.model.Input;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** JSON files, read twice: for the fields that they have, and then for their values. */
public final class JsonReader {

  /** The first pass over one piece. */
  private record Survey(FileSplit piece, TextOptions options, Set<String> asText, int extract)
      implements TextScan.Task<JsonShape> {

    @Override
    public Iterator<JsonShape> read(InputStream bytes) {
      JsonShape shape = new JsonShape(piece.file().path());
      ObjectNode folders = JsonNodeFactory.instance.objectNode();
      piece.file().partition().forEach(folders::put);
      Lines lines = new Lines(piece, bytes, options.charset());
      JsonRecords records =
          new JsonRecords(piece.file().path(), lines, options.multiLine(), asText);
      for (Entry entry = records.next(); entry != null; entry = records.next()) {
        shape.add(entry.fields());
        shape.add(folders);
      }
      return List.of(shape).iterator();
    }
  }

  private JsonReader() {}

  public static List<Scan> read(
      ReadContext reading, Input.Kind kind, List<Listed> files, Map<String, String> given) {
    TextOptions options = TextOptions.of(reading.steps(kind).setting(), given);
    Set<String> asText = asText(reading, reading.steps(kind));
    List<Survey> surveys = new ArrayList<>();
    for (Listed listed : files) {
      int extract = reading.extract(listed.input(), Format.JSON);
      pieces(reading, listed.file(), options)
          .forEach(piece -> surveys.add(new Survey(piece, options, asText, extract)));
    }
    List<JsonShape> seen = TextScan.collect(reading, surveys);
    Map<Integer, JsonShape> byExtract = new HashMap<>();
    for (int i = 0; i < surveys.size(); i++) {
      byExtract.merge(surveys.get(i).extract(), seen.get(i), JsonShape::merge);
    }
    Map<Set<String>, List<Survey>> groups = new LinkedHashMap<>();
    for (Survey survey : surveys) {
      JsonShape shape = Objects.requireNonNull(byExtract.get(survey.extract()));
      if (!shape.isBlank()) {
        groups.computeIfAbsent(shape.paths(), it -> new ArrayList<>()).add(survey);
      }
    }
    return groups.values().stream().map(it -> part(reading, kind, it, byExtract)).toList();
  }

  private static List<FileSplit> pieces(ReadContext reading, DataFile file, TextOptions options) {
    try (Lines lines = Lines.open(FileSplit.whole(file), options.charset(), reading.hadoop())) {
      return new JsonRecords(file.path(), lines, options.multiLine(), Set.of()).isOneToALine()
          ? FileSplit.cut(reading, file, options, TextOptions.NO_QUOTE)
          : List.of(FileSplit.whole(file));
    }
  }

  private static Scan part(
      ReadContext reading, Input.Kind kind, List<Survey> group, Map<Integer, JsonShape> byExtract) {
    SourceTransforms steps = reading.steps(kind);
    String name = group.get(0).piece().file().path();
    Set<Integer> extracts = group.stream().map(Survey::extract).collect(Collectors.toSet());
    JsonShape shape =
        extracts.stream()
            .sorted()
            .map(byExtract::get)
            .reduce(new JsonShape(name), JsonShape::merge);
    for (List<String> path : steps.references()) {
      String field = steps.inSource(path.get(0));
      boolean declared = reading.job().types().containsKey(path.get(0)) && !steps.computes(field);
      if (shape.has(field) || (declared && steps.controls().contains(path.get(0)))) {
        shape.field(field).allow(path.subList(1, path.size()));
      }
    }
    StructType columns = shape.struct(field -> wanted(reading, steps, steps.renamed(field)));
    Set<String> key =
        steps.keySources().stream()
            .map(steps::inSource)
            .map(ColumnNames::fold)
            .collect(Collectors.toSet());
    List<JsonRows> tasks =
        group.stream()
            .map(
                it ->
                    new JsonRows(it.piece(), it.options(), it.asText(), key, columns, it.extract()))
            .toList();
    return new Scan(kind, Scan.Origin.JSON, name, TextScan.rows(reading, tasks, columns), extracts);
  }

  /** The fields whose inner structure is of no concern. */
  private static Set<String> asText(ReadContext reading, SourceTransforms steps) {
    Stream<String> named =
        Stream.of(
                reading.job().types().keySet(),
                reading.job().columns().keySet(),
                ColumnNames.setOf(reading.stored().attributes()))
            .flatMap(Set::stream);
    return named
        .map(steps::inSource)
        .filter(it -> StringType.equals(wanted(reading, steps, steps.renamed(it))))
        .map(ColumnNames::fold)
        .collect(Collectors.toSet());
  }

  /** Whether a column is neither stored nor seen by SQL, so that any value will do. */
  private static boolean isUnused(ReadContext reading, SourceTransforms steps, String column) {
    Stream<String> sql =
        Stream.concat(
            steps.source().select().values().stream().filter(it -> !it.strip().equals("*")),
            Stream.of(steps.source().where(), steps.source().deleteWhen()));
    return !steps.mayStore(column, reading.stored())
        && !steps.controls().contains(column)
        && !steps.keySources().contains(column)
        && steps.references().stream().noneMatch(it -> it.get(0).equalsIgnoreCase(column))
        && sql.noneMatch(it -> it != null && it.contains("*"));
  }

  /** The declared type of a column that is stored as it comes, or else its stored type. */
  private static @Nullable DataType wanted(
      ReadContext reading, SourceTransforms steps, String column) {
    if (steps.computes(column)) {
      return null;
    }
    if (isUnused(reading, steps, column)) {
      return StringType;
    }
    ColumnType declared = reading.job().types().get(column);
    return declared != null
        ? Types.plain(declared.type())
        : ColumnNames.find(reading.stored().key(), column)
            .or(() -> ColumnNames.find(reading.stored().attributes(), column))
            .map(StructField::dataType)
            .orElse(null);
  }
}
