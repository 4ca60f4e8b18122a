package dev.varve.joins;

import dev.varve.job.Job;
import dev.varve.job.Join;
import dev.varve.job.Layout;
import dev.varve.joins.Shown.Version;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a joined dimension must show. It asks the inputs about one instant at a time, and so shares
 * no idea with an interval join.
 *
 * @param tables what each job's table shows now, by the job's name
 */
record JoinModel(Job job, Map<String, Shown> tables) {

  /** A version without its surrogate key. */
  record Span(Instant from, Instant to, Map<String, Object> values) {}

  /** The member's versions, of which no two neighbours are equal. */
  List<Span> history(int member) {
    // With dates, a later instant replaces an earlier one of its day.
    NavigableMap<Instant, Optional<Map<String, Object>>> states = new TreeMap<>();
    boolean dates = job.layout().time() == Layout.Time.DATE;
    bounds(member)
        .forEach(it -> states.put(dates ? it.truncatedTo(ChronoUnit.DAYS) : it, at(member, it)));

    List<Span> spans = new ArrayList<>();
    Instant since = Instant.MIN;
    Optional<Map<String, Object>> state = Optional.empty();
    states.put(Instant.MAX, Optional.empty());
    for (var next : states.entrySet()) {
      if (!next.getValue().equals(state)) {
        if (state.isPresent()) {
          spans.add(new Span(since, next.getKey(), state.get()));
        }
        since = next.getKey();
        state = next.getValue();
      }
    }
    return spans;
  }

  /** The rows that it takes to restate a member: one wherever its inputs' versions change. */
  long pieces(int member) {
    return Math.max(
        1,
        bounds(member)
            .filter(it -> !versionsAt(member, it).isEmpty())
            .filter(it -> !versionsAt(member, it).equals(versionsAt(member, it.minusNanos(1))))
            .count());
  }

  private Stream<Instant> bounds(int member) {
    return sources(member)
        .flatMap(it -> tables.get(it.job()).of(it.key()).stream())
        .flatMap(it -> Stream.of(it.from(), it.to()))
        .filter(it -> it.isBefore(Instant.MAX))
        .distinct()
        .sorted();
  }

  /** The base's version and then each partner's, or none while the member is absent. */
  private List<Optional<Version>> versionsAt(int member, Instant time) {
    Optional<Version> own = base().at(member, time);
    if (own.isEmpty()) {
      return List.of();
    }
    List<Optional<Version>> versions = new ArrayList<>(List.of(own));
    for (Join.Partner partner : job.joined().with()) {
      versions.add(tables.get(name(partner.job())).at(keyIn(partner, member, own.get()), time));
    }
    return versions;
  }

  /** Only a live version's key is ever taken, so a table that agrees points to no withdrawn row. */
  private Optional<Map<String, Object>> at(int member, Instant time) {
    Iterator<Optional<Version>> versions = versionsAt(member, time).iterator();
    if (!versions.hasNext()) {
      return Optional.empty();
    }
    Map<String, Object> values = new TreeMap<>(versions.next().orElseThrow().values());
    for (Join.Partner partner : job.joined().with()) {
      Optional<Version> other = versions.next();
      partner
          .columns()
          .forEach(
              (its, here) -> values.put(here, other.map(it -> it.values().get(its)).orElse(null)));
      if (partner.surrogateKey() != null) {
        values.put(partner.surrogateKey(), other.map(Version::key).orElse(null));
      }
    }
    return Optional.of(values);
  }

  /** The members of the inputs on which a member depends at any time. */
  Stream<Member> sources(int member) {
    Stream<Member> partners =
        job.joined().with().stream()
            .flatMap(
                partner ->
                    base().of(member).stream()
                        .map(it -> new Member(name(partner.job()), keyIn(partner, member, it))));
    return Stream.concat(Stream.of(new Member(name(job.joined().base()), member)), partners)
        .distinct();
  }

  /** All the rows that a member's history follows from, for a failure's message. */
  String inputs(int member) {
    return sources(member)
        .flatMap(it -> tables.get(it.job()).of(it.key()).stream().map(row -> it + ": " + row))
        .collect(Collectors.joining("\n"));
  }

  Shown base() {
    return tables.get(name(job.joined().base()));
  }

  private static Integer keyIn(Join.Partner partner, int member, Version version) {
    return partner.by().isEmpty()
        ? Integer.valueOf(member)
        : (Integer) version.values().get(partner.by().keySet().iterator().next());
  }

  private static String name(String jobFile) {
    return jobFile.replaceAll(".*/|\\.yaml$", "");
  }
}
