package dev.varve.internal.schema;

import java.io.Serializable;
import java.time.Instant;

/** A snapshot that was loaded earlier, and so an observation of every member. */
public record LoadedSnapshot(Instant asOf, long loadId) implements Serializable {}
