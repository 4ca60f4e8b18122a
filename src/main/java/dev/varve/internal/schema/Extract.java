package dev.varve.internal.schema;

import dev.varve.internal.text.TidyText;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.io.Serializable;
import java.time.Instant;
import java.util.Set;

/**
 * A part of a load's rows with one set of columns: a snapshot, an export of timelines, or changes
 * that were read together.
 *
 * @param name what messages call it
 * @param asOf the time of a snapshot
 * @param lacks the attributes that it has no column for, by their stored names
 * @param absentFields the fields within the attributes that it says nothing of
 * @param lackedFields those of them that its structs are declared without. JSON declares nothing,
 *     and often leaves out what is null.
 * @param tidied whether its cells were read as {@link TidyText}
 */
public record Extract(
    Input.Kind kind,
    String name,
    Instant asOf,
    Set<String> lacks,
    Set<FieldPath> absentFields,
    Set<FieldPath> lackedFields,
    boolean tidied)
    implements Serializable {

  public Extract {
    lacks = Set.copyOf(lacks);
    absentFields = Set.copyOf(absentFields);
    lackedFields = Set.copyOf(lackedFields);
  }

  public Extract(Input.Kind kind, String name, Instant asOf, Set<String> lacks) {
    this(kind, name, asOf, lacks, Set.of(), Set.of(), false);
  }

  public boolean has(FieldPath field) {
    return !lacks.contains(field.column()) && !absentFields.contains(field);
  }

  /** Whether it is without a column or field, and that cannot mean null. */
  public boolean omits(FieldPath field) {
    return field.isColumn() ? lacks.contains(field.column()) : lackedFields.contains(field);
  }

  public boolean isSnapshot() {
    return kind == Input.Kind.SNAPSHOT;
  }

  /** Whether its rows are all of one time, the as-of, and must each have every column. */
  public boolean isWhole() {
    return kind != Input.Kind.CHANGES;
  }

  /** A refusal that blames this extract. */
  public RefusedException refusal(String message) {
    return isSnapshot() ? new RefusedException(message, asOf) : new RefusedException(message);
  }
}
