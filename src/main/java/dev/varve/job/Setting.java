package dev.varve.job;

import dev.varve.internal.text.Typos;
import dev.varve.internal.text.Wording;
import dev.varve.job.Node.Mapping;
import dev.varve.job.Node.Pair;
import dev.varve.job.Node.Place;
import dev.varve.job.Node.Scalar;
import dev.varve.job.Node.Sequence;
import dev.varve.model.InvalidJobException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a job file, read as the kind of value that the caller expects. Whatever does not
 * fit is refused with the file, the line and the setting's name.
 *
 * @param name such as {@code layout.valid_from}; empty for the whole file
 * @param node null where the file leaves the setting out
 * @param shared see {@link Pair}
 */
record Setting(String name, Place place, @Nullable Node node, JobHome home, boolean shared) {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) *(SECOND|MINUTE|HOUR|DAY)S?");

  InvalidJobException problem(String what) {
    return place.problem(name + " " + what);
  }

  /** Whether the file names this setting, if only to set it to null. */
  boolean isWritten() {
    return node != null;
  }

  boolean hasValue() {
    return node != null && !(node instanceof Scalar scalar && scalar.isNull());
  }

  boolean isSection() {
    return node instanceof Mapping;
  }

  boolean isQuoted() {
    return node instanceof Scalar scalar && scalar.quoted();
  }

  /** The setting as {@code reader} reads it, unless it is left out or null. */
  <T> Optional<T> optional(Function<Setting, T> reader) {
    // A condition or guard left blank is more likely unfinished than meant to be off.
    if (node instanceof Scalar scalar && scalar.text().isEmpty()) {
      throw problem("is blank. Give it a value, or write null for none.");
    }
    return hasValue() ? Optional.of(reader.apply(this)) : Optional.empty();
  }

  Setting get(String child) {
    Pair entry = mapping().get(child);
    return entry == null ? new Setting(qualified(child), place, null, home, false) : of(entry);
  }

  /** This section, which may hold no settings but the {@code known} ones. */
  Setting allowing(List<String> known) {
    for (Pair entry : mapping().without(known).entries().values()) {
      String meant = Typos.nearest(entry.name(), known);
      throw entry
          .place()
          .problem(
              "unknown setting \"%s\". Did you mean \"%s\"? The settings here are %s."
                  .formatted(qualified(entry.name()), meant, String.join(", ", known)));
    }
    return this;
  }

  /** Refuses a value for any of these settings of the section. */
  void forbid(List<String> children, String why) {
    for (String child : children) {
      if (get(child).hasValue()) {
        throw get(child).problem(why);
      }
    }
  }

  /** A section whose names are the user's own, in the order written. */
  <T> Map<String, T> entries(Function<Setting, T> reader) {
    Map<String, T> values = new LinkedHashMap<>();
    mapping().entries().values().forEach(it -> values.put(it.name(), reader.apply(of(it))));
    return values;
  }

  /**
   * Options for Spark or Delta, where blanks and the word null are values like any other. The names
   * of a header are joined by commas.
   */
  Map<String, String> options() {
    return entries(
        option -> {
          if (option.node instanceof Scalar it && (it.quoted() || !it.text().isEmpty())) {
            return home.expand(it);
          }
          if (option.node instanceof Sequence && option.name.matches("(?i).*options\\.header")) {
            if (option.texts().stream().anyMatch(it -> it.contains(","))) {
              throw option.problem("cannot hold a comma in a name. Give it one with rename.");
            }
            return String.join(",", option.texts());
          }
          // Its name may be the tail of a password that a comma cut in two.
          throw option.place.problem(
              "each entry of %s needs one value. Put quotes around one that is empty or holds a symbol."
                  .formatted(name));
        });
  }

  /** A list, for which a single value may stand. */
  List<Setting> items() {
    if (node instanceof Sequence list) {
      return list.items().stream()
          .map(it -> new Setting(name, it.place(), it, home, false))
          .toList();
    }
    if (hasValue() && text().contains(",")) {
      throw problem("is a list, so it needs brackets: [%s].".formatted(text()));
    }
    return hasValue() ? List.of(this) : List.of();
  }

  List<String> texts() {
    return items().stream().map(Setting::text).toList();
  }

  String text() {
    String text = verbatim().strip();
    if (text.isEmpty()) {
      throw problem("needs a value.");
    }
    return text;
  }

  /** The value as data, which may be empty or have blanks around it. */
  String verbatim() {
    if (!hasValue()) {
      throw problem(isWritten() ? "needs a value." : "is missing.");
    }
    if (!(node instanceof Scalar scalar)) {
      throw problem("takes a single value. Put quotes around one that starts with [ or {.");
    }
    return home.expand(scalar);
  }

  /** A length of time such as {@code 90 minutes}, if the value is one. */
  Optional<Duration> duration() {
    Matcher time = DURATION.matcher(text().toUpperCase(Locale.ROOT));
    return time.matches()
        ? Optional.of(
            Duration.of(Long.parseLong(time.group(1)), ChronoUnit.valueOf(time.group(2) + "S")))
        : Optional.empty();
  }

  /** A table's name or a path, in which {@code {job}} stands for the job's name. */
  String filled() {
    return home.fill(text());
  }

  String path() {
    String path = filled();
    try {
      return home.folder().resolve(path);
    } catch (InvalidJobException e) {
      throw problem("is refused. " + e.getMessage());
    }
  }

  boolean isTrue() {
    return isTrue("true or false");
  }

  /** The same for a setting that has other forms too, which {@code expected} lists. */
  boolean isTrue(String expected) {
    return hasValue()
        && switch (text().toLowerCase(Locale.ROOT)) {
          case "true", "yes", "on" -> true;
          case "false", "no", "off" -> false;
          default -> throw problem("is \"%s\", but must be %s.".formatted(text(), expected));
        };
  }

  /** The constant of {@code fallback}'s enum that the setting names. */
  <E extends Enum<E>> E choiceOr(E fallback) {
    E[] choices = fallback.getDeclaringClass().getEnumConstants();
    return hasValue() ? choice(choices, Wording::word) : fallback;
  }

  <E> E choice(E[] choices, Function<E, String> label) {
    String word = text();
    for (E choice : choices) {
      if (label.apply(choice).equalsIgnoreCase(word)) {
        return choice;
      }
    }
    throw problem(
        "is \"%s\", but must be one of %s."
            .formatted(word, Arrays.stream(choices).map(label).collect(Collectors.joining(", "))));
  }

  private Mapping mapping() {
    if (node instanceof Mapping mapping) {
      return mapping;
    }
    if (hasValue()) {
      throw problem("takes entries of the form \"name: value\", indented on the lines below it.");
    }
    return new Mapping(place, Map.of());
  }

  private Setting of(Pair entry) {
    return new Setting(qualified(entry.name()), entry.place(), entry.value(), home, entry.shared());
  }

  private String qualified(String child) {
    return name.isEmpty() ? child : name + "." + child;
  }
}
