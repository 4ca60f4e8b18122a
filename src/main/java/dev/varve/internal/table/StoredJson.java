package dev.varve.internal.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.commons.io.function.Uncheck;

/** Reads the JSON that Delta and Varve have stored. */
public final class StoredJson {

  private static final ObjectMapper JSON = mapper();

  private StoredJson() {}

  /** A mapper for strings of any length: a whole ledger entry is one, and grows with its inputs. */
  public static ObjectMapper mapper() {
    StreamReadConstraints anyLength =
        StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build();
    return new ObjectMapper(JsonFactory.builder().streamReadConstraints(anyLength).build());
  }

  static JsonNode parse(String json) {
    return Uncheck.get(() -> JSON.readTree(json));
  }
}
