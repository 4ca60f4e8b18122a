package dev.varve.job;

import dev.varve.internal.text.Secrets;
import dev.varve.model.InvalidJobException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Moves the credentials in a JDBC URL to options of their own. Spark masks those, whereas drivers
 * quote a URL in messages that reach the executors' logs.
 */
final class JdbcUrl {

  /** How each refusal starts, for a job file to put the setting's place there. */
  static final String SUBJECT = "jdbc.url ";

  private static final String URL = "url";

  private static final Pattern ORACLE_LOGIN =
      Pattern.compile("(jdbc:oracle:\\w+:)([^\\s/@\"]+)/([^\\s@\"]+)(@[^@]*)");
  private static final Pattern HOST_LOGIN =
      Pattern.compile("(jdbc:mysql:[\\w:]*//)([^\\s/:@?\\[]+):([^\\s/@?,]+)@([^@]*)");

  private static final Pattern AFTER_QUESTION_MARK = Pattern.compile("[?&]([^&=]*)(?:=([^&]*))?");
  private static final Pattern AFTER_SEMICOLON =
      Pattern.compile(";([^;=]*)(?:=(\\{(?:}}|[^}])*+}|[^;]*))?");

  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private JdbcUrl() {}

  /** The same options, with no credential in their URL. */
  static Map<String, String> withoutCredentials(Map<String, String> given) {
    JdbcUrl moved = new JdbcUrl();
    moved.options.putAll(given);
    String url = moved.options.get(URL);
    if (url != null && Secrets.inUrl(url)) {
      String rest = moved.takeParameters(moved.takeLogin(url));
      if (Secrets.inUrl(rest)) {
        throw unclear();
      }
      moved.options.put(URL, rest);
    }
    return moved.options;
  }

  private String takeLogin(String url) {
    for (Pattern form : List.of(ORACLE_LOGIN, HOST_LOGIN)) {
      Matcher login = form.matcher(url);
      if (login.matches()) {
        put("user", decoded(url, login.group(2)));
        put("password", decoded(url, login.group(3)));
        return login.group(1) + login.group(4);
      }
    }
    return url;
  }

  private String takeParameters(String url) {
    int start = url.replace(';', '?').indexOf('?');
    if (start < 0) {
      return url;
    }
    boolean semicolons = url.charAt(start) == ';';
    Pattern parameter = semicolons ? AFTER_SEMICOLON : AFTER_QUESTION_MARK;
    List<String> kept = new ArrayList<>();
    boolean afterSecret = false;
    for (MatchResult found : parameter.matcher(url.substring(start)).results().toList()) {
      String name = found.group(1).strip();
      String value = found.group(2);
      if (afterSecret && value == null && !name.isEmpty()) {
        throw unclear(); // This may be the rest of a password that has the separator in it.
      }
      afterSecret = value != null && Secrets.isName(name);
      if (value != null && afterSecret) {
        // Many drivers mind the case of this option, though not in a URL.
        String option = name.equalsIgnoreCase("password") ? "password" : name;
        put(option, semicolons ? unbraced(value) : decoded(url, value));
      } else {
        kept.add(found.group().substring(1));
      }
    }
    String first = kept.isEmpty() ? "" : url.substring(start, start + 1);
    return url.substring(0, start) + first + String.join(semicolons ? ";" : "&", kept);
  }

  private void put(String name, String value) {
    String other = options.putIfAbsent(name, value);
    if (other != null && !other.equals(value)) {
      throw new InvalidJobException(
          SUBJECT + "holds a " + name + " that differs from the option. Take it out of the url.");
    }
  }

  private static String unbraced(String value) {
    return value.startsWith("{") && value.endsWith("}")
        ? value.substring(1, value.length() - 1).replace("}}", "}")
        : value;
  }

  private static String decoded(String url, String value) {
    boolean literal = url.startsWith("jdbc:mariadb:") || url.startsWith("jdbc:oracle:");
    return literal ? value : Secrets.unescaped(value);
  }

  private static InvalidJobException unclear() {
    return new InvalidJobException(
        SUBJECT
            + "holds a password, which drivers quote in the executors' logs. Take it out, and give user and password as options beside url.");
  }
}
