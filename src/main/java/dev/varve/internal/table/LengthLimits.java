package dev.varve.internal.table;

import dev.varve.internal.catalyst.CharVarchar;
import dev.varve.internal.text.ColumnNames;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The limits of CHAR and VARCHAR on the columns that a load writes. The first release let those of
 * a source into the tables that it created.
 */
final class LengthLimits {

  private final DeltaStore table;
  private final StructType stored;
  private final List<StructField> limited;

  LengthLimits(DeltaStore table, StructType stored, StructType written) {
    this.table = table;
    this.stored = stored;
    this.limited =
        Arrays.stream(stored.fields())
            .filter(it -> CharVarchar.rawType(it).isPresent())
            .filter(it -> ColumnNames.find(written, it.name()).isPresent())
            .toList();
  }

  /** Makes them plain text, and returns the number of commits made. */
  int lift() {
    if (limited.stream().allMatch(it -> it.dataType() instanceof StringType)) {
      CommitTag.onSchemaChange(table.spark(), () -> limited.forEach(this::alter));
      return limited.size();
    }
    CommitTag.onSchemaChange(table.spark(), this::rewrite);
    return 1;
  }

  private void alter(StructField column) {
    table.alter("ALTER COLUMN " + ColumnNames.quote(column.name()) + " TYPE STRING");
  }

  /** No ALTER TABLE reaches a limit within an array, map or struct. */
  private void rewrite() {
    table
        .read()
        .select(Arrays.stream(stored.fields()).map(this::unlimited).toArray(Column[]::new))
        .write()
        .format("delta")
        .mode(SaveMode.Overwrite)
        .option("overwriteSchema", true)
        .save(table.location().toString());
  }

  private Column unlimited(StructField field) {
    Column column = ColumnNames.column(field.name());
    // The limit is in the column's metadata, which a cast leaves behind.
    return limited.contains(field) ? column.cast(field.dataType()).as(field.name()) : column;
  }
}
