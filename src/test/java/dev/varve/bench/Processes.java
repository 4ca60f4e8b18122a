package dev.varve.bench;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

/** Loads as processes of their own, from the JVM's start to its exit, with equal heaps. */
final class Processes {

  private static final String HEAP = "4g";

  private Processes() {}

  static void varve(String... words) {
    ProcessBuilder launcher = new ProcessBuilder(Settings.home().resolve("varve").toString());
    launcher.command().addAll(List.of(words));
    launcher.environment().put("VARVE_HEAP", HEAP);
    run(launcher);
  }

  static void textbook(Path folder, Feed feed, LocalDate date) {
    Path home = Settings.home();
    run(
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + home.resolve("conf/jvm.options"),
            "-Xmx" + HEAP,
            "-Duser.timezone=UTC",
            "-Dlog4j2.configurationFile=" + home.resolve("conf/log4j2.properties"),
            "-Dvarve.home=" + home,
            "-cp",
            System.getProperty("java.class.path"),
            Textbook.class.getName(),
            folder.toString(),
            feed.folder().toString(),
            feed.key().get(0),
            feed.schema().toDDL(),
            date.toString()));
  }

  private static void run(ProcessBuilder command) {
    command.redirectOutput(ProcessBuilder.Redirect.DISCARD);
    command.redirectError(ProcessBuilder.Redirect.INHERIT);
    int status = Scratch.io(command::start).onExit().join().exitValue();
    Fingerprint.require(command.command().get(0), "exit status " + status, "exit status 0");
  }
}
