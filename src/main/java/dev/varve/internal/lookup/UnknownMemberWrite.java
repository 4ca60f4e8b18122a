package dev.varve.internal.lookup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.history.Rules;
import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.plan.FirstVersions;
import dev.varve.internal.plan.Plan;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.schema.ChangeSet;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.Structs;
import dev.varve.internal.schema.UnknownRow;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.source.shape.UnknownCells;
import dev.varve.internal.text.ColumnNames;
import dev.varve.job.Job;
import dev.varve.job.Role;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Adds the unknown member's row to a plan, if the table lacks it or the job has changed its values.
 * In a row that is there, it touches only the columns that the job names or once named.
 *
 * @param provisional see {@link UnknownRow#of}
 */
public record UnknownMemberWrite(Job job, DimensionState state, boolean provisional) {

  public Plan addTo(Plan plan) {
    Shape shape = plan.changes().shape();
    Optional<UnknownRow> written = plan.totals().unknown();
    UnknownRow wanted = UnknownRow.of(job, shape, provisional).orElse(null);
    if (wanted == null || (written.equals(Optional.of(wanted)) && !lacksCompanion(wanted, shape))) {
      return plan;
    }
    UnknownCells given = new UnknownCells(job, shape);
    Map<String, Column> cells = new HashMap<>();
    written.ifPresent(it -> it.values().keySet().forEach(name -> cells.put(name, lit(null))));
    wanted.values().forEach((name, text) -> cells.put(name, given.converted(name, text)));

    Optional<Dataset<Row>> stored =
        state.dimension().map(it -> it.unknownMember(shape)).filter(it -> !it.isEmpty());
    if (written.isEmpty()) {
      stored.ifPresent(it -> given.refuseMember(it, wanted));
    }
    Rules rules = Rules.of(job, List.of(shape.attributes().fieldNames()));
    Dataset<Row> row =
        stored
            .map(it -> it.withColumn(ChangeSet.ACTION, lit(ChangeSet.UPDATE)))
            .orElseGet(
                () ->
                    new FirstVersions(rules, shape)
                        .unknownMember(state.table().spark(), wanted.key()))
            .withColumns(filled(cells, shape))
            .withColumn(VersionColumns.HASH, Hashes.of(job, shape).values())
            .withColumn(VersionColumns.LOAD_ID, lit(state.ledger().nextLoadId()));
    return plan.with(
        plan.changes().plus(row, stored.isEmpty()), plan.totals().with(wanted, stored.isEmpty()));
  }

  private boolean lacksCompanion(UnknownRow wanted, Shape shape) {
    return !wanted.values().isEmpty()
        && state.dimension().filter(it -> it.lacksCurrentColumn(shape)).isPresent();
  }

  /** Role 6 shows the value in its current column too. Role 3 has no previous one to show. */
  private Map<String, Column> filled(Map<String, Column> cells, Shape shape) {
    List<Column> companions = new ArrayList<>();
    for (StructField field : shape.attributes().fields()) {
      if (job.companion(field.name()).isPresent()) {
        companions.add(
            job.role(field.name()) == Role.HYBRID
                ? cell(VersionColumns.VALUES, field, cells)
                : cell(VersionColumns.COMPANIONS, field, Map.of()));
      }
    }
    return Map.of(
        VersionColumns.KEY, cells(VersionColumns.KEY, shape.key(), cells),
        VersionColumns.VALUES, cells(VersionColumns.VALUES, shape.attributes(), cells),
        VersionColumns.COMPANIONS, Structs.of(companions.toArray(Column[]::new)));
  }

  private static Column cells(String struct, StructType type, Map<String, Column> cells) {
    return Structs.of(
        Arrays.stream(type.fields()).map(it -> cell(struct, it, cells)).toArray(Column[]::new));
  }

  private static Column cell(String struct, StructField field, Map<String, Column> cells) {
    return cells
        .getOrDefault(ColumnNames.fold(field.name()), col(struct).getField(field.name()))
        .cast(field.dataType())
        .as(field.name());
  }
}
