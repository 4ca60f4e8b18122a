package dev.varve.internal.init;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.mode;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.types.DataTypes.BinaryType;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.source.shape.Types;
import dev.varve.internal.table.LayoutCodec;
import dev.varve.internal.text.UsualName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Tells the columns that a loader added from those of its source. In doubt a column stays an
 * attribute: a load refuses a source that lacks one, but would not miss one that is ignored.
 */
final class LoaderColumns {

  /** A flag's value when current, and then when not. */
  private static final List<List<String>> FLAGS =
      Stream.of(
              "true false",
              "y n",
              "1 0",
              "t f",
              "yes no",
              "current expired",
              "active inactive",
              "a i")
          .map(it -> List.of(it.split(" ")))
          .toList();

  private final MemberHistories members;
  private final List<StructField> rest;

  /** A dbt snapshot copies every other column from its query, whatever it is called. */
  private final boolean dbt;

  private final Map<String, StructField> layout = new LinkedHashMap<>();
  private final Map<StructField, String> ignored = new LinkedHashMap<>();
  private List<String> flagValues = List.of();

  /** Sorts {@code columns}, which belong to neither the key nor the range. */
  LoaderColumns(MemberHistories members, List<StructField> columns, @Nullable RangeColumns range) {
    this.members = members;
    this.rest = new ArrayList<>(columns);
    this.dbt = range != null && range.isDbts();
    if (!dbt) {
      take("surrogate_key", it -> UsualName.SURROGATE.fits(it) && numbersRows(it));
      take("surrogate_key", it -> UsualName.MAYBE_SURROGATE.fits(it) && numbersRows(it));
      take(
          "surrogate_key",
          it -> members.leadsWith(it) && KeySearch.isKeyLike(it) && numbersRows(it));
      take("loaded_at", this::isRewritten);
    }
    if (!dbt && range != null) {
      take("current_flag", it -> UsualName.CURRENT.fits(it) && flags(it, 0.5));
      take("current_flag", it -> UsualName.MAYBE_CURRENT.fits(it) && flags(it, 0.9));
      take("version", this::numbersVersions);
      take("operation", this::namesOperations);
    }
    rest.forEach(column -> whyIgnored(column).ifPresent(why -> ignored.put(column, why)));
    rest.removeAll(ignored.keySet());
  }

  /** By the setting of the layout that names them. */
  Map<String, StructField> layout() {
    return layout;
  }

  /** As the job writes them. None for a boolean. */
  List<String> flagValues() {
    return flagValues;
  }

  /** With the reason for each. */
  Map<StructField, String> ignored() {
    return ignored;
  }

  List<StructField> attributes() {
    return rest;
  }

  boolean areDbts() {
    return dbt;
  }

  private void take(String setting, Predicate<StructField> test) {
    if (!layout.containsKey(setting)) {
      rest.stream().filter(test).findFirst().ifPresent(it -> layout.put(setting, it));
      rest.removeAll(layout.values());
    }
  }

  private boolean numbersRows(StructField column) {
    return isWhole(column) && tellsRowsApart(column);
  }

  private boolean tellsRowsApart(StructField column) {
    return members.isDistinct(column)
        && members.mostly(members.changes(List.of(column)), members.isLater());
  }

  /** Whether more than a share of the open rows have one value, and of the closed its opposite. */
  private boolean flags(StructField column, double share) {
    if (!isWhole(column) && !List.of(StringType, BooleanType).contains(column.dataType())) {
      return false;
    }
    Column text = Proposal.value(column).cast(StringType);
    Column open = RangeColumns.isOpen();
    String yes = commonest(text, open);
    for (List<String> pair : FLAGS) {
      if (pair.get(0).equalsIgnoreCase(yes)) {
        String no = commonest(text, not(open).and(text.notEqual(yes)));
        no = no.isEmpty() ? inCaseOf(yes, pair.get(1)) : no;
        boolean sure = UsualName.CURRENT.fits(column);
        if (members.share(text.equalTo(yes), open).orElse(0) > share
            && members.share(text.equalTo(no), not(open)).orElse(sure ? 1 : 0) >= share) {
          UnaryOperator<String> spell = isWhole(column) ? it -> it : YamlText::value;
          flagValues =
              column.dataType().equals(BooleanType)
                  ? List.of()
                  : List.of(spell.apply(yes), spell.apply(no));
          return true;
        }
      }
    }
    return false;
  }

