package dev.varve.internal.plan.member;

import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.catalyst.SqlValue;
import dev.varve.internal.history.Values;
import dev.varve.internal.history.Version;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.text.TidyText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * How a member of an adopted table spells its texts. The other tool may have stored a cell as it
 * came, and its {@link TidyText} is then no change.
 *
 * <p>Every version counts, since late data can put any of them next to an observation.
 */
final class StoredSpellings {

  private record Text(int column, @Nullable String tidy) {}

  private final PlanContext context;

  /** The versions that have a text, by start. Only for the columns in {@link #untidy}. */
  private final Map<Text, NavigableMap<Long, Values>> holders = new HashMap<>();

  private final List<Integer> untidy = new ArrayList<>();

  StoredSpellings(PlanContext context, List<Version> versions) {
    this.context = context;
    if (context.extracts().stream().anyMatch(Extract::tidied)) {
      List<Version> live =
          versions.stream().filter(it -> !it.withdrawn() && !it.inferred()).toList();
      StructField[] fields = context.shape().attributes().fields();
      for (int column = 0; column < fields.length; column++) {
        // A scope must be stored as snapshots spell it, or they would never close the member.
        if (fields[column].dataType().equals(StringType)
            && !context.rules().scope().contains(column)) {
          note(column, live);
        }
      }
    }
  }

  private void note(int column, List<Version> versions) {
    if (versions.stream()
        .map(it -> text(it.values(), column))
        .allMatch(it -> Objects.equals(it, TidyText.of(it)))) {
      return;
    }
    untidy.add(column);
    for (Version version : versions) {
      Text text = new Text(column, TidyText.of(text(version.values(), column)));
      holders.computeIfAbsent(text, any -> new TreeMap<>()).put(version.start(), version.values());
    }
  }

  /** The row with each text as the last version to have it by then spells it, or else the first. */
  SourceRow restore(SourceRow row) {
    Values values = row.values();
    if (holders.isEmpty() || values == null || !context.extracts().get(row.extract()).tidied()) {
      return row;
    }
    long tick = context.rules().grain().tick(Screening.rank(row).at());
    for (int column : untidy) {
      NavigableMap<Long, Values> found = holders.get(new Text(column, text(values, column)));
      if (found != null && values.known(column)) {
        Values holder =
            Objects.requireNonNullElse(found.floorEntry(tick), found.firstEntry()).getValue();
        values = values.with(column, holder.get(column));
      }
    }
    return row.with(values);
  }

  private static @Nullable String text(Values values, int column) {
    Object cell = values.get(column);
    return cell == null ? null : SqlValue.plainText(cell, StringType);
  }
}
