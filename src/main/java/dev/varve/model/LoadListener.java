package dev.varve.model;

/** Hears of a run's progress, on the thread that runs it. */
public interface LoadListener {

  /** A step begins, such as "comparing". */
  default void step(String what) {}

  /** A load is done. It stands even if a later load of the same run is refused. */
  default void loaded(LoadReport report) {}
}
