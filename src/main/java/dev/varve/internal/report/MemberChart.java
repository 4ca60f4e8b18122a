package dev.varve.internal.report;

import static dev.varve.internal.report.ReportText.measure;

import dev.varve.internal.report.Histories.Member;
import dev.varve.internal.report.Histories.ShownVersion;
import dev.varve.internal.report.Histories.Value;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.Wording;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** One member's versions, as layers along the time axis and as rows with their changes marked. */
record MemberChart(String name, String summary, List<String> columns, List<Layer> layers) {

  private static final int MOST_COLUMNS = 5;

  /** Columns that did not change are shown too, to tell who the member is. */
  private static final int STEADY_COLUMNS = 2;

  /** A version of a day must not vanish from a picture of years. */
  private static final double THINNEST_PERCENT = 0.35;

  /**
   * One version.
   *
   * @param until empty while it is open
   * @param style its colour in the style sheet
   */
  record Layer(
      long id,
      String from,
      String until,
      String x,
      String width,
      String style,
      String note,
      List<Cell> cells) {}

  record Cell(boolean isNull, String text, boolean changed) {}

  static MemberChart of(Member member, List<String> attributes, TimeAxis axis) {
    List<ShownVersion> versions = member.newest();
    List<Integer> changing =
        IntStream.range(0, attributes.size()).filter(it -> changes(versions, it)).boxed().toList();
    List<Integer> shown =
        IntStream.range(0, attributes.size())
            .boxed()
            .sorted(Comparator.comparing(it -> !changing.contains(it)))
            .limit(Math.min(MOST_COLUMNS, changing.size() + STEADY_COLUMNS))
            .sorted()
            .toList();
    List<Layer> layers =
        IntStream.range(Math.max(0, versions.size() - Histories.MOST_VERSIONS), versions.size())
            .mapToObj(i -> layer(versions, i, shown, axis))
            .toList();

    String summary = Wording.count(member.count(), "version");
    if (member.count() > layers.size()) {
      summary += ", of which these are the last " + layers.size();
    }
    if (changing.size() > MOST_COLUMNS) {
      summary +=
          "; changes also in " + Wording.count(changing.size() - MOST_COLUMNS, "other column");
    }
    return new MemberChart(
        member.name(),
        summary,
        shown.stream().map(attributes::get).map(ReportText::cut).toList(),
        layers);
  }

  /** The order of painting, in which a thin layer is not covered by the next. */
  List<Layer> newestFirst() {
    List<Layer> reversed = new ArrayList<>(layers);
    Collections.reverse(reversed);
    return reversed;
  }

  private static boolean changes(List<ShownVersion> versions, int column) {
    return versions.stream().map(it -> it.values().get(column)).distinct().count() > 1;
  }

  private static Layer layer(
      List<ShownVersion> versions, int i, List<Integer> columns, TimeAxis axis) {
    ShownVersion version = versions.get(i);
    ShownVersion before = versions.get(Math.max(0, i - 1));
    double left = axis.percent(version.start());
    boolean returned = i > 0 && (before.deleted() || before.end() < version.start());
    String note =
        version.deleted()
            ? "deleted"
            : version.inferred() ? "inferred" : returned ? "returned" : "";
    return new Layer(
        version.id(),
        axis.time(version.start()),
        version.end() == VersionColumns.OPEN ? "" : axis.time(version.end()),
        measure(left),
        measure(Math.max(THINNEST_PERCENT, axis.percent(version.end()) - left)),
        version.deleted() || version.inferred() ? "blank" : "layer" + i % 4,
        note,
        columns.stream()
            .map(it -> cell(version.values().get(it), before.values().get(it)))
            .toList());
  }

  private static Cell cell(Value value, Value before) {
    String text = value.text();
    return new Cell(text == null, text == null ? "" : ReportText.cut(text), !value.equals(before));
  }
}
