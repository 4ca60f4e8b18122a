package dev.varve.internal.init;

import static org.apache.spark.sql.functions.lit;

import dev.varve.internal.text.UsualName;
import dev.varve.job.Layout;
import dev.varve.job.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a member in a source, and whether it has one row there or a history.
 *
 * @param why what speaks for this reading
 * @param ranges null unless the source is one of timelines
 * @param loaders the columns with which another dimension describes its versions, and why
 */
record SourceKey(
    List<String> columns,
    boolean hasNulls,
    String why,
    Source.@Nullable Ranges ranges,
    Map<String, String> loaders) {

  /**
   * For a source whose rows are each another member.
   *
   * @param seen how many rows there are, in words
   */
  static Optional<SourceKey> ofRows(
      Dataset<Row> rows,
      List<StructField> fields,
      Map<String, String> types,
      List<String> given,
      String seen) {
    KeySearch search = new KeySearch(rows, fields, types, KeySearch.content(fields));
    return (given.isEmpty() ? search.find() : search.check(KeySearch.named(fields, given)))
        .map(
            it ->
                new SourceKey(
                    it.columns(),
                    it.hasNulls(),
                    "Unique in all %s seen.".formatted(seen),
                    null,
                    Map.of()));
  }

  static SourceKey ofTimelines(Dataset<Row> rows, RangedRows found, String source) {
    found.key().requireClear(source);
    KeyFit fit = found.key().fit();
    RangeColumns range = found.range();
    Layout.End end =
        fit.adjoining() > 2 * fit.abutting() ? Layout.End.INCLUSIVE : Layout.End.EXCLUSIVE;
    Column nullPart =
        fit.columns().stream()
            .map(it -> Proposal.value(it).isNull())
            .reduce(lit(false), Column::or);
    return new SourceKey(
        fit.names(),
        fit.columns().size() > 1 && !rows.where(nullPart).isEmpty(),
        found.key().evidence()
            + (fit.conflicts() > 0 ? " A load takes such members for bad rows." : ""),
        new Source.Ranges(
            range.from().name(), range.to().name(), fit.adjoining() == 0 ? null : end),
        loaders(
            new LoaderColumns(
                new MemberHistories(range.addTo(rows), fit.columns()),
                found.otherColumns(),
                range)));
  }

  private static Map<String, String> loaders(LoaderColumns loader) {
    Map<String, String> why = new LinkedHashMap<>();
    loader
        .layout()
        .forEach(
            (setting, column) -> why.put(column.name(), "a guess: the source's own " + setting));
    loader.ignored().forEach((column, reason) -> why.put(column.name(), reason));
    Stream.of(Layout.DEFAULT.surrogateKey(), Layout.HASH, Layout.LOAD_ID, Layout.TRUE_START)
        .forEach(name -> why.put(UsualName.MOVED + name, "that of another dimension's version"));

    return why;
  }

  /** With a word on the reading that was not taken, if the rows bear it out. */
  SourceKey besides(RangedRows ranged) {
    KeyFit fit = ranged.key().fit();
    String other =
        " The rows also read as histories of %s: for that, run init with --as timelines."
            .formatted(fit.names());
    return fit.showsHistory()
        ? new SourceKey(columns, hasNulls, why + other, ranges, loaders)
        : this;
  }
}
