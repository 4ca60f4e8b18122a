package dev.varve.internal.plan;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.spark_partition_id;

import dev.varve.internal.history.Rules;
import dev.varve.internal.plan.compare.Differences;
import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.job.Role;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Rows of a change set that need no history: each is the first and only version of a member. */
public record FirstVersions(Rules rules, Shape shape) {

  /** A version for each row of a first snapshot, numbered from 1. */
  Draft draft(Differences.AllNew members, Extract snapshot) {
    Tally tally = new Tally(1, rules.roles().size());
    tally.addMembers(members.count());
    Column id = KeyRanges.key(0, members.sizes(), spark_partition_id(), col("place"));
    Dataset<Row> placed = members.rows().withColumn("place", KeyRanges.place());
    Dataset<Row> versions = of(placed, id, rules.grain().tick(snapshot.asOf()), false);
    return new Draft(versions, Optional.empty(), Optional.empty(), Optional.empty(), tally);
  }

  /** Opens a version at the tick {@code start} for each row of keys and values. */
  private Dataset<Row> of(Dataset<Row> members, Column id, long start, boolean inferred) {
    return members.select(
        col(VersionColumns.KEY),
        lit(ChangeSet.INSERT).as(ChangeSet.ACTION),
        id.as(VersionColumns.ID),
        lit(start).as(VersionColumns.START),
        lit(Math.min(start, rules.firstStart())).as(VersionColumns.SHOWN_START),
        lit(VersionColumns.OPEN).as(VersionColumns.END),
        col(VersionColumns.VALUES),
        Structs.of(rules.companions().stream().map(this::companion).toArray(Column[]::new))
            .as(VersionColumns.COMPANIONS),
        lit(1).as(VersionColumns.NUMBER),
        lit("insert").as(VersionColumns.OPERATION),
        lit(false).as(VersionColumns.DELETED),
        lit(inferred).as(VersionColumns.INFERRED));
  }

  /** A row without values for each key, from the earliest time. */
  Dataset<Row> blank(Dataset<Row> keys, Column id, boolean inferred) {
    long start = rules.placeholderStart();
    return of(
        keys.withColumn(VersionColumns.VALUES, nulls(shape.attributes())), id, start, inferred);
  }

  /** A row with neither a business key nor values. */
  public Dataset<Row> unknownMember(SparkSession spark, long id) {
    Dataset<Row> key = spark.range(0, 1, 1, 1).select(nulls(shape.key()).as(VersionColumns.KEY));
    return blank(key, lit(id), false);
  }

  private Column companion(int column) {
    StructField field = shape.attributes().fields()[column];
    return rules.roles().get(column) == Role.HYBRID
        ? col(VersionColumns.VALUES).getField(field.name()).as(field.name())
        : nullOf(field);
  }

  private static Column nulls(StructType type) {
    return Structs.of(
        Arrays.stream(type.fields()).map(FirstVersions::nullOf).toArray(Column[]::new));
  }

  static Column nullOf(StructField field) {
    return lit(null).cast(field.dataType()).as(field.name());
  }
}
