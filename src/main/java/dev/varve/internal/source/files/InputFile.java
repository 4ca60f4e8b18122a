package dev.varve.internal.source.files;

import dev.varve.model.Input;
import java.io.Serializable;

/** A file, and the input that it belongs to. */
public record InputFile(Input input, DataFile file) implements Serializable {}
