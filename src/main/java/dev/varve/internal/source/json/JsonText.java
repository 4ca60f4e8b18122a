package dev.varve.internal.source.json;

import static dev.varve.internal.source.json.JsonRecords.MAX_DEPTH;

import com.fasterxml.jackson.core.JsonProcessingException;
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
import dev.varve.internal.source.json.JsonRecords.JsonRecord;
import dev.varve.internal.source.json.Unwrapper.Unwrapped;
import dev.varve.internal.text.ColumnNames;
import dev.varve.model.RefusedException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes records of one JSON value, wherever it was read.
 *
 * @param asText the fields, by folded name, whose objects and arrays are read as text, and so may
 *     nest freely
 */
record JsonText(Set<String> asText, Unwrapper unwrapper) implements Serializable {

  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();
  private static final ObjectReader LINE =
      JSON.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Where a value starts. */
  record Place(String source, long line) {

    RefusedException refusal(String why) {
      return new RefusedException("%s, line %d: %s".formatted(source, line, why));
    }
  }

  List<JsonRecord> parse(Place place, String text) {
    // A bare null is the tombstone that follows a delete in a Kafka topic.
    if (text.isBlank() || text.strip().equals("null")) {
      return List.of();
    }
    try {
      return records(place, text, LINE.readTree(text), null);
    } catch (JsonProcessingException e) {
      return records(place, text, salvage(text), fault(place, e));
    }
  }

  List<JsonRecord> unreadable(Place place, String text, String fault) {
    return records(place, text, JSON.createObjectNode(), fault);
  }

  List<JsonRecord> records(Place place, String text, JsonNode value, @Nullable String fault) {
    if (!value.isObject()) {
      return unreadable(place, text, "the record is not a JSON object. Correct it.");
    }
    List<JsonRecord> records = new ArrayList<>(1);
    for (Unwrapped row : unwrapper.unwrap(value, fault)) {
      limitDepth(place, row.fields());
      records.add(new JsonRecord(place.line(), text, row.fields(), row.told(), row.fault()));
    }
    return records;
  }

  /** Makes text of the fields that are wanted so, and keeps all others within the limit. */
  private void limitDepth(Place place, JsonNode value) {
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      if (field.getValue().isContainerNode() && asText.contains(ColumnNames.fold(field.getKey()))) {
        field.setValue(TextNode.valueOf(field.getValue().toString()));
      } else if (isDeeper(field.getValue(), MAX_DEPTH)) {
        String why =
            "column %s is nested deeper than the limit of %d levels. Flatten it, make it a string in types, or give it the role ignore.";
        throw place.refusal(why.formatted(field.getKey(), MAX_DEPTH));
      }
    }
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
  static String fault(Place place, JsonProcessingException failure) {
    String problem = ReadFailures.firstLine(failure.getOriginalMessage());
    if (failure instanceof StreamConstraintsException && problem.contains("nesting depth")) {
      String why =
          "the record is nested deeper than the limit of %d levels, and too deep to be kept as text. Flatten it.";
      throw place.refusal(why.formatted(MAX_DEPTH));
    }
    return "this is not valid JSON (%s). Correct it, or set the option multiLine if records span lines."
        .formatted(problem.replaceFirst("(: | \\().*", ""));
  }
}
