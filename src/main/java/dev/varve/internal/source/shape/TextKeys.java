package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import java.text.Normalizer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Keys in one spelling, though a source may store an accent apart from its letter. */
public final class TextKeys {

  /** A letter and its accents, or the parts of a Korean syllable, as separate characters. */
  private static final Pattern DECOMPOSED = Pattern.compile("\\P{M}\\p{M}+|[\u1100-\u11ff]{2,}");

  private TextKeys() {}

  /** A key, or a part of one, with each accent joined to its letter, at any depth. */
  public static Column composed(Column key, DataType type) {
    return NestedTypes.rewriteLeaves(key, type, StringType::equals, TextKeys::composedText);
  }

  /** ASCII never leaves generated code. */
  private static Column composedText(Column value) {
    // Null for no change, since bytes that are not UTF-8 would not survive being a Java string.
    UDF1<String, @Nullable String> changed =
        text -> {
          String joined = composed(text);
          return joined.equals(text) ? null : joined;
        };
    Column beyondAscii = octet_length(value).notEqual(length(value));
    return coalesce(when(beyondAscii, udf(changed, StringType).apply(value)), value);
  }

  /** Not NFC of the whole text, which would also replace some Chinese characters and symbols. */
  public static String composed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= '\u0300') {
        return Normalizer.isNormalized(text, Normalizer.Form.NFC)
            ? text
            : DECOMPOSED.matcher(text).replaceAll(TextKeys::joined);
      }
    }
    return text;
  }

  private static String joined(MatchResult letter) {
    return Matcher.quoteReplacement(Normalizer.normalize(letter.group(), Normalizer.Form.NFC));
  }
}
