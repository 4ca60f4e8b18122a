package dev.varve.bench;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What was asked of {@code bench/run}. */
record Settings(
    long members,
    List<Case> cases,
    int rounds,
    boolean onlyVarve,
    boolean listJobs,
    boolean rebuild,
    Optional<Path> snapshots,
    Path scratch) {

  private static final long FULL_SIZE = 5_000_000;

  private static final String USAGE =
      """
      Usage: bench/run [MEMBERS] [CASE...] [options]

      MEMBERS is 5000000 unless given. Below that, the counts of days and dimensions shrink too.

        --rounds N       time each side N times, in turns, and report the median (default: 1)
        --only-varve     leave out the other sides
        --jobs           list the Spark jobs of Varve's side on standard error
        --snapshots DIR  the S&P 500 files, for the backfill (default: made-up ones of their size)
        --scratch DIR    where data and base tables are kept between runs (default: target/bench)
        --rebuild        make Varve's base tables again, as after a change to how it writes

      Cases (default: all):
      """;

  static Path home() {
    return Path.of(System.getProperty("varve.home"));
  }

  static Settings parse(String... arguments) {
    long members = FULL_SIZE;
    List<Case> cases = new ArrayList<>();
    int rounds = 1;
    boolean onlyVarve = false;
    boolean listJobs = false;
    boolean rebuild = false;
    Optional<Path> snapshots = Optional.empty();
    Path scratch = home().resolve("target/bench");
    for (Deque<String> words = new ArrayDeque<>(List.of(arguments)); !words.isEmpty(); ) {
      String word = words.pop();
      switch (word) {
        case "--rounds" -> rounds = Math.max(1, Integer.parseInt(value(words)));
        case "--only-varve" -> onlyVarve = true;
        case "--jobs" -> listJobs = true;
        case "--rebuild" -> rebuild = true;
        case "--snapshots" -> snapshots = Optional.of(Path.of(value(words)).toAbsolutePath());
        case "--scratch" -> scratch = Path.of(value(words)).toAbsolutePath();
        default -> {
          if (word.matches("[1-9][0-9,_]*")) {
            members = Long.parseLong(word.replaceAll("[,_]", ""));
          } else {
            cases.add(Case.named(word).orElseThrow(Settings::usage));
          }
        }
      }
    }
    return new Settings(
        members,
        cases.isEmpty() ? List.of(Case.values()) : cases,
        rounds,
        onlyVarve,
        listJobs,
        rebuild,
        snapshots,
        scratch);
  }

  Settings forWarmUp(long fewer) {
    return new Settings(fewer, cases, 1, onlyVarve, false, false, Optional.empty(), scratch);
  }

  /** A count that is {@code full} at full size, and shrinks with the members. */
  int scaled(int full, int least) {
    return (int) Math.max(least, full * Math.min(members, FULL_SIZE) / FULL_SIZE);
  }

  private static String value(Deque<String> words) {
    return Optional.ofNullable(words.poll()).orElseThrow(Settings::usage);
  }

  private static IllegalArgumentException usage() {
    return new IllegalArgumentException(
        Arrays.stream(Case.values()).map(Case::help).collect(Collectors.joining("\n", USAGE, "")));
  }
}
