package dev.varve.internal.source;

import dev.varve.internal.schema.Shape;
import dev.varve.internal.schema.SourceBatch;
import dev.varve.internal.source.pending.PendingInputs;
import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Incremental reads, of which nothing is kept but the inputs that a ledger would have. */
final class Increments {
  final List<String> warnings = new ArrayList<>();
  private final Folder folder;
  private final List<Input> loaded = new ArrayList<>();

  Increments(Folder folder) {
    this.folder = folder;
  }

  /** The keys that a job with these {@code changes} reads next, in order. */
  String read(String changes) {
    JobSources sources = folder.sources("changes: {" + changes + "}");
    PendingInputs found = sources.search(LoadOptions.DEFAULT, loaded, loaded, Map.of());
    if (found.pending().isEmpty()) {
      return "nothing pending";
    }
    SourceBatch batch = sources.read(found.pending(), Shape.NONE);
    loaded.addAll(batch.progress().advance(found.pending()));
    warnings.addAll(found.remarks());
    warnings.addAll(batch.progress().warnings());
    return String.join(
        " ", Folder.collect(batch).column(SourceBatch.KEY).stream().sorted().toList());
  }
}
