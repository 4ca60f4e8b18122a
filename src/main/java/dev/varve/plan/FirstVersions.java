package dev.varve.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.job.Layout;
import dev.varve.job.Role;
import dev.varve.model.ChangeSet;
import dev.varve.model.Shape;
import dev.varve.model.Structs;
import dev.varve.model.Versions;
import dev.varve.plan.history.Rules;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Rows of a change set that need no history: each is the first and only version of a member. */
record FirstVersions(Rules rules, Shape shape) {

  /** Opens a version at the tick {@code start} for each row of keys and values. */
  Dataset<Row> of(Dataset<Row> members, Column id, long start, boolean inferred) {
    return members.select(
        col(Versions.KEY),
        lit(ChangeSet.INSERT).as(ChangeSet.ACTION),
        id.as(Versions.ID),
        lit(start).as(Versions.START),
        lit(Math.min(start, rules.firstStart())).as(Versions.SHOWN_START),
        lit(Versions.OPEN).as(Versions.END),
        col(Versions.VALUES),
        Structs.of(rules.companions().stream().map(this::companion).toArray(Column[]::new))
            .as(Versions.COMPANIONS),
        lit(1).as(Versions.NUMBER),
        lit("insert").as(Versions.OPERATION),
        lit(false).as(Versions.DELETED),
        lit(inferred).as(Versions.INFERRED));
  }

  /** A row without values for each key, from the earliest time. */
  Dataset<Row> blank(Dataset<Row> keys, Column id, boolean inferred) {
    long start = rules.placeholderStart();
    return of(keys.withColumn(Versions.VALUES, nulls(shape.attributes())), id, start, inferred);
  }

  Dataset<Row> unknownMember(SparkSession spark) {
    Dataset<Row> key = spark.range(0, 1, 1, 1).select(nulls(shape.key()).as(Versions.KEY));
    return blank(key, lit(Layout.UNKNOWN_KEY).cast(DataTypes.LongType), false);
  }

  private Column companion(int column) {
    StructField field = shape.attributes().fields()[column];
    return rules.roles().get(column) == Role.HYBRID
        ? col(Versions.VALUES).getField(field.name()).as(field.name())
        : nullOf(field);
  }

  private static Column nulls(StructType type) {
    return Structs.of(
        Arrays.stream(type.fields()).map(FirstVersions::nullOf).toArray(Column[]::new));
  }

  private static Column nullOf(StructField field) {
    return lit(null).cast(field.dataType()).as(field.name());
  }
}
