package dev.varve.job;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.varve.internal.text.Secrets;
import dev.varve.job.Node.Mapping;
import dev.varve.job.Node.Pair;
import dev.varve.job.Node.Place;
import dev.varve.job.Node.Scalar;
import dev.varve.job.Node.Sequence;
import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;

/** Builds {@link Node}s from Jackson's tokens, whose own tree forgets lines and spellings. */
final class YamlTree {

  private static final int MAX_DEPTH = 20;
  private static final int MAX_ALIASES = 1000;
  private static final String QUOTE_IT =
      "Put quotes around a value that starts with a symbol or holds \": \", and inside [ ] or { }"
          + " around one that holds a comma or a brace.";

  private static final String NO_BREAK_SPACE =
      "this has a no-break space. Retype it as a plain space, or quote a value that needs it.";

  private final String file;
  private final Parser parser;
  private final Map<String, Node> anchors = new HashMap<>();
  private int aliases;

  private YamlTree(String file, Parser parser) {
    this.file = file;
    this.parser = parser;
  }

  /** The settings in {@code yaml}; none if it holds only comments. */
  static Mapping parse(String file, String yaml) {
    try (Parser parser = (Parser) new Factory().createParser(new StringReader(yaml))) {
      return new YamlTree(file, parser).document();
    } catch (IOException | YAMLException e) {
      throw syntaxError(file, yaml, e);
    }
  }

  private Mapping document() throws IOException {
    Mapping settings = new Mapping(new Place(file, 1), Map.of());
    while (parser.nextToken() != null) {
      Node document = node(0);
      if (document instanceof Scalar scalar && scalar.isNull()) {
        continue;
      }
      if (!settings.entries().isEmpty()) {
        throw document
            .place()
            .problem("a second YAML document starts. Give each job its own file.");
      }
      if (!(document instanceof Mapping mapping)) {
        throw document.place().problem("expected settings, each written as \"name: value\".");
      }
      settings = mapping;
    }
    return settings;
  }

  private Node node(int depth) throws IOException {
    Event event = parser.event();
    Place place = place();
    if (depth > MAX_DEPTH) {
      throw place.problem("settings are nested more than " + MAX_DEPTH + " deep.");
    }
    String anchor = ((NodeEvent) event).getAnchor();
    if (parser.isCurrentAlias()) {
      return aliased(anchor, place);
    }
    // YAML would take "!deleted" for a tag on an empty value, and so drop a condition.
    if ((event instanceof ScalarEvent it && it.getTag() != null)
        || (event instanceof CollectionStartEvent start && start.getTag() != null)) {
      throw place.problem("a value starts with \"!\". " + QUOTE_IT);
    }
    refuseNoBreakSpace();
    Node node;
    if (event instanceof ScalarEvent scalar) {
      node = new Scalar(place, scalar.getValue(), !scalar.isPlain());
    } else if (parser.currentToken() == JsonToken.START_ARRAY) {
      node = sequence(place, depth);
    } else {
      node = mapping(place, depth);
    }
    if (anchor != null) {
      anchors.put(anchor, node);
    }
    return node;
  }

  private Node aliased(String anchor, Place place) {
    if (++aliases > MAX_ALIASES) {
      throw place.problem("the file has more than " + MAX_ALIASES + " aliases.");
    }
    Node node = anchors.get(anchor);
    if (node == null) {
      throw place.problem("a value starts with \"*\" but names no earlier anchor. " + QUOTE_IT);
    }
    return node;
  }

  private Sequence sequence(Place place, int depth) throws IOException {
    List<Node> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(node(depth + 1));
    }
    return new Sequence(place, items);
  }

  private Mapping mapping(Place place, int depth) throws IOException {
    Map<String, Pair> entries = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      Place at = place();
      refuseNoBreakSpace();
      parser.nextToken();
      Pair first = entries.put(Mapping.fold(name), new Pair(at, name, node(depth + 1)));
      if (first != null) {
        throw at.problem(
            "\"%s\" is already set on line %d. Keep one.".formatted(name, first.place().line()));
      }
    }
    if (entries.get("<<") != null && entries.get("<<").value() instanceof Mapping merged) {
      entries.remove("<<");
      merged.entries().forEach(entries::putIfAbsent);
    }
    return new Mapping(place, entries);
  }

  /** Text copied from a web page has them, and they look like the spaces that YAML goes by. */
  private void refuseNoBreakSpace() {
    if (parser.event() instanceof ScalarEvent it
        && it.isPlain()
        && it.getValue().contains("\u00a0")) {
      throw place().problem(NO_BREAK_SPACE);
    }
  }

  private Place place() {
    return new Place(file, parser.event().getStartMark().getLine() + 1);
  }

  /** Leaves out the cause, whose message quotes the file and so may quote a password. */
  private static InvalidJobException syntaxError(String file, String yaml, Exception failure) {
    Throwable cause = failure.getCause() == null ? failure : failure.getCause();
    if (!(cause instanceof MarkedYAMLException marked) || marked.getProblemMark() == null) {
      return new InvalidJobException(
          file
              + ": this is not YAML that a job can hold: it has a control character, or a list or"
              + " { } in place of a name. "
              + QUOTE_IT);
    }
    int line = marked.getProblemMark().getLine();
    Place place = new Place(file, line + 1);
    String text = yaml.lines().skip(line).findFirst().orElse("");
    if (text.contains("\u00a0")) {
      return place.problem(NO_BREAK_SPACE);
    }
    if (text.contains("\t")) {
      return place.problem("the line has a tab, which YAML does not allow here. Use spaces.");
    }
    String detail = Secrets.mentioned(yaml) ? "" : " (" + marked.getProblem() + ")";
    int start = marked.getContextMark() == null ? line : marked.getContextMark().getLine();
    return place.problem(
        "this is not valid YAML%s%s. Check the indentation, brackets and quotes. %s"
            .formatted(
                detail, start < line ? ", in what starts on line " + (start + 1) : "", QUOTE_IT));
  }

  private static final class Factory extends YAMLFactory {
    private static final long serialVersionUID = 1L;

    @Override
    protected YAMLParser _createParser(Reader reader, IOContext context) {
      return new Parser(context, _parserFeatures, _yamlParserFeatures, reader);
    }
  }

  /** Shows the event behind each token, which alone has a value's anchor and quoting. */
  private static final class Parser extends YAMLParser {
    Parser(IOContext context, int features, int yamlFeatures, Reader reader) {
      super(context, features, yamlFeatures, new LoaderOptions(), null, reader);
    }

    Event event() {
      return _lastEvent;
    }

    @Override
    protected JsonToken _decodeScalar(ScalarEvent scalar) {
      return JsonToken.VALUE_STRING;
    }
  }
}
