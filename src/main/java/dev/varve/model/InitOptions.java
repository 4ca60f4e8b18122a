package dev.varve.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code init} is told, where the rows cannot tell it.
 *
 * @param as null to go by the columns and rows
 * @param key empty to search for one
 */
public record InitOptions(@Nullable Use as, List<String> key) {

  public static final InitOptions DEFAULT = new InitOptions(null, List.of());

  /** The setting of the job that is to name the files or the table. */
  public enum Use {
    SNAPSHOTS,
    TIMELINES,
    TARGET
  }

  public InitOptions {
    key = List.copyOf(key);
  }
}
