package dev.varve.internal.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.Line;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The records of a JSON file: one to a line, or spread over lines, perhaps inside one array. */
public final class JsonRecords {

  /** How deep a column's objects and arrays may go. Spark recurses over a type many times. */
  public static final int MAX_DEPTH = 64;

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private static final ObjectReader LINE =
      JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /**
   * One record.
   *
   * @param fields of a corrupt line, those that come before the damage
   */
  record Entry(long line, String text, JsonNode fields, @Nullable String fault) {}

  private final String file;
  private final Lines lines;
  private final Set<String> asText;

  /** Null if each line is a record. */
  private final @Nullable JsonParser document;

  private long linesAbove;

  /** Reads records, in which the fields that {@code asText} has by folded name may nest freely. */
  JsonRecords(String file, Lines lines, boolean multiLine, Set<String> asText) {
    this.asText = asText;
    this.file = file;
    this.lines = lines;
    Line first = lines.next();
    while (first != null && first.text().isBlank()) {
      first = lines.next();
    }
    if (first != null) {
      lines.unread(List.of(first));
      linesAbove = first.number() - 1;
    }
    boolean spread = first != null && (multiLine || opensDocument(first));
    try {
      document = spread ? JSON.createParser(lines.asReader()) : null;
    } catch (IOException e) {
      throw ReadFailures.unreadable(file, e);
    }
  }

  private static boolean opensDocument(Line first) {
    String text = first.text().strip();
    return first.number() <= 2 && (text.startsWith("[") || text.equals("{"));
  }

  boolean isOneToALine() {
    return document == null;
  }

  @Nullable Entry next() {
    try {
      return document == null ? nextLine() : nextValue(document);
    } catch (JsonProcessingException e) {
      long line = linesAbove + (document == null ? 1 : document.currentLocation().getLineNr());
      refuseIfTooDeep(line, e);
      throw new RefusedException("%s, line %d: %s".formatted(file, line, invalid(e)), e);
    } catch (IOException e) {
      throw ReadFailures.unreadable(file, e);
    }
  }

  private @Nullable Entry nextLine() throws IOException {
    for (Line line = lines.next(); line != null; line = lines.next()) {
      // A bare null is the tombstone that follows a delete in a Kafka topic.
      if (!line.text().isBlank() && !line.text().strip().equals("null")) {
        try {
          return entry(line.number(), line.text(), LINE.readTree(line.text()));
        } catch (JsonProcessingException e) {
          refuseIfTooDeep(line.number(), e);
          JsonNode fields = shallow(line.number(), salvage(line.text()));
          return new Entry(line.number(), line.text(), fields, invalid(e));
        }
      }
    }
    return null;
  }

  private @Nullable Entry nextValue(JsonParser parser) throws IOException {
    JsonToken token = parser.nextToken();
    while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
      token = parser.nextToken();
    }
    if (token == null) {
      return null;
    }
    long line = linesAbove + parser.currentTokenLocation().getLineNr();
    JsonNode value = JSON.readTree(parser);
    return entry(line, value.toString(), value);
  }

  private Entry entry(long line, String text, JsonNode value) {
    return value.isObject()
        ? new Entry(line, text, shallow(line, (ObjectNode) value), null)
        : new Entry(
            line, text, JSON.createObjectNode(), "the record is not a JSON object. Correct it.");
  }

  /**
   * The record with the fields that are wanted as text made so, and all others within the limit.
   */
  private ObjectNode shallow(long line, ObjectNode fields) {
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      JsonNode value = field.getValue();
      if (value.isContainerNode() && asText.contains(ColumnNames.fold(field.getKey()))) {
        field.setValue(fields.textNode(value.toString()));
      } else if (isDeeper(value, MAX_DEPTH)) {
        throw new RefusedException(
            "%s, line %d: column %s is nested deeper than the limit of %d levels. Flatten it, make it a string in types, or give it the role ignore."
                .formatted(file, line, field.getKey(), MAX_DEPTH));
      }
    }
    return fields;
  }

  private static boolean isDeeper(JsonNode value, int levels) {
    for (JsonNode inner : value) {
      if (levels > 0 && isDeeper(inner, levels - 1)) {
        return true;
      }
    }
    return levels == 0 && value.isContainerNode();
  }

  /** Jackson stops at a depth of its own, far beyond the limit. */
  private void refuseIfTooDeep(long line, JsonProcessingException failure) {
    if (failure instanceof StreamConstraintsException
        && String.valueOf(failure.getMessage()).contains("nesting depth")) {
      throw new RefusedException(
          "%s, line %d: the record is nested deeper than the limit of %d levels, and too deep to be kept as text. Flatten it."
              .formatted(file, line, MAX_DEPTH),
          failure);
    }
  }

  private static ObjectNode salvage(String text) throws IOException {
    ObjectNode fields = JSON.createObjectNode();
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        fields.set(name, JSON.readTree(parser));
      }
      return fields;
    } catch (JsonProcessingException damage) {
      return fields;
    }
  }

  private static String invalid(JsonProcessingException failure) {
    return "this is not valid JSON (%s). Correct it, or set multiLine in options if records span lines."
        .formatted(
            ReadFailures.firstLine(failure.getOriginalMessage()).replaceFirst("(: | \\().*", ""));
  }
}
