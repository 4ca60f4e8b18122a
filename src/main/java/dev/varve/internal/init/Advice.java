package dev.varve.internal.init;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * One line of a job file, with the reason for it.
 *
 * @param value as YAML
 * @param applies false for a line that is only offered, as a comment
 */
record Advice(String setting, String value, String why, boolean applies) {

  static Advice set(String setting, String value, String why) {
    return new Advice(setting, value, why, true);
  }

  static Advice offer(String setting, String value, String why) {
    return new Advice(setting, value, why, false);
  }

  static String lines(String indent, List<Advice> advice) {
    return advice.stream().map(it -> indent + it.line() + "\n").collect(joining());
  }

  private String line() {
    return (applies ? "" : "# ")
        + YamlText.quote(setting)
        + ": "
        + value
        + (why.isEmpty() ? "" : "    # " + YamlText.inOneLine(why));
  }
}
