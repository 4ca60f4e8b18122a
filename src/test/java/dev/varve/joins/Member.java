package dev.varve.joins;

/** A business key of one job's dimension. */
record Member(String job, Integer key) {}
