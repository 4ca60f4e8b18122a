package dev.varve.internal.text;

import dev.varve.model.RefusedException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Column names, which may hold any character and match regardless of letter case. */
public final class ColumnNames {

  public static final int MAX_COLUMNS = 10_000;

  private ColumnNames() {}

  public static Column column(String name) {
    return functions.col(quote(name));
  }

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public static Set<String> setOf(Collection<String> names) {
    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    set.addAll(names);
    return set;
  }

  public static Set<String> setOf(StructType columns) {
    return setOf(List.of(columns.fieldNames()));
  }

  public static Optional<StructField> find(StructType columns, String name) {
    return Arrays.stream(columns.fields())
        .filter(it -> it.name().equalsIgnoreCase(name))
        .findFirst();
  }

  public static void requireDistinct(List<String> names, String source) {
    Set<String> seen = setOf(List.of());
    for (String name : names) {
      if (!seen.add(name)) {
        throw new RefusedException(
            "%s has two columns called %s (letter case does not count). Give one another name in the source, or check rename."
                .formatted(source, name));
      }
    }
  }

  /** A sentence that offers the likeliest of {@code known}, or nothing if there are none. */
  public static String nearest(String name, Collection<String> known) {
    return known.isEmpty() ? "" : " The nearest name is " + Typos.nearest(name, known) + ".";
  }
}
