package dev.varve.job;

import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Secrets;
import dev.varve.model.InvalidJobException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A piece of a YAML file that remembers where it was written. */
sealed interface Node {

  Place place();

  /** A line of a file, counted from 1. */
  record Place(String file, int line) {
    InvalidJobException problem(String what) {
      return new InvalidJobException(Secrets.redact(file + ", line " + line + ": " + what));
    }
  }

  /** A value exactly as typed, so that {@code no} and {@code 007} are still text. */
  record Scalar(Place place, String text, boolean quoted) implements Node {
    boolean isNull() {
      return !quoted && (text.isEmpty() || text.equals("~") || text.equalsIgnoreCase("null"));
    }
  }

  /** A list. */
  record Sequence(Place place, List<Node> items) implements Node {}

  /**
   * One name and its value.
   *
   * @param shared whether it is for all jobs of a folder, some of which it may not suit
   */
  record Pair(Place place, String name, Node value, boolean shared) {
    Pair(Place place, String name, Node value) {
      this(place, name, value, false);
    }
  }

  /** Entries in the order written, found by their names in lower case. */
  record Mapping(Place place, Map<String, Pair> entries) implements Node {

    @Nullable Pair get(String name) {
      return entries.get(ColumnNames.fold(name));
    }

    boolean hasAny(List<String> names) {
      return names.stream().anyMatch(name -> get(name) != null);
    }

    Mapping without(List<String> names) {
      Map<String, Pair> rest = new LinkedHashMap<>(entries);
      names.forEach(name -> rest.remove(ColumnNames.fold(name)));
      return new Mapping(place, rest);
    }
  }
}
