package dev.varve.cli.output;

import static dev.varve.internal.text.Wording.count;
import static dev.varve.internal.text.Wording.number;
import static dev.varve.internal.text.Wording.time;

import dev.varve.internal.text.CountNames;
import dev.varve.job.Job;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** A load as people read it. */
public final class LoadText {

  private LoadText() {}

  public static String of(LoadReport load, Job job) {
    List<String> lines = new ArrayList<>();
    lines.add(TextTable.printable(load.dimension() + ": " + headline(load, job)));
    if (!load.counts().equals(Counts.NONE)) {
      lines.add("  " + count(load.counts().rowsRead(), "row") + " read: " + counts(load.counts()));
    }
    if (!load.changesByColumn().isEmpty()) {
      lines.add("  changes by column: " + TextTable.printable(byColumn(load.changesByColumn())));
    }
    if (load.counts().moved() > 0) {
      String members = count(load.counts().moved(), "member");
      lines.add("  the past of " + members + " moved, so their facts may need other keys");
    }
    if (load.counts().held() > 0) {
      lines.add("  " + count(load.counts().held(), "future range") + " held until due");
    }
    load.warnings().stream()
        .map(OptionNames::asFlags)
        .forEach(it -> lines.add("  warning: " + TextTable.printable(it)));
    if (!load.samples().isEmpty()) {
      lines.add("\n" + samples(load).indent(2).stripTrailing());
    }
    return String.join("\n", lines);
  }

  private static String counts(Counts counts) {
    Map<String, Long> shown = CountNames.outcomes(counts);
    shown.keySet().removeAll(List.of("moved", "held")); // They have lines of their own.
    shown.values().removeIf(count -> count == 0);
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("no change");
    shown.forEach((name, count) -> parts.add(number(count) + " " + name));
    return parts.toString();
  }

  /** One input by its name, and several by their number unless they are joined. */
  public static String inputs(List<Input> inputs, Job job) {
    List<String> names =
        inputs.stream().map(it -> it.name().replaceFirst("^(/|\\w+:/).*/", "")).toList();
    if (job.joined() != null && inputs.get(0).kind() == Input.Kind.TIMELINES) {
      return "the join of " + String.join(" and ", names);
    }
    if (inputs.size() == 1) {
      return (inputs.get(0).due() == null ? "" : "the due ranges of ") + names.get(0);
    }
    boolean snapshots = inputs.stream().allMatch(it -> it.kind() == Input.Kind.SNAPSHOT);
    return count(inputs.size(), snapshots ? "snapshot" : "input");
  }

  private static String headline(LoadReport load, Job job) {
    if (load.inputs().isEmpty()) {
      return load.loadId() == null ? "nothing to load" : "load " + load.loadId() + " read nothing";
    }
    String what = inputs(load.inputs(), job);
    if (load.asOf() != null && load.inputs().get(0).due() == null) {
      what +=
          (load.inputs().size() == 1 ? " as of " : " up to ") + time(load.asOf(), job.timezone());
    }
    String took = String.format(Locale.ROOT, "%.1f s", load.took().toMillis() / 1000.0);
    String details =
        " (" + (load.loadId() == null ? "" : "load " + load.loadId() + ", ") + took + ")";
    return switch (load.status()) {
      case LOADED -> "loaded " + what + details;
      case UNCHANGED -> "nothing changed in " + what + details;
      case PLANNED -> "would load " + what + " (dry run, nothing written)";
    };
  }

  private static String byColumn(Map<String, Long> changes) {
    return changes.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .map(change -> change.getKey() + " " + number(change.getValue()))
        .collect(Collectors.joining(", "));
  }

  private static String samples(LoadReport load) {
    List<String> columns =
        load.samples().get(0).keySet().stream().filter(RowFormat::isForPeople).toList();
    TextTable table = new TextTable(columns);
    load.samples().forEach(row -> table.add(columns.stream().map(row::get).toList()));
    return table.toString();
  }
}
