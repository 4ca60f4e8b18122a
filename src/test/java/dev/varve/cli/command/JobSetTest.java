package dev.varve.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import dev.varve.cli.output.Console;
import dev.varve.cli.startup.Platform;
import dev.varve.internal.jobs.JobSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobSetTest {

  @TempDir Path folder;

  private String job(String name, String settings) throws IOException {
    return Files.writeString(folder.resolve(name + ".yaml"), "{key: id, " + settings + "}")
        .toString();
  }

  @Test
  void aJoinsInputsBringTheirCatalogAndTheirSecrets() throws IOException {
    job("crm", "target: {path: crm}, snapshots: {path: in, options: {token: made-up-value}}");
    job("erp", "target: {table: erp}");
    List<String> run =
        List.of(
            job("a", "target: {path: a}, joined: {base: crm, with: erp}"),
            job("b", "target: {path: b}, joined: {base: crm, with: crm}, depends_on: erp"));
    Console console = new Console(System.out, System.err, false);
    CommandContext context =
        new CommandContext(new Platform.Given(TestSpark.SPARK), console, false);

    assertThat(run)
        .map(file -> JobSet.read(List.of(file), context.jobFiles(), job -> {}))
        .map(set -> CommandContext.usesCatalog(set))
        .containsExactly(true, false);
    assertThat(console.redact("saw made-up-value")).isEqualTo("saw ***");
  }
}
