package dev.varve.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Keeps credentials out of text that people or other systems will read. */
public final class Secrets {

  private static final String MASK = "***";

  /** A value this short also occurs by chance inside words and numbers. */
  private static final int SHORT = 4;

  private static final String WORD =
      "(?:passw(?:or)?d|passphrase|pwd|secret|token|credentials?|signature|\\bsig"
          + "|(?:access|account|api|private)[._-]?key)";
  private static final Pattern NAME = Pattern.compile("(?i)" + WORD);

  /** Each finds a secret, as its first group, by what stands around it. */
  private static final List<Pattern> IN_TEXT =
      Stream.of(
              "://[^\\s/:@;?\\[]{0,256}:(?!\\d+[/;?,])(\\S{1,512})@",
              "jdbc:oracle:\\w+:[^\\s/@]{1,256}/(\\S{1,512})@",
              WORD + "\\w{0,32} ?= ?(\\{(?:}}|[^}]){0,512}}|'[^']*'|\"[^\"]*\"|[^\\s&;]+)",
              WORD + "\\w{0,32}:([^\\s\"]+)")
          .map(regex -> Pattern.compile(regex, Pattern.CASE_INSENSITIVE))
          .toList();

  private Secrets() {}

  /** Masks what looks like a credential: a URL's password, or {@code password=...} and its kin. */
  public static String redact(String text) {
    String result = text;
    for (Pattern pattern : IN_TEXT) {
      result = pattern.matcher(result).replaceAll(it -> Matcher.quoteReplacement(masked(it)));
    }
    return result;
  }

  private static String masked(MatchResult found) {
    return StringUtils.overlay(
        found.group(), MASK, found.start(1) - found.start(), found.end(1) - found.start());
  }

  /** Also masks {@code secrets}, as {@link #of} gives them, wherever they stand. */
  public static String redact(String text, List<String> secrets) {
    String result = text;
    // Longest first, lest masking one secret leave the rest of another that holds it.
    for (String secret :
        secrets.stream().sorted(Comparator.comparing(String::length).reversed()).toList()) {
      result =
          secret.length() > SHORT
              ? result.replace(secret, MASK)
              : result.replaceAll("(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)", MASK);
    }
    return redact(result);
  }

  /** The credentials in JDBC or reader options. */
  public static List<String> of(Map<String, String> options) {
    return options.entrySet().stream()
        .flatMap(Secrets::inOption)
        .filter(secret -> !secret.isBlank())
        .distinct()
        .toList();
  }

  /** Whether {@code text} may hold a credential. */
  public static boolean mentioned(String text) {
    return NAME.matcher(text).find() || !redact(text).equals(text);
  }

  /** Whether an option or a URL's parameter of this name may be a credential. */
  public static boolean isName(String name) {
    return NAME.matcher(name).find();
  }

  /** Whether a URL holds a credential. The last pattern would take a host and port for one. */
  public static boolean inUrl(String url) {
    return IN_TEXT.subList(0, IN_TEXT.size() - 1).stream().anyMatch(it -> it.matcher(url).find());
  }

  private static Stream<String> inOption(Map.Entry<String, String> option) {
    return isName(option.getKey()) ? Stream.of(option.getValue()) : inText(option.getValue());
  }

  private static Stream<String> inText(String text) {
    return IN_TEXT.stream()
        .flatMap(pattern -> pattern.matcher(text).results())
        .map(found -> found.group(1).replaceAll("^[{'\"](.*)[}'\"]$", "$1"))
        .flatMap(secret -> Stream.of(secret, unescaped(secret)));
  }

  public static String unescaped(String inUrl) {
    try {
      return URLDecoder.decode(inUrl, UTF_8);
    } catch (IllegalArgumentException notEscaped) {
      return inUrl;
    }
  }
}
