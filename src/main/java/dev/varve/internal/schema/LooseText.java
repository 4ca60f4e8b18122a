package dev.varve.internal.schema;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/**
 * A text column that a load fills from CHAR or from numbers. Such a source cannot tell {@code 12}
 * from {@code 12.00}, or {@code AB} from the same with padding, so it contradicts neither.
 *
 * @param source the column's type in the source, which is a string for a key from JSON
 * @param extracts the positions of the extracts that give it so
 */
public record LooseText(DataType source, Set<Integer> extracts) implements Serializable {

  /** Parsing takes time by the square of the length, and no double needs more digits. */
  private static final int LONGEST_NUMBER = 1100;

  public LooseText {
    extracts = Set.copyOf(extracts);
  }

  /** Whether one value of this type has many spellings as text. */
  public static boolean comesFrom(DataType leaf) {
    return leaf instanceof CharType || leaf instanceof NumericType;
  }

  /** What all the spellings of one value of type {@code leaf} have in common. */
  public static String essence(String text, DataType leaf) {
    if (leaf instanceof CharType) {
      return StringUtils.stripEnd(text, " ");
    }
    if (!(leaf instanceof NumericType) || text.length() > LONGEST_NUMBER) {
      return text;
    }
    try {
      return new BigDecimal(text).stripTrailingZeros().toString();
    } catch (NumberFormatException | ArithmeticException noNumber) {
      return text;
    }
  }
}
