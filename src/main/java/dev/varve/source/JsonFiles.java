package dev.varve.source;

import static org.apache.spark.sql.types.DataTypes.StringType;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.job.ColumnType;
import dev.varve.job.Names;
import dev.varve.model.Input;
import dev.varve.source.FileSource.Listed;
import dev.varve.source.JsonRecords.Entry;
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
final class JsonFiles {

  /** The first pass over one piece. */
  private record Survey(Piece piece, TextOptions options, Set<String> asText, int extract)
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

  private JsonFiles() {}

  static List<Part> read(
      Reading reading, Input.Kind kind, List<Listed> files, Map<String, String> given) {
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

  private static List<Piece> pieces(Reading reading, DataFile file, TextOptions options) {
    try (Lines lines = Lines.open(Piece.whole(file), options.charset(), reading.hadoop())) {
      return new JsonRecords(file.path(), lines, options.multiLine(), Set.of()).isOneToALine()
          ? Piece.cut(reading, file, options, TextOptions.NO_QUOTE)
          : List.of(Piece.whole(file));
    }
  }

  private static Part part(
      Reading reading, Input.Kind kind, List<Survey> group, Map<Integer, JsonShape> byExtract) {
    Steps steps = reading.steps(kind);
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
            .map(Names::fold)
            .collect(Collectors.toSet());
    List<JsonFile> tasks =
        group.stream()
            .map(
                it ->
                    new JsonFile(it.piece(), it.options(), it.asText(), key, columns, it.extract()))
            .toList();
    return new Part(kind, Part.Origin.JSON, name, TextScan.rows(reading, tasks, columns), extracts);
  }

  /** The fields whose inner structure is of no concern. */
  private static Set<String> asText(Reading reading, Steps steps) {
    Stream<String> named =
        Stream.of(
                reading.job().types().keySet(),
                reading.job().columns().keySet(),
                Names.setOf(reading.stored().attributes()))
            .flatMap(Set::stream);
    return named
        .map(steps::inSource)
        .filter(it -> StringType.equals(wanted(reading, steps, steps.renamed(it))))
        .map(Names::fold)
        .collect(Collectors.toSet());
  }

  /** Whether a column is neither stored nor seen by SQL, so that any value will do. */
  private static boolean isUnused(Reading reading, Steps steps, String column) {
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
  private static @Nullable DataType wanted(Reading reading, Steps steps, String column) {
    if (steps.computes(column)) {
      return null;
    }
    if (isUnused(reading, steps, column)) {
      return StringType;
    }
    ColumnType declared = reading.job().types().get(column);
    return declared != null
        ? Types.plain(declared.type())
        : Names.find(reading.stored().key(), column)
            .or(() -> Names.find(reading.stored().attributes(), column))
            .map(StructField::dataType)
            .orElse(null);
  }
}
