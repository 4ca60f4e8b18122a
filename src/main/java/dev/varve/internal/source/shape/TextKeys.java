package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.text.ColumnNames;
import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The ways in which one key comes to be spelled as two texts. */
public final class TextKeys {

  /**
   * A number as a spreadsheet saves a long one, such as 4.00638E+11. The exponent's sign tells it
   * from a code such as 12E345.
   */
  static final String ROUNDED = "\\d(?:[.,]\\d+[eE][+-]|[eE]\\+)\\d+";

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
        all =
            all.withField(
                ColumnNames.quote(field.name()), composed(key.getField(field.name()), StringType));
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
            : DECOMPOSED
                .matcher(text)
                .replaceAll(
                    it ->
                        Matcher.quoteReplacement(
                            Normalizer.normalize(it.group(), Normalizer.Form.NFC)));
      }
    }
    return text;
  }

  /** Whether a key is such a number, or {@code select} has made it from one that has decimals. */
  static Column isRounded(Column value) {
    // Few keys have an exponent's sign, and looking for one is far quicker than the pattern.
    Column signed = value.contains("+").or(value.contains("E-")).or(value.contains("e-"));
    return signed.and(
        value.rlike(
            "^0*" + ROUNDED + "$|(?<![\\p{L}\\d.])0*(?=\\d[.,])" + ROUNDED + "(?![\\p{L}\\d])"));
  }

  /** The fault of a row whose key has lost digits, and null in any other. */
  static Column roundingFault(String column, Column value) {
    return when(
        isRounded(value),
        concat(
            lit("column " + column + ": '"),
            value,
            lit(
                "' looks like a key that a spreadsheet has rounded. Export it in full, or if it is meant, make the column a string in types.")));
  }
}
