package dev.varve.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.job.Job;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code varve report}. */
public final class ReportCommand extends Command {

  private static final Option OUT =
      Option.value("out", "FILE.html", "the page to write or replace").required();
  private static final Option KEY =
      Option.value(
              "key", "COLUMN=VALUE", "show this member instead of the busiest; may be repeated")
          .repeated();

  public ReportCommand() {
    super("report", "Write a page about a dimension's history.", Option.JOB, OUT, KEY);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    // The file is replaced, so a slip must not hit a job file or a source.
    String out =
        arguments.matching(OUT, "(?is).*\\.html?", "a file name that ends in .html").orElseThrow();
    List<Map<String, String>> members = members(arguments);
    Job job = context.job(arguments.get(Option.JOB));
    String html = context.varve(job).report(members);
    try (OutputStream file = context.create(out)) {
      file.write(html.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    context.console().result(job.name() + ": wrote " + out);
    return ExitStatus.DONE;
  }

  /** Keys in a row name one member, until a column comes again. */
  private static List<Map<String, String>> members(Arguments arguments) {
    List<Map<String, String>> members = new ArrayList<>();
    for (String text : arguments.all(KEY)) {
      Map<String, String> pair = Arguments.NONE.with(KEY, text).pairs(KEY);
      if (members.isEmpty()
          || members.get(members.size() - 1).keySet().containsAll(pair.keySet())) {
        members.add(new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
      }
      members.get(members.size() - 1).putAll(pair);
    }
    return members;
  }
}
