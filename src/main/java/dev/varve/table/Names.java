package dev.varve.table;

import static org.apache.spark.sql.functions.col;

import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Users' column names, which may hold any character and match regardless of letter case. */
public final class Names {

  private Names() {}

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static Column column(String name) {
    return col(quote(name));
  }

  public static Optional<StructField> find(StructType schema, String name) {
    return Arrays.stream(schema.fields())
        .filter(it -> it.name().equalsIgnoreCase(name))
        .findFirst();
  }
}
