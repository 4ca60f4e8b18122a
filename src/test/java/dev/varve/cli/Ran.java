package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.TestSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** What a command did, when run in this process on the shared session. */
public record Ran(int status, String out, String err) {

  /** Runs the command whose words are the {@code toString} of each argument. */
  public static Ran varve(Object... words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        CommandLine.run(
            TestSpark.SPARK,
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            Arrays.stream(words).map(Object::toString).toArray(String[]::new));
    return new Ran(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  public Ran expect(int expected) {
    assertThat(status).as("exit status, after:%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  /** The output as JSON Lines. */
  public List<JsonNode> json() {
    try {
      return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(out).readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Some fields of each line of JSON, joined by spaces. */
  public List<String> fields(String... names) {
    return json().stream()
        .map(line -> Arrays.stream(names).map(name -> line.required(name).asText()).toList())
        .map(values -> String.join(" ", values))
        .toList();
  }
}
