package dev.varve.internal.source;

import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job's runs, of which nothing is kept but the inputs that its ledger would have. */
final class Runs {

  final List<Input> recorded = new ArrayList<>();
  final List<Input> applied = new ArrayList<>();
  final Map<String, Instant> due = new HashMap<>();
  private final Folder folder;
  private JobSources sources;

  Runs(Folder folder, String... job) {
    this.folder = folder;
    this.sources = folder.sources(job);
  }

  Runs with(String... job) {
    sources = folder.sources(job);
    return this;
  }

  PendingInputs look(LoadOptions options) {
    return sources.search(options, recorded, applied, due);
  }

  PendingInputs look() {
    return look(LoadOptions.DEFAULT);
  }

  /** The names of what was pending, within the folder. */
  List<String> load(LoadOptions options) {
    PendingInputs found = look(options);
    recorded.addAll(found.skipped());
    recorded.addAll(found.alreadyLoaded());
    recorded.addAll(found.pending());
    applied.addAll(found.pending());
    return found.pending().stream().map(it -> it.name().replace(folder.root + "/", "")).toList();
  }

  List<String> load() {
    return load(LoadOptions.DEFAULT);
  }

  /** Forgets what format 1 did not keep. */
  void asInFormat1() {
    for (List<Input> inputs : List.of(recorded, applied)) {
      inputs.replaceAll(
          it ->
              new Input(
                  it.kind(), it.name(), it.asOf(), it.size(), it.modified(), null, null, null));
    }
  }
}
