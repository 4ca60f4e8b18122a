package dev.varve.internal.source.pending;

import dev.varve.model.Input;
import java.util.List;

/**
 * What the sources hold, by what a run is to do with it.
 *
 * @param pending what is left to load: the snapshots, oldest first, then the changes; or the new
 *     timelines, then those that are due
 * @param skipped what the options say to record, but not load
 * @param alreadyLoaded files that hold what was loaded before, as they now are. Once the ledger has
 *     them, their size and time tell that again.
 * @param notReady what has to wait for its writer, and why
 * @param unmatched files that look as if they were meant for a path that they do not match
 * @param remarks what else the job's owner may not expect
 */
public record PendingInputs(
    List<Input> pending,
    List<Input> skipped,
    List<Input> alreadyLoaded,
    List<String> notReady,
    List<String> unmatched,
    List<String> remarks) {}
