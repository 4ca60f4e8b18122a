package dev.varve.cli.output;

import static dev.varve.internal.text.ColumnNames.column;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** Text with which a spreadsheet that opens a CSV file could be made to call a function. */
public final class Formulas {

  /**
   * Whatever computes after an equals sign. The other signs also begin phone numbers, amounts and
   * handles, so they count only before a name with brackets or a link to another program or file.
   */
  private static final Pattern CALL =
      Pattern.compile(
          "(?s)\\A[\\p{Z}\\p{C}]*+(?:[=＝].*?[\\p{L}\\p{N}]"
              + "|[-+@＋－＠].*?(?:\\p{L}[\\p{M}\\p{N}\\p{Z}\\p{C}._]*+[(（]|![\\p{L}\\p{N}$'_]))");

  private Formulas() {}

  public static boolean couldCall(String text) {
    return CALL.matcher(text).lookingAt();
  }

  /** A column that has such text in a cell. No other type is ever spelled like that. */
  public static Optional<String> columnWithOne(Dataset<Row> rows) {
    Column[] named =
        Stream.of(rows.schema().fields())
            .filter(field -> field.dataType() instanceof StringType)
            .map(StructField::name)
            .map(it -> when(column(it).cast("string").rlike(CALL.pattern()), lit(it)))
            .toArray(Column[]::new);
    return named.length == 0
        ? Optional.empty()
        : rows.select(coalesce(named)).na().drop().as(Encoders.STRING()).takeAsList(1).stream()
            .findAny();
  }
}
