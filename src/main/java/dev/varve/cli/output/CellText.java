package dev.varve.cli.output;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.varve.internal.text.Wording;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/** Spells the values of Spark's rows, with times in the job's zone. */
public record CellText(ZoneId zone) {

  private static final JsonMapper MAPPER =
      JsonMapper.builder().enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN).build();

  /** For people: a time has no offset, and midnight is left out. */
  String brief(Object value) {
    Object exact = value instanceof Timestamp legacy ? legacy.toInstant() : value;
    return exact instanceof Instant instant ? Wording.exactTime(instant, zone) : text(value);
  }

  /** For programs: ISO dates and times, Base64 for bytes, JSON for what is nested. */
  String text(Object value) {
    if (value instanceof Timestamp legacy) {
      return text(legacy.toInstant());
    }
    if (value instanceof Instant instant) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(zone));
    }
    if (value instanceof LocalDateTime local) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    boolean nested = value instanceof Row || value instanceof scala.collection.Iterable<?>;
    return nested ? json(value) : value.toString();
  }

  String json(Object value) {
    return Uncheck.get(() -> MAPPER.writeValueAsString(plain(value)));
  }

  /** The value in the types that JSON has. */
  private @Nullable Object plain(@Nullable Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      return value;
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (value instanceof Row row) {
      String[] names = row.schema().fieldNames();
      for (int i = 0; i < names.length; i++) {
        fields.put(names[i], plain(row.get(i)));
      }
      return fields;
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      JavaConverters.mapAsJavaMap(map).forEach((key, it) -> fields.put(text(key), plain(it)));
      return fields;
    }
    if (value instanceof scala.collection.Iterable<?> array) {
      List<@Nullable Object> items = new ArrayList<>();
      JavaConverters.asJavaIterable(array).forEach(it -> items.add(plain(it)));
      return items;
    }
    return text(value);
  }
}
