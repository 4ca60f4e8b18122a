package dev.varve.internal.source.pending;

import dev.varve.model.Input;
import dev.varve.model.Input.Kind;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells new inputs from those loaded before. A file is known by its name and content, and is
 * compared with what that name held last. Size and time only spare reading it.
 */
final class NewInputFilter {

  /** Clocks are coarse and times get copied, so the newest small files are read in any case. */
  private static final Budget RECHECKED = new Budget(32, 4L << 20);

  /** How much of what format 1 knew only by size and time gets a digest in one run. */
  private static final Budget UPGRADED = new Budget(2_000, 256L << 20);

  private record Budget(int files, long bytes) {

    List<Candidate> newestOf(Stream<Candidate> candidates) {
      List<Candidate> taken = new ArrayList<>();
      long filesLeft = files;
      long bytesLeft = bytes;
      Comparator<Candidate> byTime = Comparator.comparing(it -> it.input().modified());
      for (Candidate it : candidates.sorted(byTime.reversed()).toList()) {
        int count = Objects.requireNonNull(it.contents()).files().size();
        if (count <= filesLeft && it.input().size() <= bytesLeft) {
          filesLeft -= count;
          bytesLeft -= it.input().size();
          taken.add(it);
        }
      }
      return taken;
    }
  }

  private final InputHistory history;
  private final FileDigests digests;
  private final boolean force;

  private final List<Input> repeats = new ArrayList<>();
  private final List<Candidate> undigested = new ArrayList<>();

  NewInputFilter(InputHistory history, FileDigests digests, boolean force) {
    this.history = history;
    this.digests = digests;
    this.force = force;
  }

  /**
   * The candidates to load, with their digests.
   *
   * @param again whether one is wanted even if it is not new
   * @param moves finds where a file was loaded before it came to its path
   */
  List<Candidate> newAmong(
      List<Candidate> candidates, Predicate<Candidate> again, Optional<MovedFiles> moves) {
    List<Candidate> read = withDigests(candidates, again);
    Map<String, String> arrived = new HashMap<>();
    read.stream()
        .filter(it -> !isAsBefore(it))
        .forEach(it -> arrived.put(it.input().name(), String.valueOf(it.input().digest())));
    List<Candidate> fresh = new ArrayList<>();
    for (Candidate candidate : read) {
      Input input = candidate.input();
      Input last = candidate.last();
      if (again.test(candidate)) {
        fresh.add(candidate);
      } else if (last != null && isAsBefore(candidate)) {
        if (!candidate.looksKnown()) {
          repeats.add(input.withAsOf(last.asOf()));
        } else if (last.digest() == null && input.size() > 0 && !keepsItsTime(candidate)) {
          undigested.add(candidate.with(input.withAsOf(last.asOf())));
        }
      } else {
        Optional<Input> origin = moves.flatMap(it -> it.origin(input, arrived));
        if (origin.isPresent()) {
          repeats.add(input.withAsOf(origin.get().asOf()));
        } else {
          refuseDoubt(
              candidate,
              last != null ? last : moves.flatMap(it -> it.possibleOrigin(input)).orElse(null));
          fresh.add(candidate);
        }
      }
    }
    return fresh;
  }

  /** The known files that the ledger should learn more of. This reads some. */
  List<Input> repeats() {
    List<Candidate> upgraded = UPGRADED.newestOf(undigested.stream());
    return Stream.concat(repeats.stream(), digested(upgraded).stream().map(Candidate::input))
        .toList();
  }

  /** Whether a candidate holds what its name held last. */
  static boolean isAsBefore(Candidate candidate) {
    String before = candidate.last() == null ? null : candidate.last().digest();
    String now = candidate.input().digest();
    return (before != null && now != null) ? before.equals(now) : candidate.looksKnown();
  }

  private List<Candidate> withDigests(List<Candidate> candidates, Predicate<Candidate> again) {
    Predicate<Candidate> needed = again.or(it -> !it.looksKnown());
    List<Candidate> files = candidates.stream().filter(it -> it.contents() != null).toList();
    List<Candidate> toRead = new ArrayList<>(files.stream().filter(needed).toList());
    toRead.addAll(
        RECHECKED.newestOf(
            files.stream()
                .filter(needed.negate())
                .filter(it -> it.last() != null && it.last().digest() != null)));
    Function<Candidate, String> name = it -> it.input().name();
    Map<String, Candidate> read = new HashMap<>();
    digested(toRead).forEach(it -> read.put(name.apply(it), it));
    return candidates.stream().map(it -> read.getOrDefault(name.apply(it), it)).toList();
  }

  private List<Candidate> digested(List<Candidate> files) {
    List<String> found =
        digests.of(files.stream().map(it -> Objects.requireNonNull(it.contents())).toList());
    List<Candidate> digested = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      digested.add(files.get(i).with(files.get(i).input().withDigest(found.get(i))));
    }
    return digested;
  }

  /** Format 1 kept no digest, so a file with a new time and its old size may or may not be new. */
  private void refuseDoubt(Candidate candidate, @Nullable Input last) {
    Input input = candidate.input();
    if (last == null || last.digest() != null || input.size() == 0 || force) {
      return;
    }
    if (last.size() == input.size() && !isHarmless(candidate, last)) {
      throw new RefusedException(
          "%s has a new modification time but its old size, and the Varve that recorded it kept nothing to tell whether it has changed. Loading it again could undo later changes. If it is unchanged, move it out of the source's path or set its time back to %s; if it is new, run once with LoadOptions.force."
              .formatted(input.name(), Instant.ofEpochMilli(last.modified())));
    }
  }

  /** Whether nothing has been applied since that a repeat could override. */
  private boolean isHarmless(Candidate candidate, Input last) {
    Optional<Input> standing =
        keepsItsTime(candidate)
            ? InputHistory.last(history.snapshots(), it -> it.asOf().equals(last.asOf()))
            : InputHistory.last(history.applied(), it -> true);
    return standing.filter(last::equals).isPresent();
  }

  /** Such a snapshot can only take its own place. */
  private static boolean keepsItsTime(Candidate candidate) {
    return candidate.input().kind() == Kind.SNAPSHOT
        && candidate.last() != null
        && candidate.last().asOf().equals(candidate.input().asOf());
  }
}
