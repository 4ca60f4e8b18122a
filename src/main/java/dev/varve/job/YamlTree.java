package dev.varve.job;

import dev.varve.internal.text.ColumnNames;
import dev.varve.internal.text.Secrets;
import dev.varve.job.Node.Mapping;
import dev.varve.job.Node.Pair;
import dev.varve.job.Node.Place;
import dev.varve.job.Node.Scalar;
import dev.varve.job.Node.Sequence;
import dev.varve.model.InvalidJobException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** A job file as {@link Node}s. SnakeYAML parses it, and follows its aliases and merges. */
final class YamlTree {

  private static final int MAX_DEPTH = 20;
  private static final int MAX_ALIASES = 1000;
  private static final String QUOTE_IT =
      "Put quotes around a value that starts with a symbol or holds \": \", and inside [ ] or { }"
          + " around one that holds a comma or a brace.";

  private static final String NO_ANCHOR =
      "a value starts with \"*\" but names no earlier anchor. " + QUOTE_IT;
  private static final String NO_BREAK_SPACE =
      "this has a no-break space. Retype it as a plain space, or quote a value that needs it.";

  private final String file;
  private final String text;
  private final boolean merges;

  /** Aliases of aliases would otherwise multiply. */
  private final IdentityHashMap<Object, Node> converted = new IdentityHashMap<>();

  private YamlTree(String file, String text, boolean merges) {
    this.merges = merges;
    this.file = file;
    this.text = text;
  }

  /** The settings in {@code text}; none if it holds only comments. */
  static Mapping parse(String file, String text) {
    YamlTree written = new YamlTree(file, text, false);
    try {
      written.check(written.yaml().parse(new StringReader(text)));
      written.settings(); // Once merged, a name that is set twice no longer shows.
      return new YamlTree(file, text, true).settings();
    } catch (MarkedYAMLException e) {
      throw written.syntaxError(e);
    } catch (YAMLException | NumberFormatException e) {
      throw written.notForAJob();
    }
  }

  private Yaml yaml() {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(merges);
    options.setMaxAliasesForCollections(MAX_ALIASES);
    return new Yaml(options);
  }

  /** Refuses what would no longer show once the events are composed. */
  private void check(Iterable<Event> events) {
    Deque<Optional<String>> openAnchors = new ArrayDeque<>();
    int aliases = 0;
    for (Event event : events) {
      Place place = place(event.getStartMark());
      if (event instanceof NodeEvent && openAnchors.size() > MAX_DEPTH) {
        throw place.problem("settings are nested more than " + MAX_DEPTH + " deep.");
      } else if (event instanceof CollectionStartEvent start) {
        openAnchors.push(Optional.ofNullable(start.getAnchor()));
      } else if (event instanceof CollectionEndEvent) {
        openAnchors.pop();
      } else if (event instanceof AliasEvent && ++aliases > MAX_ALIASES) {
        throw place.problem("the file has more than " + MAX_ALIASES + " aliases.");
      } else if (event instanceof AliasEvent it
          && openAnchors.contains(Optional.of(it.getAnchor()))) {
        throw place.problem(NO_ANCHOR); // It would hold itself.
      }
      // YAML would take "!deleted" for a tag on an empty value, and so drop a condition.
      if ((event instanceof ScalarEvent it && it.getTag() != null)
          || (event instanceof CollectionStartEvent start && start.getTag() != null)) {
        throw place.problem("a value starts with \"!\". " + QUOTE_IT);
      }
      // Text copied from a web page has them, and they look like the spaces that YAML goes by.
      if (event instanceof ScalarEvent it && it.isPlain() && it.getValue().contains("\u00a0")) {
        throw place.problem(NO_BREAK_SPACE);
      }
    }
  }

  private Mapping settings() {
    Mapping settings = new Mapping(new Place(file, 1), Map.of());
    for (var composed : yaml().composeAll(new StringReader(text))) {
      Node document = node(composed);
      Place place = document.place();
      if (document instanceof Scalar scalar && scalar.isNull()) {
        continue;
      }
      if (!settings.entries().isEmpty()) {
        throw place.problem("a second YAML document starts. Give each job its own file.");
      }
      if (!(document instanceof Mapping mapping)) {
        throw place.problem("expected settings, each written as \"name: value\".");
      }
      settings = mapping;
    }
    return settings;
  }

  private Node node(org.yaml.snakeyaml.nodes.Node yaml) {
    Place place = place(yaml.getStartMark());
    Node node = converted.get(yaml);
    if (node == null) {
      node =
          yaml instanceof ScalarNode it
              ? new Scalar(place, it.getValue(), !it.isPlain())
              : yaml instanceof SequenceNode list
                  ? new Sequence(place, list.getValue().stream().map(this::node).toList())
                  : mapping(place, (MappingNode) yaml);
      converted.put(yaml, node);
    }
    return node;
  }

  private Mapping mapping(Place place, MappingNode yaml) {
    Map<String, Pair> entries = new LinkedHashMap<>();
    for (NodeTuple entry : yaml.getValue()) {
      if (!(node(entry.getKeyNode()) instanceof Scalar name)) {
        throw notForAJob();
      }
      Pair pair = new Pair(name.place(), name.text(), node(entry.getValueNode()));
      Pair first = entries.putIfAbsent(ColumnNames.fold(name.text()), pair);
      // What is merged comes last, and so yields to a name in any letter case.
      if (first != null && !merges) {
        throw name.place()
            .problem(
                "\"%s\" is already set on line %d. Keep one."
                    .formatted(name.text(), first.place().line()));
      }
    }
    return new Mapping(place, entries);
  }

  private Place place(Mark mark) {
    return new Place(file, mark.getLine() + 1);
  }

  private InvalidJobException notForAJob() {
    return new InvalidJobException(
        "%s: this is not YAML that a job can hold: it has a control character, or a list or { } in place of a name. %s"
            .formatted(file, QUOTE_IT));
  }

  /** Leaves out the cause, whose message quotes the file and so may quote a password. */
  private InvalidJobException syntaxError(MarkedYAMLException failure) {
    Place place = place(failure.getProblemMark());
    String line = text.lines().skip(place.line() - 1).findFirst().orElse("");
    if (failure.getProblem().startsWith("found undefined alias")) {
      return place.problem(NO_ANCHOR);
    }
    if (line.contains("\u00a0")) {
      return place.problem(NO_BREAK_SPACE);
    }
    if (line.contains("\t")) {
      return place.problem("the line has a tab, which YAML does not allow here. Use spaces.");
    }
    String detail = Secrets.mentioned(text) ? "" : " (" + failure.getProblem() + ")";
    int start = (failure.getContextMark() == null ? place : place(failure.getContextMark())).line();
    return place.problem(
        "this is not valid YAML%s%s. Check the indentation, brackets and quotes. %s"
            .formatted(
                detail, start < place.line() ? ", in what starts on line " + start : "", QUOTE_IT));
  }
}
