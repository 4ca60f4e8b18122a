package dev.varve.job;

import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The row that facts point to when they match no member.
 *
 * @param key its surrogate key, which lies below those of all members
 * @param values what it shows in key columns and attributes. The others are null.
 */
public record UnknownMember(long key, List<Value> values) {
  public static final UnknownMember DEFAULT = new UnknownMember(Layout.UNKNOWN_KEY, List.of());

  static final List<String> SETTINGS = List.of("key", "values");

  /**
   * One cell of the row.
   *
   * @param text read as a cell of a text file would be
   * @param shared whether a folder's defaults give it, so that the job may lack the column
   */
  public record Value(String column, String text, boolean shared) {}

  public UnknownMember {
    values = List.copyOf(values);
    if (key >= 1) {
      throw new InvalidJobException(
          "unknown_member.key must be 0 or negative, so that no member can get it.");
    }
  }

  static @Nullable UnknownMember of(Setting setting) {
    if (!setting.isSection()) {
      return setting.isTrue("true, false or a section such as {key: -1}") ? DEFAULT : null;
    }
    setting.allowing(SETTINGS);
    Map<String, Setting> values = setting.get("values").entries(it -> it);
    return new UnknownMember(
        setting.get("key").optional(UnknownMember::key).orElse(DEFAULT.key),
        values.entrySet().stream()
            .map(it -> value(it.getKey(), it.getValue()))
            .filter(Objects::nonNull)
            .toList());
  }

  private static long key(Setting key) {
    if (!key.text().matches("0|-[1-9]\\d{0,17}")) {
      throw key.problem(
          "is \"%s\", but must be 0 or a negative whole number, which no member can get."
              .formatted(key.text()));
    }
    return Long.parseLong(key.text());
  }

  private static @Nullable Value value(String column, Setting value) {
    return value.hasValue() ? new Value(column, value.verbatim(), value.shared()) : null;
  }
}
