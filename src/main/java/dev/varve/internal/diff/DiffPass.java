package dev.varve.internal.diff;

import static dev.varve.internal.diff.DiffTable.END;
import static dev.varve.internal.diff.DiffTable.KEY;
import static dev.varve.internal.diff.DiffTable.OLD;
import static dev.varve.internal.diff.DiffTable.START;
import static dev.varve.internal.diff.DiffTable.VALUES;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.catalyst.InternalRows;
import dev.varve.internal.catalyst.NamedRow;
import dev.varve.internal.diff.MemberDiff.Difference;
import dev.varve.internal.diff.SideReader.MemberSide;
import dev.varve.internal.history.Values;
import dev.varve.internal.schema.LooseText;
import dev.varve.internal.schema.VersionColumns;
import dev.varve.internal.text.Wording;
import dev.varve.model.DiffReport.Kind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Brings each member's rows of both sides together in one shuffle, and compares them.
 *
 * @param onlyBefore the kind of a member that only the old side has
 */
record DiffPass(
    StructType key,
    StructType values,
    Map<String, LooseText> loose,
    SideReader before,
    SideReader after,
    Kind onlyBefore,
    Kind onlyAfter)
    implements Serializable {
  static final String KIND = "kind";
  static final String COLUMN = "column";
  static final String BEFORE = "before";
  static final String AFTER = "after";

  /** A row for each difference, and a row of nulls for each member that has none. */
  Dataset<Row> run(Dataset<Row> oldRows, Dataset<Row> newRows) {
    Dataset<Row> sorted =
        newRows
            .where(after.needs())
            .union(oldRows.where(before.needs()))
            .repartition(col(KEY))
            .sortWithinPartitions(KEY, START, END);
    StructType output =
        new StructType()
            .add(KEY, key)
            .add(KIND, StringType)
            .add(START, LongType)
            .add(END, LongType)
            .add(COLUMN, StringType)
            .add(BEFORE, values)
            .add(AFTER, values);
    return InternalRows.mapPartitions(
        sorted, output, (partition, rows) -> new MemberRows(rows, output));
  }

  private MemberSide read(SideReader reader, List<NamedRow> rows, boolean old) {
    return reader.read(
        rows.stream().filter(it -> it.getBoolean(OLD) == old).toList(),
        it -> it.getValues(VALUES, values, loose));
  }

  private NamedRow describe(Difference it, NamedRow row) {
    return row.set(KIND, Wording.word(kind(it)))
        .set(START, it.start() == DiffPeriod.NO_START ? null : it.start())
        .set(END, it.end() == VersionColumns.OPEN ? null : it.end())
        .set(COLUMN, it.column() == MemberDiff.WHOLE_ROW ? null : values.apply(it.column()).name())
        .set(BEFORE, it.before())
        .set(AFTER, it.after());
  }

  private Kind kind(Difference it) {
    if (it.damaged()) {
      return Kind.DAMAGED;
    }
    if (it.before() == null) {
      return onlyAfter;
    }
    return it.after() == null ? onlyBefore : Kind.CHANGED;
  }

  /** The output of a partition, which holds one member at a time. */
  private final class MemberRows implements Iterator<NamedRow> {
    private final Iterator<NamedRow> input;
    private final StructType output;
    private @Nullable NamedRow ahead;
    private Iterator<NamedRow> ready = List.<NamedRow>of().iterator();

    MemberRows(Iterator<NamedRow> input, StructType output) {
      this.input = input;
      this.output = output;
      this.ahead = input.hasNext() ? input.next() : null;
    }

    @Override
    public boolean hasNext() {
      while (!ready.hasNext() && ahead != null) {
        Values member = keyOf(ahead);
        List<NamedRow> rows = new ArrayList<>();
        while (ahead != null && keyOf(ahead).storedAs(member)) {
          rows.add(ahead);
          ahead = input.hasNext() ? input.next() : null;
        }
        ready = compare(member, read(before, rows, true), read(after, rows, false));
      }
      return ready.hasNext();
    }

    @Override
    public NamedRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return ready.next();
    }

    private Values keyOf(NamedRow row) {
      return row.getValues(KEY, key, Map.of());
    }

    private Iterator<NamedRow> compare(Values member, MemberSide was, MemberSide is) {
      List<Difference> found = MemberDiff.between(was, is);
      return found.isEmpty() && !is.periods().isEmpty()
          ? List.of(NamedRow.of(output)).iterator()
          : found.stream().map(it -> describe(it, NamedRow.of(output).set(KEY, member))).iterator();
    }
  }
}
