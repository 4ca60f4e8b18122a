package dev.varve.cli.output;

import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.LoadReport;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** A load as people read it. */
public final class LoadText {

  private LoadText() {}

  public static String of(LoadReport load, ZoneId zone) {
    List<String> lines = new ArrayList<>();
    lines.add(TextTable.printable(load.dimension() + ": " + headline(load, zone)));
    if (!load.counts().equals(Counts.NONE)) {
      lines.add("  " + plural(load.counts().rowsRead(), "row") + " read: " + counts(load.counts()));
    }
    if (!load.changesByColumn().isEmpty()) {
      lines.add("  changes by column: " + TextTable.printable(byColumn(load.changesByColumn())));
    }
    if (load.counts().moved() > 0) {
      lines.add(
          "  the past of "
              + plural(load.counts().moved(), "member")
              + " moved, so their facts may need other keys");
    }
    load.warnings().stream()
        .map(OptionNames::asFlags)
        .forEach(it -> lines.add("  warning: " + TextTable.printable(it)));
    if (!load.samples().isEmpty()) {
      lines.add("\n" + samples(load).indent(2).stripTrailing());
    }
    return String.join("\n", lines);
  }

  static String counts(Counts counts) {
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("no change");
    add(parts, counts.added(), "new");
    add(parts, counts.changed(), "changed");
    add(parts, counts.overwritten(), "overwritten");
    add(parts, counts.closed(), "closed");
    add(parts, counts.returned(), "returned");
    add(parts, counts.unchanged(), "unchanged");
    add(parts, counts.quarantined(), "quarantined");
    return parts.toString();
  }

  /** One input by its name, several by their number. */
  public static String inputs(List<Input> inputs) {
    if (inputs.size() == 1) {
      return inputs.get(0).name().replaceFirst("^(/|\\w+:/).*/", "");
    }
    boolean snapshots = inputs.stream().allMatch(it -> it.kind() == Input.Kind.SNAPSHOT);
    return plural(inputs.size(), snapshots ? "snapshot" : "input");
  }

  private static String headline(LoadReport load, ZoneId zone) {
    if (load.inputs().isEmpty()) {
      return load.loadId() == null ? "nothing to load" : "load " + load.loadId() + " read nothing";
    }
    String what = inputs(load.inputs());
    if (load.asOf() != null) {
      what +=
          (load.inputs().size() == 1 ? " as of " : " up to ")
              + new CellText(zone).brief(load.asOf().truncatedTo(ChronoUnit.SECONDS));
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

  private static void add(StringJoiner parts, long count, String label) {
    if (count > 0) {
      parts.add(number(count) + " " + label);
    }
  }

  public static String plural(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
