package dev.varve.internal.plan.check;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.exists;
import static org.apache.spark.sql.functions.map_keys;
import static org.apache.spark.sql.functions.map_values;

import dev.varve.internal.history.Debut;
import dev.varve.internal.plan.member.ColumnDebuts;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.schema.StoredDimension;
import dev.varve.internal.schema.VersionColumns;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * When each attribute, and each field within one, first appeared. Only observations from before
 * then may lack it.
 */
public final class ColumnChecks {

  private final SourceBatch source;
  private final Tally tally;
  private final StoredDimension stored;
  private final ColumnDebuts firstSeen;
  private final List<FieldPath> fields;
  private final Map<FieldPath, FirstSeen> debuts = new LinkedHashMap<>();

  /** What no load has observed, but someone has filled by hand. New versions must not lose it. */
  private final Set<FieldPath> byHand = new HashSet<>();

  public ColumnChecks(ColumnDebuts firstSeen, Tally tally) {
    this.source = firstSeen.source();
    this.tally = tally;
    this.stored = firstSeen.stored();
    this.firstSeen = firstSeen;
    this.fields = source.shape().fields();
    Stream.concat(
            Arrays.stream(source.shape().attributes().fieldNames()).map(FieldPath::of),
            fields.stream())
        .forEach(this::date);
  }

  private void date(FieldPath field) {
    Optional<FirstSeen> known = firstSeen.recorded(field);
    boolean offered = source.extracts().stream().anyMatch(it -> it.has(field));
    boolean missed = !offered && source.extracts().stream().anyMatch(it -> it.omits(field));
    if (missed && (known.isEmpty() || firstSeen.isAssumed(field))) {
      if (!holdsValues(field)) {
        return;
      }
      if (known.isEmpty()) {
        byHand.add(field);
      }
    }
    if (known.isPresent() || offered) {
      Debut debut = firstSeen.of(field);
      debuts.put(
          field, new FirstSeen(ObjectUtils.min(debut.at(), FirstSeen.NOT_YET), debut.loadId()));
    }
  }

  /** By attribute, for those that have been observed. */
  public Map<String, FirstSeen> firstSeen() {
    Map<String, FirstSeen> all = new LinkedHashMap<>();
    debuts.forEach(
        (field, debut) -> {
          if (field.isColumn()) {
            all.put(
                field.column(), new FirstSeen(debut.at(), debut.loadId(), within(field.column())));
          }
        });
    return all;
  }

  private @Nullable Map<String, FirstSeen> within(String column) {
    List<FieldPath> own = fields.stream().filter(it -> it.column().equals(column)).toList();
    Map<String, FirstSeen> within = new LinkedHashMap<>();
    own.stream()
        .filter(debuts::containsKey)
        .forEach(it -> within.put(it.pathText(), debuts.get(it)));
    return own.isEmpty() ? null : within;
  }

  /** Refuses an extract that lacks what had appeared by its time, or is alone in having it. */
  void check(int position) {
    Extract extract = source.extracts().get(position);
    Instant latest = firstSeen.changes().latest(position).orElse(null);
    boolean blank =
        tally.extracts.get(position).rows == 0
            && extract.lacks().size() == source.shape().attributes().length();
    if (latest != null && !blank) {
      Stream<FieldPath> appeared =
          debuts.entrySet().stream()
              .filter(it -> !latest.isBefore(it.getValue().at()))
              .map(Map.Entry::getKey);
      List<FieldPath> missing =
          Stream.concat(appeared, byHand.stream())
              .filter(extract::omits)
              // What a change means by lacking a column is judged row by row.
              .filter(it -> extract.isWhole() || !it.isColumn())
              .toList();
      refuseLacking(extract, missing);
    }
    checkNotGoneAgain(extract);
  }

  /** Names the columns, or if none is missing the fields. */
  private static void refuseLacking(Extract extract, List<FieldPath> missing) {
    boolean columns = missing.stream().anyMatch(FieldPath::isColumn);
    List<String> names =
        missing.stream().filter(it -> it.isColumn() == columns).map(FieldPath::toString).toList();
    if (!names.isEmpty()) {
      throw extract.refusal(
          (columns
                  ? "%s lacks the stored column%s %s. If it has another name there, map it with `rename`. If it is gone for good, give it role `ignore` under `columns`, which keeps its stored values."
                  : "%s lacks the stored field%s %s, or `types` does. If it has another name there, or is gone for good, rebuild the column with named_struct in `select`.")
              .formatted(extract.name(), names.size() == 1 ? "" : "s", String.join(", ", names)));
    }
  }

  private void checkNotGoneAgain(Extract extract) {
    for (FieldPath field : debuts.keySet()) {
      boolean stillThere =
          firstSeen.recorded(field).isPresent()
              || source.extracts().stream()
                  .filter(it -> it.has(field))
                  .anyMatch(it -> !it.isSnapshot() || !stored.hasSnapshotAfter(it.asOf()));
      if (!stillThere && extract.has(field)) {
        String remedy =
            field.isColumn()
                ? "If they call it something else, map it with `rename`; else give it role `ignore` under `columns`."
                : "List the other fields in `types`.";
        throw extract.refusal(
            "%s has the %s %s, which the later snapshots already loaded lack. %s"
                .formatted(extract.name(), field.isColumn() ? "column" : "field", field, remedy));
      }
    }
  }

  private boolean holdsValues(FieldPath field) {
    Column set =
        isSet(
            col(VersionColumns.VALUES).getField(field.column()),
            source.shape().attributes().apply(field.column()).dataType(),
            field.path());
    return stored.versions().filter(rows -> !rows.where(set).isEmpty()).isPresent();
  }

  private static Column isSet(Column value, DataType type, List<String> path) {
    if (path.isEmpty()) {
      return value.isNotNull();
    }
    String step = path.get(0);
    List<String> rest = path.subList(1, path.size());
    if (type instanceof ArrayType array) {
      return exists(value, item -> isSet(item, array.elementType(), rest));
    }
    if (type instanceof MapType map) {
      return step.equals(FieldPath.KEY)
          ? exists(map_keys(value), key -> isSet(key, map.keyType(), rest))
          : exists(map_values(value), item -> isSet(item, map.valueType(), rest));
    }
    return isSet(value.getField(step), ((StructType) type).apply(step).dataType(), rest);
  }
}
