package dev.varve.internal.erase;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.ledger.DimensionState;
import dev.varve.internal.ledger.KeyText;
import dev.varve.internal.plan.compare.Hashes;
import dev.varve.internal.plan.compare.KeyFilter;
import dev.varve.internal.spark.LoadCache;
import dev.varve.internal.spark.SharedValue;
import dev.varve.internal.table.Dimension;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Tells the listed members' rows from all others within a scan, however long the list is. */
final class ListedMembers {
  /** String: a member's key in its {@link KeyList#form}. */
  static final String MEMBER = "_varve_member";

  /** Array of strings: the values of that key as they were given. */
  static final String TYPED = "_varve_typed";

  private final Dimension dimension;
  private final StructType type;
  private final LoadCache cache;
  private final Dataset<Row> names;
  private final KeyFilter likely;
  private final SharedValue<HashSet<String>> forms;

  ListedMembers(DimensionState state, KeyList list, LoadCache cache) {
    this.dimension = state.requireDimension();
    this.type = state.shape().key();
    this.cache = cache;
    HashSet<String> all = new HashSet<>();
    List<Row> rows = new ArrayList<>();
    for (KeyList.Listed key : list.keys()) {
      if (key.form() != null) {
        all.add(key.form());
        rows.add(RowFactory.create(key.form(), key.typed()));
      }
    }
    StructType columns =
        new StructType().add(MEMBER, StringType).add(TYPED, DataTypes.createArrayType(StringType));
    names = state.table().spark().createDataFrame(rows, columns);
    likely = KeyFilter.of(names, Hashes.ofStruct(KeyText.parse(col(MEMBER), type), type));
    forms = cache.broadcast(all);
  }

  /** A row of {@link #MEMBER} and {@link #TYPED} for each key in the list. */
  Dataset<Row> names() {
    return names;
  }

  /** The {@link #MEMBER} of a key. */
  Column member(Column key) {
    return KeyText.of(KeyList.form(key, type));
  }

  /** Never null. The filter spares nearly all other keys from being made text. */
  Column has(Column key) {
    SharedValue<HashSet<String>> shared = forms;
    UDF1<String, Boolean> listed = form -> shared.get().contains(form);
    Column hash = Hashes.ofStruct(KeyList.form(key, type), type);
    return when(
            key.isNotNull().and(likely.test(cache, hash)),
            udf(listed, BooleanType).apply(member(key)))
        .otherwise(false);
  }

  /** The key of a row of the dimension, with its fields named as in the sibling tables. */
  Column storedKey() {
    return struct(
        Stream.of(type.fieldNames())
            .map(it -> ColumnNames.column(it).as(it))
            .toArray(Column[]::new));
  }

  /** True in their rows of the dimension. */
  Column inTable() {
    return has(storedKey()).and(dimension.codec().isMember());
  }
}
