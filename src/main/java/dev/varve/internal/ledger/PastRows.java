package dev.varve.internal.ledger;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.table.StoredValues;
import dev.varve.internal.text.ColumnNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * A dimension's rows of another time, whose columns may since have been renamed, widened or
 * dropped.
 */
public final class PastRows {
  private final Dataset<Row> rows;
  private final Map<String, PastColumn> columns;
  private final Map<String, String> presentNames;

  PastRows(Dataset<Row> rows, Map<String, PastColumn> columns, Map<String, String> presentNames) {
    this.rows = rows;
    this.columns = columns;
    this.presentNames = presentNames;
  }

  /** The rows of one version of the table, with the ids that its columns had then. */
  public static PastRows of(Dataset<Row> rows, Map<String, String> ids, ColumnLineage lineage) {
    Map<String, PastColumn> columns = new LinkedHashMap<>();
    for (StructField field : rows.schema().fields()) {
      columns.put(field.name(), PastColumn.of(field, ids));
    }
    return new PastRows(rows, columns, lineage.names());
  }

  public Dataset<Row> rows() {
    return rows;
  }

  /** The dimension's columns, by their names in the rows, which may have others too. */
  public Map<String, PastColumn> columns() {
    return columns;
  }

  /** Other rows with the same columns. */
  public PastRows with(Dataset<Row> others) {
    return new PastRows(others, columns, presentNames);
  }

  /** What a column is called now. One that has gone keeps its name. */
  public String presentName(PastColumn column) {
    return presentNames.getOrDefault(column.id(), column.name());
  }

  /** The names under which the rows have a column, one for each type that it has had. */
  public List<String> namesOf(PastColumn wanted) {
    return columns.keySet().stream()
        .filter(name -> isSame(Objects.requireNonNull(columns.get(name)), wanted))
        .toList();
  }

  /** A column under the name and in the type that it had at another time. Null if it is missing. */
  public Column as(PastColumn wanted) {
    DataType type = wanted.dataType();
    return namesOf(wanted).stream()
        .map(name -> StoredValues.of(rows.schema().apply(name), type))
        .reduce(functions::coalesce)
        .orElseGet(() -> lit(null).cast(type))
        .as(wanted.name());
  }

  /** A column of plain values, in a type that holds all that it ever had. */
  public Column widest(PastColumn wanted) {
    return namesOf(wanted).stream().map(ColumnNames::column).reduce(lit(null), functions::coalesce);
  }

  public Column[] as(Collection<PastColumn> wanted) {
    return wanted.stream().map(this::as).toArray(Column[]::new);
  }

  /** Each column under the name that it has now, and in the last of its types. */
  public Column[] inPresentNames() {
    Map<String, List<PastColumn>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    columns
        .values()
        .forEach(
            it -> byName.computeIfAbsent(presentName(it), any -> new ArrayList<>()).add(0, it));
    List<Column> merged = new ArrayList<>();
    byName.forEach(
        (name, namesakes) ->
            merged.add(
                coalesce(
                        namesakes.stream()
                            .map(it -> as(new PastColumn(it.id(), name, namesakes.get(0).type())))
                            .toArray(Column[]::new))
                    .as(name)));
    return merged.toArray(Column[]::new);
  }

  private boolean isSame(PastColumn one, PastColumn other) {
    String name = presentNames.get(one.id());
    boolean sameId =
        one.id().equals(other.id()) || (name != null && name.equals(presentNames.get(other.id())));
    return sameId && one.isAkinTo(other);
  }
}
