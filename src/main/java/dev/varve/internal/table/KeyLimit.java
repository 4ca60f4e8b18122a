package dev.varve.internal.table;

import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.math.BigInteger;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;

/** How many surrogate keys fit the column that another tool chose for them. */
final class KeyLimit {

  private static final Map<DataType, Long> HIGHEST =
      Map.of(
          DataTypes.ByteType, (long) Byte.MAX_VALUE,
          DataTypes.ShortType, (long) Short.MAX_VALUE,
          DataTypes.IntegerType, (long) Integer.MAX_VALUE);

  private KeyLimit() {}

  static void require(DeltaStore table, StructField column, long highestKey) {
    DataType type = column.dataType();
    BigInteger limit =
        type instanceof DecimalType decimal
            ? BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE)
            : BigInteger.valueOf(HIGHEST.getOrDefault(type, Long.MAX_VALUE));
    if (BigInteger.valueOf(highestKey).compareTo(limit) > 0) {
      throw new RefusedException(
          """
          The surrogate keys of %s have run out: %s is %s, which ends at %s, and this load needs %d. \
          Widen that column, and those of the facts that hold it:
            ALTER TABLE %6$s SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')
            ALTER TABLE %6$s ALTER COLUMN %7$s TYPE %8$s"""
              .formatted(
                  table.name(),
                  column.name(),
                  type.sql(),
                  limit,
                  highestKey,
                  table.identifier(),
                  ColumnNames.quote(column.name()),
                  type instanceof DecimalType ? "DECIMAL(19,0)" : "BIGINT"));
    }
  }
}
