package dev.varve.cli.output;

import dev.varve.internal.text.Wording;
import dev.varve.model.DiffReport;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** The counts of a comparison and its first differences, for people. */
public final class DiffText {
  private static final int SAMPLES = 10;

  /**
   * So many characters before a difference leave room for it in a cell, even if all are escaped.
   */
  private static final int LEAD = 6;

  private DiffText() {}

  /** {@code sides} names what was compared, as in "new against old". */
  public static String of(String sides, DiffReport report, CellText values) {
    StringJoiner text = new StringJoiner("\n\n").add(TextTable.printable(verdict(sides, report)));
    if (report.differing() > 0) {
      text.add(counts("kind", report.byKind(), Wording::word));
      if (!report.byColumn().isEmpty()) {
        text.add(counts("column", report.byColumn(), Function.identity()));
      }
      text.add(samples(report, values));
    }
    return text.toString();
  }

  private static String verdict(String sides, DiffReport report) {
    String members = Wording.count(report.members(), "member");
    if (report.differing() > 0) {
      return "%s: differences in %s of %s."
          .formatted(sides, Wording.number(report.differing()), members);
    }
    return report.same()
        ? "%s: no difference in %s.".formatted(sides, members)
        : "%s: the columns differ. Those that both have agree in %s.".formatted(sides, members);
  }

  private static <T> String counts(String what, Map<T, Long> members, Function<T, String> name) {
    TextTable table = new TextTable(List.of(what, "members"));
    members.forEach((it, count) -> table.add(List.of(name.apply(it), Wording.number(count))));
    return table.toString();
  }

  private static String samples(DiffReport report, CellText values) {
    List<String> header = new ArrayList<>(List.of(report.differences().columns()));
    int kind = header.lastIndexOf("diff_kind");
    header.subList(kind, header.size()).replaceAll(it -> it.substring("diff_".length()));
    TextTable table = new TextTable(header);
    List<Row> first = report.differences().takeAsList(SAMPLES + 1);
    for (Row row : first.subList(0, Math.min(first.size(), SAMPLES))) {
      // Only a key and a column's value can be null. Elsewhere there is just nothing to show.
      boolean ofColumn = row.getAs("diff_column") != null;
      List<@Nullable String> cells = new ArrayList<>();
      for (int i = 0; i < row.size(); i++) {
        boolean value = i < kind || (ofColumn && i >= row.size() - 2);
        cells.add(row.isNullAt(i) ? (value ? null : "") : values.brief(row.get(i)));
      }
      if (ofColumn) {
        tellApart(cells.subList(cells.size() - 2, cells.size()));
      }
      table.add(cells);
    }
    return first.size() > SAMPLES
        ? table + "\nThese are the first %s. --format csv or json prints all.".formatted(SAMPLES)
        : table.toString();
  }

  /**
   * Quotes and escapes an old and a new value that would print alike, from near where they part.
   */
  static void tellApart(List<@Nullable String> pair) {
    if (looks(pair.get(0)).equals(looks(pair.get(1)))) {
      String shared = StringUtils.getCommonPrefix(pair.get(0), pair.get(1));
      int from = quoted(shared).length() > 6 * LEAD ? Math.max(0, shared.length() - LEAD) : 0;
      pair.replaceAll(it -> it == null ? null : (from > 0 ? "…" : "") + quoted(it.substring(from)));
    }
  }

  private static String looks(@Nullable String value) {
    String shown = Normalizer.normalize(TextTable.shown(value), Normalizer.Form.NFKC);
    return shown.replaceAll("\\p{Cf}", "").strip();
  }

  private static String quoted(String text) {
    return text.chars()
        .mapToObj(
            it ->
                it < 0x7f ? Character.toString(it).replace("\\", "\\\\") : "\\u%04x".formatted(it))
        .collect(Collectors.joining("", "\"", "\""));
  }
}
