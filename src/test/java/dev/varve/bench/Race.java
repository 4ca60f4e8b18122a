package dev.varve.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times sides in turns, and prints their row.
 *
 * @param counts false for a warm-up, which is neither checked nor printed
 */
record Race(Settings settings, Scratch scratch, Meter meter, boolean counts) {

  /** The first side is Varve's, to which the others are compared. */
  void run(String title, Side... all) {
    List<Side> sides = Stream.of(all).filter(it -> it.isVarve() || !settings.onlyVarve()).toList();
    Map<String, List<Meter.Reading>> readings = new LinkedHashMap<>();
    for (int round = 0; round < settings.rounds(); round++) {
      for (Side side : sides) {
        Meter.Reading reading = time(side, counts && round == 0);
        readings.computeIfAbsent(side.name(), name -> new ArrayList<>()).add(reading);
        System.err.printf(
            "%s: %s %.2f s%n", counts ? title : "warm-up", side.name(), reading.seconds());
        if (settings.listJobs() && side.isVarve()) {
          reading.jobs().forEach(System.err::println);
        }
      }
    }
    if (counts) {
      Results.printRow(title, readings);
    }
  }

  private Meter.Reading time(Side side, boolean check) {
    scratch.deleteUsed();
    Path folder = scratch.fresh();
    side.prepare().accept(folder);
    Meter.Reading reading = meter.measure(() -> side.run().accept(folder));
    if (check) {
      side.check().accept(folder);
    }
    return reading;
  }
}
