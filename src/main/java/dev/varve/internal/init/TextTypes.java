package dev.varve.internal.init;

import static org.apache.spark.sql.functions.bool_and;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.substring_index;
import static org.apache.spark.sql.functions.try_to_timestamp;
import static org.apache.spark.sql.functions.when;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** The types that text columns can take such that every value could be written back as it was. */
final class TextTypes {

  private static final String WHOLE = "(0|-?[1-9]\\d{0,17})";
  private static final String DAY = "[1-9]\\d{3}-\\d\\d-\\d\\d";
  private static final String TIME = "[ T]\\d\\d:\\d\\d:[0-5]\\d(\\.\\d{1,6})?Z?";

  /** Digits under such a name may well start with a zero in the next file. */
  private static final Pattern CODE = Pattern.compile("(?i).*(code|zip|post|phone|fax|account).*");

  private TextTypes() {}

  /** By one scan of all the rows. */
  static Map<String, String> of(Dataset<Row> rows, List<StructField> fields) {
    List<StructField> text =
        fields.stream().filter(it -> it.dataType().equals(DataTypes.StringType)).toList();
    Map<String, String> types = new LinkedHashMap<>();
    if (!text.isEmpty()) {
      Row facts = rows.select(text.stream().map(TextTypes::facts).toArray(Column[]::new)).first();
      for (int i = 0; i < text.size(); i++) {
        String name = text.get(i).name();
        type(name, facts.getStruct(i)).ifPresent(type -> types.put(name, type));
      }
    }
    return types;
  }

  private static Column facts(StructField field) {
    Column value = Proposal.value(field);
    Column real = when(value.isNotNull(), try_to_timestamp(value).isNotNull());
    Column scale = length(substring_index(value, ".", -1));
    return struct(
        bool_and(is(value, WHOLE)).as("whole"),
        bool_and(is(value, "(-0|" + WHOLE + ")\\.\\d{1,18}")).as("decimal"),
        bool_and(is(value, "-?[1-9]\\d{0,2}\\.\\d{3}")).as("mayBeThousands"),
        bool_and(is(value, DAY).and(real)).as("date"),
        bool_and(is(value, DAY + TIME).and(real)).as("timestamp"),
        bool_and(is(value, "(?i)true|false")).as("boolean"),
        min(length(value)).equalTo(max(length(value))).as("oneLength"),
        max(length(value)).as("length"),
        min(scale).as("minScale"),
        max(scale).as("scale"));
  }

  private static Optional<String> type(String name, Row facts) {
    if (facts.isNullAt(facts.fieldIndex("length"))) {
      return Optional.empty();
    }
    int length = facts.getAs("length");
    int scale = facts.getAs("scale");
    boolean padded = holds(facts, "oneLength") && length >= 5;
    if (holds(facts, "whole") && !padded && !CODE.matcher(name).matches()) {
      return Optional.of("bigint");
    }
    // With several scales, 1.1 and 1.10 might be two versions or two sections.
    boolean oneScale = facts.getAs("minScale").equals(scale);
    if (holds(facts, "decimal") && oneScale && !holds(facts, "mayBeThousands")) {
      return Optional.of("decimal(%d,%d)".formatted(Math.min(38, Math.max(18, length + 4)), scale));
    }
    return List.of("date", "timestamp", "boolean").stream()
        .filter(it -> holds(facts, it))
        .findAny();
  }

  private static boolean holds(Row facts, String fact) {
    return facts.getBoolean(facts.fieldIndex(fact));
  }

  private static Column is(Column value, String regex) {
    return value.rlike("\\A(?:" + regex + ")\\z");
  }
}
