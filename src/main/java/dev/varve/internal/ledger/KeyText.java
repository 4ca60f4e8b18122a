package dev.varve.internal.ledger;

import static org.apache.spark.sql.functions.from_json;
import static org.apache.spark.sql.functions.to_json;

import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructType;

/** A business key as JSON, so that sibling tables need no change when the key's type widens. */
public final class KeyText {

  private static final Map<String, String> OPTIONS =
      Map.of(
          "timeZone", "UTC",
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
          "ignoreNullFields", "false",
          "mode", "FAILFAST");

  private KeyText() {}

  public static Column of(Column key) {
    return to_json(key, OPTIONS);
  }

  public static Column parse(Column text, StructType key) {
    return from_json(text, key, OPTIONS);
  }
}
