package dev.varve.internal.source.pending;

import dev.varve.internal.source.JobSources;
import dev.varve.job.Job;
import dev.varve.job.Source;
import dev.varve.model.Input;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;

/** The as-of of snapshots that are not simply dated now. */
record SnapshotTimes(Job job, InputHistory history) {

  LocalDate day(Instant time) {
    return LocalDate.ofInstant(time, job.timezone());
  }

  Instant midnight(LocalDate day) {
    return day.atStartOfDay(job.timezone()).toInstant();
  }

  /** When the job says that a day's snapshot is taken. */
  Instant taken(LocalDate day) {
    LocalTime time = job.snapshots() == null ? null : job.snapshots().takenAt();
    return time == null ? midnight(day) : day.atTime(time).atZone(job.timezone()).toInstant();
  }

  /** A correction takes the place of the snapshot that stands, whatever the job has said since. */
  Instant of(LocalDate day, String name) {
    Instant midnight = midnight(day);
    Instant next = midnight(day.plusDays(1));
    Instant taken = taken(day);
    return InputHistory.last(
            history.snapshots(),
            it ->
                it.asOf().equals(midnight)
                    || it.asOf().equals(taken)
                    || (it.name().equals(name)
                        && it.asOf().isAfter(midnight)
                        && it.asOf().isBefore(next)))
        .map(Input::asOf)
        .orElse(taken);
  }

  /** Whether an undated file, if dated now, would undo the changes made since it was written. */
  boolean goByModificationTime() {
    Source changes = job.changes();
    return changes != null
        && (changes.effectiveAt() != null || changes.changeFeed() || JobSources.isDated(changes));
  }
}
