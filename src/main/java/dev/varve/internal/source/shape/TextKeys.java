package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.octet_length;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.text.TidyText;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Keys in one spelling, though a source may store an accent apart from its letter. */
public final class TextKeys {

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
          String joined = TidyText.composed(text);
          return joined.equals(text) ? null : joined;
        };
    Column beyondAscii = octet_length(value).notEqual(length(value));
    return coalesce(when(beyondAscii, udf(changed, StringType).apply(value)), value);
  }
}
