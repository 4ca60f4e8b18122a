package dev.varve.model;

import java.io.Serializable;
import java.time.Instant;

/** A snapshot that was loaded earlier, and so an observation of every member. */
public record Snapshot(Instant asOf, long loadId) implements Serializable {}
