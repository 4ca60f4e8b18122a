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
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.internal.source.files.ReadFailures;
import dev.varve.internal.source.text.Lines;
import dev.varve.internal.source.text.Lines.TextLine;
import dev.varve.internal.text.ColumnNames;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.input.SequenceReader;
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

  /** One record. A corrupt line has the fields that come before the damage. */
  record JsonRecord(long line, String text, JsonNode fields, @Nullable String fault) {}

  private final Lines lines;
  private final boolean multiLine;
  private final Set<String> asText;
  private @Nullable JsonParser document;

  /** Reads records, in which the fields that {@code asText} has by folded name may nest freely. */
  JsonRecords(Lines lines, boolean multiLine, Set<String> asText) {
    this.lines = lines;
    this.multiLine = multiLine;
    this.asText = asText;
  }

  /** Whether a file starts as only one does whose records may span lines. */
  static boolean looksMultiLine(Lines lines) {
    return lines.peek(2).stream()
        .map(it -> it.text().strip())
        .dropWhile(String::isEmpty)
        .limit(1)
        .anyMatch(it -> it.startsWith("[") || it.equals("{"));
  }

  @Nullable JsonRecord next() {
    try {
      return multiLine ? nextValue() : nextLine();
    } catch (IOException e) {
      throw ReadFailures.unreadable(lines.split().file().path(), e);
    }
  }

  private @Nullable JsonRecord nextLine() {
    for (TextLine line = lines.next(); line != null; line = lines.next()) {
      // A bare null is the tombstone that follows a delete in a Kafka topic.
      if (!line.text().isBlank() && !line.text().strip().equals("null")) {
        try {
          return record(line.number(), line.text(), LINE.readTree(line.text()), null);
        } catch (JsonProcessingException e) {
          return record(line.number(), line.text(), salvage(line.text()), fault(line.number(), e));
        }
      }
    }
    return null;
  }

  private @Nullable JsonRecord nextValue() throws IOException {
    if (document == null) {
      Iterable<Reader> text =
          () ->
              Stream.generate(lines::next)
                  .takeWhile(Objects::nonNull)
                  .<Reader>map(it -> new StringReader(it.text() + "\n"))
                  .iterator();
      document = JSON.createParser(new SequenceReader(text));
    }
    try {
      JsonToken token = document.nextToken();
      while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
        token = document.nextToken();
      }
      if (token == null) {
        return null;
      }
      long line = document.currentTokenLocation().getLineNr();
      JsonNode value = JSON.readTree(document);
      return record(line, value.toString(), value, null);
    } catch (JsonProcessingException e) {
      long line = document.currentLocation().getLineNr();
      throw lines.split().refusal(line, fault(line, e));
    }
  }

  /** Makes text of the fields that are wanted so, and keeps all others within the limit. */
  private JsonRecord record(long line, String text, JsonNode value, @Nullable String fault) {
    if (!value.isObject()) {
      return record(
          line, text, JSON.createObjectNode(), "the record is not a JSON object. Correct it.");
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      if (field.getValue().isContainerNode() && asText.contains(ColumnNames.fold(field.getKey()))) {
        field.setValue(TextNode.valueOf(field.getValue().toString()));
      } else if (isDeeper(field.getValue(), MAX_DEPTH)) {
        String why =
            "column %s is nested deeper than the limit of %d levels. Flatten it, make it a string in types, or give it the role ignore.";
        throw lines.split().refusal(line, why.formatted(field.getKey(), MAX_DEPTH));
      }
    }
    return new JsonRecord(line, text, value, fault);
  }

  private static boolean isDeeper(JsonNode value, int levels) {
    for (JsonNode inner : value) {
      if (levels > 0 && isDeeper(inner, levels - 1)) {
        return true;
      }
    }
    return levels == 0 && value.isContainerNode();
  }

  /** Jackson fills an object that it is given as it goes. */
  private static JsonNode salvage(String text) {
    ObjectNode fields = JSON.createObjectNode();
    try {
      return JSON.readerForUpdating(fields).readValue(text);
    } catch (JsonProcessingException damage) {
      return fields;
    }
  }

  /** Jackson stops at a depth of its own, far beyond the limit, which refuses the whole file. */
  private String fault(long line, JsonProcessingException failure) {
    String problem = ReadFailures.firstLine(failure.getOriginalMessage());
    if (failure instanceof StreamConstraintsException && problem.contains("nesting depth")) {
      String why =
          "the record is nested deeper than the limit of %d levels, and too deep to be kept as text. Flatten it.";
      throw lines.split().refusal(line, why.formatted(MAX_DEPTH));
    }
    return "this is not valid JSON (%s). Correct it, or set multiLine in options if records span lines."
        .formatted(problem.replaceFirst("(: | \\().*", ""));
  }
}
