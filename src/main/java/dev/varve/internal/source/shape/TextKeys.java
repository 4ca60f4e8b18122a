package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.text.ColumnNames;
import java.text.Normalizer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Keys in one spelling, though a source may store an accent apart from its letter. */
public final class TextKeys {

  /** A letter and its accents, or the parts of a Korean syllable, as separate characters. */
  private static final Pattern DECOMPOSED = Pattern.compile("\\P{M}\\p{M}+|[\u1100-\u11ff]{2,}");

  private TextKeys() {}

  /** A key column with each accent joined to its letter. ASCII never leaves generated code. */
  public static Column composed(Column value, DataType type) {
    if (!type.equals(StringType)) {
      return value;
    }
    // Null for no change, since bytes that are not UTF-8 would not survive being a Java string.
    UDF1<String, @Nullable String> changed =
        text -> {
          String joined = composed(text);
          return joined.equals(text) ? null : joined;
        };
    Column beyondAscii = octet_length(value).notEqual(length(value));
    return coalesce(when(beyondAscii, udf(changed, StringType).apply(value)), value);
  }

  /** The same for a struct of key columns. */
  public static Column composedFields(Column key, StructType columns) {
    Column all = key;
    for (StructField field : columns.fields()) {
      if (field.dataType().equals(StringType)) {
        Column text = composed(key.getField(field.name()), StringType);
        all = all.withField(ColumnNames.quote(field.name()), text);
      }
    }
    return all;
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
