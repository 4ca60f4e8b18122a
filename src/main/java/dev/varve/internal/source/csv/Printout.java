package dev.varve.internal.source.csv;

import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What database clients and Markdown print around their rows. */
final class Printout {

  private static final Pattern STROKE = Pattern.compile("[:+ ]*+[-=][-=:+ ]*+");

  private static final Pattern COUNT =
      Pattern.compile(
          "(?i)\\(?(\\d{1,18}) (?:row|rows|row\\(s\\))(?:(?: affected)?\\)| selected\\.?| in set.*)");

  private Printout() {}

  /**
   * Whether a row is drawn like the rule under a header, such as {@code --,----} or {@code
   * ---+---}. A lone dash in each cell is how many a dimension spells its unknown member.
   */
  static boolean isRule(CsvRecord row, CsvRecord header) {
    List<String> strokes = row.filled();
    List<String> names = header.filled();
    boolean spans = row.width() == 1 || strokes.size() >= names.size();
    return spans
        && !row.brokenQuotes()
        && strokes.stream().allMatch(STROKE.asMatchPredicate())
        && (strokes.stream().anyMatch(it -> it.length() > 1)
            || row.text().startsWith("|")
            || names.stream().allMatch(it -> it.length() == 1));
  }

  /** The number in a footer such as {@code (3 rows)}. */
  static OptionalLong rowCount(CsvRecord row) {
    if (row.cell(0) == null || row.cell(1) != null) {
      return OptionalLong.empty();
    }
    Matcher footer = COUNT.matcher(row.cell(0));
    return footer.matches() && row.filled().size() == 1
        ? OptionalLong.of(Long.parseLong(footer.group(1)))
        : OptionalLong.empty();
  }
}
