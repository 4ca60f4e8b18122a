package dev.varve.cli.command;

import dev.varve.internal.jobs.JobSet;
import dev.varve.job.Job;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Runs jobs in the order given, except that none starts before those that it needs have ended. */
final class Schedule {
  private record Ended(Job job, ExitStatus status) {}

  /** The jobs not yet started, each with all that come before it. */
  private final Map<Job, List<Job>> waiting = new LinkedHashMap<>();

  private final Map<Job, ExitStatus> ended = new HashMap<>();
  private final BlockingQueue<Ended> endings = new LinkedBlockingQueue<>();

  Schedule(JobSet set) {
    set.jobs().forEach(it -> waiting.put(it, set.graph().before(it)));
  }

  /**
   * Runs them all, and returns the worst status.
   *
   * @param passOver is told of each job that cannot run, and of the failed one that it needs
   */
  ExitStatus run(int parallel, Function<Job, ExitStatus> work, BiConsumer<Job, Job> passOver) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (int running = 0; running > 0 || !waiting.isEmpty(); ) {
        Optional<Job> next = running < parallel ? nextReady() : Optional.empty();
        if (next.isPresent()) {
          waiting.remove(next.get());
          threads.execute(() -> runOne(next.get(), work));
          running++;
        } else {
          note(endings.take(), passOver);
          running--;
        }
      }
      return ended.values().stream().reduce(ExitStatus.DONE, ExitStatus::worse);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while jobs were running", e);
    } finally {
      threads.shutdown();
    }
  }

  private Optional<Job> nextReady() {
    return waiting.entrySet().stream()
        .filter(it -> ended.keySet().containsAll(it.getValue()))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private void runOne(Job job, Function<Job, ExitStatus> work) {
    ExitStatus status = ExitStatus.FAILED;
    try {
      status = work.apply(job);
    } finally {
      endings.add(new Ended(job, status));
    }
  }

  private void note(Ended end, BiConsumer<Job, Job> passOver) {
    ended.put(end.job(), end.status());
    if (end.status() != ExitStatus.DONE) {
      for (Job job : List.copyOf(waiting.keySet())) {
        if (waiting.getOrDefault(job, List.of()).contains(end.job())) {
          waiting.remove(job);
          passOver.accept(job, end.job());
        }
      }
    }
  }
}
