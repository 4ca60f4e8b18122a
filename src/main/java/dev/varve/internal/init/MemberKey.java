package dev.varve.internal.init;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;
import static org.apache.spark.sql.types.DataTypes.StringType;

import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.text.UsualName;
import dev.varve.internal.text.Wording;
import dev.varve.model.RefusedException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;

/**
 * The columns that identify a member among rows that are its versions.
 *
 * @param others the other keys that were measured and are possible
 */
record MemberKey(KeyFit fit, List<KeyFit> others) {

  /** So many overlaps that one column explains are no chance. */
  private static final int NO_CHANCE = 3;

  private static final int MOST_WIDENED = 3;

  /**
   * Searches rows that have {@link RangeColumns#START} and {@link RangeColumns#END}.
   *
   * @param columns all but those of the range
   * @param given the key, if the user has named it
   */
  static Optional<MemberKey> find(
      Dataset<Row> rows, List<StructField> columns, Map<String, String> types, List<String> given) {
    List<StructField> plain = columns.stream().filter(it -> !UsualName.isSuspect(it)).toList();
    Column content = KeySearch.content(plain.stream().filter(it -> !mayBeSurrogate(it)).toList());
    Column ofMember =
        columns.stream()
            .filter(
                it ->
                    LoaderColumns.isWhole(it)
                        && (UsualName.SURROGATE.fits(it) || mayBeSurrogate(it)))
            .map(it -> Proposal.value(it).geq(1))
            .findFirst()
            .orElse(lit(true));
    Function<List<List<StructField>>, List<KeyFit>> measure =
        keys -> KeyFit.measure(rows, keys, content, ofMember);
    if (!given.isEmpty()) {
      return measure.apply(List.of(KeySearch.named(columns, given))).stream()
          .findFirst()
          .map(it -> new MemberKey(it, List.of()));
    }
    // Rows that start together, or are both open, hold at one time, as those of a snapshot do.
    Column together = when(not(RangeColumns.isOpen()), col(RangeColumns.START));
    KeySearch search =
        new KeySearch(
            rows.withColumn(SourceBatch.EXTRACT, xxhash64(col(SourceBatch.EXTRACT), together)),
            columns.stream().filter(it -> plain.contains(it) || mayBePart(it)).toList(),
            types,
            content);
    List<List<StructField>> near =
        search.nearlyUnique().stream().filter(it -> it.stream().anyMatch(plain::contains)).toList();
    List<KeyFit> fits = new ArrayList<>(measure.apply(near));
    Set<KeyFit> widened = new HashSet<>();
    for (int parts = 1; parts < KeySearch.MOST_PARTS; parts++) {
      List<KeyFit> narrow = toWiden(fits, widened);
      widened.addAll(narrow);
      fits.addAll(measure.apply(wider(search, narrow)));
    }
    // A column that is unique by itself, or by chance, may have hidden a key of several.
    Optional<KeyFit> doubtful =
        best(fits.stream().filter(KeyFit::isPossible).toList())
            .filter(it -> it.ended() > 0 && !(it.isNamedLikeKey() && it.showsHistory()));
    if (doubtful.isPresent()) {
      KeyFit lead = doubtful.get();
      measure.apply(wider(search, overlooked(fits, widened))).stream()
          .filter(
              it ->
                  it.adjoining() >= lead.adjoining() && (it.explainsEnds() || lead.showsHistory()))
          .forEach(fits::add);
    }
    List<KeyFit> possible = fits.stream().filter(KeyFit::isPossible).distinct().toList();
    return best(possible)
        .map(
            best -> new MemberKey(best, possible.stream().filter(it -> !it.equals(best)).toList()));
  }

  private static List<List<StructField>> wider(KeySearch search, List<KeyFit> keys) {
    return keys.stream().flatMap(it -> search.wider(it.columns()).stream()).distinct().toList();
  }

  /** The likeliest of the keys with overlaps that have not been widened. */
  private static List<KeyFit> overlooked(List<KeyFit> fits, Set<KeyFit> widened) {
    return fits.stream()
        .filter(it -> it.conflicts() > 0 && !widened.contains(it))
        .sorted(
            Comparator.<KeyFit, Boolean>comparing(it -> !it.isKeyLike())
                .thenComparing(KeyFit::conflicts))
        .limit(MOST_WIDENED)
        .toList();
  }

