package dev.varve.internal.source.pending;

import dev.varve.internal.source.files.PathContents;
import dev.varve.model.Input;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An input that a source holds, and that may have been loaded before.
 *
 * @param contents null unless it is made of files
 * @param last the loaded input that it is compared with: as a rule, what its name held last
 */
record Candidate(Input input, @Nullable PathContents contents, @Nullable Input last) {

  /** The shortcut: size and time say that there is nothing new. */
  boolean looksKnown() {
    // Of an input that lay elsewhere they say nothing, but format 1 kept nothing better.
    return last != null
        && (last.digest() == null || last.name().equals(input.name()))
        && PathContents.looksSame(last, input);
  }

  /** Whether it holds the same as {@code last}. */
  boolean isAsBefore() {
    return (last != null && last.digest() != null && input.digest() != null)
        ? last.digest().equals(input.digest())
        : looksKnown();
  }

  /** A query or a database cannot tell whether it has changed. */
  boolean isOpaque() {
    return contents == null && input.version() == null;
  }

  /** Such a snapshot can only take its own place. */
  boolean keepsItsTime() {
    return input.kind() == Input.Kind.SNAPSHOT && last != null && last.asOf().equals(input.asOf());
  }

  Candidate with(Input changed) {
    return new Candidate(changed, contents, last);
  }

  Candidate against(Optional<Input> loaded) {
    return new Candidate(input, contents, loaded.orElse(null));
  }
}
