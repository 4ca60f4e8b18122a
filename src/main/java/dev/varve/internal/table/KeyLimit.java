package dev.varve.internal.table;

import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.math.BigInteger;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;

/** How many surrogate keys fit the column that another tool chose for them. */
final class KeyLimit {

  private KeyLimit() {}

  static void require(DeltaStore table, StructField column, long highestKey) {
    DataType type = column.dataType();
    BigInteger beyond =
        type instanceof DecimalType decimal
            ? BigInteger.TEN.pow(decimal.precision())
            : BigInteger.TWO.pow(type.defaultSize() * Byte.SIZE - 1);
    BigInteger limit = beyond.subtract(BigInteger.ONE);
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
