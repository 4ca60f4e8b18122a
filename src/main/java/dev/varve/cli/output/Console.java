package dev.varve.cli.output;

import dev.varve.internal.text.Secrets;
import dev.varve.internal.text.Wording;
import dev.varve.job.Job;
import dev.varve.job.Source;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Results go to standard output; messages and progress, never with a credential, to the other. */
public final class Console {

  private static final String ERASE_LINE = "\r\033[K";

  private final PrintStream out;
  private final PrintStream err;
  private final boolean terminal;
  private final Set<String> secrets = ConcurrentHashMap.newKeySet();
  private boolean progressShows;
  private String lastMessage = "";

  /** {@code terminal} says whether a line of {@code err} can be written over. */
  public Console(PrintStream out, PrintStream err, boolean terminal) {
    this.out = out;
    this.err = err;
    this.terminal = terminal;
  }

  /** A console whose results go elsewhere. */
  public Console into(PrintStream results) {
    return new Console(results, err, false);
  }

  /** Standard output, for results too long to hold in a string. */
  PrintStream out() {
    return out;
  }

  boolean isTerminal() {
    return terminal;
  }

  public synchronized void result(String text) {
    clearProgress();
    out.println(text);
    out.flush();
  }

  public synchronized void message(String text) {
    clearProgress();
    out.flush();
    // A message may quote a file's values, which must not reach the terminal as commands.
    lastMessage = redact(text).replaceAll("[\\p{Cc}&&[^\n\t]]", "\ufffd");
    err.println(lastMessage);
  }

  /** A line that, on a terminal, the next output replaces. */
  synchronized void progress(String text) {
    String line = TextTable.printable(redact(text));
    if (terminal) {
      err.print(ERASE_LINE + Wording.shorten(line, 79));
      err.flush();
      progressShows = true;
    } else {
      err.println(line);
    }
  }

  synchronized void clearProgress() {
    if (progressShows) {
      err.print(ERASE_LINE);
      err.flush();
      progressShows = false;
    }
  }

  public synchronized String lastMessage() {
    return lastMessage;
  }

  /** A print stream keeps failures to itself, and a full disk must not pass for a whole export. */
  public void checkWritten() {
    if (out.checkError()) {
      throw new UncheckedIOException(new IOException("standard output is closed or full"));
    }
  }

  public void hideSecretsOf(Job job) {
    job.sources()
        .map(Source::location)
        .filter(Objects::nonNull)
        .forEach(location -> secrets.addAll(Secrets.of(location.options())));
  }

  public String redact(String text) {
    return Secrets.redact(text, List.copyOf(secrets));
  }
}
