package dev.varve.internal.init;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Spells names, values and comments such that a job file reads them back as they were. */
final class YamlText {

  private static final Pattern PLAIN =
      Pattern.compile("(?!(?i:null|true|false|yes|no|on|off|none)$)[A-Za-z_][\\w./-]*");
  private static final Pattern NEEDS_ESCAPE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\ufeff]");

  private YamlText() {}

  /** In a value, unlike in a name, a dollar sign and a brace would start a variable. */
  static String value(String text) {
    return quote(text.replace("${", "$${"));
  }

  static String quote(String text) {
    if (PLAIN.matcher(text).matches()) {
      return text;
    }
    String escaped =
        NEEDS_ESCAPE
            .matcher(text.replace("\\", "\\\\").replace("\"", "\\\""))
            .replaceAll(it -> "\\\\u%04x".formatted((int) it.group().charAt(0)));
    return '"' + escaped + '"';
  }

  static String list(List<String> values) {
    return values.stream().map(YamlText::value).collect(joining(", ", "[", "]"));
  }

  static String inline(Map<String, String> entries) {
    return entries.entrySet().stream()
        .map(it -> quote(it.getKey()) + ": " + value(it.getValue()))
        .collect(joining(", ", "{", "}"));
  }

  static String inOneLine(String text) {
    return NEEDS_ESCAPE.matcher(text).replaceAll(" ");
  }

  /** Whole lines of comment, broken between words. */
  static String comment(String text) {
    return inOneLine(text).replaceAll("(.{1,96}|\\S+)(?: +|$)", "# $1\n");
  }
}
