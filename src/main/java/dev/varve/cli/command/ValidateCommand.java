package dev.varve.cli.command;

import dev.varve.internal.jobs.JobFiles;
import dev.varve.internal.jobs.Validation;
import dev.varve.internal.text.Wording;
import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.Map;

/** {@code varve validate}. */
public final class ValidateCommand extends Command {
  public ValidateCommand() {
    super("validate", "Check job files, without reading any data.", Option.JOBS);
  }

  @Override
  public ExitStatus run(Arguments arguments, CommandContext context) {
    JobFiles files = context.jobFiles();
    List<String> names = files.list(arguments.all(Option.JOBS)).stream().distinct().toList();
    // Without the local catalog, which opening would create.
    Map<String, InvalidJobException> problems = Validation.run(context.spark(false), names, files);
    problems.forEach(
        (file, problem) ->
            context.printFailure(problem.getMessage().startsWith(file) ? "varve" : file, problem));
    String checked = Wording.count(names.size(), "job file");
    context
        .console()
        .result(
            problems.isEmpty()
                ? "No fault in %s.".formatted(checked)
                : "Faults in %s of %s.".formatted(problems.size(), checked));
    return problems.isEmpty() ? ExitStatus.DONE : ExitStatus.INVALID;
  }
}