  /** The overlaps of the best key so far may be other members. Failing one, so may any key's. */
  private static List<KeyFit> toWiden(List<KeyFit> fits, Set<KeyFit> widened) {
    Optional<KeyFit> lead =
        best(fits.stream().filter(KeyFit::isPossible).toList())
            .filter(it -> it.showsHistory() || it.isKeyLike());
    long adjoining = lead.map(KeyFit::adjoining).orElse(0L);
    return fits.stream()
        .filter(
            it ->
                lead.isEmpty()
                    || it.equals(lead.get())
                    || (!it.isPossible() && it.adjoining() > adjoining))
        .filter(it -> it.conflicts() > 0 && !widened.contains(it))
        .sorted(Comparator.comparing(it -> it.conflicts() - it.adjoining()))
        .limit(MOST_WIDENED)
        .toList();
  }

  /** Of those that keep about the most histories whole, the one with the likeliest name. */
  private static Optional<KeyFit> best(List<KeyFit> fits) {
    long most = fits.stream().mapToLong(KeyFit::adjoining).max().orElse(0);
    return fits.stream()
        .filter(it -> it.adjoining() >= 0.9 * most)
        .filter(it -> fits.stream().noneMatch(part -> suffices(part, it)))
        .min(
            Comparator.<KeyFit, Boolean>comparing(it -> !it.isKeyLike())
                .thenComparing(
                    it ->
                        it.later() == 0
                            && it.columns().stream().allMatch(MemberKey::mayBeSurrogate))
                .thenComparing(it -> it.conflicts() - it.adjoining())
                .thenComparing(KeyFit::hasNulls)
                .thenComparing(it -> !it.isNamedLikeKey())
                .thenComparing(it -> it.columns().size()));
  }

  private static boolean suffices(KeyFit part, KeyFit whole) {
    return part.columns().size() < whole.columns().size()
        && whole.columns().containsAll(part.columns())
        && part.isPossible()
        && part.adjoining() >= whole.adjoining();
  }

  /** A suspect such as batch_no may complete a key. A hash or a row's id would complete any. */
  private static boolean mayBePart(StructField suspect) {
    return Stream.of(UsualName.SURROGATE, UsualName.HASH, UsualName.CURRENT, UsualName.TOOL)
        .noneMatch(it -> it.fits(suspect));
  }

  private static boolean mayBeSurrogate(StructField column) {
    return UsualName.MAYBE_SURROGATE.fits(column) && !column.dataType().equals(StringType);
  }

  /** Other keys under which rows that overlap here would be different members. */
  List<KeyFit> rivals() {
    return others.stream()
        .filter(it -> it.explains(fit))
        .sorted(Comparator.comparing(KeyFit::conflicts))
        .toList();
  }

  /** A repair under too narrow a key would withdraw sound rows, so that is not left to a guess. */
  void requireClear(String source) {
    for (KeyFit rival : rivals()) {
      boolean likely =
          rival.columns().stream()
              .filter(it -> !fit.columns().contains(it))
              .allMatch(it -> KeySearch.isKeyLike(it) || UsualName.NAMESPACE.fits(it));
      if (likely || fit.conflicts() - rival.conflicts() >= NO_CHANCE) {
        throw new RefusedException(
            "The rows of %s leave its key open. By %s, overlaps that look like damage number %d. By %s they number %d, and the rest are different members. Say which is right, with --key %s or --key %s."
                .formatted(
                    source,
                    String.join(" and ", fit.names()),
                    fit.conflicts(),
                    String.join(" and ", rival.names()),
                    rival.conflicts(),
                    String.join(",", fit.names()),
                    String.join(",", rival.names())));
      }
    }
  }

  /** What speaks for the key and against it, for a comment. */
  String evidence() {
    StringBuilder text =
        new StringBuilder(
            fit.later() == 0
                ? "Each of the %s has one row, so the key is a guess."
                    .formatted(Wording.count(fit.members(), "member"))
                : "By this key there are %s. Versions that adjoin the one before: %,d. That contradict it: %,d."
                    .formatted(
                        Wording.count(fit.members(), "member"), fit.adjoining(), fit.conflicts()));
    rivals().stream()
        .findFirst()
        .ifPresent(
            it ->
                text.append(
                    " IN DOUBT: by %s, %,d would contradict it."
                        .formatted(it.names(), it.conflicts())));
    others.stream()
        .filter(it -> it.members() == fit.members() && !suffices(fit, it))
        .filter(
            it ->
                it.isKeyLike()
                    || (fit.adjoining() > 0
                        && it.adjoining() == fit.adjoining()
                        && it.conflicts() == fit.conflicts()))
        .findFirst()
        .ifPresent(it -> text.append(" %s fits as well.".formatted(it.names())));
    return text.toString();
  }
}
