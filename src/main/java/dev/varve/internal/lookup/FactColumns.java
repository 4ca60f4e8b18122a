package dev.varve.internal.lookup;

import dev.varve.internal.history.Rules;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.FactValues;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Layout;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LookupOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The columns of the facts that a lookup reads and writes.
 *
 * @param key one for each key column, in the job's order
 * @param versioned whether the dimension keeps versions, without which a fact needs no time
 * @param output as the facts spell it, if they have it already
 */
record FactColumns(
    List<StructField> key,
    @Nullable StructField at,
    boolean versioned,
    String output,
    boolean rekeys) {

  static FactColumns of(Job job, Shape shape, LookupOptions options, StructType facts) {
    List<StructField> key =
        keyNames(job, options).stream()
            .map(
                name ->
                    require(
                        facts, name, "Name the one that holds the key with LookupOptions.keys."))
            .toList();
    boolean versioned = keepsVersions(job, shape);
    String time = options.at();
    if (time == null && versioned) {
      throw new InvalidJobException(
          "%s keeps versions, so a fact needs a time. Name the facts' date or time with LookupOptions.at. Their columns are: %s."
              .formatted(job.name(), String.join(", ", facts.fieldNames())));
    }
    StructField at =
        time == null
            ? null
            : require(facts, time, "Name their date or time with LookupOptions.at.");
    String output = Objects.requireNonNullElse(options.column(), job.layout().surrogateKey());
    Optional<StructField> existing = ColumnNames.find(facts, output);
    if (existing.filter(it -> key.contains(it) || it.equals(at)).isPresent()) {
      throw new InvalidJobException(
          "The surrogate key would replace %s, by which facts are looked up. Name another column with LookupOptions.column."
              .formatted(output));
    }
    // Every dimension calls its key that by default, so the column may well be another one's.
    if (existing.isPresent()
        && options.column() == null
        && output.equals(Layout.DEFAULT.surrogateKey())) {
      throw new InvalidJobException(
          "The facts already have a column %s, which may be another dimension's key. Name a new one with LookupOptions.column, or pass LookupOptions.column %1$s to key them again."
              .formatted(output));
    }
    return new FactColumns(
        key, at, versioned, existing.map(StructField::name).orElse(output), existing.isPresent());
  }

  /** Until a load has brought the attributes, only the job tells what roles they will have. */
  private static boolean keepsVersions(Job job, Shape shape) {
    List<String> attributes = List.of(shape.attributes().fieldNames());
    return Rules.of(job, attributes).versioned()
        || (attributes.isEmpty()
            && job.columns().values().stream().anyMatch(it -> it.role().versioned()));
  }

  /** The dimension's key columns by name, as the facts' are compared with them. */
  Map<String, Column> comparable(StructType stored) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (int i = 0; i < key.size(); i++) {
      columns.put(stored.fieldNames()[i], FactValues.storedKey(stored.fields()[i], key.get(i)));
    }
    return columns;
  }

  /** What the facts call each key column. */
  static List<String> keyNames(Job job, LookupOptions options) {
    for (String mapped : options.keys().values()) {
      if (job.key().stream().noneMatch(mapped::equalsIgnoreCase)) {
        throw new InvalidJobException(
            "%s is not a key column of %s. The key is: %s. The facts' column comes first, as in FACT_COLUMN=KEY_COLUMN."
                .formatted(mapped, job.name(), String.join(", ", job.key())));
      }
    }
    return job.key().stream().map(column -> nameOf(column, options)).toList();
  }

  private static String nameOf(String keyColumn, LookupOptions options) {
    List<String> names =
        options.keys().entrySet().stream()
            .filter(it -> it.getValue().equalsIgnoreCase(keyColumn))
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    if (names.size() > 1) {
      throw new InvalidJobException(
          "%s are each given for the key column %s. Look up one at a time, each into its own LookupOptions.column."
              .formatted(String.join(" and ", names), keyColumn));
    }
    return names.isEmpty() ? keyColumn : names.get(0);
  }

  private static StructField require(StructType facts, String name, String remedy) {
    List<StructField> found =
        Stream.of(facts.fields()).filter(it -> it.name().equalsIgnoreCase(name)).toList();
    if (found.size() != 1) {
      throw new InvalidJobException(
          "The facts have %s column %s. Their columns are: %s. %s"
              .formatted(
                  found.isEmpty() ? "no" : "more than one",
                  name,
                  String.join(", ", facts.fieldNames()),
                  remedy));
    }
    return found.get(0);
  }
}
