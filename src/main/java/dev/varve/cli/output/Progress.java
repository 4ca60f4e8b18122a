package dev.varve.cli.output;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Says what is going on once work takes long: each second on a terminal, seldom in a log. */
public final class Progress implements AutoCloseable {

  private final Console console;
  private final long start = System.nanoTime();
  private final Map<String, String> steps = new ConcurrentSkipListMap<>();
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

  public Progress(Console console) {
    this.console = console;
    boolean live = console.isTerminal();
    var unused =
        clock.scheduleWithFixedDelay(this::tick, live ? 1 : 10, live ? 1 : 20, TimeUnit.SECONDS);
  }

  public void step(String subject, String what) {
    steps.put(subject, what);
  }

  public void done(String subject) {
    steps.remove(subject);
  }

  private synchronized void tick() {
    String doing =
        steps.entrySet().stream()
            .map(step -> step.getKey() + ": " + step.getValue())
            .collect(Collectors.joining("; "));
    if (!doing.isEmpty() && !clock.isShutdown()) {
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
      console.progress("[" + seconds + " s] " + doing);
    }
  }

  @Override
  public synchronized void close() {
    clock.shutdown();
    console.clearProgress();
  }
}
