package dev.varve.internal.report;

import dev.varve.internal.text.CountNames;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What the ledger tells: the latest loads, and the columns that all standing loads changed. */
record Activity(List<Line> lines, String linesLeftOut, List<Bar> bars, String barsLeftOut) {

  private static final int MOST_LOADS = 30;
  private static final int MOST_COLUMNS = 12;

  /** One load. A count of zero is empty. */
  record Line(
      String id,
      String action,
      String committed,
      String asOf,
      String input,
      List<String> counts,
      boolean undone) {}

  /** One column's changes, with a width in percent. */
  record Bar(String column, String count, String width, boolean versioned) {}

  static Activity of(Job job, List<PastLoad> loads) {
    Map<String, Long> changes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    loads.stream()
        .filter(load -> !load.undone())
        .forEach(
            load -> load.changesByColumn().forEach((name, n) -> changes.merge(name, n, Long::sum)));
    long most = changes.values().stream().max(Long::compare).orElse(1L);
    return new Activity(
        IntStream.range(0, Math.min(loads.size(), MOST_LOADS))
            .mapToObj(age -> line(job, loads.get(loads.size() - 1 - age)))
            .toList(),
        beyond(MOST_LOADS, loads.size(), "earlier line"),
        changes.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(MOST_COLUMNS)
            .map(
                it ->
                    new Bar(
                        ReportText.cut(it.getKey()),
                        Wording.number(it.getValue()),
                        ReportText.measure(100.0 * it.getValue() / most),
                        job.role(it.getKey()).versioned()))
            .toList(),
        beyond(MOST_COLUMNS, changes.size(), "more column"));
  }

  private static Line line(Job job, PastLoad load) {
    return new Line(
        Objects.toString(load.loadId(), ""),
        Wording.word(load.action()),
        Wording.time(load.committedAt(), job.timezone()),
        load.asOf() == null ? "" : Wording.time(load.asOf(), job.timezone()),
        ReportText.cut(inputs(load.inputs())),
        CountNames.columns(load.counts()).values().stream()
            .map(count -> count == 0 ? "" : Wording.number(count))
            .toList(),
        load.undone());
  }

  /** Names alone: a page gets passed around, and need not tell where the files are kept. */
  private static String inputs(List<Input> inputs) {
    if (inputs.size() != 1) {
      return inputs.isEmpty() ? "" : Wording.count(inputs.size(), "input");
    }
    String name = inputs.get(0).name();
    return name.substring(name.lastIndexOf('/') + 1);
  }

  private static String beyond(int shown, int all, String noun) {
    return all <= shown ? "" : Wording.count(all - shown, noun);
  }
}
