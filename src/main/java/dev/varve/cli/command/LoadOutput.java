package dev.varve.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.cli.output.LoadJson;
import dev.varve.cli.output.LoadText;
import dev.varve.internal.jobs.JobFiles;
import dev.varve.job.Job;
import dev.varve.model.LoadReport;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Sends each outcome of a {@code load} to the console and to the report file. */
final class LoadOutput implements AutoCloseable {

  private final CommandContext context;
  private final boolean json;
  private final PrintStream report;
  private final List<String> failedJobs = new ArrayList<>();

  LoadOutput(CommandContext context, boolean json, OutputStream report) {
    this.context = context;
    this.json = json;
    this.report = new PrintStream(report, true, UTF_8);
  }

  synchronized void loaded(Job job, LoadReport load) {
    write(LoadJson.of(load));
    if (!json) {
      context.console().result(LoadText.of(load, job));
    }
  }

  synchronized void failed(Job job, Throwable failure) {
    failedJobs.add(job.name());
    context.printFailure(job.name() + ": " + LoadJson.status(failure), failure);
    record(job.name(), failure);
  }

  synchronized void passedOver(Job job, Job failed) {
    failedJobs.add(job.name());
    String why = "it needs %s, which was not done.".formatted(failed.name());
    context.console().message(job.name() + ": passed over: " + why);
    write(LoadJson.notDone(job.name(), "passed_over", why));
  }

  void invalid(String file, Throwable failure) {
    context.printFailure("varve", failure);
    record(JobFiles.name(file), failure);
  }

  /** Notes a failure in the JSON alone. */
  synchronized void record(String dimension, Throwable failure) {
    write(LoadJson.notDone(dimension, LoadJson.status(failure), context.explain(failure)));
  }

  synchronized void summarize(int jobs) {
    EachJob.summary(jobs, failedJobs).ifPresent(context.console()::message);
  }

  private void write(ObjectNode line) {
    report.println(line);
    if (json) {
      context.console().result(line.toString());
    }
  }

  /** A report that cannot be written fails the command, but only after the loads have run. */
  @Override
  public void close() {
    report.close();
    if (report.checkError()) {
      throw new UncheckedIOException(new IOException("the --report file could not be written"));
    }
  }
}
