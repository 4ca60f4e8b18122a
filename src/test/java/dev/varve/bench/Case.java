package dev.varve.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** The cases that can be named on the command line. */
@SuppressWarnings("ImmutableEnumChecker") // the method references hold no state
enum Case {
  DAILY("1% changed and 0.2% new", Bench::daily),
  UNCHANGED("nothing changed, beside the floor", Bench::unchanged),
  FIRST("the first load, beside a plain Delta write", Bench::first),
  CHANGES("MEMBERS/100 changes, a tenth late, beside the snapshot load", Bench::changes),
  PARTIAL("the same changes as partial rows, beside whole ones", Bench::partial),
  TIMELINES("a full export with ranges, 1% restated, beside the daily load", Bench::timelines),
  JOINED("products in MEMBERS/100 categories, 0.1% of each changed", Bench::joined),
  REVISIONS("the daily load with revisions: keep, beside one without", Bench::revisions),
  ERASE("erasing 10,000 members, beside erasing one", Bench::erase),
  HALF("50% changed, MEMBERS/2", Bench::half),
  WIDE("100 columns, MEMBERS/10", Bench::wide),
  COMPOSITE("a composite text key, MEMBERS/5", Bench::composite),
  VERSIONS("five closed versions per member, MEMBERS/5", Bench::versions),
  CSV("1% changed, from CSV, MEMBERS/5", Bench::csv),
  SHORTCUTS("each shortcut of the comparison, beside the general way", Bench::shortcuts),
  PROCESS("1% changed, as a whole process", Bench::process),
  SMALL("500 members, as a whole process", Bench::small),
  SCALE("MEMBERS*4 beside a tenth of that", Bench::scale),
  MONTH("the 30th daily load beside the 2nd, MEMBERS/5", Bench::month),
  NEWEST("100 changes among the newest of MEMBERS*4, beside a hundredth as many", Bench::newest),
  LEDGER("the 10,000th load of 1,000 members beside the 10th", Bench::ledger),
  HEAP("the live heap after 100 and 500 loads of 50 tables", Bench::heap),
  BACKFILL("87 snapshots of 500 members", Bench::backfill),
  MANY("200 dimensions of 1,000 members, as a whole process", Bench::many),
  LOOKUP("MEMBERS*4 facts against MEMBERS/5 members", Bench::lookup),
  SKEW("the same, with a tenth on one member of 10,000 versions", Bench::skew);

  private final String summary;
  private final Consumer<Bench> body;

  Case(String summary, Consumer<Bench> body) {
    this.summary = summary;
    this.body = body;
  }

  static Optional<Case> named(String word) {
    return Arrays.stream(values()).filter(it -> it.name().equalsIgnoreCase(word)).findAny();
  }

  void run(Bench bench) {
    body.accept(bench);
  }

  /** The cases that take this one's code paths, to run first on small data. */
  List<Case> warmUp() {
    return switch (this) {
      case PROCESS, SMALL, MANY, HEAP -> List.of();
      case FIRST, CHANGES, PARTIAL, TIMELINES, CSV, BACKFILL -> List.of(DAILY, this);
      case SHORTCUTS, JOINED, REVISIONS, ERASE, NEWEST, LEDGER -> List.of(this);
      case LOOKUP, SKEW -> List.of(SKEW);
      default -> List.of(DAILY);
    };
  }

  String help() {
    return "  %-10s %s".formatted(name().toLowerCase(Locale.ROOT), summary);
  }
}
