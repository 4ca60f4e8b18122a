package dev.varve.internal.source.shape;

import dev.varve.internal.schema.Extract;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.scan.ReadContext;
import dev.varve.internal.source.scan.Scan;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Brings the parts of a read together as observations. */
public final class Observer {

  private Observer() {}

  public static SourceBatch observe(ReadContext reading, List<Scan> read) {
    List<Scan> parts =
        read.stream()
            .sorted(Comparator.comparing(part -> Collections.min(part.extracts())))
            .map(part -> reading.steps(part.kind()).apply(part))
            .toList();
    requireContent(reading, parts);
    Shape typed = Shaper.shape(reading, parts);
    Shape shape = typed.with(Texts.loose(typed, parts));
    List<Extract> extracts = extracts(reading, parts, shape);
    NestedFields.refuseTypos(shape, extracts);
    List<Instant> asOfs = extracts.stream().map(Extract::asOf).toList();

    List<Dataset<Row>> scanned = new ArrayList<>();
    List<Dataset<Row>> parsed = new ArrayList<>();
    List<Dataset<Row>> fickle = new ArrayList<>();
    for (Scan part : parts) {
      Dataset<Row> rows = new Projection(reading, part, shape, asOfs).rows();
      (isFickle(rows) ? fickle : part.origin() == Scan.Origin.TYPED ? scanned : parsed).add(rows);
    }
    SourceBatch.Check unchanged = reading.unchanged();
    if (!parsed.isEmpty()) { // text is too slow to parse twice
      scanned.add(reading.resources().materialise(union(parsed)));
    }
    if (!fickle.isEmpty()) {
      scanned.add(reading.resources().freeze(union(fickle)));
    }
    Dataset<Row> rows =
        scanned.isEmpty() ? SourceBatch.none(reading.spark(), shape).rows() : union(scanned);
    return new SourceBatch(rows, shape, extracts, unchanged, reading.resources()::close);
  }

  private static void requireContent(ReadContext reading, List<Scan> parts) {
    List<List<Input>> extracts = reading.extracts();
    for (int i = 0; i < extracts.size(); i++) {
      Input input = extracts.get(i).get(0);
      if (input.kind() == Input.Kind.SNAPSHOT && partsOf(i, parts).isEmpty()) {
        throw new RefusedException(
            "%s is empty: it has neither rows nor columns. Export it again, or pass over its date with LoadOptions.skip."
                .formatted(input.name()));
      }
    }
  }

  /** Whether the rows may not come out the same a second time. */
  private static boolean isFickle(Dataset<Row> rows) {
    LogicalPlan plan = rows.queryExecution().analyzed();
    return !plan.deterministic()
        || plan.containsPattern(TreePattern.CURRENT_LIKE())
        || plan.containsPattern(TreePattern.PLAN_EXPRESSION());
  }

  private static List<Extract> extracts(ReadContext reading, List<Scan> parts, Shape shape) {
    List<Extract> extracts = new ArrayList<>();
    for (List<Input> inputs : reading.extracts()) {
      Input first = inputs.get(0);
      String others = inputs.size() == 1 ? "" : " and " + (inputs.size() - 1) + " more";
      List<Scan> own = partsOf(extracts.size(), parts);
      NestedFields fields = NestedFields.of(reading, shape, own);
      extracts.add(
          new Extract(
              first.kind(),
              first.name() + others,
              first.asOf(),
              lacks(own, shape),
              fields.absent(),
              fields.lacked()));
    }
    return extracts;
  }

  private static Set<String> lacks(List<Scan> parts, Shape shape) {
    Set<String> lacks = new TreeSet<>();
    for (String attribute : shape.attributes().fieldNames()) {
      List<Scan> without =
          parts.stream().filter(it -> ColumnNames.find(it.columns(), attribute).isEmpty()).toList();
      if (!without.isEmpty() && without.size() < parts.size()) {
        throw new RefusedException(
            "%s has no column %s, which other files of the same snapshot have. Export them together, or give the column the role ignore."
                .formatted(without.get(0).name(), attribute));
      }
      if (without.size() == parts.size()) {
        lacks.add(attribute);
      }
    }
    return lacks;
  }

  private static List<Scan> partsOf(int extract, List<Scan> parts) {
    return parts.stream().filter(it -> it.extracts().contains(extract)).toList();
  }

  private static Dataset<Row> union(List<Dataset<Row>> all) {
    return all.stream().reduce(Dataset::union).orElseThrow();
  }
}
