package dev.varve.internal.source.pending;

import dev.varve.model.Input;
import org.jspecify.annotations.Nullable;

/**
 * An input that a source holds, and that may have been loaded before.
 *
 * @param contents null unless it is made of files
 * @param last what the ledger has under its name, if that is to be compared with it
 */
record Candidate(Input input, @Nullable PathContents contents, @Nullable Input last) {

  /** The shortcut: size and time say that there is nothing new. */
  boolean looksKnown() {
    return last != null && InputHistory.looksSame(last, input);
  }

  Candidate with(Input changed) {
    return new Candidate(changed, contents, last);
  }
}