  private String commonest(Column text, Column among) {
    Column commonest = coalesce(mode(text), lit(""));
    return members.rows().where(among).agg(commonest).as(Encoders.STRING()).first();
  }

  private static String inCaseOf(String model, String word) {
    if (model.equals(model.toUpperCase(Locale.ROOT))) {
      return word.toUpperCase(Locale.ROOT);
    }
    return Character.isUpperCase(model.charAt(0)) ? StringUtils.capitalize(word) : word;
  }

  private boolean numbersVersions(StructField column) {
    Column counts = Proposal.value(column).equalTo(members.number());
    return UsualName.VERSION.fits(column)
        && isWhole(column)
        && members.mostly(counts, members.number().equalTo(1))
        && members.share(counts, members.isLater()).orElse(1) >= 0.5;
  }

  private boolean namesOperations(StructField column) {
    return UsualName.OPERATION.fits(column)
        && column.dataType().equals(StringType)
        && !members.any(not(Proposal.value(column).isin("insert", "update")));
  }

  /** Only the loader can have put the time of its closing into a row. */
  private boolean isRewritten(StructField column) {
    if (!UsualName.UPDATED.fits(column) || !column.dataType().typeName().startsWith("timestamp")) {
      return false;
    }
    boolean loaders = UsualName.TOOL.fits(column) || UsualName.LOADED.fits(column);
    Column afterEnd = RangeColumns.micros(column).geq(col(RangeColumns.END));
    Column closed = not(RangeColumns.isOpen());
    return loaders ? members.mostly(afterEnd, closed) : members.evidently(afterEnd, closed);
  }

  private Optional<String> whyIgnored(StructField column) {
    if (dbt) {
      return Optional.of("dbt's own").filter(it -> UsualName.DBT.fits(column));
    }
    if (UsualName.SURROGATE.fits(column) && tellsRowsApart(column)) {
      return Optional.of(
          "a guess: the id of a version. Facts that hold it need the surrogate key instead");
    }
    if (UsualName.TOOL.fits(column)) {
      return Optional.of("a guess, by its name: the old loader's own");
    }
    return stamp(column).filter(it -> !makesVersions(column)).map(it -> "a guess: " + it);
  }

  private Optional<String> stamp(StructField column) {
    Column text = Proposal.value(column).cast(StringType);
    boolean time = LayoutCodec.TIMES.contains(column.dataType());
    Column changes = members.changes(List.of(column));
    if (UsualName.HASH.fits(column)
        && (column.dataType().equals(BinaryType)
            || members.mostly(
                text.rlike("\\A(-?\\d+|\\p{XDigit}{8,}|[\\w+/]{22,}=*)\\z"), text.isNotNull()))) {
      return Optional.of("a hash of the row");
    }
    if (UsualName.BATCH.fits(column) || (time && UsualName.LOADED.fits(column))) {
      return Optional.of("it names the load that wrote the row")
          .filter(
              it -> members.share(changes, members.isLater()).orElse(1) > 0 || isRewritten(column));
    }
    // The source's own time of creation would be the same in all versions.
    if (time && UsualName.CREATED.fits(column) && members.evidently(changes, members.isLater())) {
      return Optional.of("when the version was inserted");
    }
    return Optional.empty();
  }

  /** Whether versions often differ in nothing else, which no stamp of a loader would cause. */
  private boolean makesVersions(StructField column) {
    List<StructField> plain = rest.stream().filter(it -> !UsualName.isSuspect(it)).toList();
    Column alone = members.changes(List.of(column)).and(not(members.changes(plain)));
    Column start = col(RangeColumns.START);
    Column adjoins = start.minus(members.before(col(RangeColumns.END))).between(0, KeyFit.DAY);
    return members.share(alone, adjoins).orElse(0) > 0.1;
  }

  static boolean isWhole(StructField column) {
    return Types.isInteger(column.dataType())
        || (column.dataType() instanceof DecimalType decimal && decimal.scale() == 0);
  }
}
