package dev.varve.internal.source.shape;

import static dev.varve.internal.schema.SourceBatch.EXTRACT;
import static dev.varve.internal.schema.SourceBatch.KEY;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.LooseText;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.VersionColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * A way in which the table may spell a key otherwise than a load reads it.
 *
 * @param form what all spellings of a key have in common
 * @param inDoubt whether a stored key may be spelled so
 * @param preference highest in the version whose spelling goes on, if the table has several
 * @param applies whether an observation may mean another spelling than its own
 */
record KeySpelling(Column form, Column inDoubt, Column preference, Column applies) {

  private static final String PADDED = " $";
  private static final String EMPTY_FRACTION = "^(-?\\d+)\\.0+$";

  /** Starts like a number, but is no integer in its one plain spelling. */
  private static final String NO_PLAIN_INTEGER = "^(?!(0|-?[1-9]\\d*)$)[-+.\\d]";

  /** With accents apart from their letters. */
  static KeySpelling accents(Shape shape) {
    Column composed = TextKeys.composedFields(col(KEY), shape.key());
    return new KeySpelling(
        composed, composed.notEqual(col(KEY)), struct(VersionColumns.START, KEY), lit(true));
  }

  /** With padding or other zeros, if a key column comes from CHAR or from numbers. */
  static Optional<KeySpelling> loose(Shape shape) {
    return of(
        shape,
        LooseText::comesFrom,
        source -> source instanceof CharType ? PADDED : NO_PLAIN_INTEGER,
        KeySpelling::essence);
  }

  /** As 1001.0, which was once the text of that JSON number. JSON's "1001.0" still means itself. */
  static Optional<KeySpelling> emptyFractions(Shape shape) {
    return of(
            shape,
            StringType::equals,
            source -> EMPTY_FRACTION,
            (text, source) -> regexp_replace(text, EMPTY_FRACTION, "$1"))
        .map(
            it ->
                new KeySpelling(
                    it.form,
                    it.inDoubt,
                    it.preference,
                    it.applies.and(not(it.inDoubt.eqNullSafe(true)))));
  }

  private static Optional<KeySpelling> of(
      Shape shape,
      Predicate<DataType> sources,
      Function<DataType, String> doubtful,
      BiFunction<Column, DataType, Column> form) {
    List<Column> fields = new ArrayList<>();
    Set<Integer> extracts = new HashSet<>();
    Column inDoubt = lit(false);
    for (StructField field : shape.key().fields()) {
      Column value = TextKeys.composed(col(KEY).getField(field.name()), field.dataType());
      LooseText text = shape.loose().get(field.name());
      if (text != null && sources.test(text.source())) {
        extracts.addAll(text.extracts());
        inDoubt = inDoubt.or(value.rlike(doubtful.apply(text.source())));
        value = form.apply(value, text.source());
      }
      fields.add(value.as(field.name()));
    }
    if (extracts.isEmpty()) {
      return Optional.empty();
    }
    Column shortest = length(to_json(col(KEY))).multiply(-1);
    return Optional.of(
        new KeySpelling(
            struct(fields.toArray(Column[]::new)),
            inDoubt,
            struct(col(VersionColumns.END), shortest, col(KEY)),
            col(EXTRACT).isin(extracts.toArray())));
  }

  private static Column essence(Column text, DataType source) {
    UDF1<@Nullable String, @Nullable String> essence =
        it -> it == null ? null : LooseText.essence(it, source);
    return udf(essence, StringType).apply(text);
  }
}
