package dev.varve.internal.source.shape;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.InvalidJobException;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;

/**
 * What a job's SQL can see of a part: the source's columns, and none of the notes.
 *
 * <p>The notes have to travel in the same rows. So SQL is first resolved without them, which is
 * where any message comes from, and its stars are then pointed at a struct of the other columns.
 */
final class VisibleColumns {

  private static final String OWN = Scan.NOTE + "own";

  private final Scan part;
  private final Column[] own;
  private final Dataset<Row> visible;

  VisibleColumns(Scan part) {
    this.part = part;
    this.own =
        Arrays.stream(part.columns().fieldNames()).map(ColumnNames::column).toArray(Column[]::new);
    this.visible = part.rows().select(own);
  }

  /** The rows that this scope's columns can be applied to. */
  Dataset<Row> rows() {
    return part.rows().withColumn(OWN, struct(own));
  }

  /** What the SQL gives by itself. */
  Dataset<Row> alone(String setting, String sql) {
    return Sql.analyse(blamed(setting), () -> visible.select(expr(sql)));
  }

  /** SQL that {@link #alone} has accepted. */
  Column column(String setting, String sql) {
    return expr(Sql.parse(visible.sparkSession(), setting, sql).withStarsOf(OWN));
  }

  Column condition(String setting, String sql) {
    List<DataType> types =
        Arrays.stream(alone(setting, sql).schema().fields()).map(it -> it.dataType()).toList();
    if (types.size() != 1
        || !List.of(BooleanType, StringType, NullType).contains(Types.plain(types.get(0)))) {
      throw new InvalidJobException(
          "%s is not valid: it must be true or false for each row.".formatted(blamed(setting)));
    }
    return column(setting, sql).cast(BooleanType);
  }

  /** The subject of a message about a setting's SQL. */
  String blamed(String setting) {
    return setting + ", on " + part.name() + ",";
  }
}
