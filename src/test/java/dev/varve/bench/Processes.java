package dev.varve.bench;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** Loads as processes of their own, from the JVM's start to its exit, with equal heaps. */
final class Processes {

  private static final String HEAP = "4g";

  private Processes() {}

  /** The launcher makes its class archive on first use, which is no part of a nightly load. */
  static void prepareLauncher() {
    launch(List.of("loads", Settings.home().resolve("jobs/customers.yaml").toString()));
  }

  static void varve(List<Path> folders, Feed feed, LocalDate date, int threads) {
    List<String> words =
        new ArrayList<>(List.of("load", "--as-of", date.toString(), "--parallel", "" + threads));
    folders.forEach(folder -> words.add(VarveLoader.snapshotJob(folder, feed).toString()));
    launch(words);
  }

  private static void launch(List<String> words) {
    ProcessBuilder launcher = new ProcessBuilder(Settings.home().resolve("varve").toString());
    launcher.command().addAll(words);
    launcher.environment().put("VARVE_HEAP", HEAP);
    run(launcher);
  }

  static void textbook(List<Path> folders, Feed feed, LocalDate date, int threads) {
    Path home = Settings.home();
    ProcessBuilder java =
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
            feed.folder().toString(),
            feed.key().get(0),
            feed.schema().toDDL(),
            date.toString(),
            "" + threads);
    folders.forEach(folder -> java.command().add(folder.toString()));
    run(java);
  }

  private static void run(ProcessBuilder command) {
    command.redirectOutput(ProcessBuilder.Redirect.DISCARD);
    command.redirectError(ProcessBuilder.Redirect.INHERIT);
    int status = Scratch.io(command::start).onExit().join().exitValue();
    Fingerprint.require(command.command().get(0), "exit status " + status, "exit status 0");
  }
}
