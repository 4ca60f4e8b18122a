package dev.varve.cli;

import dev.varve.cli.command.ExitStatus;
import dev.varve.cli.output.Console;
import dev.varve.cli.startup.Embedded;
import dev.varve.cli.startup.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs a first load, a second one and a {@code show} on a tiny dimension. The launcher notes which
 * classes that takes and archives them, so that real runs start sooner.
 */
public final class Rehearsal {

  private Rehearsal() {}

  /** Takes the file of Spark settings and an empty folder to work in. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[1]);
    String job =
        Files.writeString(
                folder.resolve("job.yaml"),
                """
                key: [id]
                target: {path: dimension}
                snapshots: {path: "{date}.csv"}
                types: {id: bigint}
                """)
            .toString();
    Console console = new Console(System.out, System.err, false);
    ExitStatus status;
    try (Platform platform = new Embedded(Path.of(arguments[0]))) {
      Files.writeString(folder.resolve("2020-01-01.csv"), "id,colour\n1,red\n2,red\n");
      status = CommandLine.run(platform, console, List.of("load", job));
      Files.writeString(folder.resolve("2020-01-02.csv"), "id,colour\n1,blue\n3,red\n");
      status = status.worse(CommandLine.run(platform, console, List.of("load", job)));
      status = status.worse(CommandLine.run(platform, console, List.of("show", job)));
    }
    System.exit(status.code());
  }
}
