package dev.varve.internal.report;

import dev.varve.internal.text.Wording;
import java.util.Locale;

/** How the page spells coordinates and long values. The template does the escaping. */
final class ReportText {

  /** The most characters that the page shows of any name or value. */
  static final int LONGEST = 100;

  private ReportText() {}

  /** A coordinate or a percentage, as SVG and CSS read it. */
  static String measure(double number) {
    return String.format(Locale.ROOT, "%.2f", number);
  }

  static String cut(String text) {
    return Wording.shorten(text, LONGEST);
  }
}
