package dev.varve.internal.init;

import static org.apache.spark.sql.functions.not;

import dev.varve.internal.text.UsualName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructField;

/**
 * The roles that a table's attributes show. One that never differs between versions is only offered
 * role 1: it may just not have changed yet, and an overwritten value does not come back.
 */
final class AttributeRoles {

  private final MemberHistories members;
  private final List<StructField> attributes;
  private final Set<StructField> constant = new HashSet<>();
  private final boolean hasHistory;
  private final Map<StructField, Advice> advice = new HashMap<>();
  private final Set<StructField> companions = new HashSet<>();

  private AttributeRoles(MemberHistories members, List<StructField> attributes) {
    this.members = members;
    this.attributes = attributes;
    List<Long> changes =
        members.count(
            Stream.concat(
                    attributes.stream().map(it -> members.changes(List.of(it))),
                    Stream.of(members.isLater()))
                .toList());
    this.hasHistory = changes.get(attributes.size()) > 0;
    IntStream.range(0, attributes.size())
        .filter(i -> changes.get(i) == 0)
        .forEach(i -> constant.add(attributes.get(i)));
  }

  /** The lines of {@code columns} for the attributes, in the table's order. */
  static List<Advice> of(MemberHistories members, List<StructField> attributes, boolean copied) {
    AttributeRoles roles = new AttributeRoles(members, attributes);
    if (!copied) {
      attributes.forEach(roles::asCurrent);
      attributes.forEach(roles::asPrevious);
    }
    return attributes.stream()
        .filter(it -> !roles.companions.contains(it))
        .flatMap(it -> Optional.ofNullable(roles.advice.get(it)).or(() -> roles.doubt(it)).stream())
        .toList();
  }

  private void asCurrent(StructField companion) {
    base(companion, "current|curr|cur", "historical|historic|hist")
        .filter(it -> hasHistory)
        .filter(
            it -> {
              Column held = KeySearch.content(List.of(companion));
              Column newest = members.newest(KeySearch.content(List.of(it)));
              return members.evidently(held.equalTo(newest), not(RangeColumns.isOpen()));
            })
        .ifPresent(
            it ->
                pair(
                    it,
                    "6, current",
                    companion,
                    "that column has the newest value in all versions"));
  }

  private void asPrevious(StructField companion) {
    Optional<StructField> base = base(companion, "previous|prev|prior|old", "current|curr|cur");
    if (base.isEmpty()) {
      return;
    }
    Column held = KeySearch.content(List.of(companion));
    Column before = members.before(KeySearch.content(List.of(base.get())));
    if (constant.contains(base.get()) && constant.contains(companion)) {
      pair(base.get(), "3, previous", companion, "a guess, by that column's name");
    } else if (members.evidently(held.equalTo(before), members.changes(List.of(base.get())))) {
      advice.put(
          companion,
          Advice.set(
              companion.name(), "ignore", "it repeats the version before, which no role does"));
    }
  }

  /** The attribute whose name is the companion's without an affix, or with another. */
  private Optional<StructField> base(StructField companion, String affixes, String others) {
    String stem = stem(companion, affixes);
    return attributes.stream()
        .filter(it -> !stem.equals(UsualName.words(companion)) && stem(it, others).equals(stem))
        .filter(it -> it.dataType().equals(companion.dataType()))
        .filter(it -> !advice.containsKey(it) && !companions.contains(it))
        .findFirst();
  }

  private static String stem(StructField column, String affixes) {
    return UsualName.words(column).replaceFirst("^(%s)_|_(%<s)$".formatted(affixes), "");
  }

  private void pair(StructField column, String role, StructField companion, String why) {
    String value = "{role: %s: %s}".formatted(role, YamlText.value(companion.name()));
    advice.put(column, Advice.set(column.name(), value, why));
    companions.add(companion);
  }

  private Optional<Advice> doubt(StructField column) {
    if (UsualName.isSuspect(column)) {
      return Optional.of(
          Advice.offer(
              column.name(), "ignore", "if it is the old loader's, or changes with every export"));
    }
    return hasHistory && constant.contains(column)
        ? Optional.of(
            Advice.offer(
                column.name(),
                "1",
                "the same in all of a member's versions: overwritten, or never changed"))
        : Optional.empty();
  }
}
