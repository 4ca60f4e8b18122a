package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.BooleanType;

import java.text.Normalizer;
import java.util.Collection;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;

/**
 * Whether a text holds one of some values as a word of its own, however its format spells it. The
 * text is that of a bad row, so no parser can be trusted to read it.
 */
final class Mentions implements UDF1<@Nullable String, Boolean> {

  private static final long serialVersionUID = 1;

  /** JSON that is sent as a string inside JSON is escaped once more each time. */
  private static final int DEEPEST_ESCAPE = 3;

  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)");

  /** Quotes, which formats double or escape, white space, and the letters of an ISO time. */
  private static final Pattern GAP =
      Pattern.compile("[\"'\\\\\\p{Z}\\p{Cc}]+|(?<=\\d)T(?=\\d\\d:)|(?<=:\\d\\d)Z");

  private final Pattern any;

  Mentions(Collection<String> values) {
    String words =
        values.stream()
            .map(value -> plain(value).strip())
            .filter(value -> !value.isEmpty())
            .map(Mentions::pattern)
            .collect(Collectors.joining("|"));
    any =
        Pattern.compile(
            words.isEmpty()
                ? "(?!)"
                : "(?iu)(?<![\\p{L}\\p{N}])(?:" + words + ")(?![\\p{L}\\p{N}])");
  }

  /** As a function, the values show in no query plan, and so in none of Spark's logs. */
  static Column in(Column text, Collection<String> values) {
    return values.isEmpty() ? lit(false) : udf(new Mentions(values), BooleanType).apply(text);
  }

  @Override
  public Boolean call(@Nullable String text) {
    return text != null
        && Stream.iterate(text, Mentions::unescaped)
            .limit(DEEPEST_ESCAPE + 1)
            .distinct()
            .anyMatch(it -> any.matcher(plain(it)).find());
  }

  private static String plain(String text) {
    return GAP.matcher(Normalizer.normalize(text, Normalizer.Form.NFC)).replaceAll(" ");
  }

  /** A row in the wrong encoding has the replacement character for each letter beyond ASCII. */
  private static String pattern(String value) {
    return value
        .codePoints()
        .mapToObj(it -> (it < 0x80 ? "\\x{%x}" : "[\\x{%x}\\x{fffd}]").formatted(it))
        .collect(Collectors.joining());
  }

  private static String unescaped(String text) {
    return ESCAPE.matcher(text).replaceAll(it -> Matcher.quoteReplacement(meaning(it)));
  }

  private static String meaning(MatchResult escape) {
    String code = escape.group(1);
    if (code.length() > 1) {
      return Character.toString(Integer.parseInt(code.substring(1), 16));
    }
    return "bfnrt".contains(code) ? " " : code;
  }
}
