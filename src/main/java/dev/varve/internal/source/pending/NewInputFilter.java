package dev.varve.internal.source.pending;

import dev.varve.internal.source.files.PathPattern;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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

  private final SourceListing listing;
  private final FileDigests digests;

  private final List<Input> alreadyLoaded = new ArrayList<>();
  private final List<Candidate> undigested = new ArrayList<>();

  NewInputFilter(SourceListing listing, FileDigests digests) {
    this.listing = listing;
    this.digests = digests;
  }

  /** The inputs of the candidates that {@link #select} keeps. */
  List<Input> newAmong(
      List<Candidate> candidates, Predicate<Candidate> again, @Nullable PathPattern path) {
    return select(candidates, again, path).stream().map(Candidate::input).toList();
  }

  /**
   * The candidates to load, with their digests.
   *
   * @param again whether one is wanted even if it is not new
   * @param path the source's, if files may have moved there after their load
   */
  List<Candidate> select(
      List<Candidate> candidates, Predicate<Candidate> again, @Nullable PathPattern path) {
    Optional<MovedFiles> moves = Optional.ofNullable(path).map(it -> new MovedFiles(listing, it));
    List<Candidate> read = withDigests(candidates, again);
    Map<String, String> arrived = new HashMap<>();
    read.stream()
        .filter(it -> !it.isAsBefore())
        .forEach(it -> arrived.put(it.input().name(), String.valueOf(it.input().digest())));
    List<Candidate> fresh = new ArrayList<>();
    for (Candidate candidate : read) {
      Input input = candidate.input();
      Input last = candidate.last();
      if (again.test(candidate)) {
        fresh.add(candidate);
      } else if (last != null && candidate.isAsBefore()) {
        if (!candidate.looksKnown()) {
          alreadyLoaded.add(input.withAsOf(last.asOf()));
        } else if (last.digest() == null && input.size() > 0 && !candidate.keepsItsTime()) {
          undigested.add(candidate.with(input.withAsOf(last.asOf())));
        }
      } else {
        Optional<Input> origin = moves.flatMap(it -> it.origin(input, arrived));
        if (origin.isPresent()) {
          alreadyLoaded.add(input.withAsOf(origin.get().asOf()));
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

  /** The candidate's input, with its digest, if it holds the same as the one it is set beside. */
  Optional<Input> ifAsBefore(Candidate candidate) {
    return withDigests(List.of(candidate), it -> true).stream()
        .filter(Candidate::isAsBefore)
        .map(Candidate::input)
        .findAny();
  }

  /** The known files that the ledger should learn more of. This reads some. */
  List<Input> alreadyLoaded() {
    List<Candidate> upgraded = UPGRADED.newestOf(undigested.stream());
    return Stream.concat(alreadyLoaded.stream(), digested(upgraded).stream().map(Candidate::input))
        .toList();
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

    Map<String, Candidate> read = new HashMap<>();
    digested(toRead).forEach(it -> read.put(it.input().name(), it));
    return candidates.stream().map(it -> read.getOrDefault(it.input().name(), it)).toList();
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
    if (last == null || last.digest() != null || input.size() == 0 || listing.options().force()) {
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
        candidate.keepsItsTime()
            ? listing.history().lastSnapshot(last.scope(), it -> it.asOf().equals(last.asOf()))
            : listing.history().lastApplied();
    return standing.filter(last::equals).isPresent();
  }
}
