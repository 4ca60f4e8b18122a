package dev.varve.source;

import dev.varve.job.Names;
import dev.varve.model.Extract;
import dev.varve.model.Input;
import dev.varve.model.Observations;
import dev.varve.model.RefusedException;
import dev.varve.model.Shape;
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
final class Observer {

  private Observer() {}

  static Observations observe(Reading reading, List<Part> read) {
    List<Part> parts =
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
    for (Part part : parts) {
      Dataset<Row> rows = new Projection(reading, part, shape, asOfs).rows();
      (isFickle(rows) ? fickle : part.origin() == Part.Origin.TYPED ? scanned : parsed).add(rows);
    }
    Observations.Check unchanged = reading.unchanged();
    if (!parsed.isEmpty()) { // text is too slow to parse twice
      scanned.add(reading.resources().materialise(union(parsed)));
    }
    if (!fickle.isEmpty()) {
      scanned.add(reading.resources().freeze(union(fickle)));
    }
    Dataset<Row> rows =
        scanned.isEmpty() ? Observations.none(reading.spark(), shape).rows() : union(scanned);
    return new Observations(rows, shape, extracts, unchanged, reading.resources()::close);
  }

  private static void requireContent(Reading reading, List<Part> parts) {
    List<List<Input>> extracts = reading.extracts();
    for (int i = 0; i < extracts.size(); i++) {
      Input input = extracts.get(i).get(0);
      if (input.kind() == Input.Kind.SNAPSHOT && partsOf(i, parts).isEmpty()) {
        throw new RefusedException(
            "%s is empty: it has neither rows nor columns. Export it again, or pass over its date with --skip."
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

  private static List<Extract> extracts(Reading reading, List<Part> parts, Shape shape) {
    List<Extract> extracts = new ArrayList<>();
    for (List<Input> inputs : reading.extracts()) {
      Input first = inputs.get(0);
      String others = inputs.size() == 1 ? "" : " and " + (inputs.size() - 1) + " more";
      List<Part> own = partsOf(extracts.size(), parts);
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

  private static Set<String> lacks(List<Part> parts, Shape shape) {
    Set<String> lacks = new TreeSet<>();
    for (String attribute : shape.attributes().fieldNames()) {
      List<Part> without =
          parts.stream().filter(it -> Names.find(it.columns(), attribute).isEmpty()).toList();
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

  private static List<Part> partsOf(int extract, List<Part> parts) {
    return parts.stream().filter(it -> it.extracts().contains(extract)).toList();
  }

  private static Dataset<Row> union(List<Dataset<Row>> all) {
    return all.stream().reduce(Dataset::union).orElseThrow();
  }
}
